"""The three jobs of the census, from the command line down."""

import json

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright.dataset.parts import PartWriter, read_label
from gridwright.jobs.knight.count.listing import TOURS
from gridwright.jobs.knight.count.stages import PARTIAL_COUNTS
from gridwright.jobs.registry import parse_job
from gridwright.jobs.sudoku.count.stages import BAND_CLASSES
from gridwright.jobs.sudoku.search.stages import PUZZLES, UNAVOIDABLE
from gridwright.runtime.driver import InProcess
from gridwright.runtime.run import run
from gridwright.runtime.settings import Backend
from gridwright.storage import Store
from tests.oracles.census import directed_tours, unique_puzzles_4x4

GRID_4X4 = "1234341221434321"
GRID_6X6 = "123456456123231564564231312645645312"
GRID_9X9 = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"
CLOSED_6X6 = {"kind": "knight.count", "board": "6x6", "closed": True, "part_rows": 1500}
LISTED_3X4 = {"kind": "knight.count", "board": "3x4", "list": True}
FOUR_CLUES = {"kind": "sudoku.search", "grid": GRID_4X4, "clues": 4}


def select(what, out):
    return duckdb.sql(f"SELECT {what} FROM '{out}/data/*.parquet'").fetchall()[0]


def tours_in(out):
    tours = {}
    for row in pq.read_table(out / "data").to_pylist():
        tours.setdefault(row["tour"], []).append((row["row"], row["col"]))
    return list(map(tuple, tours.values()))


def forge(out, table, change):
    """Rewrite the first part with other rows and a good seal, as a faulty writer would."""
    path = out / table.name / "part-00000000.parquet"
    rows, label = pq.read_table(path).to_pylist(), read_label(pq.read_metadata(path))
    change(rows)
    writer = PartWriter(table)
    writer.write(pa.Table.from_pylist(rows, table.schema))
    path.write_bytes(writer.finish(label))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("knight count 5x5", 864),
        ("knight count 5x5 --directed", 1728),
        ("knight count 5x5 --start a1", 304),
        ("knight count 5x5 --start 0,1", 0),
        ("knight count 5x6 --closed", 8),
        ("knight count 6x5 --closed --directed", 16),
        ("knight count 6x5 --closed --start 2,2", 16),
        ("knight count 1x1 --directed", 1),
        ("knight count 1001x1001 --closed", 0),
        ("knight count 4x4 --list", 0),
        ("sudoku count --size 4", 288),
        ("sudoku count --size 6 --distinct", 49),
        (f"sudoku search {GRID_4X4} --clues 4", 12),
        ("sudoku search --size 4 --clues 3", 0),
    ],
)
def test_small_cases_are_answered_on_the_terminal_and_as_datasets(cli, tmp_path, command, expected):
    assert cli(*command.split(), "--json").json["count"] == expected
    assert cli(*command.split(), "--json", "--out", tmp_path).json["count"] == expected
    assert cli("verify", tmp_path).code == 0


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("knight count 8x8 --closed", "--out"),
        ("knight count 9x9 --dry-run", "out of reach"),
        ("knight count 4x4x4", "two sides"),
        ("knight count 5x5 --start 5,5", "not on the"),
        ("knight count 6x8 --closed --list", "at most 10,000,000 tours"),
        ("knight count 8x8 --list", "at most 10,000,000 tours"),
        ("knight count 4x500 --start 1,0 --list", "too large for --list"),  # it has no tour
        ("sudoku count --size 16", "4, 6 and 9"),
        ("sudoku count --distinct", "--out"),
        (f"sudoku search .{GRID_4X4[1:]} --clues 4", "blanks"),
        (f"sudoku search 2{GRID_4X4[1:]} --clues 4", "row 1 repeats"),
        (f"sudoku search {GRID_4X4} --clues 17", "do not fit"),
        (f"sudoku search {GRID_4X4} --size 4 --clues 4", "either"),
        ("sudoku search --size 9 --clues 16", "give one grid"),
        (f"sudoku search {GRID_9X9} --clues 25", "out of reach"),
    ],
)
def test_bad_requests_are_refused_with_the_reason(cli, command, reason):
    ended = cli(*command.split())
    assert (ended.code, ended.out) == (2, "")
    assert reason in ended.err


