"""Verifying a count by counting again, and a list of tours by the rules alone."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Fault, Part, VerifyStages
from gridwright.jobs.exact import read_exact
from gridwright.jobs.knight.count.listing import TOURS, Listing, Paths
from gridwright.jobs.knight.count.stages import TourCountJob

_SUMS, _DIGESTS = "sums", "digests"


def verify_part(
    job: TourCountJob, table: str, part: Part, rows: Iterator[pa.RecordBatch]
) -> Iterable[str]:
    if job.list:
        return _listing_faults(job.listing, part, pa.Table.from_batches(rows, TOURS.schema))
    counts = [read_exact(count) for batch in rows for count in batch["count"].to_pylist()]
    if None in counts:
        return ["holds a count that is not a whole number"]
    part.dataset.scratch.save_json(f"{_SUMS}/{part.number}", sum(filter(None, counts)))
    return []


def verify_whole(job: TourCountJob, dataset: Dataset) -> VerifyStages:
    """A count has no short proof, so it is made again."""
    manifest, scratch = dataset.manifest(), dataset.scratch
    claims = {"The manifest says": manifest.totals.get("count")}
    if job.list:
        faults, count = _repeats(dataset), job.listing.tours
    else:
        sums = list(map(scratch.load_json, scratch.numbered(_SUMS)))
        if len(sums) == manifest.tables[DATA].parts:
            claims["The partial counts add up to"] = sum(sums)
        again = yield from job.count_stages(None)
        count, states = again["count"], (manifest.totals.get("states"), again["states"])
        faults = [Fault.of_total("states", *states)] if states[0] != states[1] else []
    wrong = [f"{who} {claim}" for who, claim in claims.items() if claim != count]
    return faults + [Fault(f"{claim}, but counting again gives {count}.") for claim in wrong]


def _listing_faults(listing: Listing, part: Part, rows: pa.Table) -> Iterator[str]:
    numbers, squares = listing.numbers(part), listing.squares
    if len(rows) != len(numbers) * squares or any(column.null_count for column in rows.columns):
        yield f"does not hold the {len(numbers):,} whole tours that belong in it"
    elif len(rows):
        tour, step, row, col = (column.to_numpy().reshape(-1, squares) for column in rows.columns)
        paths = row * listing.undirected.board.sides[1] + col
        numbered = (tour == numbers[:, None]) & (step == np.arange(squares))
        broken = {"is misnumbered": ~numbered.all(axis=1)} | _broken_rules(listing, row, col, paths)
        for rule, tours in broken.items():
            yield from (f"tour {number} {rule}" for number in numbers[tours][:1])
        weights = np.random.default_rng(0).integers(0, 2**64, squares, np.uint64)
        digests = paths.astype(np.uint64) @ weights
        part.dataset.scratch.save(f"{_DIGESTS}/{part.number}", digests.tobytes())


def _broken_rules(
    listing: Listing, row: Paths, col: Paths, paths: Paths
) -> dict[str, NDArray[np.bool_]]:
    board, closed = listing.undirected.board, listing.undirected.closed
    on_board = (row >= 0) & (row < board.sides[0]) & (col >= 0) & (col < board.sides[1])
    once = np.sort(paths) == np.arange(listing.squares)
    down, across = (abs(np.roll(axis, -1, 1) - axis) for axis in (row, col))
    leaps = (np.minimum(down, across) == min(board.leaper)) & (
        np.maximum(down, across) == max(board.leaper)
    )
    first = paths[:, 0] if listing.start is None and not closed else listing.start or 0
    either_way = listing.directions == 2 or listing.start is not None
    return {
        "does not visit each square once": ~(on_board & once).all(axis=1),
        "has a move that is not a knight's": ~leaps[:, : None if closed else -1].all(axis=1),
        "begins on the wrong square": paths[:, 0] != first,
        "runs the wrong way": (paths[:, int(closed)] > paths[:, -1]) & (not either_way),
    }


def _repeats(dataset: Dataset) -> list[Fault]:
    """With none, and every tour sound, the list is complete: it is as long as the count."""
    notes = map(dataset.scratch.load, dataset.scratch.numbered(_DIGESTS))
    digests = np.sort(np.frombuffer(b"".join(notes), np.uint64))
    repeats = np.count_nonzero(digests[1:] == digests[:-1])
    return [Fault(f"Tours that are listed more than once: {repeats:,}.")] if repeats else []
