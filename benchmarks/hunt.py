"""How fast `sudoku hunt` finds hard puzzles, as a whole command on 2 workers.

Each peer that rates puzzles is then given a sample of what was found.
"""

import numpy as np
import pyarrow.parquet as pq

from benchmarks.harness import Bench, benchmark
from benchmarks.peers import ask
from gridwright_solvers.sudoku.shapes import from_text

SAMPLE = 30


@benchmark("hunt")
def hunt(bench: Bench) -> None:
    """Hunting Sudoku of 9.5 or more, and of 10.5 or more."""
    share = 1 if bench.full else 10
    bench.command("sudoku", "hunt", 1, "--rating", "9.5:", "--per-family", 1)  # compiles
    report_hunt(bench, 1000 // share, 9.5)
    report_hunt(bench, 100 // share, 10.5)


@benchmark("hunt-11")
def hunt_eleven(bench: Bench) -> None:
    """Hunting Sudoku of 11 or more."""
    report_hunt(bench, 3 if bench.full else 1, 11.0)


def report_hunt(bench: Bench, count: int, lowest: float) -> None:
    out, what = bench.folder / str(lowest), f"{count:,} of {lowest} or more"
    flags = "--rating", f"{lowest}:", "--seed", 1, "--workers", 2, "--out", out
    job = bench.command("sudoku", "hunt", count, *flags)
    bench.report(what, job.seconds, f"s; {job.cpu_seconds:,.0f} CPU s, {job.peak_mb:,.0f} MB")
    bench.report(f"{what}: families", job.json["families"], f"of {job.json['climbs']:,} climbs")
    bench.report(f"{what}: the hardest", job.json["hardest"])
    rows = pq.read_table(out / "data").to_pylist()[:: max(1, count // SAMPLE)]
    puzzles = np.array([from_text(row["puzzle"]) for row in rows])
    for name in bench.peers:
        if theirs := ask(bench, name, "rate", puzzles):
            tenths = np.rint(10 * (theirs.numbers - [row["rating"] for row in rows]))
            spread = f"tenths from ours; {tenths.min():+.0f} to {tenths.max():+.0f}"
            bench.report(f"{what}: {name}'s median, of {len(rows)}", np.median(tenths), spread)
