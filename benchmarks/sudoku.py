"""The 9×9 kernel beside a peer, and whole corpus jobs.

`--peer COMMAND` names any program that can be run in these three ways, on one thread:

    COMMAND generate N      make N random minimal puzzles; the tally is their clues in all
    COMMAND count FILE      count each puzzle's solutions up to two; the tally is their sum
    COMMAND minimal FILE    the tally is how many puzzles are both unique and minimal

FILE has a puzzle on each line: 81 characters, with `.` for a blank. The program prints one line,
`SECONDS TALLY`, where SECONDS is the CPU time of the work alone, without start-up or reading.
Without a peer, the baseline is Gridwright's own exact-cover solver (Algorithm X, in Numba).

The puzzles are the published sets under `GRIDWRIGHT_REFERENCE_DATA/sudoku/solve` where that is
set, and otherwise ones from Gridwright's generator.
"""

import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import REFERENCE, Bench, benchmark, cpu_seconds
from gridwright import sudoku
from gridwright_solvers.sudoku import solving
from gridwright_solvers.sudoku.any_size import cover_search
from gridwright_solvers.sudoku.any_size.generate import generate_any_size
from gridwright_solvers.sudoku.nine.minimal import is_minimal
from gridwright_solvers.sudoku.shapes import CLASSIC, Grids, from_text, to_text

PUBLISHED = ("typical", "17-clue", "top1465", "ambiguous", "hardest")
SET_SIZE = 20_000
TURN_SECONDS = 0.3


class Timed(NamedTuple):
    seconds: float
    tally: int


Contender = Callable[[str, Any], Timed]
"""Does a task of the protocol, on a number of puzzles to make or on an array of puzzles."""


def in_process(tasks: dict[str, Callable[[Any], Any]], task: str, work: Any) -> Timed:
    started = time.process_time()
    tally = int(tasks[task](work).sum())
    return Timed(time.process_time() - started, tally)


def by_command(command: str, folder: Path, task: str, work: Any) -> Timed:
    if task != "generate":
        path = folder / "puzzles.txt"
        path.write_text("".join(to_text(puzzle) + "\n" for puzzle in work))
        work = path
    try:
        printed = subprocess.check_output([*shlex.split(command), task, str(work)], text=True)
        seconds, tally = printed.split()
        return Timed(float(seconds), int(tally))
    except (OSError, subprocess.CalledProcessError, ValueError) as error:
        sys.exit(f"The peer failed at `{task}`: {error}\nSee the protocol in benchmarks/sudoku.py.")


def _cover_count(puzzles: Grids) -> cover_search.Solutions:
    return cover_search.count(puzzles, CLASSIC, 2, solving.SOLVING.steps)


def _cover_minimal(puzzles: Grids) -> Any:
    found = _cover_count(puzzles)
    trials = cover_search.Trials.row_by_row(puzzles, found.first, one_spare_is_enough=True)
    cover_search.try_clues(trials, CLASSIC, solving.SOLVING.steps)
    return (found.counts == 1) & (trials.puzzles == puzzles).all(axis=1)


LANES = {
    "generate": lambda count: sudoku.generate(count, seed=7)[0] > 0,
    "count": sudoku.count_solutions,
    "minimal": lambda puzzles: is_minimal(puzzles[sudoku.count_solutions(puzzles) == 1]),
}
EXACT_COVER = {
    "generate": lambda count: generate_any_size(CLASSIC, 7, range(count)).puzzles > 0,
    "count": lambda puzzles: _cover_count(puzzles).counts,
    "minimal": _cover_minimal,
}


def published(name: str) -> Grids:
    lines = Path(REFERENCE, f"sudoku/solve/{name}.txt").read_text().splitlines()
    texts = [line[:81] for line in lines if len(line) >= 81 and line[0] != "#"]
    return np.array([from_text(text.replace("0", ".")) for text in texts[:SET_SIZE]])


def puzzle_sets() -> Iterator[tuple[str, Grids]]:
    """Named sets, the first of which is unique and minimal."""
    if REFERENCE:
        yield from ((name, published(name)) for name in PUBLISHED)
        return
    puzzles = sudoku.generate(SET_SIZE, seed=1)[0]
    yield "generated", puzzles
    yield "generated, top row blanked", puzzles * (np.arange(81) >= 9)
    yield "generated, 20 clues", sudoku.generate(300, seed=1, clues=20)[0]


def pace(contender: Contender, task: str, work: Any) -> float:
    """Puzzles a CPU second, doing the work as often as it takes to fill a turn."""
    seconds, puzzles = 0.0, 0
    while seconds < TURN_SECONDS:
        seconds += contender(task, work).seconds or 1e-3  # a coarse clock may report nothing
        puzzles += work if task == "generate" else len(work)
    return puzzles / seconds


