"""How fast puzzles are rated on one core, and how often the rating is Sudoku Explainer's."""

import csv
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import REFERENCE, Bench, benchmark, cpu_seconds
from benchmarks.peers import OURS, contenders, report_rates
from gridwright import sudoku
from gridwright.jobs.sudoku.ratings import rating_arrays
from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.techniques import LEVELS
from gridwright_solvers.sudoku.rating.trials import te_depth
from gridwright_solvers.sudoku.shapes import Grids, from_text

FIRST_CHAINS = LEVELS["expert"][0]
HARD_RANGES = (9.0, 9.2), (9.3, 10.3), (10.4, 11.3), (11.4, 11.9)


@benchmark("rating")
def rating(bench: Bench) -> None:
    """Rating and explaining Sudoku, beside its peers, and agreement with Sudoku Explainer."""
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
    found = relay(bench, f"{path.name}: {len(rows):,} puzzles rated", puzzles, known)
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
    """Rating from 9.0 to 11.9, beside its peers, and agreement with Sudoku Explainer."""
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
        relay(
            bench, f"{lowest} to {highest}, {len(chosen)} puzzles", puzzles[chosen], known[chosen]
        )


def relay(
    bench: Bench, what: str, puzzles: Grids, known: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Print each rater's speed and its agreement with the known ratings, and return our ratings.

    Rating is slow, so the raters take turns at shares of the puzzles, and rate each only once.
    """
    raters = contenders(bench, "rate")
    shares = np.array_split(puzzles, min(bench.rounds, len(puzzles)))
    rounds = [[rater(share) for rater in raters.values()] for share in shares]
    rates, ratings = {}, {}
    for name, answers in zip(raters, zip(*rounds, strict=True), strict=True):
        if answers[0]:
            seconds, found = zip(*answers, strict=True)
            rates[name], ratings[name] = len(puzzles) / sum(seconds), np.concatenate(found)
    report_rates(bench, what, rates)
    for name, found in ratings.items():
        tenths_off = np.rint(10 * abs(found - known))
        near = f"%; {np.mean(tenths_off <= 1):.1%} within 0.1"
        bench.report(f"  {name} equals Sudoku Explainer on", 100 * np.mean(tenths_off == 0), near)
    return ratings[OURS]
