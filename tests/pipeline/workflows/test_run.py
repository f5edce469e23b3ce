"""Running a workflow: to its end, again, after a change, a failure, a deadline or a kill."""

import shutil
from itertools import count
from pathlib import Path

import pytest

import gridwright
from gridwright.dataset.runs import timings
from gridwright.storage import Store
from gridwright.storage.disk import DiskStore
from tests.clusters import add_workers, driver_pid, parts_in, until

STATES = dict.fromkeys(["corpus", "clean", "more", "table", "tours/6x6"], "complete")
STATES["tours/5x5"] = "impossible"


def states(folder="night"):
    return {step.name: step.state for step in gridwright.status(folder).steps}


def results(folder="night"):
    paths = (path for path in Path(folder).rglob("*") if path.suffix in (".parquet", ".csv"))
    return {path: path.stat().st_mtime_ns for path in paths}


def table():
    return Path("night/table/puzzles.csv").read_text()


def test_every_command_takes_the_file_or_the_folder(cli):
    estimate = cli("run", "night.toml", "--dry-run", "--json").json
    rows = {step["name"]: step["rows"] for step in estimate["steps"]}
    assert (rows["clean"], rows["more"], Path("night").exists()) == (30, 60, False)
    assert cli("run", "night.toml").code == 0
    assert (states(), len(table().splitlines())) == (STATES, 61)
    before = results()
    for name in "night.toml", "night":
        for command in "run", "submit", "resume", "status", "wait", "cancel", "verify", "query":
            assert cli(command, name).code == 0, command
        assert cli("run", name, "--dry-run", "--json").json["cpu_seconds"] == 0
    assert results() == before
    assert "tours/5x5: impossible, knight.tour: " in cli("status", ".").out
    assert "one of its steps" in cli("export", "night", "a.csv").err
    assert (
        gridwright.run("night.toml").parts_computed
        == gridwright.resume("night").parts_computed
        == 0
    )


def test_steps_are_views_whose_ids_join(cli):
    Path("twice.txt").write_text(cli("sudoku", "generate", 2, "--seed", 7).out)
    night = Path("night.toml")
    night.write_text(night.read_text().replace('"@corpus"', '"@corpus"\nagainst = "twice.txt"'))
    cli("run", "night.toml")

    def rows(sql):
        return [tuple(row.values()) for row in cli("query", "night", sql, "--json").json["rows"]]

    assert rows(
        "SELECT count(*) FROM more m JOIN clean c ON m.input_id = c.id "
        "JOIN corpus o ON c.input_id = o.id "
        "WHERE m.canonical = c.canonical AND o.puzzle = c.puzzle"
    ) == [(56,)]
    assert rows("SELECT count(*) FROM clean_dropped") == [(2,)]
    assert rows("SELECT board, count(*) FROM tours GROUP BY 1") == [("6x6", 36)]
    assert rows("SELECT board, state, reason IS NULL FROM tours_members") == [
        ("5x5", "impossible", False),
        ("6x6", "complete", True),
    ]
    assert rows("SELECT DISTINCT each_board FROM tours_plan") == [("6x6",)]


def test_stale_steps_are_named_and_redone_only_when_asked(cli, night):
    cli("run", "night.toml")
    before, first = results(), table()
    refused = cli("run", night("copies = 2", "copies = 3"))
    assert (refused.code, results()) == (2, before)
    assert "more: copies was 2 and is now 3\n  table: it reads more" in refused.err
    assert "clean" not in refused.err
    assert "more: sudoku.augment, stale" in cli("run", "night.toml", "--dry-run").out
    assert cli("resume", "night").code == 0  # as the folder has it

    Path("night/table/mine.txt").write_text("kept")
    assert cli("run", "night.toml", "--redo").code == 0
    assert (len(table().splitlines()), Path("night/table/mine.txt").exists()) == (91, True)
    assert gridwright.run(night("count = 30", "count = 40"), redo=True).parts_computed == 1 + 1 + 1
    corpus = {path: time for path, time in before.items() if "corpus" in path.parts}
    assert results().items() >= corpus.items()
    assert table().startswith(first)


