"""A dataset can be read at any moment of its job."""

import pytest

import gridwright
from gridwright.jobs.registry import parse_job
from gridwright.runtime.run import run
from gridwright.storage import Store
from tests.pipeline.jobs.running import HERE

CORPUS = {"kind": "sudoku.generate", "seed": 1, "rate": True, "part_rows": 4}


class Stopped(Exception):
    pass


class NoWorkers:
    """Stops a job just after its manifest is saved, before any stage has begun."""

    scheduler = None

    def executor(self, *arguments):
        raise Stopped


def begin(settings, out):
    with pytest.raises(Stopped):
        run(parse_job(settings), Store.at(out), HERE.model_copy(update={"cluster": NoWorkers()}))


def readable_rows(cli, out):
    """Every view agrees on the rows and the columns, and says that they are not all."""
    with pytest.warns(UserWarning, match="unfinished"):
        dataset = gridwright.open_dataset(out)
    rows = dataset.query("FROM data")
    assert rows.column_names == dataset.arrow().schema.names == list(dataset.dask().columns)
    described = cli("query", out, "--json").json
    assert [c["name"] for c in described["tables"]["data"]["columns"]] == rows.column_names
    assert cli("export", out, f"{out}.csv", "--force", "--json").json["rows"] == len(rows)
    assert (cli("report", out).code, described["rows"]) == (0, len(rows))
    return rows


def test_a_corpus_that_is_being_extended(cli, run_job, tmp_path):
    out = tmp_path / "out"
    run_job(CORPUS | {"count": 6}, out)
    begin(CORPUS | {"count": 20}, out)
    assert readable_rows(cli, out)["id"].to_pylist() == list(range(6))
    assert cli("draw", out, "--out", tmp_path / "first.svg").code == 0


@pytest.mark.parametrize(
    ("settings", "column"),
    [
        (CORPUS | {"count": 5, "explain": True}, "steps"),
        ({"kind": "knight.tour", "board": "20x20", "layout": "blocks"}, "pattern"),
        ({"kind": "knight.count", "board": "5x5"}, "states"),
        ({"kind": "sudoku.dedupe", "inputs": "configs/puzzles.csv"}, "canonical"),
    ],
)
def test_a_dataset_with_no_part_yet(cli, tmp_path, settings, column, monkeypatch, pytestconfig):
    monkeypatch.chdir(pytestconfig.rootpath)
    begin(settings, tmp_path / "out")
    assert readable_rows(cli, tmp_path / "out")[column].to_pylist() == []
