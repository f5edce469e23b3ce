"""How true `--dry-run` is: what it estimates over what is measured, for each kind of job.

Each job runs in this process, with its kernels loaded. On the core that `jobs/rates.py` describes,
every figure should be near 1. On a core twice as fast, they should all be near 2. To correct
a rate, multiply it by its job's figure and divide it by the core's speed. A job may rest on rates
above its own too, so work from the top down.
"""

import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import gridwright
from benchmarks.check import write_lines
from benchmarks.harness import REFERENCE, Bench, benchmark
from gridwright import sudoku
from gridwright.jobs.registry import parse_job
from gridwright.runtime.driver import InProcess
from gridwright.runtime.run import run
from gridwright.runtime.settings import Backend
from gridwright.storage import Store
from gridwright_solvers.sudoku.shapes import to_text

Settings = dict[str, Any]
Case = tuple[str, str, Settings]
"""The rate that a job tries, the job's kind, and its settings."""

ROUNDS = 2
"""The least time counts, which leaves out loading the kernels."""


@benchmark("estimates")
def estimates(bench: Bench) -> None:
    """Estimated over measured CPU time and disk, for a job of each kind."""
    ratios = []
    cases = [*knight_cases(), *sudoku_cases(bench.folder), *(long_cases() if bench.full else ())]
    for rate, kind, settings in cases:
        job = {"kind": kind} | settings
        estimate = gridwright.estimate(job)
        seconds, size = min(measure(job, bench.folder / "out") for _ in range(ROUNDS))
        ratios.append(estimate.cpu_seconds / seconds)
        words = (f"{key}={getattr(value, 'name', value)!s:.16}" for key, value in settings.items())
        what = " ".join([kind, *(word for word in words if not word.startswith("seed="))])
        bench.report(
            what, ratios[-1], f"of {seconds:.1f} s; disk {estimate.bytes / size:.2g}; {rate}"
        )
    for name, pick in ("least", min), ("median", median), ("greatest", max):
        bench.report(f"the {name} of those", pick(ratios))


def measure(job: Settings, out: Path) -> tuple[float, int]:
    """The job's CPU time, and the most disk that it takes."""
    sizes, looking = [], 0.0

    def look(progress: object = None) -> None:
        nonlocal looking
        began = time.process_time()
        sizes.append(size_of(out))
        looking += time.process_time() - began

    began = time.process_time()
    run(parse_job(job), Store.at(out), Backend(cluster=InProcess()), look)
    look()
    seconds = time.process_time() - began - looking
    shutil.rmtree(out)
    return seconds, max(sizes)


def size_of(folder: Path) -> int:
    """Of its tables and its scratch."""
    files = (file for file in folder.glob("*/**/*") if file.parent.name != "log")
    return sum(file.stat().st_size for file in files if file.is_file())


