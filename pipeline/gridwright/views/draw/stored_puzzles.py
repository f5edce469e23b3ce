"""Puzzles out of a dataset or an argument, ready to be drawn."""

from collections.abc import Iterator, Mapping
from math import isqrt
from typing import Any

import numpy as np

from gridwright.views.draw.puzzle_picture import DrawnPuzzle
from gridwright.views.query import sql
from gridwright.views.reader import DatasetReader
from gridwright_solvers.errors import BadInput, Impossible, Undecided
from gridwright_solvers.sudoku.shapes import Grids, from_text

_CAPTIONED = ("id", "puzzle", "status", "level", "rating", "rating_is_lower_bound")


def stored_puzzles(reader: DatasetReader, number: int | None, most: int) -> Iterator[DrawnPuzzle]:
    """The first few puzzles, or the one with an id. Where there are no ids, its place counts."""
    columns = [name for name in _CAPTIONED if name in reader.columns()]
    query = f"SELECT {', '.join(columns)} FROM data WHERE puzzle IS NOT NULL"
    if number is not None:
        query += f" AND id = {number} LIMIT 1" if "id" in columns else f" LIMIT 1 OFFSET {number}"
    with sql.connect(reader) as connection:
        rows = connection.sql(query).limit(most).fetchall()
    return (_drawn(reader, dict(zip(columns, row, strict=True))) for row in rows)


def spread_puzzles(reader: DatasetReader, count: int) -> Iterator[DrawnPuzzle]:
    """Puzzles at even steps from the first id to the last."""
    columns = [name for name in _CAPTIONED if name in reader.columns()]
    if "id" not in columns:
        return stored_puzzles(reader, None, count)
    query = f"SELECT {', '.join(columns)} FROM data WHERE puzzle IS NOT NULL AND id >= ? LIMIT 1"
    with sql.connect(reader) as connection:
        ((first, last),) = connection.sql("SELECT min(id), max(id) FROM data").fetchall()
        if first is None:
            return iter(())
        ids = [first + (last - first) * n // (count - 1) for n in range(count)]
        rows = dict.fromkeys(
            row for id_ in ids for row in connection.execute(query, [id_]).fetchall()
        )
    return (_drawn(reader, dict(zip(columns, row, strict=True))) for row in rows)


def _drawn(reader: DatasetReader, row: Mapping[str, Any]) -> DrawnPuzzle:
    clues = from_text(row["puzzle"])
    return DrawnPuzzle(clues, reader.shape(isqrt(len(clues))), caption=_caption(row, clues))


def solved(puzzle: DrawnPuzzle, show_solution: bool, show_unavoidable: bool) -> DrawnPuzzle:
    """With its solution; or else with the reason why it has not exactly one."""
    from gridwright_solvers.sudoku.verdicts import STATUSES, judge

    (code,), found, (reason,), (cells,) = judge(puzzle.clues[None], puzzle.shape, 2)
    status = STATUSES[code]
    if status == "undecided":
        raise Undecided(f"The puzzle was not solved: {reason}.")
    if status == "none":
        if not cells.any():
            raise Impossible(f"The puzzle has no solution to draw: {reason}.")
        return puzzle._replace(clashes=cells, caption="No solution: the red clues clash")
    if status == "multiple":
        caption = f"Two of its solutions differ in an unavoidable set of {cells.sum()} cells"
        first, second = found.first[0], found.second[0]
        return puzzle._replace(solution=first, other_solution=second, caption=caption)
    if show_unavoidable and not show_solution:
        raise BadInput("This puzzle has one solution, so no unavoidable set. Use `solution`.")
    return puzzle._replace(solution=found.first[0])


def _caption(row: Mapping[str, Any], clues: Grids) -> str:
    words = [f"id {row['id']}"] if "id" in row else []
    words.append(f"{np.count_nonzero(clues)} clues")
    words += [row["status"]] if row.get("status") not in (None, "unique") else []
    words += [f"{row[name]!s:.20}" for name in ("level", "rating") if row.get(name) is not None]
    if row.get("rating_is_lower_bound") is True and row.get("rating") is not None:
        words[-1] = f"at least {words[-1]}"
    return "  ·  ".join(filter(str.isprintable, words))
