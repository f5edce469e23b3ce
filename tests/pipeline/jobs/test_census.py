"""What holds of all three jobs of the census, from the command line down."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright.dataset.parts import PartWriter, read_label
from gridwright.jobs.knight.count.listing import TOURS
from gridwright.jobs.knight.count.stages import PARTIAL_COUNTS
from gridwright.jobs.sudoku.count.stages import BAND_CLASSES
from gridwright.jobs.sudoku.search.stages import PUZZLES, UNAVOIDABLE
from tests.pipeline.jobs.census import CLOSED_6X6, FOUR_CLUES, GRID_4X4, GRID_9X9, LISTED_3X4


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
