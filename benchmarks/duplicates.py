"""Canonical forms on one core, and the dedupe and augment jobs from start to finish."""

from benchmarks.harness import Bench, Measured, benchmark
from benchmarks.peers import race
from gridwright import sudoku

COPIES = 10


@benchmark("canonical")
def canonical_forms(bench: Bench) -> None:
    """Minlex forms of puzzles and of full grids, beside their peers."""
    puzzles, grids = sudoku.generate(20_000, seed=1)
    race(bench, "minlex forms of minimal puzzles", "minlex", puzzles)
    race(bench, "minlex forms of full grids", "minlex", grids)


@benchmark("dedupe")
def dedupe(bench: Bench) -> None:
    """Augmenting and deduplicating: 20,000,000 rows in full, half of them disguised repeats."""
    distinct = 10_000_000 if bench.full else 200_000
    corpus, seen, forms, clean = (bench.folder / n for n in ("corpus", "seen", "forms", "clean"))
    bench.command("sudoku", "generate", distinct, "--seed", 1, "--out", corpus)
    bench.command("sudoku", "generate", distinct // COPIES, "--seed", 1, "--out", seen)

    made = bench.command("sudoku", "augment", seen, "-k", COPIES, "--seed", 2, "--out", forms)
    _report(bench, "augment", distinct, made)
    split = ("--split", "train=0.9,test=0.1")
    cleaned = bench.command("sudoku", "dedupe", corpus, forms, *split, "--out", clean)
    assert (cleaned.json["kept"], cleaned.json["duplicate"]) == (distinct, distinct)
    _report(bench, "dedupe", 2 * distinct, cleaned)
    _report(bench, "verify dedupe", 2 * distinct, bench.command("verify", clean))


def _report(bench: Bench, name: str, rows: int, run: Measured) -> None:
    bench.report(f"{name}, {rows:,} rows", rows / run.seconds, "a second")
    bench.report(f"{name}: largest process", run.peak_mb, "MB")
