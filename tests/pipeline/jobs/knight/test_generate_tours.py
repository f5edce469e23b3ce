import duckdb
import numpy as np
import pyarrow as pa
import pytest

import gridwright
from gridwright import knight
from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Part
from gridwright.jobs.knight.generate.verify import verify_part
from gridwright.jobs.registry import parse_job
from gridwright.storage import Store
from tests.clusters import contents

CORPUS = {"kind": "knight.generate", "count": 50, "board": "6x7", "seed": 7, "part_rows": 20}


def paths(folder):
    query = f"SELECT path FROM '{folder}/data/*.parquet' ORDER BY id"
    return [path for (path,) in duckdb.sql(query).fetchall()]


@pytest.mark.parametrize(
    "asked",
    [
        {"board": "6x7"},
        {"board": "3x10", "closed": True, "start": "b2"},
        {"board": "8x8", "holes": "3,3 3,4", "closed": True},
        {"board": "10x10", "leaper": (1, 4), "start": (0, 0)},
    ],
    ids=lambda asked: asked["board"],
)
def test_the_job_python_and_lazy_give_the_same_rows(asked, run_job, verify_dataset, tmp_path):
    job = CORPUS | asked | {"canonical": True}
    run_job(job, tmp_path)
    assert verify_dataset(tmp_path).faults == []
    assert paths(tmp_path) == knight.generate(50, seed=7, **asked).tolist()
    assert paths(tmp_path)[47:] == knight.generate(3, seed=7, first=47, **asked).tolist()
    lazy = gridwright.lazy(job).compute(scheduler="sync")
    assert (
        pa.Table.from_pandas(lazy).to_pydict() == Dataset.at(Store.at(tmp_path)).read().to_pydict()
    )


@pytest.mark.slow
def test_a_corpus_extends_on_a_cluster_to_the_same_bytes(run_job, client, tmp_path):
    run_job(CORPUS, tmp_path / "whole")
    run_job(CORPUS | {"count": 30}, tmp_path / "grown")
    assert run_job(CORPUS | {"seed": None}, tmp_path / "grown", client).parts_computed == 2
    assert contents(tmp_path / "grown") == contents(tmp_path / "whole")
    with pytest.raises(gridwright.BadInput, match="raised but not lowered"):
        run_job(CORPUS | {"count": 49}, tmp_path / "grown")


@pytest.mark.slow
def test_a_deadline_closes_the_corpus_off(cli, tmp_path):
    flags = ["--board", "6x7", "--seed", 7, "--part-rows", 2000, "--until", "1s", "--json"]
    ended = cli("knight", "generate", "1e9", *flags, "--out", tmp_path)
    assert 0 < ended.json["rows"] < 10**9
    assert cli("verify", tmp_path).code == 0


def test_a_few_tours_are_printed(cli):
    asked = "knight", "generate", 3, "--board", "5x5", "--seed", 1
    expected = knight.generate(3, "5x5", seed=1).tolist()
    assert [list(map(int, line.split())) for line in cli(*asked).out.splitlines()] == expected
    assert [tour["path"] for tour in cli(*asked, "--json").json["tours"]] == expected


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["7x7", "--closed"], 3, "odd number of squares"),
        (["4x4"], 3, "no tour"),
        (["4x9", "--start", "1,1"], 3, "impossible"),
        (["8x8", "--holes", "0,0 7,7"], 3, "colour"),
        (["8x8", "--leaper", "2,2"], 3, "impossible"),
        (["8x8", "--holes", "0,0", "--start", "0,0"], 2, "hole"),
        (["4x4x4"], 2, "two sides"),
        (["3000x3000"], 2, "knight tour"),
        (["512x512", "--part-rows", 1000], 2, "--part-rows"),
    ],
)
def test_refusals_write_nothing(cli, tmp_path, flags, code, words):
    ended = cli("knight", "generate", 1000, "--board", *flags, "--out", tmp_path / "out")
    assert (ended.code, words in ended.err) == (code, True), ended.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("side", [8, 32, 512, 2048])
def test_a_part_is_a_few_megabytes_on_any_board(side):
    job = parse_job(CORPUS | {"board": f"{side}x{side}", "canonical": True})
    assert 2 * 4 * side**2 * job.default_part_rows() < 50e6


def swapped(path, one, other):
    path = np.array(path)
    path[[one, other]] = path[[other, one]]
    return path.tolist()


@pytest.mark.parametrize(
    ("row", "column", "damage", "fault"),
    [
        (2, "path", lambda path: swapped(path, 5, 6), "has a move that is not a knight's"),
        (2, "path", lambda path: [*path[:-1], path[-3]], "does not visit each square once"),
        (2, "path", lambda path: [*path[:-1], -(2**31)], "does not visit each square once"),
        (2, "path", lambda path: path[1:] + path[:1], "does not start on 0,0"),
        (
            2,
            "path",
            lambda _: knight.generate(1, "6x7", 1, start="0,0")[0].tolist(),
            "is not closed",
        ),
        (2, "path", lambda path: path[:-1], "has a path that is no list of 42 squares"),
        (2, "path", lambda path: [None, *path[1:]], "has a path that is no list of 42 squares"),
        (2, "canonical", lambda _: None, "has a canonical that is no list of 42 squares"),
        (2, "canonical", lambda form: form[:1] + form[:0:-1], "has a wrong canonical form"),
        (2, "id", lambda id: id + 1, "has another id than its row's number"),
        (0, "path", lambda path: path[:1] + path[:0:-1], "is not the one that seed 7 gives"),
    ],
)
def test_verify_names_what_is_wrong(row, column, damage, fault):
    job = parse_job(CORPUS | {"closed": True, "start": "0,0", "canonical": True})
    schema, part = job.table.schema, Part(None, 0, span=range(4))
    rows = pa.table(job.lazy_rows().compute(part.span, schema.names)).to_pylist()

    def faults():
        return list(verify_part(job, "data", part, [pa.RecordBatch.from_pylist(rows, schema)]))

    assert faults() == []
    rows[row][column] = damage(rows[row][column])
    assert f"tour {row} {fault}" in faults()
