"""Sudoku of other sizes on one core: generating them, and deciding hard 25×25 puzzles."""

import csv
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import REFERENCE, Bench, benchmark
from benchmarks.peers import race
from gridwright_solvers.sudoku.any_size.generate import generate_any_size
from gridwright_solvers.sudoku.corpus import make
from gridwright_solvers.sudoku.orders.fill import sample
from gridwright_solvers.sudoku.orders.order import Order
from gridwright_solvers.sudoku.shapes import from_text, shape_of_size
from gridwright_solvers.sudoku.solving import solve


@benchmark("sizes")
def sizes(bench: Bench) -> None:
    """Generating and solving 4×4 to 25×25."""
    solve(generate_any_size(shape_of_size(4), 1, range(1)).puzzles)
    for size, count in {4: 10_000, 6: 3_000, 16: 20, 25: 1}.items():
        count *= 5 if bench.full else 1
        started = time.process_time()
        puzzles, _, minimal = generate_any_size(shape_of_size(size), 1, range(count))
        made = time.process_time()
        assert (solve(puzzles).counts == 1).all()
        name, solved = f"{size}×{size}", time.process_time()
        bench.report(f"{name}: generate one", 1000 * (made - started) / count, "ms")
        bench.report(f"{name}: prove it unique again", 1000 * (solved - made) / count, "ms")
        bench.report(f"{name}: clues on average", np.count_nonzero(puzzles) / count)
        bench.report(f"{name}: proven minimal", 100 * minimal.mean(), "%")
    race(bench, "25×25: generate", "generate-25", 3 if bench.full else 1)
    made_to_order(bench)
    if bench.full and REFERENCE:
        hard_puzzles(bench, Path(REFERENCE, "sudoku", "sizes", "25x25_gecode.csv"))


def made_to_order(bench: Bench) -> None:
    orders = {(6, "easy"): 3_000, (6, "medium"): 50, (16, "easy"): 50, (25, "easy"): 5}
    for (size, level), count in orders.items():
        sampled = sample(order := Order(level=level, size=size))
        started = time.process_time()
        make(order, 1, np.arange(count), sampled)
        seconds = (time.process_time() - started) / count
        bench.report(f"{size}×{size}: generate one {level} puzzle", 1000 * seconds, "ms")


def hard_puzzles(bench: Bench, path: Path) -> None:
    seconds, decided = [], 0
    for row in csv.DictReader(path.read_text().splitlines()):
        started = time.process_time()
        decided += solve(from_text(row["puzzle"])[None]).decided[0]
        seconds.append(time.process_time() - started)
    bench.report(f"{path.name}: decided, of {len(seconds)}", decided, "puzzles")
    bench.report(f"{path.name}: median", float(np.median(seconds)), "s")
    bench.report(f"{path.name}: longest", max(seconds), "s")
