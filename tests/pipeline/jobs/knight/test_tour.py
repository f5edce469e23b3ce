import json
from copy import deepcopy

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright import knight
from gridwright.dataset.folder import Dataset
from gridwright.dataset.scratch import DamagedScratch
from gridwright.jobs.base import Part
from gridwright.jobs.knight.tour import verify
from gridwright.jobs.knight.tour.stages import TourJob
from gridwright.jobs.knight.tour.tables import squares_sql
from gridwright.jobs.registry import parse_job
from gridwright.storage import Store
from gridwright_solvers.errors import Undecided
from gridwright_solvers.knight.construct import sub_board
from gridwright_solvers.knight.small_paths import hamilton

GIANT = "100_000_000x123_456_789"

TOURS = [
    {"board": "45x51", "start": "20,20", "end": "2,40"},
    {"board": "30x27", "start": "12,12", "closed": True},
    {"board": "7x75", "start": "3,33", "end": "4,34"},
    {"board": "3x100", "closed": True},
    {"board": "3x41", "topology": "cylinder"},
    {"board": "4x6x9"},
    {"board": "33x33", "method": "l-strips"},
    {"board": "22x22", "symmetry": "quarter-turn", "start": "5,5"},
]


def settings(**options):
    return {"kind": "knight.tour", **options}


def rows_of(out, layout="squares", axes=2):
    data, patterns = (f"read_parquet('{out}/{table}/*.parquet')" for table in ("data", "patterns"))
    query = f"FROM {data}" if layout == "squares" else squares_sql(axes, data, patterns)
    return [list(row) for row in duckdb.sql(f"FROM ({query}) ORDER BY step").fetchall()]


def expected_rows(tour, start=0, stop=None):
    return [[step, *at] for step, at in enumerate(tour.squares(start, stop).tolist(), start)]


def rewrite(file, change):
    table = pq.read_table(file)
    columns = table.to_pydict()
    change(columns)
    pq.write_table(pa.table(columns), file)


@pytest.mark.parametrize("layout", ["squares", "blocks", "plan"])
@pytest.mark.parametrize("options", TOURS, ids=lambda options: options["board"])
def test_every_layout_holds_the_tour_and_verifies(
    tmp_path, run_job, verify_dataset, options, layout
):
    job = settings(**options, layout=layout, part_rows=400 if layout == "squares" else 9)
    totals, tour = run_job(job, tmp_path).totals, knight.tour(**options)
    assert totals["closed"] is tour.closed
    if layout == "plan":
        assert parse_job(job).tour(Dataset.at(Store.at(tmp_path))).plan == tour.plan
    else:
        assert rows_of(tmp_path, layout, tour.board.axes) == expected_rows(tour)
    assert verify_dataset(tmp_path).faults == []


@pytest.mark.parametrize("layout", ["squares", "blocks"])
def test_a_stretch_of_a_giant_tour(tmp_path, run_job, verify_dataset, client, layout):
    start, stop = 10**16 + 3, 10**16 + 5001
    job = settings(board=GIANT, closed=True, steps=f"{start}:{stop}", layout=layout, part_rows=2000)
    run_job(job, tmp_path, client)
    assert rows_of(tmp_path, layout) == expected_rows(knight.tour(GIANT, closed=True), start, stop)
    assert verify_dataset(tmp_path, client).faults == []


@pytest.mark.parametrize("options", TOURS[:3], ids=lambda options: options["board"])
def test_a_seeded_tour_is_the_same_in_parts_and_as_a_plan(
    tmp_path, run_job, verify_dataset, options
):
    tour = knight.tour(**options, seed=7)
    run_job(settings(**options, seed=7, part_rows=333), squares := tmp_path / "squares")
    run_job(job := settings(**options, seed=7, layout="plan"), plan := tmp_path / "plan")
    assert rows_of(squares) == expected_rows(tour) != expected_rows(knight.tour(**options))
    assert list(parse_job(job).tour(Dataset.at(Store.at(plan)))) == list(tour)
    assert verify_dataset(squares).faults == verify_dataset(plan).faults == []
    rewrite(plan / "data" / "part-00000000.parquet", put("seed", 0, 8))
    assert "seed is not the job's" in verify_dataset(plan).faults[-1]


def test_workers_search_a_stretch_of_a_seeded_giant(tmp_path, run_job, verify_dataset, client):
    start, stop = 10**16 + 3, 10**16 + 5001
    job = settings(board=GIANT, seed=0, steps=f"{start}:{stop}", part_rows=2000)
    run_job(job, tmp_path, client)
    (tmp_path / "data" / "part-00000001.parquet").unlink()
    assert run_job(job, tmp_path).parts_computed == 1
    assert rows_of(tmp_path) == expected_rows(knight.tour(GIANT, seed=0), start, stop)
    assert verify_dataset(tmp_path).faults == []


