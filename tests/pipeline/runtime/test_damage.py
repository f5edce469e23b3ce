"""Whatever happens to the files between stages, a job ends as an undisturbed one does."""

import gzip
import io
import logging
import shutil
import sys
from random import Random

import numpy as np
import pytest

from gridwright import BadInput, JobFailed, sudoku
from gridwright.dataset.scratch import Scratch
from gridwright.jobs.registry import KINDS, parse_job
from gridwright.jobs.sudoku.inputs import pipes
from gridwright.runtime.run import run, stored_job
from gridwright.runtime.settings import Backend
from gridwright.storage import Store
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.shapes import to_text
from tests.clusters import contents, until_forgotten
from tests.oracles.puzzle_files import parquet_bytes
from tests.pipeline.jobs.census import GRID_6X6
from tests.pipeline.jobs.running import HERE

FILES = {"inputs": ["plain.txt", "packed.txt.gz", "packed.parquet.gz"], "part_rows": 40}
JOBS = {
    "tour": {"kind": "knight.tour", "board": "20x27", "start": "3,3", "part_rows": 200},
    "searched": {"kind": "knight.tour", "board": "9x9", "method": "pruned", "part_rows": 30},
    "count": {"kind": "knight.count", "board": "5x6", "closed": True, "part_rows": 60},
    "corpus": {"kind": "sudoku.generate", "count": 4, "seed": 1, "clues": ":21", "part_rows": 2},
    "check": {"kind": "sudoku.check", **FILES},
    "dedupe": {"kind": "sudoku.dedupe", "against": "seen.txt", "split": "a=0.5,b=0.5", **FILES},
    "augment": {"kind": "sudoku.augment", "copies": 2, "seed": 1, **FILES},
    "hunt": {"kind": "sudoku.hunt", "count": 3, "rating": ":4", "seed": 1, "near": "seen.txt"},
    "search": {"kind": "sudoku.search", "grid": GRID_6X6, "clues": 9, "part_rows": 1},
}
DRAFTS = shutil.ignore_patterns("*.tmp")  # the heartbeat writes while a folder is copied
ONE_STAGE = {"knight.compare", "knight.generate", "sudoku.count"}


class Stopped(Exception):
    pass


@pytest.fixture(scope="module")
def lines():
    originals = np.asarray(sudoku.generate(30, seed=1)[0])
    return [to_text(p) for p in (*originals, *disguise(originals[:10], 1, np.arange(10)))]


