import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright import knight

GIANT = "100_000_000x123_456_789"


def store_plan(run_job, out, **options):
    run_job({"kind": "knight.tour", "layout": "plan", **options}, out)
    return knight.tour(**options)


def rows(cli, *arguments):
    return [list(row.values()) for row in cli("query", *arguments, "--json").json["rows"]]


@pytest.mark.parametrize("options", [{"board": "50x60", "seed": 3}, {"board": "3x4x4"}])
def test_the_squares_of_a_plan_are_the_tour(cli, run_job, tmp_path, options):
    tour = store_plan(run_job, out := tmp_path / "plan", **options)
    assert rows(cli, out, "FROM squares") == [[step, *at] for step, at in enumerate(tour)]


def test_lookups_and_stretches_of_a_seeded_giant(cli, run_job, tmp_path):
    tour = store_plan(run_job, out := tmp_path / "plan", board=GIANT, seed=3)
    steps = [len(tour) - 2, len(tour) - 1]
    last = rows(cli, out, f"FROM t_stretch({steps[0]}, 1e18)", "--with", f"t={out}")
    assert last == [[step, *tour.square_at(step)] for step in steps]
    asked = f"SELECT unnest(square_at(s)) FROM unnest([5, -1, NULL, {10**15}]) AS steps(s)"
    unknown = [[None, None]] * 2
    assert rows(cli, out, asked) == [[*tour.square_at(5)], *unknown, [*tour.square_at(10**15)]]
    asked = "SELECT step_at(5000, 7000) AS a, step_at(-1, 0) AS b, step_at(NULL, 0) AS c"
    assert rows(cli, out, asked) == [[tour.step_at((5000, 7000)), None, None]]
    assert "FROM stretch(A, B)" in cli("query", out, "FROM squares").err


def test_a_float_names_a_step_only_where_it_is_exact(cli, run_job, tmp_path):
    tour = store_plan(run_job, out := tmp_path / "plan", board=GIANT)
    asked = "SELECT square_at(1e15 + 1).col, square_at(1e16::BIGINT + 1).col, step_at(1e6, 7)"
    cols = [tour.square_at(step + 1)[1] for step in (10**15, 10**16)]
    assert rows(cli, out, asked) == [[*cols, tour.step_at((10**6, 7))]]
    for asked in "SELECT square_at(1e16 + 1)", "FROM stretch(1e16 + 1, 1e16 + 5)":
        ended = cli("query", out, asked)
        assert (ended.code, "not exact" in ended.err) == (2, True)


def test_an_unsound_or_missing_plan_gives_no_squares(cli, run_job, tmp_path):
    store_plan(run_job, out := tmp_path / "plan", board="8x8")
    file = out / "data" / "part-00000000.parquet"
    pq.write_table(pa.table(pq.read_table(file).to_pydict() | {"plan": ["{"]}), file)
    ended = cli("query", out, "FROM squares")
    assert (ended.code, "not sound" in ended.err, "UDF" in ended.err) == (1, True, False)
    file.unlink()
    ended = cli("query", out, "FROM squares")
    assert (ended.code, "plan is not stored" in ended.err) == (1, True)
