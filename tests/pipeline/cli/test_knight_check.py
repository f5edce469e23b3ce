import gzip
import io
import json
import os
import sys

import numpy as np
import pandas as pd
import pytest

from gridwright.api import knight
from gridwright.api.tour_check import check
from gridwright.formats.tours import files, parquet
from gridwright_solvers.errors import BadInput
from tests.oracles import measures

JUMP = "[[0,15,10,19,14],[11,20,1,12,9],[16,23,8,5,2],[21,6,3,18,13],[24,17,22,7,4]]"
OPEN = "[[24,11,22,17,4],[21,16,5,12,9],[6,23,10,3,18],[15,20,1,8,13],[0,7,14,19,2]]"


@pytest.fixture
def judge(cli, tmp_path):
    def run(content, *options):
        (tmp_path / "tour").write_bytes(content.encode() if isinstance(content, str) else content)
        return cli("knight", "check", tmp_path / "tour", *options)

    return run


def table_of(tour):
    return pd.DataFrame(tour.squares(), columns=["row", "col"]).rename_axis("step").reset_index()


def test_a_valid_tour(judge):
    path = [divmod(cell, 5) for cell in np.argsort(json.loads(OPEN), axis=None).tolist()]
    turns, crossings = measures.turns(path, False), measures.crossings(path, False)
    verdict = "Valid open tour of the 5x5 board, with no symmetry."
    assert judge(OPEN)[:2] == (0, f"{verdict}\nTurns: {turns}. Crossings: {crossings}.\n")


def test_the_first_fault_has_its_step_and_squares(judge):
    ended = judge(JUMP, "--json")
    assert (ended.code, ended.json["ok"]) == (1, False)
    assert "straight jump of 3" in ended.json["faults"][0]
    first = ended.json["first_fault"]
    assert (first["step"], first["squares"]) == (11, [[1, 0], [1, 3]])


@pytest.mark.parametrize(
    ("board", "symmetry"), [("10x10", "quarter-turn"), ("8x8", "half-turn"), ("7x10", "mirror")]
)
def test_symmetry_is_named(board, symmetry):
    verdict = check(knight.tour(board, closed=True, symmetry=symmetry).squares())
    assert verdict.closed
    assert symmetry in verdict.symmetries


def test_the_topology_decides_what_is_a_move(judge):
    text = table_of(knight.tour("4x4", closed=True, topology="torus")).to_csv(index=False)
    assert judge(text).code == 1
    assert "Valid closed tour of the 4x4 torus" in judge(text, "--topology", "torus").out


@pytest.mark.parametrize("content", [OPEN.encode("utf-16"), gzip.compress(OPEN.encode(), mtime=0)])
def test_encodings(judge, content):
    assert judge(content).code == 0


def test_parquet_in_any_order_from_a_file_a_folder_or_a_pipe(judge, cli, tmp_path, monkeypatch):
    table = table_of(knight.tour("6x7", closed=True)).sample(frac=1, random_state=1)
    assert judge(table.to_parquet(), "--json").json["closed"]
    (tmp_path / "parts").mkdir()
    table[:9].to_parquet(tmp_path / "parts/a.parquet")
    table[9:].astype(float).to_parquet(tmp_path / "parts/b.parquet")
    assert check(tmp_path / "parts").ok
    reading, writing = os.pipe()
    os.write(writing, table.to_parquet())
    os.close(writing)
    with io.FileIO(reading) as pipe:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
        assert cli("knight", "check", "-").code == 0


def test_our_own_datasets_know_their_board(run_job, cli, tmp_path):
    tour = {"kind": "knight.tour", "part_rows": 50}
    run_job(tour | {"board": "4x9", "topology": "cylinder", "closed": True}, tmp_path / "ring")
    run_job(tour | {"board": "4x5x6"}, tmp_path / "box")
    run_job(tour | {"board": "9x9", "steps": "5:20"}, tmp_path / "stretch")
    assert "Valid closed tour of the 4x9 cylinder" in str(check(tmp_path / "ring"))
    assert check(tmp_path / "box").board == (4, 5, 6)
    assert "gridwright verify" in cli("knight", "check", tmp_path / "stretch").err
    (tmp_path / "box/data/part-00000001.parquet").unlink()
    assert "part-00000001" in cli("knight", "check", tmp_path / "box").err


def test_our_own_tours_are_judged_on_their_own_boards():
    assert check(knight.tour("8x8", closed=True)).closed
    assert check(knight.tour("4x4", topology="torus")).topology == "torus"
    assert check(knight.tour("3x4x5")).ok
    with pytest.raises(BadInput, match="16,000,000 squares"):
        check(knight.tour("100000x100000"))


def test_it_says_how_the_file_was_read(judge):
    ended = judge(f"Сетка\n{OPEN}".encode("koi8-r"), "--encoding", "koi8-r", "--json")
    assert (ended.json["form"], ended.json["encoding"]) == ("numbered board", "koi8-r")
    assert "as numbered board, koi8-r" in ended.err
    assert judge("1 2\n3 4", "--format", "coordinates", "--json").json["board"] == [3, 4]


def test_arrays_and_lists():
    assert check(np.array([[1, 4, 7, 10], [12, 9, 2, 5], [3, 6, 11, 8]]))
    assert not check(["a1", "b3"], board="8x8")


def test_what_cannot_be_read_is_bad_input(judge, cli, tmp_path, monkeypatch):
    table = table_of(knight.tour("5x5"))
    refusals = {
        "damaged": judge(table.to_parquet()[:-20]),
        "none missing": judge(table.where(table.step != 3).to_parquet()),
        "no rows": judge(table[:0].to_parquet()),
        "neither text nor Parquet": judge(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
        "Save it as CSV": judge(b"PK\x03\x04"),
        "is a NumPy file": judge(b"\x93NUMPY\x01\x00"),
        "numbered 5x5 board, not 8x8": judge(OPEN, "--board", "8x8"),
        "No such file": cli("knight", "check", tmp_path / "missing"),
        "no Parquet files": cli("knight", "check", tmp_path),
    }
    monkeypatch.setattr(parquet, "MOST_NUMBERS", 60)
    monkeypatch.setattr(files, "MOST_BYTES", 60)
    refusals |= {"more than 20 rows": judge(table.to_parquet()), "60 bytes": judge(OPEN)}
    for complaint, ended in refusals.items():
        assert (ended.code, ended.out) == (2, ""), complaint
        assert complaint in ended.err
