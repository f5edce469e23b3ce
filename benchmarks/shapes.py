"""The method join: large boards, and the boards of the ASP competitions beside clingo.

    scripts/benchmark shapes --peer clingo

The peer named clingo is any command that runs it, with its options. It is given `knight_tour.lp`.
"""

import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import REFERENCE, Bench, benchmark, cpu_seconds
from gridwright import knight
from gridwright_solvers.errors import Impossible

ENCODING = Path(__file__).with_name("knight_tour.lp")
PEER_SECONDS, FULL_PEER_SECONDS = 5, 60
PEER_SAMPLE = 5
"""Boards of each answer that the peer gets, unless the run is full: then it gets 20."""


def ring(side: int) -> np.ndarray:
    distance = np.hypot(*(np.indices((side, side)) - (side - 1) / 2))
    return (distance > side / 2) | (distance < side / 4)


def has_tour(file: Path) -> bool:
    """From the file to the answer, as a user's call gives it."""
    side = int(re.findall(r"size\((\d+)", file.read_text())[0])
    try:
        return knight.tour((side, side), closed=True, holes=file).closed
    except Impossible:
        return False


def ask_clingo(command: list[str], file: Path, limit: int) -> tuple[bool | None, float]:
    """Its answer, or None at the time limit; and its own count of CPU seconds."""
    options = ["--outf=2", "--quiet=2", f"--time-limit={limit}"]
    ended = subprocess.run([*command, *options, ENCODING, file], capture_output=True)
    told, _ = json.JSONDecoder().raw_decode(ended.stdout.decode())
    return {"SATISFIABLE": True, "UNSATISFIABLE": False}.get(told["Result"]), told["Time"]["CPU"]


@benchmark("shapes")
def shapes(bench: Bench) -> None:
    """Tours by the method join: large boards, leapers, and the ASP boards beside clingo."""
    knight.tour("3x3000", method="join")  # loads the kernels
    tours = {
        "1000x1000": {},
        "a ring 1,000 across": {"holes": ring(1000)},
        "1000x1000, leaper 1,4": {"leaper": (1, 4)},
        "1000x1000, leaper 3,4": {"leaper": (3, 4)},
    }
    closed = partial(knight.tour, "1000x1000", closed=True, method="join")
    timers = {what: partial(cpu_seconds, partial(closed, **more)) for what, more in tours.items()}
    for what, seconds in bench.alternate(timers).items():
        bench.report(f"closed tour, {what}", seconds, "CPU s")
    if bench.full:
        job = bench.command("knight", "at", "3200x3200", "--method", "join", "--step", 0)
        bench.report(
            "open tour, 3200x3200, whole command", job.seconds, f"s, {job.peak_mb:,.0f} MB"
        )
    if REFERENCE:
        competition(bench, sorted(Path(REFERENCE).glob("knight/holes/*.asp")))


def competition(bench: Bench, files: list[Path]) -> None:
    answers = {file: has_tour(file) for file in files}
    times = bench.alternate({file: partial(cpu_seconds, partial(has_tour, file)) for file in files})
    for answer, what in (True, "with a tour"), (False, "without one"):
        own = [file for file in files if answers[file] == answer]
        ours = [1000 * times[file] for file in own]
        bench.report(f"{len(own)} ASP boards {what}: median", median(ours), "CPU ms")
        bench.report("  slowest", max(ours), "CPU ms")
        if clingo := bench.peers.get("clingo"):
            count, limit = (20, FULL_PEER_SECONDS) if bench.full else (PEER_SAMPLE, PEER_SECONDS)
            theirs = [ask_clingo(clingo, file, limit) for file in own[:: len(own) // count][:count]]
            if any(found == (not answer) for found, _ in theirs):
                sys.exit(f"clingo disagrees about a board {what}.")
            decided = [seconds for found, seconds in theirs if found is not None]
            bench.report(f"  of {count}, clingo decides within {limit} s", len(decided))
            if decided:
                bench.report("  clingo's median on those", 1000 * median(decided), "CPU ms")
