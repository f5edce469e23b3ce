"""Seeded, random kills and pauses of every kind of process, with nothing lost or doubled."""

import gzip
import os
import random
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from itertools import count, cycle

import numpy as np
import pytest

from gridwright import sudoku
from gridwright.dataset.runs import latest_run
from gridwright.runtime.status import status
from gridwright.storage import Store
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.shapes import to_text
from tests.clusters import SABOTAGE, contents, job_file, until
from tests.pipeline.jobs.census import GRID_6X6

STRIKES = int(os.environ.get("GRIDWRIGHT_STRIKES", 1000))
FILES = {"inputs": ["plain.txt", "packed.txt.gz"], "part_rows": 400}
JOBS = [
    {"kind": "knight.tour", "board": "3000x3001", "end": "2000,77", "part_rows": 300_000},
    {"kind": "knight.tour", "board": "90x90", "method": "warnsdorff", "part_rows": 300},
    {"kind": "knight.generate", "count": 200_000, "board": "8x8", "seed": 1, "part_rows": 8000},
    {"kind": "knight.count", "board": "6x6", "closed": True, "part_rows": 2000},
    {"kind": "sudoku.generate", "count": 20, "seed": 1, "clues": ":21", "part_rows": 1},
    {"kind": "sudoku.hunt", "count": 100, "rating": "3:4", "per_family": 4, "seed": 1},
    {"kind": "sudoku.check", **FILES},
    {"kind": "sudoku.dedupe", "against": "seen.txt", "split": "a=0.5,b=0.5", **FILES},
    {"kind": "sudoku.augment", "copies": 2, "seed": 1, **FILES},
    {"kind": "sudoku.search", "grid": GRID_6X6, "clues": 10, "part_rows": 1},
]
BLOWS = {
    "kill a worker": 25,
    "pause a worker": 40,
    "kill the client": 10,
    "pause the client": 10,
    "kill the scheduler": 3,
    "pause the scheduler": 12,
}
LONGEST_PAUSE_SECONDS = 6
"""Long enough for a hasty driver to copy a worker's parts, which then finish twice."""


class Chaos:
    """A cluster and a job on it, in which whatever was killed is started again."""

    def __init__(self, processes, dice):
        self.processes, self.dice, self.strikes, self.paused = processes, dice, Counter(), {}
        self.start_cluster()

    def start_cluster(self):
        self.scheduler = self.processes.scheduler()
        self.workers = [self.start_worker() for _ in range(2)]

    def start_worker(self):
        preload, env = ("--preload", SABOTAGE), {"SABOTAGE": "slow hasty"}
        return self.processes.worker(self.scheduler, *preload, env=env, joined=False)

    def start_client(self, *arguments):
        command = (sys.executable, SABOTAGE, *arguments, "--scheduler", self.scheduler.address)
        self.client = self.processes.start(*command, env={"SABOTAGE": "hasty"})

    def finish(self, verb, file, out):
        """Start the job, and again whenever it has stopped, until it is complete."""
        self.start_client(verb, file, "--out", out)
        for _ in range(STRIKES):
            # Strike while parts are being written, or at any moment of the start.
            if self.dice.random() < 0.8:
                self.await_work(out)
            time.sleep(self.dice.random() * 0.6)
            is_stopped = self.is_over(out) or not self.strike()
            if is_stopped and (out / "manifest.json").exists() and state(out) == "complete":
                return self.wake(everyone=True)
            if is_stopped:
                assert "Traceback" not in self.client.said()
                self.start_client(verb, file, "--out", out)
        raise AssertionError("The job makes no progress")

    def await_work(self, out):
        before = work_done(out)
        until(lambda: self.wake() or work_done(out) != before or self.is_over(out), "work")

    def is_over(self, out):
        has_begun = (out / "manifest.json").exists()
        return self.client.poll() is not None and not (has_begun and state(out) == "running")

    def wake(self, everyone=False):
        for process, due in list(self.paused.items()):
            if everyone or due < time.monotonic():
                process.send_signal(signal.SIGCONT)
                del self.paused[process]

    def strike(self):
        """Tells whether the job can go on by itself."""
        self.wake()
        blows = [blow for blow in BLOWS if "client" not in blow or self.client.poll() is None]
        (blow,) = self.dice.choices(blows, [BLOWS[blow] for blow in blows])
        if self.strikes.total() == STRIKES:
            return True
        self.strikes[blow] += 1
        victim = {"worker": self.dice.choice(self.workers), "client": self.client}.get(
            blow.split()[-1], self.scheduler
        )
        if blow.startswith("pause"):
            victim.send_signal(signal.SIGSTOP)
            longest = LONGEST_PAUSE_SECONDS if victim in self.workers else 1
            self.paused[victim] = time.monotonic() + self.dice.random() ** 2 * longest
        elif victim in self.workers:
            victim.kill()
            self.workers[self.workers.index(victim)] = self.start_worker()
        elif victim is self.client:
            victim.send_signal(self.dice.choice([signal.SIGKILL, signal.SIGTERM]))
            self.wake(everyone=True)
            victim.wait()
        else:
            for process in (self.scheduler, *self.workers):
                process.kill()
            self.wake(everyone=True)
            self.client.wait()
            self.start_cluster()
        return victim in self.workers or blow.startswith("pause")


def state(out):
    return status(Store.at(out)).state


def work_done(out):
    """Changes when a part is written, in any stage."""
    with suppress(OSError):
        return sum(len(names) for folder, _, names in os.walk(out) if "partial" not in folder)


def write_inputs(folder):
    originals = np.asarray(sudoku.generate(4000, seed=1)[0])
    lines = [to_text(p) for p in (*originals, *disguise(originals[:1000], 1, np.arange(1000)))]
    (folder / "plain.txt").write_text("\n".join(lines))
    (folder / "packed.txt.gz").write_bytes(gzip.compress("\n".join(lines[::2]).encode()))
    (folder / "seen.txt").write_text("\n".join(lines[500:800]))


@pytest.mark.long
def test_a_thousand_kills_and_pauses(processes, run_job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs(tmp_path)
    expected = []
    for number, job in enumerate(JOBS):
        run_job(job, tmp_path / f"undisturbed-{number}")
        expected.append(contents(tmp_path / f"undisturbed-{number}"))
    chaos, rounds = Chaos(processes, random.Random(2026)), Counter()
    for round_, number in zip(count(), cycle(range(len(JOBS)))):
        out, verb = tmp_path / f"chaos-{round_}", ("run", "submit")[(round_ + round_ // 8) % 2]
        chaos.finish(verb, job_file(tmp_path, JOBS[number]), out)
        # A paused worker may yet write to the scratch space, which the next command sweeps.
        assert contents(out, ("log", "partial", "stages")) == expected[number]
        rounds[verb] += 1
        rounds["runs"] += latest_run(Store.at(out)).number
        if chaos.strikes.total() == STRIKES:
            break
    assert round_ >= 2 * len(JOBS) or STRIKES < 1000
    (tmp_path / "figures.txt").write_text(f"{chaos.strikes}\n{rounds}\n")