def test_a_new_member_makes_nothing_stale_and_a_changed_input_does(cli, night):
    Path("seen.txt").write_text(cli("sudoku", "generate", 2, "--seed", 7).out)
    cli("run", night('"@corpus"', '"@corpus"\nagainst = "seen.txt"'))
    file = Path("night.toml")
    file.write_text(file.read_text().replace("5:6", "5:8"))
    assert cli("run", file, "--json").json["parts_computed"] == 1
    cli("sudoku", "generate", 31, "--rate", "--out", "night/corpus")
    assert "clean: what it read of corpus has changed" in cli("run", file).err
    cli("run", file, "--redo")
    Path("seen.txt").write_text(cli("sudoku", "generate", 3, "--seed", 7).out)
    assert "clean: its input files have changed" in cli("run", file).err
    Path("seen.txt").unlink()
    assert cli("run", file).code == 0


def test_a_redo_deletes_nothing_that_it_need_not(cli, night):
    cli("run", "night.toml")
    first = {path: time for path, time in results().items() if path.match("corpus/data/*0.parquet")}
    assert cli("run", night("count = 30", "count = 15"), "--redo").code == 0
    assert (results().items() >= first.items(), len(table().splitlines())) == (True, 31)
    assert cli("verify", "night").code == 0
    assert "was no sweep" in cli("run", night("seed = 7", 'each = { seed = "1:2" }'), "--redo").err
    Path("night/corpus/notes.txt").write_text("mine")
    assert (
        "holds other files (notes.txt)" in cli("run", night("seed = 7", "seed = 8"), "--redo").err
    )
    assert Path("night/corpus/notes.txt").exists()


def test_changes_from_outside_are_noticed(cli):
    cli("run", "night.toml")
    outside = {"steps": {"t": {"kind": "export", "dataset": "night/corpus", "file": "a.csv"}}}
    gridwright.run(outside, out="outside")
    Path("night/more/data/part-00000000.parquet").unlink()
    Path("night").rename("moved")
    assert "has been moved" in cli("resume", "moved").err
    assert cli("run", "moved", "--redo").code == 0
    assert gridwright.run(outside, out="outside").steps[0].rows == 30
    Path("moved").rename("night")
    cli("sudoku", "generate", 31, "--rate", "--out", "night/corpus")
    assert gridwright.verify("night").faults[0].startswith("clean: what it read of corpus")
    with pytest.raises(gridwright.BadInput, match="night/corpus has changed"):
        gridwright.run(outside, out="outside")


def test_a_failed_step_stops_only_those_after_it(cli, night):
    Path("bad.txt").write_text("1" * 81)
    gate = '[steps.gate]\nkind = "sudoku.check"\ninputs = ["@corpus", "bad.txt"]\nstrict = true\n'
    file = Path(night('"@corpus"', '"@gate"'))
    file.write_text(file.read_text() + gate)
    for _ in range(2):
        failed = cli("run", file)
        assert (failed.code, cli("wait", file).code) == (1, 1)
        assert "gate: It did not pass" in failed.err
        assert "These wait for them: clean, more, table." in failed.err
    waiting = dict.fromkeys(["clean", "more", "table"], "pending")
    assert states() == STATES | waiting | {"gate": "failed"}
    assert "unfinished" in cli("query", file, "FROM corpus").err


def test_verify_names_the_step_and_repairs_it(cli):
    cli("run", "night.toml")
    Path("night/corpus/data/part-00000001.parquet").write_bytes(b"")
    assert gridwright.verify("night").faults[0].startswith("corpus: data/part-00000001.parquet")
    assert cli("wait", "night").code == 1
    assert gridwright.verify("night", repair=True).repaired == ["corpus/data/part-00000001.parquet"]
    Path("night/table/puzzles.csv").unlink()
    assert "table: it is pending" in cli("verify", "night").out
    assert (cli("resume", "night").code, cli("verify", "night").code) == (0, 0)
    assert not list(Path("night").rglob("partial/*"))


