"""What a run does with the folder that it finds, and what verification and repair make of it."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest

import gridwright
from gridwright import BadInput
from gridwright.dataset.manifest import digest
from gridwright.dataset.runs import Process, RunRecord
from gridwright.jobs.registry import parse_job
from gridwright.runtime.folder.prepare import prepare
from gridwright.runtime.run import take_folder
from gridwright.storage import Store
from tests.clusters import contents, more_parts

CORPUS = {"kind": "sudoku.generate", "count": 50, "seed": 3, "part_rows": 20}


@pytest.fixture
def corpus(run_job, out):
    run_job(CORPUS, out)
    return out


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def part(folder, number):
    return folder / f"data/part-{number:08d}.parquet"


def edit_manifest(folder, **changes):
    manifest = json.loads((folder / "manifest.json").read_text()) | changes
    del manifest["checksum"]
    (folder / "manifest.json").write_text(json.dumps(manifest | {"checksum": digest(manifest)}))


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (CORPUS | {"seed": 4}, "`seed` is 3 there and 4 here"),
        (CORPUS | {"count": 49}, "50"),
        ({"kind": "knight.tour", "board": "8x8"}, "`kind` is sudoku.generate there"),
    ],
)
def test_another_job_is_refused_untouched(run_job, corpus, other, reason):
    before = everything(corpus)
    with pytest.raises(BadInput, match=reason):
        run_job(other, corpus)
    assert everything(corpus) == before


def test_a_job_on_other_files_is_refused_by_their_names(run_job, tmp_path, out):
    for path in (first := tmp_path / "first.txt", second := tmp_path / "second.txt"):
        path.write_text("1.....2........3")
    run_job({"kind": "sudoku.check", "inputs": str(first)}, out)
    with pytest.raises(BadInput, match=f"`inputs` is {first} there and {second} here"):
        run_job({"kind": "sudoku.check", "inputs": str(second)}, out)


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "partial/thesis.doc", "data/x"])
def test_someones_files_are_refused_untouched(run_job, out, name):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("{}")
    before = everything(out)
    with pytest.raises(BadInput, match=name.split("/")[0]):
        run_job(CORPUS, out)
    assert everything(out) == before


def test_a_rerun_keeps_the_stored_seed_and_part_size(run_job, corpus):
    again = run_job({"kind": "sudoku.generate", "count": 50, "part_rows": 7}, corpus)
    assert (again.parts, again.parts_computed, again.job["seed"]) == (3, 0, 3)


def test_extending_redoes_only_the_short_last_part(run_job, corpus, tmp_path):
    assert run_job(CORPUS | {"count": 90}, corpus).parts_computed == 3
    run_job(CORPUS | {"count": 90}, tmp_path / "fresh")
    assert contents(corpus) == contents(tmp_path / "fresh")


def test_a_short_part_put_back_by_a_late_writer_is_redone(run_job, corpus):
    short = part(corpus, 2).read_bytes()
    run_job(CORPUS | {"count": 90}, corpus)
    part(corpus, 2).write_bytes(short)
    assert run_job(CORPUS | {"count": 90}, corpus).parts_computed == 1


def test_a_run_that_waited_cannot_undo_an_extension(run_job, corpus):
    store = Store.at(corpus)
    waiting = prepare(parse_job(CORPUS | {"count": 60}), store)
    run_job(CORPUS | {"count": 90}, corpus)
    with pytest.raises(BadInput, match="90"):
        take_folder(waiting, store)


def test_a_silent_submitted_job_can_be_cancelled(corpus):
    part(corpus, 0).unlink()
    RunRecord(number=2, submission="on a cluster", heartbeat=1).save(Store.at(corpus))
    assert gridwright.status(corpus).state == "interrupted"
    assert gridwright.cancel(corpus).state == "cancelled"


def test_a_rerun_leaves_a_verifications_scratch_alone(run_job, corpus):
    Store.at(corpus).publish("partial/verify-1/marks", b"")
    run_job(CORPUS, corpus)
    assert (corpus / "partial/verify-1/marks").exists()


def test_drafts_of_dead_writers_are_swept(run_job, out):
    (out / "partial").mkdir(parents=True)
    (out / "partial/dead.tmp").write_bytes(b"PAR1")
    run_job(CORPUS, out)
    assert sorted(path.name for path in out.iterdir()) == [
        "README.md",
        "data",
        "log",
        "manifest.json",
    ]


def test_of_two_jobs_started_at_once_one_gets_the_folder(run_job, verify_dataset, tmp_path):
    def attempt(out, seed):
        try:
            return run_job(CORPUS | {"seed": seed}, out).job["seed"]
        except BadInput:
            return None

    for out in (tmp_path / str(round_) for round_ in range(10)):
        with ThreadPoolExecutor(2) as pool:
            assert len({*pool.map(attempt, [out, out], [1, 2])} - {None}) == 1
        assert verify_dataset(out).ok


def test_a_run_stands_down_for_a_later_one_elsewhere(client, tour, out):
    elsewhere = Process(machine="another host", pid=1, born=0)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(gridwright.run, tour, out=out, client=client, part_rows=10)
        more_parts(out)
        RunRecord(number=2, process=elsewhere).save(Store.at(out))
        with pytest.raises(gridwright.JobFailed, match="taken over"):
            first.result()
    assert gridwright.status(out).state == "running"
    RunRecord(number=2, process=elsewhere, heartbeat=time.time() - 60).save(Store.at(out))
    assert gridwright.status(out).state == "interrupted"


@pytest.mark.parametrize("damage", [b"", b'{"format": 1, "jo', b"[]", b'{"format": 1}', None])
def test_a_damaged_manifest_is_reported_and_restored(cli, verify_dataset, corpus, damage):
    before, manifest = contents(corpus), corpus / "manifest.json"
    manifest.unlink() if damage is None else manifest.write_bytes(damage)
    assert "gridwright resume" in cli("status", corpus).err
    assert "manifest.json" in verify_dataset(corpus).faults[0]
    assert cli("resume", corpus).code == 0
    assert contents(corpus) == before


@pytest.mark.parametrize("command", ["status", "resume", "verify", "cancel"])
def test_a_newer_format_is_refused_untouched(cli, corpus, command):
    edit_manifest(corpus, format=2)
    before, refused = everything(corpus), cli(command, corpus)
    assert (refused.code, everything(corpus)) == (2, before)
    assert "Upgrade" in refused.err


def test_a_manifest_is_only_data(cli, corpus):
    edit_manifest(corpus, job={"kind": "os.system"})
    assert "not a kind of job" in cli("resume", corpus).err
    edit_manifest(corpus, job=CORPUS | {"out": "elsewhere"})
    assert cli("resume", corpus).code == 2
    edit_manifest(corpus, job=CORPUS, tables={"../outside": {"parts": 1}})
    assert "damaged" in cli("status", corpus).err


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 4
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("harm", "word"),
    [
        (lambda out: part(out, 1).unlink(), "missing"),
        (lambda out: os.truncate(part(out, 1), 500), "truncated"),
        (lambda out: flip(part(out, 1), 400), "flipped"),
        (lambda out: pq.write_table(pq.read_table(part(out, 1)), part(out, 1)), "altered"),
        (lambda out: part(out, 1).write_bytes(part(out, 0).read_bytes()), "written as"),
    ],
)
def test_a_bad_part_is_named_and_alone_repaired(verify_dataset, client, corpus, harm, word):
    before, untouched = contents(corpus), part(corpus, 0).stat().st_mtime_ns
    harm(corpus)
    faults = verify_dataset(corpus).faults
    assert word in faults[0]
    assert all(fault.startswith("data/part-00000001.parquet") for fault in faults)
    verdict = verify_dataset(corpus, client, repair=True)
    assert (verdict.ok, verdict.repaired) == (True, ["data/part-00000001.parquet"])
    assert (contents(corpus), part(corpus, 0).stat().st_mtime_ns) == (before, untouched)


def test_strays_are_reported_and_never_deleted(verify_dataset, cli, corpus):
    (corpus / "data/.hidden.parquet").write_bytes(part(corpus, 0).read_bytes())
    fault = "data/.hidden.parquet does not belong here. Move it out."
    assert verify_dataset(corpus).faults == [fault]
    assert cli("verify", corpus, "--repair").out == f"{fault}\n{corpus}: not sound.\n"
    assert "--repair" not in cli("verify", corpus).out
    assert (corpus / "data/.hidden.parquet").exists()
