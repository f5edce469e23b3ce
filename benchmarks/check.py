"""How fast other people's puzzles are checked: the kernels, a whole file, and one puzzle."""

from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import Bench, benchmark, cpu_seconds
from gridwright import sudoku
from gridwright.formats.puzzles.rows import to_texts
from gridwright_solvers.sudoku.equivalence.disguise import disguise
from gridwright_solvers.sudoku.shapes import Grids, to_text
from gridwright_solvers.sudoku.solving import minimality, solve

DISTINCT, SMALL_FILES = 50_000, 20_000


@benchmark("check")
def check(bench: Bench) -> None:
    """Checking a file of minimal puzzles on 2 workers, and solving one."""
    puzzles, _ = sudoku.generate(DISTINCT, seed=1)
    unique_and_minimal(puzzles[:100])
    seconds = median(cpu_seconds(partial(unique_and_minimal, puzzles)) for _ in range(bench.rounds))
    bench.report("kernels, unique and minimal", DISTINCT / seconds, "a second")

    runs = [bench.command("sudoku", "solve", to_text(puzzles[0])) for _ in range(bench.rounds + 1)]
    bench.report("sudoku solve, whole command", median(run.seconds for run in runs[1:]), "s")

    # A tenth of the size beside the whole shows whether memory grows.
    most = 10_000_000 if bench.full else 1_000_000
    for lines, flag in (
        (most // 10, "--minimal"),
        (most // 10, "--no-minimal"),
        (most, "--no-minimal"),
    ):
        file, out = bench.folder / f"{lines}.txt", bench.folder / f"{lines}{flag}"
        write_lines(file, puzzles, lines)
        job = bench.command("sudoku", "check", file, flag, "--out", out, "--workers", 2)
        if job.json["unique"] != lines:
            raise SystemExit(f"Of {lines:,} sound puzzles, {job.json['unique']:,} were unique.")
        bench.report(
            f"check {flag}, {lines:,} lines, all included", lines / job.seconds, "a second"
        )
        bench.report("  largest process", job.peak_mb, "MB")

    (folder := bench.folder / "small").mkdir()
    for number, puzzle in enumerate(puzzles[:SMALL_FILES]):
        (folder / f"{number}.txt").write_text(f"{to_text(puzzle)}\n")
    job = bench.command(
        "sudoku", "check", folder, "--out", bench.folder / "of-small", "--workers", 2
    )
    bench.report(
        f"check, {SMALL_FILES:,} files of one puzzle", SMALL_FILES / job.seconds, "a second"
    )


def unique_and_minimal(puzzles: Grids) -> None:
    minimality(puzzles, solve(puzzles).first)


def write_lines(file: Path, puzzles: Grids, lines: int) -> None:
    """Each line is another disguise of one of the puzzles, so that nothing compresses unfairly."""
    with file.open("w") as text:
        for first in range(0, lines, len(puzzles)):
            ids = np.arange(first, min(first + len(puzzles), lines))
            disguised = disguise(puzzles[: len(ids)], 1, ids)
            text.writelines(f"{puzzle}\n" for puzzle in to_texts(disguised).to_pylist())
