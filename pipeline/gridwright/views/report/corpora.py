"""What a report shows of puzzles."""

from collections import Counter
from math import isqrt
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from gridwright.formats.puzzles.rows import to_grids
from gridwright.jobs.sudoku.check import grades
from gridwright.jobs.sudoku.columns import EFFORT, LOWER_BOUND, TE_DEPTH
from gridwright.jobs.sudoku.inputs.carried import namesakes
from gridwright.views.draw.puzzle_picture import puzzle_picture
from gridwright.views.draw.sheet import JOURNEY
from gridwright.views.draw.stored_puzzles import spread_puzzles
from gridwright.views.provenance import has_merged_ratings, is_ours, our_measures
from gridwright.views.query import sql
from gridwright.views.reader import DatasetReader
from gridwright.views.report.figures import Bar, Chart, DataTable, Figure, Picture, Section
from gridwright_solvers.sudoku.rating.techniques import LEVELS
from gridwright_solvers.sudoku.shapes import SYMBOLS

MOST_MAPPED = 10_000_000
_SAMPLES, _MOST_BARS = 4, 40
_TENTHS = "TRY_CAST(10 * rating AS UTINYINT)"
_NAMED = {
    "status": "Statuses",
    "split": "Splits",
    "level": "Levels",
    "technique": "Hardest technique",
}
_LEVEL_COLOURS = {
    level: to_hex(JOURNEY(at))
    for level, at in zip(LEVELS, (0.3, 0.5, 0.67, 0.83, 1.0), strict=True)
}


def sections(reader: DatasetReader, connection: sql.Connection) -> list[Section]:
    columns = reader.columns()
    figures: list[Figure] = [*_accuracy(reader)]
    if "clues" in columns and (clues := _counts(connection, "clues")):
        figures += [_clues(clues), *_heat_map(connection)]
    graded = [c for name in ("rating", "level", "technique") for c in namesakes(name, columns)]
    outside = [name for name in graded if not is_ours(reader, name)]
    ours = [name for name in columns if name not in outside]
    if "rating" in ours and (ratings := _counts(connection, _TENTHS)):
        bounds = _counts(connection, LOWER_BOUND.name)[True] if LOWER_BOUND.name in columns else 0
        figures.append(_ratings(ratings, bounds))
    titles = {name: title for name, title in _NAMED.items() if name in ours}
    titles |= {name: f"The input's {name.removeprefix('input_')}" for name in outside}
    if has_merged_ratings(reader):
        titles["rating"] += ", in which scales may be mixed"
    for name, title in titles.items():
        if counts := _counts(connection, name):
            figures.append(_named(title, counts))
    measures = our_measures(reader)
    if TE_DEPTH.name in measures and (depths := _counts(connection, TE_DEPTH.name)):
        bars = [Bar(str(depth), depths[depth]) for depth in sorted(depths)]
        figures.append(Chart("Trial-and-error depth", "bars", bars, wide=True))
    if EFFORT.name in measures and {"level", LOWER_BOUND.name} <= {*ours}:
        figures += _effort_by_level(connection)
    if {"level", "split"} <= {*ours}:
        figures += _levels_by_split(connection)
    samples = [
        Picture.of("", puzzle_picture([puzzle._replace(caption="")], side=220), puzzle.caption)
        for puzzle in spread_puzzles(reader, _SAMPLES)
    ]
    return [
        Section("The puzzles", figures),
        Section("Samples, from first to last", samples, across=4),
    ]


def _counts(connection: sql.Connection, expression: str) -> Counter[Any]:
    """The commonest values only, since a column that came from an input may hold anything."""
    query = (
        f"SELECT value, count(*) AS n FROM (SELECT {expression} AS value FROM data) "
        "WHERE value IS NOT NULL GROUP BY value ORDER BY n DESC, value LIMIT 1000"
    )
    return Counter(dict(connection.sql(query).fetchall()))


def _accuracy(reader: DatasetReader) -> list[DataTable]:
    if (counts := reader.manifest.totals.get(grades.COUNTS)) is None:
        return []
    head = ["Answers", "Graded", "Exact", "Cells", "Blanks"]
    return [DataTable("Accuracy of the answers", head, [*grades.accuracy_rows(counts)], wide=True)]


