"""How much of a whole command's CPU time goes to the work that it exists for.

The command runs on 2 workers, and takes turns with that work alone in this process. There it is
done on a sample, over and over for as many rows, so that both meet as much of the machine's drift.
"""

import math
import shutil
from collections.abc import Callable
from functools import partial
from statistics import mean

from benchmarks.check import write_lines
from benchmarks.harness import Bench, benchmark, cpu_seconds
from benchmarks.kernels import from_lines
from benchmarks.knight import ALONE_ROWS, pyarrow_alone
from gridwright import sudoku

GENERATED, SAMPLE = 100_000, 500_000


@benchmark("shares")
def shares(bench: Bench) -> None:
    """The kernel's share of `check`, `dedupe` and `generate`, and pyarrow's of `knight tour`."""
    tenths = 10 if bench.full else 1
    lines, file = 600_000 * tenths, bench.folder / "puzzles.txt"
    write_lines(file, sudoku.generate(lines, seed=1)[0], lines)
    with file.open() as text:
        sample = from_lines(text.read(82 * SAMPLE))
    solving, forms = partial(sudoku.count_solutions, sample), partial(sudoku.canonical, sample)
    _share(bench, ("sudoku", "check", file, "--no-minimal"), lines, solving, SAMPLE)
    _share(bench, ("sudoku", "dedupe", file), lines, forms, SAMPLE)

    count, generating = 300_000 * tenths, partial(sudoku.generate, GENERATED, seed=1)
    _share(bench, ("sudoku", "generate", count, "--seed", 1), count, generating, GENERATED)

    tour = "knight", "tour", f"{2_000 * tenths}x100000"
    _share(bench, tour, 200_000_000 * tenths, pyarrow_alone(), ALONE_ROWS)


def _share(
    bench: Bench, command: tuple[object, ...], rows: int, alone: Callable[[], object], sample: int
) -> None:
    out = bench.folder / "out"

    def whole() -> float:
        shutil.rmtree(out, ignore_errors=True)
        return bench.command(*command, "--workers", 2, "--out", out).cpu_seconds

    def as_many_rows() -> float:
        return rows / sample * mean(cpu_seconds(alone) for _ in range(math.ceil(rows / sample)))

    alone()  # compiles
    kernel, job = bench.alternate({"alone": as_many_rows, "whole": whole}).values()
    what = f"{command[0]} {command[1]}, {rows:,} rows"
    bench.report(what, job, f"CPU s; alone {kernel:.1f}, or {kernel / job:.0%}")