def race(bench: Bench, what: str, task: str, work: Any, rival_work: Any) -> None:
    ours, name = partial(in_process, LANES), "peer" if bench.peer else "exact cover"
    rival: Contender = partial(in_process, EXACT_COVER)
    if bench.peer:
        rival = partial(by_command, bench.peer, bench.folder)
    tallies = [contender(task, rival_work).tally for contender in (ours, rival)]  # compiles, too
    if abs(tallies[0] - tallies[1]) > (0.02 * tallies[0] if task == "generate" else 0):
        sys.exit(f"{what}: our tally is {tallies[0]}, and that of the {name} is {tallies[1]}.")
    rates = bench.alternate(
        {"ours": partial(pace, ours, task, work), name: partial(pace, rival, task, rival_work)}
    )
    ratio = rates["ours"] / rates[name]
    bench.report(what, rates["ours"], f"a second: {ratio:.2f}× {name} ({rates[name]:,.0f})")


@benchmark("sudoku")
def kernel(bench: Bench) -> None:
    """The 9×9 kernel on one core, alternated with --peer or with exact cover."""
    race(bench, "generate minimal puzzles", "generate", 20_000, 2000 if bench.peer else 200)
    sets = dict(puzzle_sets())
    for name, puzzles in sets.items():
        race(
            bench, f"count to two: {name}", "count", puzzles, puzzles[: None if bench.peer else 300]
        )
    name, puzzles = next(iter(sets.items()))
    work = puzzles[:4000]
    race(bench, f"unique and minimal: {name}", "minimal", work, work[: None if bench.peer else 200])
    singly = cpu_seconds(lambda: [sudoku.count_solutions(puzzle) for puzzle in work])
    bench.report(f"count to two, one puzzle a call: {name}", len(work) / singly, "a second")
    if REFERENCE:
        counts = (partial(sudoku.count_solutions, p, 1000) for p in published("troublemakers"))
        bench.report(
            "slowest troublemaker, counted to 1,000", 1e3 * max(map(cpu_seconds, counts)), "ms"
        )


def kernel_rate(threads: int) -> float:
    """Puzzles a second by the clock, from so many threads that each generate their own."""
    each, started = 100_000, time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda seed: sudoku.generate(each, seed=seed), range(threads)))
    return threads * each / (time.perf_counter() - started)


@benchmark("corpus")
def corpus(bench: Bench) -> None:
    """Corpus jobs on 2 workers, all included, alternated with the kernel on one core and on two."""
    bench.command("sudoku", "generate", 1, "--out", bench.folder / "warm")
    sudoku.generate(1, seed=7)
    for count in (500_000, 2_000_000, 5_000_000) if bench.full else (500_000,):
        _corpus_job(bench, count)


def _corpus_job(bench: Bench, count: int) -> None:
    out, jobs = bench.folder / str(count), []

    def job_rate() -> float:
        shutil.rmtree(out, ignore_errors=True)
        jobs.append(
            bench.command(*f"sudoku generate {count} --seed 7 --workers 2 --out".split(), out)
        )
        return count / jobs[-1].seconds

    one, job, two = bench.alternate(
        {"one": partial(kernel_rate, 1), "job": job_rate, "two": partial(kernel_rate, 2)}
    ).values()
    bench.report(f"{count:,} rows", job, f"a second: {job / one:.2f}× the kernel ({one:,.0f})")
    bench.report("  the kernel alone on two threads", two, f"a second: {two / one:.2f}×")
    bench.report("  time", count / job, "s")
    bench.report("  largest process", max(run.peak_mb for run in jobs), "MB")
    checked = bench.command("verify", out, "--workers", 2)
    bench.report("  verify", checked.seconds, f"s, {checked.peak_mb:.0f} MB")


@benchmark("orders")
def orders(bench: Bench) -> None:
    """Puzzles made to order on 2 workers, all included."""
    scale = 10 if bench.full else 1
    for count, flags in (
        (100, "--clues :20"),
        (1000 * scale, "--clues :20"),
        (20_000 * scale, "--level easy"),
        (200 * scale, "--level extreme"),
        (2000 * scale, "--level hard --symmetry half-turn --clues 28:32"),
    ):
        order = [*flags.split(), "--seed", 7]
        bench.command("sudoku", "generate", 1, *order)  # compiles what this order needs
        out = bench.folder / f"{count}{flags.replace(':', '')}"
        job = bench.command("sudoku", "generate", count, *order, "--workers", 2, "--out", out)
        repeats = f", {job.json['equivalent']} equivalent" if "equivalent" in job.json else ""
        bench.report(f"{count:,} with {flags}", job.seconds, f"s, {job.peak_mb:.0f} MB{repeats}")
