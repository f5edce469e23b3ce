"""What a hunt found, in its totals and in words."""

from collections.abc import Iterator

import pyarrow as pa

from gridwright.jobs.base import Summary
from gridwright.jobs.sudoku.columns import CLUES, PUZZLE, RATING, tally
from gridwright.jobs.sudoku.inputs.summary import reading_lines
from gridwright.units import counted


def tallies(rows: pa.Table | pa.RecordBatch) -> Summary:
    """What some rows add to the totals. `examples` has the least puzzle of each rating."""
    ratings, puzzles = (map(str, rows[column.name].to_pylist()) for column in (RATING, PUZZLE))
    examples = dict(sorted(zip(ratings, puzzles, strict=True), reverse=True))
    counts = {"clues": tally(rows[CLUES.name]), "ratings": tally(rows[RATING.name])}
    return counts | {"examples": examples}


def with_hardest(totals: Summary) -> Summary:
    return totals | {"hardest": max(map(float, totals["ratings"]))}


def hunt_lines(totals: Summary) -> Iterator[str]:
    if "starts" in totals:
        yield from reading_lines(totals)
        yield f"Puzzles to start from: {totals['starts']:,}."
        if totals["unusable"]:
            yield f"Left out as malformed, not 9×9 or not unique: {totals['unusable']:,}."
            yield from (f"  {example}" for example in totals["unusable_examples"])
    families = "1 family" if totals["families"] == 1 else f"{totals['families']:,} families"
    yield f"Seed {totals['seed']}. {families}, from {counted(totals['climbs'], 'climb')}."
    ratings = sorted(totals["ratings"].items(), key=lambda pair: float(pair[0]))
    yield f"Ratings: {', '.join(f'{rows:,} at {rating}' for rating, rows in ratings)}."
    yield f"The hardest rates {totals['hardest']}: {totals['examples'][str(totals['hardest'])]}"