def test_a_dry_run_shows_that_8x8_is_a_large_job(cli):
    ended = cli("knight", "count", "8x8", "--closed", "--dry-run", "--json")
    assert ended.json["cpu_seconds"] > 10
    assert ended.json["bytes"] > 10**9


def test_states_shared_over_a_cluster_give_the_count(run_job, client, tmp_path):
    settings = CLOSED_6X6 | {"board": "6x7", "part_rows": 6000}
    assert run_job(settings, tmp_path, client).totals["count"] == 1_067_638
    assert select("sum(count::BIGNUM)", tmp_path) == ("1067638",)
    assert not (tmp_path / "stages").exists()


def test_buckets_too_large_for_a_part_are_split(run_job, tmp_path):
    settings = {"kind": "knight.count", "board": "5x5", "directed": True, "part_rows": 25}
    assert run_job(settings, tmp_path).totals["count"] == 1728


def test_parts_too_small_to_be_of_use_are_enlarged():
    job = parse_job(CLOSED_6X6 | {"board": "8x8", "part_rows": 1})
    assert job.resolved(None).part_rows > 100_000


def test_parts_too_large_for_memory_are_made_smaller(cli):
    ended = cli("knight", "count", "8x8", "--closed", "--part-rows", "100M", "--dry-run")
    assert ended.code == 0
    assert "Using parts of" in ended.err


def test_sql_adds_up_a_count_of_45_digits(run_job, tmp_path):
    count = 772_473_271_844_923_268_504_474_277_422_663_237_674_924_998
    assert run_job({"kind": "knight.count", "board": "5x40", "closed": True}, tmp_path).rows
    assert int(select("sum(count::BIGNUM)", tmp_path)[0]) == count


def test_a_count_that_is_interrupted_again_and_again_comes_to_the_same(run_job, tmp_path):
    def interrupt(progress):
        computed.append(progress.stage)
        if progress.rate is not None and len(computed) > 4:
            raise KeyboardInterrupt

    for interruptions in range(100):  # noqa: B007
        computed = []
        try:
            place = Backend(cluster=InProcess())
            run(parse_job(CLOSED_6X6), Store.at(tmp_path / "broken"), place, interrupt)
            break
        except KeyboardInterrupt:
            assert len(list((tmp_path / "broken/stages").glob("states-*"))) <= 2
    assert 3 < interruptions < 99
    assert run_job(CLOSED_6X6, tmp_path / "whole").totals["count"] == 9862
    assert pq.read_table(tmp_path / "broken/data") == pq.read_table(tmp_path / "whole/data")


def test_listed_tours_are_all_that_backtracking_finds(run_job, tmp_path):
    run_job(LISTED_3X4 | {"directed": True, "part_rows": 40}, tmp_path)
    assert sorted(tours_in(tmp_path)) == sorted(directed_tours(3, 4))


def test_closed_tours_from_a_square_begin_there(run_job, verify_dataset, tmp_path):
    run_job(LISTED_3X4 | {"board": "5x6", "closed": True, "start": "2,3"}, tmp_path)
    assert {tour[0] for tour in tours_in(tmp_path)} == {(2, 3)}
    assert len(set(tours_in(tmp_path))) == 16
    assert verify_dataset(tmp_path).ok


def test_the_classes_of_bands_add_up_to_all_9x9_grids(run_job, client, tmp_path):
    count = 6_670_903_752_021_072_936_960
    assert run_job({"kind": "sudoku.count", "size": 9}, tmp_path, client).totals["count"] == count
    assert select("count(*), sum(bands), sum(count::HUGEINT)", tmp_path) == (44, 2_612_736, count)


def test_the_conjugacy_classes_average_to_the_distinct_grids(run_job, tmp_path):
    run_job({"kind": "sudoku.count", "size": 6, "distinct": True, "part_rows": 25}, tmp_path)
    assert select("sum(symmetries * fixed) // sum(symmetries)", tmp_path) == (49,)