@pytest.fixture(autouse=True)
def inputs(lines, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gridwright.jobs.sudoku.forms.BUCKET_ROWS", 50)
    monkeypatch.setattr("gridwright.jobs.sudoku.search.stages.NODES_PER_BRANCH", 20_000)
    text = "\n".join([*lines, "1234" * 20]).encode()
    (tmp_path / "plain.txt").write_bytes(text)
    (tmp_path / "packed.txt.gz").write_bytes(gzip.compress(text))
    (tmp_path / "packed.parquet.gz").write_bytes(gzip.compress(parquet_bytes({"puzzle": lines})))
    (tmp_path / "seen.txt").write_text("\n".join(lines[5:8]))


def stop(settings, out, when):
    def watch(progress):
        if when(progress):
            raise Stopped

    with pytest.raises(Stopped):
        run(parse_job(settings), Store.at(out), HERE, watch)


def resume(out, backend=HERE):
    run(stored_job(Store.at(out)), Store.at(out), backend)
    return contents(out)


def scratch_files(out):
    return sorted(path for path in (out / "stages").rglob("*") if path.is_file())


def damage(path, others, random):
    content = bytearray(path.read_bytes())
    at = random.randrange(len(content) or 1)
    match random.choice(["bit", "page", "cut", "empty", "lost", "swap", "noise"]):
        case "bit" if content:
            content[at] ^= 1 << random.randrange(8)
        case "page":
            page = slice(at // 4096 * 4096, at // 4096 * 4096 + 4096)
            content[page] = bytes(len(content[page]))
        case "cut":
            del content[at:]
        case "swap":
            content = random.choice(others).read_bytes()
        case "noise":
            content[at:] = random.randbytes(len(content) - at)
        case "lost":
            path.unlink()
            return
        case _:
            content = b""
    path.write_bytes(content)


def try_damage(name, tries, tmp_path):
    """Each try takes the folder as it was at some moment of the job, damages it, and resumes."""
    whole, moments = tmp_path / "whole", []

    def copy(progress):
        if scratch_files(whole):
            moments.append(
                shutil.copytree(whole, tmp_path / f"moment-{len(moments)}", ignore=DRAFTS)
            )
            shutil.rmtree(moments[-1] / "log")  # or its run would still be going on

    run(parse_job(JOBS[name]), Store.at(whole), HERE, copy)
    for number in tries:
        random = Random(f"{name} {number}")
        out = shutil.copytree(random.choice(moments), tmp_path / "out")
        for _ in range(random.choice([1, 1, 2, 5])):
            found = scratch_files(out)
            data = [path for path in found if "done" not in path.relative_to(out).parts]
            if found:
                damage(random.choice(random.choice([data, data, found]) or found), found, random)
        assert resume(out) == contents(whole), number
        shutil.rmtree(out)


def test_every_kind_with_several_stages_is_tried():
    assert {job["kind"] for job in JOBS.values()} == KINDS.keys() - ONE_STAGE


@pytest.mark.parametrize("name", JOBS)
def test_random_damage_changes_no_result(name, tmp_path):
    try_damage(name, range(4), tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("name", JOBS)
def test_five_hundred_tries(name, tmp_path):
    try_damage(name, range(-(-500 // len(JOBS))), tmp_path)


def test_a_cluster_computes_again_only_what_is_needed_and_says_so(client, tmp_path, caplog):
    out, whole, stages = tmp_path / "out", tmp_path / "whole", []
    run(parse_job(JOBS["check"]), Store.at(whole), HERE)
    stop(JOBS["check"], out, lambda now: (now.stage, now.parts_done) == ("check", 1))
    for path in (out / "stages/read-input").iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    with caplog.at_level(logging.WARNING):
        job, watch = stored_job(Store.at(out)), lambda now: stages.append(now.stage)
        assert run(job, Store.at(out), Backend(client=client), watch).parts_computed == 3
    until_forgotten(client, out)
    assert contents(out) == contents(whole)
    assert set(stages) == {"read-input", "check"}
    assert caplog.messages == [
        "The scratch file read-input/0-0 is damaged or missing. Computing it again."
    ]


def test_a_damaged_record_is_reported(tmp_path, caplog):
    out = tmp_path / "out"
    stop(JOBS["check"], out, lambda now: now.stage == "check")
    (out / "stages/done/list-input.json").write_bytes(b"")
    resume(out)
    assert "The record done/list-input.json is damaged. Computing it again." in caplog.messages


@pytest.mark.parametrize("exact", [False, True])
def test_a_dedupe_that_saved_no_canonical_forms_is_not_damaged(exact, tmp_path, caplog):
    out, whole, job = tmp_path / "out", tmp_path / "whole", JOBS["dedupe"] | {"exact": exact}
    run(parse_job(job), Store.at(whole), HERE)
    stop(job, out, lambda now: now.stage == "write")
    shutil.rmtree(out / "stages/forms/canonical")
    assert resume(out) == contents(whole)
    assert "damaged" not in caplog.text


def test_storage_that_spoils_every_file_ends_the_job(tmp_path, monkeypatch):
    save = Scratch.save

    def spoil(scratch, name, *content):
        save(scratch, name, *content)
        if name.startswith("route/"):
            scratch.store.publish(name, b"")

    with monkeypatch.context() as patch:
        patch.setattr(Scratch, "save", spoil)
        with pytest.raises(JobFailed, match="lost again and again, last in route"):
            run(parse_job(JOBS["tour"]), Store.at("out"), HERE)
    assert resume(tmp_path / "out")


def test_a_damaged_pipe_is_asked_for_again(lines, tmp_path, monkeypatch):
    def piped():
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
        return {"kind": "sudoku.check", "inputs": "-"}

    out = tmp_path / "out"
    stop(piped(), out, lambda now: now.stage == "read-input")
    (piece,) = out.glob("stages/pipes/*/0")
    piece.write_bytes(piece.read_bytes().replace(b"1", b"2"))
    monkeypatch.setattr(pipes, "_piped", {})  # as in another process
    with pytest.raises(BadInput, match="Run the same command again, with the same input"):
        resume(out)
    assert run(parse_job(piped()), Store.at(out), HERE).totals["unique"] == len(lines)


def test_a_part_that_vanishes_mid_job_is_written_again(tmp_path, caplog):
    def delete(now):
        if (now.stage, now.parts_done) == ("expand", 2) and not caplog.messages:
            (tmp_path / "out/data/part-00000000.parquet").unlink()

    run(parse_job(JOBS["tour"]), Store.at("whole"), HERE)
    with caplog.at_level(logging.WARNING):
        run(parse_job(JOBS["tour"]), Store.at("out"), HERE, delete)
    assert "data/part-00000000.parquet has gone missing" in caplog.text
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


@pytest.mark.parametrize("where", ["here", "cluster"])
def test_a_folder_that_is_moved_mid_job_is_not_made_anew(where, tour, undisturbed, client, out):
    moved = out.with_name("moved")

    def move(now):
        if (now.stage, now.parts_done) == ("expand", 30):
            out.rename(moved)

    backend = HERE if where == "here" else Backend(client=client)
    with pytest.raises(JobFailed, match="was moved or deleted while its job ran"):
        run(parse_job(tour), Store.at(out), backend, move)
    assert not out.exists()
    shutil.rmtree(moved / "log")  # its run was this process, which is still alive
    assert resume(moved) == undisturbed


def test_a_file_browsers_files_block_nothing(tmp_path, verify_dataset):
    out = tmp_path / "out"
    stop(JOBS["dedupe"], out, lambda now: (now.stage, now.parts_done) == ("write", 1))
    for folder in (out, *(path for path in out.rglob("*") if path.is_dir())):
        (folder / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    resume(out)
    assert verify_dataset(out).faults == []
