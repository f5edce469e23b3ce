"""How fast puzzles are rated on one core, and how often the rating is Sudoku Explainer's.

For `rating-hard`, `--peer COMMAND` names the program skfr. Given `--input=NAME`, it reads NAME.txt
and writes NAME_rat.txt, in which each puzzle is followed by `ED=ER/EP/ED`.
"""

import csv
import re
import shlex
import time
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import REFERENCE, Bench, benchmark, cpu_seconds, measure
from gridwright import sudoku
from gridwright.jobs.sudoku.ratings import rating_arrays
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.techniques import LEVELS
from gridwright_solvers.sudoku.rating.trials import te_depth
from gridwright_solvers.sudoku.shapes import Grids, from_text, to_text

FIRST_CHAINS = LEVELS["expert"][0]
HARD_RANGES = (9.0, 9.2), (9.3, 10.3), (10.4, 11.3), (11.4, 11.9)


@benchmark("rating")
def rating(bench: Bench) -> None:
    """Rating and explaining Sudoku, and agreement with Sudoku Explainer."""
    puzzles, _ = sudoku.generate(20_000 if bench.full else 2_000, seed=1)
    sudoku.rate(puzzles[:2_000])  # some of these need every kernel
    for level, (_, ceiling) in LEVELS.items():
        seconds = cpu_seconds(partial(rate, puzzles, ceiling))
        bench.report(f"random puzzles rated as far as {level}", len(puzzles) / seconds, "a second")
    few = puzzles[: len(puzzles) // 10]
    seconds = cpu_seconds(partial(rating_arrays, few, unique=True, steps=True))
    bench.report("random puzzles explained, into Arrow", len(few) / seconds, "a second")

    if REFERENCE:
        for name in "typical.csv", "by-rating.csv":
            compare(bench, Path(REFERENCE, "sudoku", "rated", name))
    else:
        print("  Set GRIDWRIGHT_REFERENCE_DATA to compare with Sudoku Explainer's ratings.")


def compare(bench: Bench, path: Path) -> None:
    """Rate a file of puzzles and their known ratings through the public function."""
    with path.open() as file:
        rows = list(csv.reader(file))[1 :: 1 if bench.full else 10]
    puzzles = np.array([from_text(row[0]) for row in rows])
    known = np.array([float(row[1]) for row in rows])
    started = time.process_time()
    found = sudoku.rate(puzzles)
    seconds = time.process_time() - started
    bench.report(f"{path.name}: {len(rows):,} puzzles rated", len(rows) / seconds, "a second")
    tenths_off, without_chains = np.rint(10 * abs(found - known)), known < FIRST_CHAINS
    for what, missed in {
        f"differ, of {without_chains.sum():,} below {FIRST_CHAINS}": tenths_off[without_chains] > 0,
        "differ, of all": tenths_off > 0,
        "differ by more than 0.2, of all": tenths_off > 2,
    }.items():
        bench.report(f"{path.name}: {what}", missed.sum(), "puzzles")


@benchmark("te-depth")
def trial_and_error(bench: Bench) -> None:
    """The trial-and-error depth of random puzzles, and of published ones of depth 2 and 3."""
    lists: dict[str, Grids] = {"random puzzles": sudoku.generate(20_000, seed=1)[0]}
    for name in ("eleven.csv", "depth-3.csv") if REFERENCE else ():
        with Path(str(REFERENCE), "sudoku", "hard", name).open() as file:
            lists[name] = np.array([from_text(row["puzzle"]) for row in csv.DictReader(file)])
    for name, puzzles in lists.items():
        te_depth(puzzles[:1])  # compiles
        bench.report(name, len(puzzles) / cpu_seconds(partial(te_depth, puzzles)), "a second")


@benchmark("rating-hard")
def rating_hard(bench: Bench) -> None:
    """Rating from 9.0 to 11.9, beside skfr as --peer, and agreement with Sudoku Explainer."""
    if not REFERENCE:
        print("  Set GRIDWRIGHT_REFERENCE_DATA to the folder of published puzzles.")
        return
    rows = []
    for path in sorted(Path(REFERENCE, "sudoku", "hard").glob("*.csv")):
        with path.open() as file:
            rows += [row for row in csv.DictReader(file) if "er" in row]
    puzzles = np.array([from_text(row["puzzle"]) for row in rows])
    known = np.array([float(row["er"]) for row in rows])
    rate(puzzles[[known.argmax()]])  # compiles
    for lowest, highest in HARD_RANGES:
        chosen = np.flatnonzero((known >= lowest) & (known <= highest))
        count = (400 if highest < 10.4 else 50) // (1 if bench.full else 10)
        chosen = np.random.default_rng(1).permutation(chosen)[:count]
        race(bench, f"{lowest} to {highest}, {len(chosen)} puzzles", puzzles[chosen], known[chosen])


def race(bench: Bench, what: str, puzzles: Grids, known: NDArray[np.float64]) -> None:
    """The raters take turns, each with a share of the puzzles for every round."""
    raters = {"ours": ours} | ({"skfr": partial(skfr, bench)} if bench.peer else {})
    shares = np.array_split(puzzles, min(bench.rounds, len(puzzles)))
    rounds = [[rater(share) for rater in raters.values()] for share in shares]
    for name, results in zip(raters, zip(*rounds, strict=True), strict=True):
        seconds, found = zip(*results, strict=True)
        tenths_off = np.rint(10 * abs(np.concatenate(found) - known))
        agreement = (
            f"{np.mean(tenths_off == 0):.0%} equal, {np.mean(tenths_off <= 1):.0%} within 0.1"
        )
        bench.report(f"{what}: {name}", len(puzzles) / sum(seconds), f"a second; {agreement}")


def ours(puzzles: Grids) -> tuple[float, NDArray[np.float64]]:
    started = time.process_time()
    ratings = sudoku.rate(puzzles)
    return time.process_time() - started, ratings


def skfr(bench: Bench, puzzles: Grids) -> tuple[float, NDArray[np.float64]]:
    """Its CPU time, and its ratings: 0 for a puzzle that it gave up on."""
    texts = [to_text(puzzle) for puzzle in puzzles]
    (bench.folder / "hard.txt").write_text("\n".join([*texts, ""]))
    run = measure([*shlex.split(str(bench.peer)), f"--input={bench.folder / 'hard'}"])
    rated = dict(re.findall(r"(\S{81}) ED=([\d.]+)", (bench.folder / "hard_rat.txt").read_text()))
    return run.cpu_seconds, np.array([float(rated.get(text, 0)) for text in texts])