def knight_cases() -> Iterator[Case]:
    for rate, settings in (
        ("TOUR_VALUES", {"board": "7000x7000"}),
        ("TOUR_VALUES", {"board": "300x300x300"}),
        ("TOUR_VALUES", {"board": "30000x30000", "layout": "blocks"}),
        ("SEEDED_TOUR_VALUES", {"board": "5000x5000", "seed": 1}),
        ("SEEDED_LINE_VALUES", {"board": "8x1000000", "closed": True, "seed": 1}),
        ("JOINED_SQUARES", {"board": "1000x1000", "method": "join"}),
        ("TOUR_SEARCH_NODES", {"board": "2000x2000", "method": "warnsdorff", "start": "0,0"}),
    ):
        yield rate, "knight.tour", settings
    for rate, settings in (
        ("SAMPLING_WORK[census]", {"count": 500_000, "board": "5x5"}),
        ("SAMPLING_WORK[census]", {"count": 20_000, "board": "4x100"}),
        ("SAMPLING_WORK[backbite]", {"count": 100_000, "board": "8x8"}),
        ("SAMPLING_WORK[backbite]", {"count": 300, "board": "30x30", "closed": True}),
        ("SAMPLING_WORK[join]", {"count": 100, "board": "100x100"}),
        ("SAMPLING_WORK[join]", {"count": 3_000, "board": "10x10", "leaper": "1,4"}),
        ("STORED_SQUARES", {"count": 100_000, "board": "8x8", "canonical": True}),
    ):
        yield rate, "knight.generate", settings | {"seed": 1}
    for method in ("warnsdorff", "backtrack", "pruned", "distance", "regions"):
        settings = {"boards": "5:40", "methods": method, "starts": 6}
        yield f"TRIAL_NODES[{method}]", "knight.compare", settings
    yield "TRIAL_NODES", "knight.compare", {"boards": "6:16", "closed": True}
    yield "TRIAL_NODES", "knight.compare", {"boards": "300x300", "methods": "warnsdorff,pruned"}
    yield (
        "TRIAL_NODES",
        "knight.compare",
        {"boards": "8:10", "starts": "all", "methods": "warnsdorff"},
    )
    yield "TRIALS", "knight.compare", {"boards": "8x8", "starts": "all", "budget": 100}
    for rate, settings in (
        ("STATES[5]", {"board": "5x30"}),
        ("STATES[6]", {"board": "6x16", "closed": True}),
        ("STATES[6]", {"board": "6x7"}),
        ("STATES[7]", {"board": "7x8", "closed": True}),
        ("STATE_BYTES", {"board": "5x300", "closed": True}),
        ("STEPS", {"board": "3x1000"}),
        ("LISTED_SQUARES", {"board": "5x8", "closed": True, "list": True, "directed": True}),
    ):
        yield rate, "knight.count", settings


def sudoku_cases(folder: Path) -> Iterator[Case]:
    for rate, settings in (
        ("GENERATED[4]", {"count": 20_000, "size": 4}),
        ("GENERATED[6]", {"count": 5_000, "size": 6}),
        ("GENERATED[9]", {"count": 100_000}),
        ("GENERATED[16]", {"count": 20, "size": 16}),
        ("ORDER_EFFORT", {"count": 5_000, "clues": "22"}),
        ("ORDER_EFFORT", {"count": 20, "clues": ":20"}),
        ("ORDER_EFFORT", {"count": 30_000, "symmetry": "half-turn"}),
        ("RATED_BY_LEVEL[easy]", {"count": 10_000, "level": "easy"}),
        ("RATED_BY_LEVEL[medium]", {"count": 20_000, "level": "medium"}),
        ("RATED_BY_LEVEL[hard]", {"count": 8_000, "level": "hard"}),
        ("RATED_BY_LEVEL[expert]", {"count": 2_000, "level": "expert"}),
        ("RATED_BY_LEVEL[extreme]", {"count": 200, "level": "extreme"}),
        ("RATED_BY_CEILING[2.5]", {"count": 30_000, "rate_to": 2.5}),
        ("RATED_BY_CEILING[6.1]", {"count": 15_000, "rate_to": 6.1}),
        ("RATED_BY_CEILING, the last", {"count": 15_000, "rate": True}),
        ("EXPLAINED", {"count": 500, "explain": True}),
    ):
        yield rate, "sudoku.generate", settings | {"seed": 1}
    for rating, count in (2.5, 1000), (6.1, 300), (8.9, 60), (9.5, 40):
        yield (
            f"HUNTED[{rating}]",
            "sudoku.hunt",
            {"count": count, "rating": f"{rating}:", "seed": 1},
        )
    yield from reading_cases(folder)
    yield "BAND_CLASSES", "sudoku.count", {"size": 9}
    yield "PREPARED_GRIDS[6]", "sudoku.search", {"size": 6, "clues": 7}
    grid = to_text(sudoku.generate(1, seed=1)[1][0])
    yield "PREPARED_GRIDS[9]", "sudoku.search", {"grid": grid, "clues": 12}
    yield "CLUE_SEARCH_NODES", "sudoku.search", {"grid": grid, "clues": 17}


