"""What the first release rated keeps its lower bounds and its columns, whatever is done with it.

The frozen archive has two corpora, each also as the release made it `-longer`. Its other jobs read
`inputs/` from fsspec's memory: a list with somebody else's `ep`, `ed` and `effort`, and the first
part of the check of that list.
"""

from pathlib import Path

import pytest

import gridwright
from gridwright.dataset.manifest import read_manifest
from gridwright.storage import Store

ARCHIVE = Path(__file__).with_name("rated-format-1.tar.xz")
RARE = pytest.param("order-9", marks=pytest.mark.slow)
COMMANDS = {"rated": {"count": 7, "rate": True}, "order-9": {"count": 3, "rating": "9:"}}


def rows(folder):
    return gridwright.open_dataset(folder).arrow().to_table().to_pydict()


@pytest.mark.parametrize("name", ["rated", "checked", "deduped", "augmented"])
def test_a_lost_part_is_made_again_as_it_was(released, name, run_job, verify_dataset):
    before = rows(folder := released / name)
    min(folder.glob("data/part-*")).unlink()
    assert run_job(read_manifest(Store.at(folder)).job, folder).parts_computed == 1
    assert rows(folder) == before
    assert verify_dataset(folder).faults == []


@pytest.mark.parametrize("name", ["rated", RARE])
def test_the_same_command_extends_a_corpus_as_the_release_did(
    released, name, run_job, verify_dataset
):
    run_job({"kind": "sudoku.generate", "seed": 1} | COMMANDS[name], released / name)
    assert rows(released / name) == rows(released / f"{name}-longer")
    assert verify_dataset(released / name).faults == []


@pytest.mark.long
def test_a_new_folder_gets_the_same_puzzles_and_ratings(released, run_job):
    run_job({"kind": "sudoku.generate", "seed": 1} | COMMANDS["order-9"], released / "new")
    old, new = rows(released / "order-9-longer"), rows(released / "new")
    assert new == old | {name: new[name] for name in ("ep", "ed", "te_depth", "effort")}


@pytest.mark.slow
def test_a_check_of_an_old_dataset_lifts_its_bound(released, run_job):
    job = {"kind": "sudoku.check", "inputs": str(released / "checked"), "rate": True, "keep": "all"}
    found = rows(run_job(job, released / "again").out)
    assert (found["input_rating"][0], found["input_rating_is_lower_bound"][0]) == (9.0, True)
    assert (found["rating"][0] > 11, found["rating_is_lower_bound"][0]) == (True, False)
    assert found["rating"][1:] == found["input_rating"][1:]


def test_old_and_new_ratings_go_into_one_dataset(released, run_job, verify_dataset):
    new = run_job(
        {"kind": "sudoku.generate", "count": 2, "seed": 2, "rate": True}, released / "new"
    )
    inputs = [str(released / "checked"), new.out]
    run_job({"kind": "sudoku.dedupe", "inputs": inputs}, released / "both")
    both = rows(released / "both")
    assert both["rating_is_lower_bound"] == [True] + [False] * 5
    assert both["ep"] == [None] * 4 + rows(new.out)["ep"]
    assert both["input_ep"] == [20.5, 21.5, 22.5, 23.5, None, None]
    assert verify_dataset(released / "both").faults == []