@pytest.mark.parametrize("where", ["step", "workflow"])
def test_the_steps_after_a_deadline_go_on(cli, night, where):
    file = night("count = 30", "count = 1e6" + '\nuntil = "0s"' * (where == "step"))
    ended = cli("run", file, *["--until", "0s"] * (where == "workflow"))
    assert (ended.code, len(table().splitlines())) == (0 if where == "step" else 130, 21)
    assert states() == STATES | ({} if where == "step" else {"tours/6x6": "pending"})
    before = results()
    assert cli("run", file).code == 0
    assert results().items() >= before.items()
    assert (states(), cli("verify", "night").code) == (STATES, 0)


@pytest.mark.slow
def test_a_kill_at_every_boundary(cli, night, monkeypatch, tmp_path):
    """The folder is copied whenever a step's record or a manifest changes, in a run and a redo."""
    publish, moments = DiskStore.publish, []

    def copying(store, name, *arguments, **keywords):
        publish(store, name, *arguments, **keywords)
        if name in ("workflow.json", "manifest.json") or name.startswith("log/steps/"):
            moments.append(
                shutil.copytree("night", tmp_path / f"moment-{next(numbers)}", ignore=drafts)
            )

    numbers, drafts = count(), shutil.ignore_patterns("*.tmp")
    for seed, flags in ("seed = 7", []), ("seed = 8", ["--redo"]):
        with monkeypatch.context() as patch:
            patch.setattr(DiskStore, "publish", copying)
            assert cli("run", night("seed = 7", seed), *flags).code == 0
        expected = table()
        assert len(moments) > 15
        while moments:
            shutil.rmtree("night")
            moments.pop().rename("night")
            for record in Path("night").rglob("run-*.json"):  # its process would be dead
                record.write_text(record.read_text().replace('"running"', '"interrupted"'))
            ended = cli("run", "night.toml", *flags)
            assert (ended.code, states(), table()) == (0, STATES, expected), ended.err


def test_many_tiny_members_start_one_cluster(client):
    sweep = {"kind": "sudoku.generate", "count": 1, "each": {"seed": "1:40"}}
    result = gridwright.run({"steps": {"many": sweep}}, out="many", client=client)
    assert [step.state for step in result.steps] == ["complete"] * 40
    workers = {
        line["worker"] for n in range(40) for line in timings(Store.at(f"many/many/{n + 1}"))
    }
    assert workers <= client.nthreads().keys()


@pytest.mark.slow
def test_submitted_side_by_side_killed_and_cancelled(processes, cli, night):
    file = Path(night("count = 30", "count = 1500"))
    file.write_text(file.read_text().replace("closed = true", "closed = true\npart_rows = 1"))
    scheduler = processes.scheduler()
    add_workers(processes, scheduler, 1, nanny=True)
    where = ("--scheduler", scheduler.address)
    assert processes.gridwright("submit", file, *where).wait() == 0
    until(lambda: parts_in("night/corpus") and parts_in("night/tours/6x6"), "both steps")
    assert (states()["corpus"], states()["tours/6x6"]) == ("running", "running")
    assert cli("cancel", file, "--json").json["state"] == "cancelled"
    assert (states()["corpus"], cli("wait", file).code) == ("cancelled", 130)
    assert cli("resume", file, "--detach", *where).code == 0
    until(lambda: states()["corpus"] == "running", "the corpus to go on")
    processes.kill(driver_pid("night"))
    assert cli("wait", file).code == 0
    assert (states(), len(table().splitlines())) == (STATES, 3001)
    assert cli("verify", file, "--detach", *where).code == 0
    assert gridwright.wait(file).verification.ok


@pytest.mark.slow
def test_detached(cli, processes):
    assert processes.gridwright("submit", "night.toml").wait() == 0
    assert (cli("wait", "night").code, states()) == (0, STATES)