def long_cases() -> Iterator[Case]:
    yield "STATES[8]", "knight.count", {"board": "8x8", "closed": True}
    yield "GENERATED[25]", "sudoku.generate", {"count": 3, "size": 25, "seed": 1}
    yield "HUNTED[10.5]", "sudoku.hunt", {"count": 40, "rating": "10.5:", "seed": 1}
    yield "CONJUGACY_CLASSES", "sudoku.count", {"size": 9, "distinct": True}
    for size, clues in (9, 18), (6, 10):
        grid = to_text(sudoku.generate(1, size=size, seed=1)[1][0])
        yield "CLUE_SEARCH_NODES", "sudoku.search", {"grid": grid, "clues": clues}


def reading_cases(folder: Path) -> Iterator[Case]:
    def lines(count: int) -> Path:
        write_lines(file := folder / f"{count}.txt", puzzles, count)
        return file

    def corpus(name: str, count: int, **settings: Any) -> Path:
        job = parse_job({"kind": "sudoku.generate", "count": count, "seed": 1} | settings)
        run(job, Store.at(folder / name), Backend(cluster=InProcess()))
        return folder / name

    puzzles, solutions = sudoku.generate(200_000, seed=1)
    many = lines(500_000)
    yield "CHECKED[9]", "sudoku.check", {"inputs": many, "minimal": False}
    yield (
        "CANONICAL_FORMS[9]",
        "sudoku.check",
        {"inputs": many, "minimal": False, "canonical": True},
    )
    yield "CHECKED_FOR_SPARE_CLUES[9]", "sudoku.check", {"inputs": lines(100_000)}
    for size, count in (4, 20_000), (6, 5_000), (16, 20):
        given = {"inputs": corpus(f"size-{size}", count, size=size)}
        yield f"CHECKED[{size}]", "sudoku.check", given | {"minimal": False}
        yield f"CHECKED_FOR_SPARE_CLUES[{size}]", "sudoku.check", given
    yield (
        "GRADED_ANSWERS",
        "sudoku.check",
        {"inputs": corpus("solved", 20_000), "answer": "solution"},
    )
    with (replies := folder / "replies.jsonl").open("w") as text:
        for puzzle, solution in zip(puzzles[:1_000], solutions, strict=False):
            reply = "Row 1 needs a 5, and only column 3 has room for it.\n" * 30 + to_text(solution)
            print(json.dumps({"puzzle": to_text(puzzle), "reply": reply}), file=text)
    yield "ANSWER_BYTES", "sudoku.check", {"inputs": replies, "answer": "reply"}
    yield "RATED_BY_CEILING, the last", "sudoku.check", {"inputs": lines(15_000), "rate": True}
    yield "DEDUPED", "sudoku.dedupe", {"inputs": lines(len(puzzles))}
    yield "CANONICAL_FORMS[6]", "sudoku.dedupe", {"inputs": folder / "size-6"}
    yield "CANONICAL_FORMS[4]", "sudoku.dedupe", {"inputs": folder / "size-4"}
    yield "DISGUISED", "sudoku.augment", {"inputs": lines(30_000), "copies": 10, "seed": 1}
    explained = corpus("explained", 200, explain=True)
    yield (
        "DISGUISED_WITH_STEPS",
        "sudoku.augment",
        {"inputs": explained, "copies": 5, "keep": "steps"},
    )
    hard = ("rated/by-rating", 8.9, 500), ("hard/random-9", 9.2, 150), ("hard/eleven", 11.6, 5)
    for name, rating, count in hard if REFERENCE else ():
        rows = Path(REFERENCE, f"sudoku/{name}.csv").read_text().splitlines(keepends=True)
        (file := folder / f"{Path(name).name}.csv").write_text(
            "".join([rows[0], *rows[1 :: len(rows) // count]])
        )
        yield f"RATED_BY_RATING[{rating}]", "sudoku.check", {"inputs": file, "rate": True}
