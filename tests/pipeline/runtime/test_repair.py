"""What was wrong under sound checksums is found by `verify`, and mended by its repair."""

import io
import sys

import pytest

from gridwright import BadInput, sudoku
from gridwright.dataset.manifest import read_manifest
from gridwright.jobs.sudoku.dedupe import first_seen
from gridwright.jobs.sudoku.inputs import pipes
from gridwright.jobs.sudoku.inputs.stages import Parsed
from gridwright.storage import Store
from gridwright_solvers.sudoku.shapes import to_text
from tests.clusters import contents
from tests.pipeline.jobs.census import CLOSED_6X6, FOUR_CLUES

READING = {"inputs": "puzzles.txt", "part_rows": 8}
TOTALS = [
    ({"kind": "knight.tour", "board": "9x9"}, "end", [0, 0]),
    ({"kind": "knight.tour", "board": "9x9", "layout": "plan"}, "length", 80),
    ({"kind": "knight.tour", "board": "6x6", "method": "pruned"}, "start", [5, 4]),
    ({"kind": "knight.compare", "boards": "5", "methods": "pruned"}, "searches", {}),
    ({"kind": "knight.count", "board": "5x5"}, "count", 1),
    ({"kind": "sudoku.generate", "count": 9, "seed": 1}, "clues", {"17": 9}),
    ({"kind": "sudoku.generate", "count": 2, "seed": 1, "clues": ":21"}, "equivalent", 1),
    ({"kind": "sudoku.check", **READING}, "none", 3),
    ({"kind": "sudoku.dedupe", **READING}, "duplicate", 0),
    ({"kind": "sudoku.dedupe", **READING}, "puzzles", 7),
    ({"kind": "sudoku.augment", "copies": 2, "seed": 1, **READING}, "unusable", 2),
    ({"kind": "sudoku.count", "size": 4}, "count", 289),
    (FOUR_CLUES, "count", 1),
]


@pytest.fixture(autouse=True)
def puzzles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [to_text(puzzle) for puzzle in sudoku.generate(10, seed=1)[0]]
    (tmp_path / "puzzles.txt").write_text("\n".join(lines * 2))
    return tmp_path / "puzzles.txt"


@pytest.mark.parametrize(("settings", "key", "wrong"), TOTALS)
def test_a_wrong_total_and_a_damaged_manifest(settings, key, wrong, out, run_job, verify_dataset):
    run_job(settings, out)
    sound, manifest = contents(out), read_manifest(Store.at(out))
    manifest.model_copy(update={"totals": manifest.totals | {key: wrong}}).save(Store.at(out))
    assert not verify_dataset(out).ok
    mended = verify_dataset(out, repair=True)
    assert (mended.faults, "manifest.json" in mended.repaired, contents(out)) == ([], True, sound)

    (out / "manifest.json").write_text("{")
    mended = verify_dataset(out, repair=True)
    assert (mended.faults, mended.repaired, contents(out)) == ([], ["manifest.json"], sound)


@pytest.mark.parametrize("cell", [".", "9"])
def test_a_check_of_other_puzzles_than_the_inputs(cell, out, run_job, verify_dataset, monkeypatch):
    read = Parsed.read

    def misread(*given):
        for rows in read(*given):
            texts = [cell * 2 + text[2:] for text in rows["puzzle"].to_pylist()]
            yield rows.set_column(rows.column_names.index("puzzle"), "puzzle", [texts])

    with monkeypatch.context() as patch:
        patch.setattr(Parsed, "read", misread)
        assert run_job({"kind": "sudoku.check", **READING}, out).totals["unique"] < 20
    assert "`puzzle` is not that of the input" in verify_dataset(out).faults[0]
    assert verify_dataset(out, repair=True).ok
    assert read_manifest(Store.at(out)).totals["unique"] == 20


def test_a_dedupe_that_kept_duplicates(out, run_job, verify_dataset, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(first_seen, "first_places", lambda seen: seen["place"])
        assert run_job({"kind": "sudoku.dedupe", **READING}, out).rows == 20
    assert "was kept, but is equivalent" in verify_dataset(out).faults[0]
    assert verify_dataset(out, repair=True).ok
    assert read_manifest(Store.at(out)).totals["kept"] == 10


def test_a_count_whose_parts_are_wrong(out, run_job, verify_dataset, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("gridwright.jobs.knight.count.rounds.total_ways", lambda states: 1)
        run_job(CLOSED_6X6, out)
    assert verify_dataset(out, repair=True).ok
    assert read_manifest(Store.at(out)).totals["count"] == 9862


def test_nothing_is_deleted_that_only_a_pipe_could_give(
    puzzles, out, run_job, verify_dataset, monkeypatch
):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(puzzles.read_bytes())))
    run_job({"kind": "sudoku.check", "inputs": "-"}, out)
    monkeypatch.setattr(pipes, "_piped", {})  # as in another process
    part = out / "data/part-00000000.parquet"
    part.write_bytes(part.read_bytes().replace(b"sha256:", b"sha257:"))
    before = contents(out)
    with pytest.raises(BadInput, match="piped in is no longer stored"):
        verify_dataset(out, repair=True)
    assert contents(out) == before


def test_a_stray_file_has_nothing_computed_again(out, run_job, verify_dataset):
    run_job({"kind": "sudoku.check", **READING}, out)
    (out / "data/notes.txt").touch()
    mended = verify_dataset(out, repair=True)
    assert (mended.faults, mended.repaired) == (
        ["data/notes.txt does not belong here. Move it out."],
        [],
    )


@pytest.mark.parametrize("total", ["duplicate", "against", "against_unusable"])
def test_the_totals_of_no_rows_are_verified_too(run_job, verify_dataset, tmp_path, out, total):
    for seed in 1, 2:
        run_job({"kind": "sudoku.generate", "count": 3, "seed": seed}, tmp_path / str(seed))
    run_job({"kind": "sudoku.dedupe", "inputs": tmp_path / "1", "against": tmp_path / "2"}, out)
    before, manifest = contents(out), read_manifest(Store.at(out))
    manifest.model_copy(update={"totals": manifest.totals | {total: 999}}).save(Store.at(out))
    assert f"total {total} is 999" in verify_dataset(out).faults[0]
    assert verify_dataset(out, repair=True).ok
    assert contents(out) == before