def test_verify_finds_a_sound_tour_of_another_seed(tmp_path, run_job, verify_dataset):
    run_job(settings(board="10x10", seed=1), tmp_path)
    rows, cols = knight.tour("10x10", seed=2).squares().T.tolist()
    rewrite(tmp_path / "data" / "part-00000000.parquet", lambda c: c.update(row=rows, col=cols))
    assert "departs from the tour that the seed gives" in verify_dataset(tmp_path).faults[-1]


def test_parts_of_several_row_groups(tmp_path, run_job, monkeypatch):
    monkeypatch.setattr("gridwright.jobs.knight.tour.stages.ROW_GROUP", 100)
    run_job(settings(board="30x30", steps="7:", part_rows=450), tmp_path)
    assert rows_of(tmp_path) == expected_rows(knight.tour("30x30"), 7)


def test_a_search_stores_its_seed_its_cost_and_its_path(tmp_path, run_job, verify_dataset):
    options = {"board": "12x12", "method": "warnsdorff", "ties": "random"}
    first = run_job(settings(**options, steps="10:", part_rows=50), tmp_path)
    tour = knight.tour(**options, seed=first.job["seed"])
    assert (first.totals["nodes"], first.totals["steps_back"]) == (tour.nodes, tour.steps_back)
    (tmp_path / "data" / "part-00000001.parquet").unlink()
    assert run_job(settings(**options, steps="10:"), tmp_path).parts_computed == 1
    assert rows_of(tmp_path) == expected_rows(tour, 10)
    assert verify_dataset(tmp_path).ok


def test_an_undecided_search_goes_on_with_a_larger_budget(tmp_path, run_job, verify_dataset):
    options = {"board": "5x5", "method": "backtrack"}
    with pytest.raises(Undecided):
        run_job(settings(**options, budget=10), tmp_path)
    assert run_job(settings(**options), tmp_path).parts_computed == 1
    assert run_job(settings(**options, budget=10), tmp_path).parts_computed == 0
    assert rows_of(tmp_path) == expected_rows(knight.tour(**options))
    assert verify_dataset(tmp_path).ok


def test_each_stage_depends_on_the_one_before(tmp_path, monkeypatch):
    job = parse_job(settings(board="100x90", start="50,50", part_rows=4000))
    dataset = Dataset.at(Store.at(tmp_path))
    stages = job.stages(dataset)
    route = next(stages)
    solve, plan, expand = stages.send(routed := route.run(Part(dataset, 0)))
    assert (route.name, solve.name, solve.parts) == ("route", "solve", routed["sub_boards"])
    assert 5 < solve.parts < 100
    with pytest.raises(DamagedScratch):
        solve.run(Part(Dataset.at(Store.at(tmp_path / "unrouted")), 0))
    for number in range(1, solve.parts):
        solve.run(Part(dataset, number))
    with pytest.raises(DamagedScratch):
        plan.run(Part(dataset, 0))
    solve.run(Part(dataset, 0))

    written = []
    monkeypatch.setattr(sub_board, "solve", lambda _: pytest.fail("solved outside its task"))
    monkeypatch.setattr(Part, "write", lambda _, rows: written.append(deepcopy(rows)))
    plan.run(Part(dataset, 0))
    assert (plan.name, expand.name, expand.parts) == ("plan", "expand", 3)
    with pytest.raises(pa.ArrowInvalid):
        expand.run(Part(dataset, 0, span=expand.span(0)))
    (tmp_path / "plan").mkdir()
    pq.write_table(pa.table(written[0]), tmp_path / "plan" / "part-00000000.parquet")
    expand.run(Part(dataset, 2, span=expand.span(2)))
    assert written[1]["step"].tolist() == list(range(8000, 9000))


