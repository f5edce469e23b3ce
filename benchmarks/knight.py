"""Planning, looking up, expanding, writing and verifying tours."""

import os
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from statistics import median
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Bench, benchmark, cpu_seconds
from gridwright import knight
from gridwright.dataset.parts import PartWriter
from gridwright.jobs.knight.tour.stages import ROW_GROUP, TourJob
from gridwright.runtime.driver import InProcess
from gridwright.runtime.run import run
from gridwright.runtime.settings import Backend
from gridwright.runtime.verify import verify
from gridwright.storage import Store
from gridwright_solvers.knight.construct import sub_board

GIANT = "100_000_000x123_456_789"
WIDE = "100_000x100_000"
MILLION = 10**6
ALONE_ROWS = 48 * ROW_GROUP


@benchmark("tour-lookups")
def lookups(bench: Bench) -> None:
    """Planning a giant tour, its lookups, and its squares in memory."""
    sub_board.solve.cache_clear()
    with patch.dict(os.environ, GRIDWRIGHT_CACHE=str(bench.folder)):
        first = cpu_seconds(lambda: knight.tour(GIANT).square_at(10**15))
    bench.report("plan and answer, no sub-board solved beforehand", first, "s")
    _look_up(bench, knight.tour(GIANT))


def _look_up(bench: Bench, tour: knight.Tour, *flags: object) -> None:
    steps = range(0, len(tour) - MILLION, len(tour) // 100)
    there_and_back = cpu_seconds(lambda: [tour.step_at(tour.square_at(step)) for step in steps])
    bench.report("square_at and step_at", there_and_back / len(steps) * 1e6, "µs")
    many = np.random.default_rng(1).integers(len(tour), size=MILLION)
    squares = tour.squares_at(many)
    if not np.array_equal(tour.steps_at(squares), many):
        raise SystemExit("steps_at does not undo squares_at.")
    for look_up, given in (tour.squares_at, many), (tour.steps_at, squares):
        seconds = median(cpu_seconds(partial(look_up, given)) for _ in range(bench.rounds))
        bench.report(f"{look_up.__name__}, a million at random", 1 / seconds, "million a second")

    _expand(bench, "tour.squares, a million at a time", tour)
    command = partial(bench.command, "knight", "at", GIANT, "--step", "1e15", *flags)
    whole = median(command().seconds for _ in range(bench.rounds))
    bench.report("knight at, the whole command", whole, "s")


def _expand(bench: Bench, what: str, tour: knight.Tour) -> None:
    steps = range(0, len(tour) - MILLION, max(MILLION, len(tour) // 100))

    def chunks() -> None:
        for step in steps:
            tour.squares(step, step + MILLION)

    seconds = median(cpu_seconds(chunks) for _ in range(bench.rounds))
    bench.report(what, len(steps) / seconds, "million a second")


@benchmark("tour-seeded")
def seeded(bench: Bench) -> None:
    """Seeded tours: lookups, squares in memory, how often paths repeat, and whole commands."""
    tour = knight.tour(GIANT, seed=1)
    paths = tour.squares(0, 200_000 * 64).reshape(-1, 64, 2) % 8
    distinct = len(set(map(bytes, paths.astype(np.uint8))))
    bench.report("different paths in 200,000 sub-boards", 100 * distinct / len(paths), "%")
    _look_up(bench, tour, "--seed", 1)
    for board, closed in ("11x1M", False), ("8x1M", True):
        thin = knight.tour(board, closed=closed, seed=1)
        _expand(bench, f"the same on {board}{', closed' * closed}", thin)
    _run_commands(bench, "10_000x100_000" if bench.full else "10_000x10_000", "--seed", 1)


def pyarrow_alone() -> Callable[[], None]:
    """A function that only writes `ALONE_ROWS` of a tour's rows, which lie ready in memory."""
    table, tour = TourJob(board=WIDE).table, knight.tour(WIDE)
    ready = []
    for first in range(0, 8 * ROW_GROUP, ROW_GROUP):
        squares = tour.squares(first, first + ROW_GROUP, order="F")
        columns = np.arange(first, first + ROW_GROUP), *squares.T
        ready.append(dict(zip(table.schema.names, columns, strict=True)))

    def write() -> None:
        writer = PartWriter(table)
        for rows in islice(cycle(ready), ALONE_ROWS // ROW_GROUP):
            writer.write(rows)

    return write


@benchmark("tour-parquet")
def parquet(bench: Bench) -> None:
    """Writing and verifying a tour in one process, beside pyarrow alone on the same rows."""
    job = TourJob(board=WIDE, steps=(0, ALONE_ROWS))
    seconds = _write_and_verify(bench, job, "squares", **{"pyarrow alone": pyarrow_alone()})
    for name, spent in seconds.items():
        bench.report(name, ALONE_ROWS / spent / MILLION, "million rows a CPU second")
    bench.report(
        "writing, as a share of pyarrow alone",
        100 * seconds["pyarrow alone"] / seconds["writing"],
        "%",
    )


@benchmark("tour-blocks")
def blocks(bench: Bench) -> None:
    """Writing and verifying the layout `blocks` in one process."""
    for closed in False, True:
        job = TourJob(board="20_000x20_000", layout="blocks", closed=closed)
        name = "closed" if closed else "open"
        for what, seconds in _write_and_verify(bench, job, name).items():
            bench.report(f"{what} {job.board}, {name}", seconds, "CPU s")


@benchmark("tour-symmetric")
def symmetric(bench: Bench) -> None:
    """Writing and verifying a symmetric tour in one process."""
    job = TourJob(board="5002x5002", symmetry="quarter-turn")
    for what, seconds in _write_and_verify(bench, job, "symmetric").items():
        bench.report(f"{what} {job.board}, {job.symmetry}", seconds, "CPU s")


def _write_and_verify(
    bench: Bench, job: TourJob, name: str, **rivals: Callable[[], None]
) -> dict[str, float]:
    """The CPU seconds of each, taking turns."""
    place = Backend(cluster=InProcess())
    stores: list[Store] = []

    def write() -> None:
        stores.append(Store.at(bench.folder / f"{name}-{len(stores)}"))
        run(job, stores[-1], place)

    def check() -> None:
        assert verify(stores[-1], place).ok

    work = rivals | {"writing": write, "verifying": check}
    return bench.alternate({what: partial(cpu_seconds, do) for what, do in work.items()})


@benchmark("tour-job")
def job(bench: Bench) -> None:
    """Whole commands on the embedded cluster, at two sizes ten times apart."""
    for board in ("10_000x100_000", WIDE) if bench.full else ("10_000x10_000", "10_000x100_000"):
        _run_commands(bench, board)


def _run_commands(bench: Bench, board: str, *flags: object) -> None:
    out = bench.folder / board
    written = bench.command("knight", "tour", board, "--out", out, *flags)
    for name, measured in ("write", written), ("verify", bench.command("verify", out)):
        rate = written.json["rows"] / measured.cpu_seconds / MILLION
        bench.report(f"{name} {board}", measured.seconds, "s")
        bench.report("  rate", rate, "million rows a CPU second")
        bench.report("  largest process", measured.peak_mb, "MB")
