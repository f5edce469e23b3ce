"""The 9×9 kernel beside its peers, and whole corpus jobs.

The puzzles are the published sets under `GRIDWRIGHT_REFERENCE_DATA/sudoku/solve` where that is
set, and otherwise ones from Gridwright's generator.
"""

import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import REFERENCE, Bench, benchmark, cpu_seconds
from benchmarks.kernels import from_lines
from benchmarks.peers import race
from gridwright import sudoku
from gridwright_solvers.sudoku.shapes import Grids

PUBLISHED = ("typical", "17-clue", "top1465", "ambiguous", "hardest")
SET_SIZE = 20_000


def published(name: str) -> Grids:
    lines = Path(REFERENCE, f"sudoku/solve/{name}.txt").read_text().splitlines()
    texts = [line[:81] for line in lines if len(line) >= 81 and line[0] != "#"]
    return from_lines("".join(texts[:SET_SIZE]))


def puzzle_sets() -> Iterator[tuple[str, Grids]]:
    """Named sets, the first of which is unique and minimal."""
    if REFERENCE:
        yield from ((name, published(name)) for name in PUBLISHED)
        return
    puzzles = sudoku.generate(SET_SIZE, seed=1)[0]
    yield "generated", puzzles
    yield "generated, top row blanked", puzzles * (np.arange(81) >= 9)
    yield "generated, 20 clues", sudoku.generate(300, seed=1, clues=20)[0]


@benchmark("sudoku")
def kernel(bench: Bench) -> None:
    """The 9×9 kernel on one core, beside its peers."""
    race(bench, "generate minimal puzzles", "generate", 2000)
    sets = dict(puzzle_sets())
    for name, puzzles in sets.items():
        race(bench, f"count to two: {name}", "count", puzzles)
    name, puzzles = next(iter(sets.items()))
    work = puzzles[:4000]
    race(bench, f"unique and minimal: {name}", "minimal", work)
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