def _clues(counts: Counter[int]) -> Chart:
    least, most = min(counts), max(counts)
    mean = sum(clues * rows for clues, rows in counts.items()) / counts.total()
    scale = range(least, most + 1) if most - least < 100 else sorted(counts)
    bars = [Bar(str(clues), counts[clues]) for clues in scale]
    return Chart("Clues", "columns", bars, f"From {least} to {most}; {mean:.2f} on average.")


def _ratings(tenths: Counter[int], bounds: int) -> Chart:
    scale = range(min(tenths) // 10 * 10, max(tenths) + 1)
    bars = [Bar(f"{tenth / 10:.1f}", tenths[tenth]) for tenth in scale]
    note = f"Ratings that are only lower bounds: {bounds:,}." if bounds else ""
    return Chart("Ratings", "columns", bars, note, wide=True)


def _effort_by_level(connection: sql.Connection) -> list[DataTable]:
    query = (
        "SELECT level, min(effort), avg(effort), max(effort) FROM data "
        f"WHERE effort IS NOT NULL AND NOT {LOWER_BOUND.name} "
        "GROUP BY level ORDER BY level_rank(level)"
    )
    rows = [
        [level, *(f"{effort:,.0f}" for effort in efforts)]
        for level, *efforts in connection.sql(query).fetchall()
    ]
    head = ["Level", "Least", "Mean", "Most"]
    return [DataTable("Effort by level", head, rows, wide=True)] if rows else []


def _named(title: str, counts: Counter[Any]) -> Chart:
    bars = [Bar(f"{name!s:.40}", rows) for name, rows in counts.most_common(_MOST_BARS)]
    if title == _NAMED["level"] and counts.keys() <= _LEVEL_COLOURS.keys():
        bars = [Bar(level, counts[level], colour) for level, colour in _LEVEL_COLOURS.items()]
    note = f"The {_MOST_BARS} commonest." * (len(counts) > _MOST_BARS)
    return Chart(title, "bars", bars, note, wide=True)


def _levels_by_split(connection: sql.Connection) -> list[DataTable]:
    counts = ", ".join(f"count(*) FILTER (level = {sql.literal(level)})" for level in LEVELS)
    query = (
        f"SELECT split::VARCHAR, {counts} FROM data WHERE level_rank(level) IS NOT NULL "
        f"GROUP BY split ORDER BY count(*) DESC, split LIMIT {_MOST_BARS}"
    )
    rows = [
        [f"{split or 'none'!s:.40}", *(f"{n:,} ({n / sum(found):.1%})" for n in found)]
        for split, *found in connection.sql(query).fetchall()
    ]
    return [DataTable("Levels by split", ["Split", *LEVELS], rows, wide=True)] if rows else []


def _heat_map(connection: sql.Connection) -> list[Chart]:
    """Of the size that is commonest among the first rows."""
    first = "(SELECT puzzle FROM data WHERE puzzle NOT LIKE '% %' LIMIT 100000)"
    ((cells,),) = connection.sql(f"SELECT mode(strlen(puzzle)) FROM {first}").fetchall()
    if cells is None or cells > len(SYMBOLS) ** 2:
        return []
    given, puzzles, size = np.zeros(cells, np.int64), 0, isqrt(cells)
    query = f"SELECT puzzle FROM data WHERE strlen(puzzle) = {cells} LIMIT {MOST_MAPPED}"
    for batch in sql.stream(connection, query):
        given += (to_grids(batch["puzzle"], size) > 0).sum(axis=0, dtype=np.uint32)
        puzzles += len(batch)
    shares = (100 * given / puzzles).tolist()
    # A scale of at least twenty points, so that noise does not look like a pattern.
    middle, reach = (max(shares) + min(shares)) / 2, max(20, max(shares) - min(shares))
    bars = [
        Bar(f"{share:.1f}" if size <= 9 else "", 0.5 + (share - middle) / reach) for share in shares
    ]
    which = f"{'the first ' * (puzzles == MOST_MAPPED)}{puzzles:,} {size}×{size} puzzles"
    note = f"Per cent of {which} with a clue in each cell: {min(shares):.1f} to {max(shares):.1f}."
    return [Chart("Where the clues are", "heat", bars, note)]
