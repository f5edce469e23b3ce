"""Racing Gridwright's Sudoku kernels against other programs, on one thread each.

`--peer NAME=COMMAND` names a program, and may be given any number of times. The names `schoku`,
`skfr` and `swb01` stand for those programs as their authors ship them, and their times include
reading and writing. Any other peer is run in these ways:

    COMMAND generate N      make N random minimal puzzles; a puzzle's answer is its number of clues
    COMMAND generate-25 N   the same for unique puzzles of 25×25
    COMMAND count FILE      the answer is the number of solutions, counted up to two
    COMMAND minimal FILE    the answer is 1 if the puzzle is both unique and minimal, and else 0
    COMMAND minlex FILE     the answer is the sum of the least form's digits, each times its place
    COMMAND rate FILE       the answer is the rating, on Sudoku Explainer's scale

FILE has a puzzle on each line: 81 characters, with `.` for a blank. Places count from 1. The peer
prints the CPU seconds of the work alone, without start-up or reading, and then the answers.
Except for `rate`, their sum will do. For a task that it does not offer, it prints nothing.
"""

import math
import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, measure
from benchmarks.kernels import Answers, Work, checksums, from_lines, in_process
from gridwright.formats.puzzles.rows import to_texts

OURS = "Gridwright"
TURN_SECONDS = 0.4
CLUES_MAY_DIFFER = 0.02
"""Generators draw different puzzles, so their clues agree only on average."""

Contender = Callable[[Work], Answers | None]


def by_protocol(command: list[str], task: str, argument: object) -> Answers | None:
    printed = subprocess.run([*command, task, str(argument)], stdout=subprocess.PIPE, check=True)
    numbers = np.array(printed.stdout.split(), float)
    return Answers(numbers[0], numbers[1:]) if len(numbers) else None


def schoku(command: list[str], file: Path) -> Answers:
    run = measure([*command, "-rM", "-t1", "-x", str(file), str(file.with_suffix(".out"))])
    counts = re.findall(r"(\d+) .*puzzles (?:solved$|had multiple)", run.output, re.MULTILINE)
    return Answers(run.cpu_seconds, np.array(counts, int))


def skfr(command: list[str], file: Path) -> Answers:
    """A puzzle that it gives up on has the rating 0."""
    run = measure([*command, f"--input={file.with_suffix('')}"])
    rated = dict(re.findall(r"(\S{81}) ED=([\d.]+)", file.with_stem("puzzles_rat").read_text()))
    ratings = [float(rated.get(line, 0)) for line in file.read_text().split()]
    return Answers(run.cpu_seconds, np.array(ratings))


def swb01(command: list[str], file: Path) -> Answers:
    run = measure([*command, str(file)])
    return Answers(run.cpu_seconds, checksums(from_lines(run.output)))


AS_SHIPPED = {
    "schoku": ("count", schoku),
    "skfr": ("rate", skfr),
    "swb01": ("minlex", swb01),
    "clingo": ("tour", None),
}
"""The one task of each program, and what runs it. `shapes.py` runs clingo."""


def ask(bench: Bench, name: str, task: str, work: Work) -> Answers | None:
    """What a peer makes of the work, or None if it does not offer the task."""
    offered, program = AS_SHIPPED.get(name, (task, None))
    if task != offered:
        return None
    file = bench.folder / "puzzles.txt"
    if not isinstance(work, int):
        file.write_text("\n".join([*to_texts(work).to_pylist(), ""]))
    try:
        if program:
            return program(bench.peers[name], file)
        return by_protocol(bench.peers[name], task, work if isinstance(work, int) else file)
    except (OSError, subprocess.CalledProcessError, ValueError) as error:
        sys.exit(f"{name} failed at `{task}`: {error}\nThe protocol is in benchmarks/peers.py.")


def contenders(bench: Bench, task: str) -> dict[str, Contender]:
    peers = {name: partial(ask, bench, name, task) for name in bench.peers}
    return {OURS: partial(in_process, task), **peers}


def race(bench: Bench, what: str, task: str, work: Work) -> None:
    """Print the rate of each that offers the task. The run ends if their answers disagree."""
    expected = in_process(task, work).numbers.sum()  # compiles, too
    turns = {}
    for name, contender in contenders(bench, task).items():
        if (answers := contender(work)) is None:
            continue
        found = answers.numbers.sum()
        if abs(found - expected) > (CLUES_MAY_DIFFER * expected if isinstance(work, int) else 0):
            sys.exit(f"{what}: our answers add up to {expected}, and those of {name} to {found}.")
        times = math.ceil(TURN_SECONDS / max(answers.seconds, 1e-3))
        enough = work * times if isinstance(work, int) else np.tile(work, (times, 1))
        turns[name] = partial(_rate, contender, enough)
    report_rates(bench, what, bench.alternate(turns))


def _rate(contender: Contender, work: Work) -> float:
    return (work if isinstance(work, int) else len(work)) / contender(work).seconds


def report_rates(bench: Bench, what: str, rates: dict[str, float]) -> None:
    bench.report(what, rates[OURS], "a second")
    for name, rate in rates.items():
        if name != OURS:
            bench.report(f"  {name}", rate, f"a second: ours is {rates[OURS] / rate:.2f}×")