def test_a_resumed_tour_survives_a_change_to_the_search(tmp_path, run_job, monkeypatch):
    job, out = settings(board="40x40", part_rows=500), tmp_path / "out"
    run_job(job, out)
    before = rows_of(out)
    (out / "data" / "part-00000002.parquet").unlink()
    find_path = hamilton.find_path
    monkeypatch.setenv("GRIDWRIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hamilton, "find_path", lambda *a, **k: find_path(*a, **k, seed=99))
    monkeypatch.setattr(sub_board, "solve", sub_board.search)
    assert run_job(job, out).parts_computed == 1
    assert rows_of(out) == before


def test_one_request_written_two_ways_is_one_job():
    plain = settings(board="8x10", start=[7, 0], closed=True, symmetry="half-turn")
    fancy = settings(board="8×1e1", start="a1", steps="0:80", symmetry="half-turn")
    assert parse_job(plain).identity() == parse_job(fancy).identity()


def put(column, index, value):
    return lambda columns: columns[column].__setitem__(index, value)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (put("row", 50, 0), "Step 549 to 550"),
        (put("col", 0, 40), "Step 500, on"),
        (put("step", 7, 3), "The row of step 507 says step 3"),
        (put("row", 7, None), "nulls"),
        (lambda columns: [column.pop() for column in columns.values()], "999 to 999 are missing"),
        (lambda columns: [columns[axis].reverse() for axis in ("row", "col")], "Step 499 to 500"),
    ],
)
def test_verify_names_what_is_wrong_with_the_rows(tmp_path, run_job, verify_dataset, change, fault):
    run_job(settings(board="40x40", part_rows=500), tmp_path)
    rewrite(tmp_path / "data" / "part-00000001.parquet", change)
    assert fault in "\n".join(verify_dataset(tmp_path).faults)


@pytest.mark.parametrize("part_rows", [1599, 1600], ids=["across parts", "within a part"])
def test_verify_names_a_repeated_square_though_every_step_is_a_move(
    tmp_path, run_job, verify_dataset, monkeypatch, part_rows
):
    monkeypatch.setattr(verify, "SQUARES_PER_BUCKET", 300)
    monkeypatch.setattr(verify, "MARKS_AT_ONCE", 4)
    monkeypatch.setattr("gridwright_solvers.knight.check.coverage.REGION_BITS", 7)
    monkeypatch.setattr("gridwright_solvers.knight.check.coverage.BATCH_BITS", 1)
    run_job(settings(board="40x40", part_rows=part_rows), tmp_path)
    assert verify_dataset(tmp_path).ok
    row, col = knight.tour("40x40").square_at(1597)
    for change in put("row", -1, row), put("col", -1, col):
        rewrite(max((tmp_path / "data").iterdir()), change)
    altered, repeated = verify_dataset(tmp_path).faults
    assert "altered" in altered
    assert f"The square {row},{col} is repeated" in repeated


@pytest.mark.parametrize(
    ("table", "change", "fault"),
    [
        ("data", put("pattern", 3, 999), "names no known pattern"),
        ("data", put("row", 3, 39), "reaches off the board"),
        ("data", put("step", 3, 0), "is out of order"),
        ("data", put("detour2", 3, 1), "do not fit its pattern"),
        ("data", put("col", 3, 0), "is repeated"),
        ("data", put("detour1", 0, 5), "is there twice"),
        ("patterns", put("row", 5, 20), "not a knight's move"),
        ("patterns", put("step", 5, 6), "not numbered in order"),
    ],
)
def test_verify_names_what_is_wrong_with_blocks(
    tmp_path, run_job, verify_dataset, table, change, fault
):
    run_job(settings(board="40x40", closed=True, layout="blocks"), tmp_path)
    rewrite(tmp_path / table / "part-00000000.parquet", change)
    assert fault in "\n".join(verify_dataset(tmp_path).faults)
    assert verify_dataset(tmp_path, repair=True).ok


def test_verify_disproves_an_altered_giant_plan(tmp_path, run_job, verify_dataset):
    run_job(settings(board=GIANT, layout="plan"), tmp_path)
    assert verify_dataset(tmp_path).ok
    file = tmp_path / "data" / "part-00000000.parquet"
    plan = json.loads(pq.read_table(file)["plan"][0].as_py())
    longest = max(
        (run for node in plan["nodes"] for run in node.get("runs", ())), key=lambda r: r[1]
    )
    longest[1] -= 1
    rewrite(file, put("plan", 0, json.dumps(plan)))
    assert "is not a knight's move" in "\n".join(verify_dataset(tmp_path).faults)
    rewrite(file, put("plan", 0, "{"))
    assert "The plan is damaged: it is not JSON" in verify_dataset(tmp_path).faults[-1]


def test_verify_finds_a_sound_tour_that_lacks_the_symmetry(tmp_path, run_job, verify_dataset):
    run_job(settings(board="10x10", symmetry="half-turn"), tmp_path)
    rows, cols = np.transpose(knight.tour("10x10", closed=True).squares()).tolist()
    rewrite(tmp_path / "data" / "part-00000000.parquet", lambda c: c.update(row=rows, col=cols))
    assert "departs from the symmetric tour" in verify_dataset(tmp_path).faults[-1]


@pytest.mark.parametrize(("end", "axis"), [((0, 1999), 0), ((1999, 0), 1)])
def test_tiles_are_numbered_along_the_kings_way(end, axis):
    job = TourJob(board="2000x2000", start=(0, 0), end=end, layout="blocks")
    assert verify._tiling(job).weights[axis] == 1