def test_a_search_writes_the_puzzles_that_brute_force_finds(run_job, tmp_path):
    run_job(FOUR_CLUES | {"clues": 6}, tmp_path)
    expected = unique_puzzles_4x4(tuple(map(int, GRID_4X4)), 6)
    written = pq.read_table(tmp_path / "data")["puzzle"].to_pylist()
    assert sorted(written) == sorted("".join(map(str, p)).replace("0", ".") for p in expected)


def test_a_search_finds_the_same_however_it_is_divided(run_job, client, tmp_path, monkeypatch):
    settings = {"kind": "sudoku.search", "grid": GRID_6X6, "clues": 10}
    run_job(settings, tmp_path / "whole", client)
    monkeypatch.setattr("gridwright.jobs.sudoku.search.stages.NODES_PER_BRANCH", 2000)
    assert run_job(settings | {"part_rows": 7}, tmp_path / "cut").parts > 3
    whole, cut = (pq.read_table(tmp_path / name / "data") for name in ("whole", "cut"))
    assert whole.num_rows
    assert whole.sort_by("puzzle") == cut.sort_by("puzzle")


def test_puzzles_of_many_clues_are_spread_over_the_parts(run_job, tmp_path, monkeypatch):
    monkeypatch.setattr("gridwright.jobs.sudoku.search.stages.PUZZLES_PER_BRANCH", 50)
    result = run_job({"kind": "sudoku.search", "grid": GRID_6X6, "clues": 33}, tmp_path)
    assert select("count(*), count(DISTINCT puzzle)", tmp_path) == (7140, 7140)  # 36 choose 3
    sizes = [pq.read_metadata(part).num_rows for part in (tmp_path / "data").glob("*.parquet")]
    assert max(sizes) < result.rows / 4


def repeat_first_tour(rows):
    rows[12:24] = [row | {"tour": 1} for row in rows[:12]]


def swap_two_squares(rows):
    rows[3], rows[4] = rows[4] | {"step": 3}, rows[3] | {"step": 4}


@pytest.mark.parametrize(
    ("settings", "table", "change", "fault"),
    [
        (CLOSED_6X6, PARTIAL_COUNTS, lambda rows: rows[0].update(count="7"), "counting again"),
        (CLOSED_6X6, PARTIAL_COUNTS, lambda rows: rows[0].update(count="1e3"), "whole number"),
        (LISTED_3X4, TOURS, repeat_first_tour, "more than once"),
        (LISTED_3X4, TOURS, swap_two_squares, "not a knight's"),
        (LISTED_3X4, TOURS, lambda rows: rows[5].update(row=9), "each square once"),
        (
            {"kind": "sudoku.count", "size": 6},
            BAND_CLASSES,
            lambda r: r[1].update(bands=1),
            "bands",
        ),
        (FOUR_CLUES, PUZZLES, lambda rows: rows.pop(), "Searching again"),
        (FOUR_CLUES, PUZZLES, lambda rows: rows[0].update(rows[1]), "Searching again"),
        (FOUR_CLUES, PUZZLES, lambda r: r[0].update(puzzle="1234" + "." * 12), "one solution"),
        (FOUR_CLUES, PUZZLES, lambda rows: rows[0].update(puzzle="12"), "something other"),
        (FOUR_CLUES, UNAVOIDABLE, lambda r: r[0].update(cells=[0, 1, 2, 3]), "not unavoidable"),
    ],
)
def test_verify_finds_wrong_rows_under_a_good_seal(
    run_job, verify_dataset, tmp_path, settings, table, change, fault
):
    run_job(settings, tmp_path)
    forge(tmp_path, table, change)
    assert fault in json.dumps(verify_dataset(tmp_path).faults)


@pytest.mark.parametrize("settings", [CLOSED_6X6, LISTED_3X4, FOUR_CLUES])
def test_a_lost_part_is_repaired(run_job, verify_dataset, tmp_path, settings):
    run_job(settings, tmp_path)
    part = tmp_path / "data/part-00000000.parquet"
    before = part.read_bytes()
    part.unlink()
    assert not verify_dataset(tmp_path).ok
    assert verify_dataset(tmp_path, repair=True).ok
    assert part.read_bytes() == before
