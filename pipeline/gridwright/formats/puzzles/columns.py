"""Which columns of a table hold the puzzles and their solutions, judged by names and by content."""

import json
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import count, groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.formats.puzzles import notation, rows, variants
from gridwright.formats.puzzles.names import column_key
from gridwright.formats.puzzles.notation import Sizes, is_cell, is_meant_as_puzzle
from gridwright.formats.puzzles.rows import ReadOptions, UnclearColumn
from gridwright.formats.puzzles.variants import may_state_rules, require_no_map, stated_variant
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import BLANK

Sample = Sequence[Sequence[str]]
"""The first rows of a table, as text."""

_PUZZLE_NAMES = (  # the surer ones first
    re.compile(r"puzzles?|quiz(zes)?|questions?"),
    re.compile(r"sudokus?|problems?|grids?|boards?|missions?|inputs?|givens|unsolved"),
)
_SOLUTION_NAME = re.compile(r"(?!other_)(\w+_)?((solution|answer|label|target)s?|solved)(_\w+)?")
_LOST_OR_DAMAGED = re.compile(r"|[\d., ]{14,}")


class Columns(NamedTuple):
    """`puzzle` and `solution` are positions: one, or one for each square, or none."""

    keys: tuple[str, ...]
    puzzle: tuple[int, ...]
    solution: tuple[int, ...]
    rules: tuple[int, ...] = ()
    """The columns that may say that a puzzle is not a classic one."""

    @property
    def name(self) -> str:
        """That of the puzzles' column, or of the first and the last of their squares."""
        return " to ".join(dict.fromkeys(self.keys[self.puzzle[at]] for at in (0, -1)))

    @property
    def others(self) -> dict[str, int]:
        """Where each column that could be carried is. A second `note` is `note_2`."""
        taken, others = {*self.puzzle, *self.solution}, dict[str, int]()
        for at, key in enumerate(self.keys):
            if at not in taken:
                spares = (f"{key}_{number}" for number in count(2))
                free = (name for name in spares if name not in others and name not in self.keys)
                others[next(free) if key in others else key] = at
        return others

    def parse(
        self, lines: NDArray[np.int64], column: Callable[[int], pa.Array], options: ReadOptions
    ) -> pa.Table:
        """The parsed rows of a batch, whose columns `column` gives by position."""
        puzzles = grid_texts([column(at) for at in self.puzzle])
        solutions = grid_texts([column(at) for at in self.solution]) if self.solution else None
        table = rows.parse_rows(lines, puzzles, solutions, options.sizes)
        for at in self.rules:
            texts, key = as_text(column(at)), self.keys[at]
            if variants.may_name_variant(key):  # names may all differ, and few tell of a variant
                texts = pc.if_else(rows.matches(texts, variants.NAME), texts, None)
            stated = texts.dictionary_encode()
            reasons = rows.strings(stated_variant(key, t) for t in stated.dictionary.to_pylist())
            table = rows.refuse(table, reasons.take(stated.indices))
        kept = {key: column(at) for key, at in self.others.items() if key in options.keep}
        return rows.carry(table, kept)


def names_puzzles(name: str) -> bool:
    return any(pattern.fullmatch(column_key(name)) for pattern in _PUZZLE_NAMES)


def names_solutions(name: str) -> bool:
    return name.casefold() in ("solution", "solutions", "answer", "answers")


def choose_columns(names: Sequence[str], sample: Sample, options: ReadOptions) -> Columns | None:
    """None if no column holds puzzles. UnclearColumn if several might."""
    width, sizes = max([len(names), *map(len, sample)]), options.sizes
    names = [*names, *[""] * (width - len(names))]
    keys = tuple(column_key(name) or f"column_{at + 1}" for at, name in enumerate(names))
    values = [[row[at].strip() for row in sample if at < len(row)] for at in range(width)]
    chosen = None if options.column is None else _position(options.column, keys)
    pool = [at for at, key in enumerate(keys) if key != options.answer]
    rules = tuple(at for at in pool if may_state_rules(keys[at]) and at != chosen)
    others = [at for at in pool if at not in rules]
    for at in (at for at in others if not _PUZZLE_NAMES[0].fullmatch(keys[at])):
        require_no_map("".join(values[at][:1]), f"the column {keys[at]!r}")
    grids = [at for at in others if any(is_meant_as_puzzle(text, sizes) for text in values[at])]
    squares = _one_column_a_square(keys, values, chosen, sizes)
    if squares and (chosen is not None or len(squares.puzzle) > 16 or not grids):
        return squares._replace(rules=rules)
    has_short_rows_of_cells = any(len(row) > 3 and all(map(is_cell, row[1:])) for row in sample)
    if has_short_rows_of_cells and not grids and chosen is None:
        return None  # a block under a title that says "Puzzle"
    full = [at for at in grids if _mostly_full(values[at], sizes)]
    if (puzzle := _puzzle_column(keys, grids, full) if chosen is None else chosen) is None:
        return None
    if chosen is None and puzzle in full and not _PUZZLE_NAMES[0].fullmatch(keys[puzzle]):
        _require_no_prompts(keys, values, puzzle)
    named = [at for at in grids if _SOLUTION_NAME.fullmatch(keys[at])]
    lost = [at for at in others if all(map(_LOST_OR_DAMAGED.fullmatch, values[at]))]
    named += [at for at in lost if names_solutions(keys[at])]
    if puzzle not in full:
        named += [at for at in full if not names[at] or _mostly_solves(sample, at, puzzle, sizes)]
    rules += tuple(at for at in others if variants.may_name_variant(keys[at]) and at not in grids)
    return Columns(keys, (puzzle,), tuple(at for at in named if at != puzzle)[:1], rules)


def _require_no_prompts(keys: Sequence[str], values: Sample, full: int) -> None:
    """The answers of an evaluation must not be judged in place of the puzzles in its prompts."""
    for key, texts in zip(keys, values, strict=True):
        is_prompt = key != keys[full] and (names_puzzles(key) or key in ("prompt", "instruction"))
        has_clues = is_prompt and any(sum(map(str.isdigit, text)) > 16 for text in texts)
        if has_clues or any(map(notation.seems_to_hold_puzzle, texts)):
            raise BadInput(
                f"{keys[full]!r} holds only full grids, and the puzzles seem to lie in the text of "
                f"{key!r}. Give them a column of their own, or name the full grids' with `column`."
            )


def _position(column: str, keys: Sequence[str]) -> int:
    if column_key(column) in keys:
        return keys.index(column_key(column))
    if column.isdecimal() and 1 <= int(column[:9]) <= len(keys):
        return int(column) - 1
    raise UnclearColumn(f"there is no column {column!r}. The columns are {_listed(keys)}.")


def _puzzle_column(keys: Sequence[str], grids: Sequence[int], full: Sequence[int]) -> int | None:
    are_solutions = all(_SOLUTION_NAME.fullmatch(keys[at]) for at in grids)
    pool = range(len(keys)) if are_solutions else grids  # the puzzles may all be damaged
    by_name = [[at for at in pool if name.fullmatch(keys[at])] for name in _PUZZLE_NAMES]
    partial = [at for at in grids if at not in full and not _SOLUTION_NAME.fullmatch(keys[at])]
    by_name[1] = [at for at in by_name[1] if at in partial or not partial]
    for candidates in (*by_name, partial, grids):
        if len(candidates) > 1:
            found = _listed([keys[at] for at in candidates])
            raise UnclearColumn(f"several columns hold puzzles: {found}. Choose one with `column`.")
        if candidates:
            return candidates[0]
    return None


def _mostly_full(values: Sequence[str], sizes: Sizes) -> bool:
    full = [notation.is_full(text, sizes) for text in values if notation.is_puzzle(text, sizes)]
    return sum(full) * 2 > len(full)


def _mostly_solves(sample: Sample, solution: int, puzzle: int, sizes: Sizes) -> bool:
    given = [row for row in sample if len(row) > max(solution, puzzle) and row[solution].strip()]
    return sum(notation.completes(r[solution], r[puzzle], sizes) for r in given) * 2 > len(given)


def _one_column_a_square(
    keys: tuple[str, ...], values: Sequence[Sequence[str]], first: int | None, sizes: Sizes
) -> Columns | None:
    """A run of 81 columns, say, or 162 with the solution. `first` says where it starts."""
    of_cells = [sum(map(is_cell, column)) * 2 >= len(column) > 0 for column in values]
    runs = [list(run) for cells, run in groupby(range(len(keys)), of_cells.__getitem__) if cells]
    run = max(runs, key=len, default=[])
    run = run if first is None else [at for at in run if first in run and at >= first]
    size = max((size for size in sizes if size * size <= len(run)), default=0)
    if not size or not any(any(values[at]) for at in run):
        return None
    cells = size * size
    alike = [list(group) for _, group in groupby(run, lambda at: re.sub(r"\d+", "", keys[at]))]
    longest = max(map(len, alike))
    if first is None and longest >= cells:  # c1 to c81, beside `id`
        run = [at for group in alike if len(group) >= cells for at in group]
    while len(run) > cells and not any(values[run[-1]]):
        run.pop()
    counts = [list(map(str, range(start, len(values[run[0]]) + start))) for start in (0, 1)]
    if first is None and len(run) % cells == 1 and values[run[0]] in counts:
        run.pop(0)
    digits = [cell for at in run[:cells] for cell in values[at] if not notation.is_blank(cell)]
    small = sum(notation.bare(digit) in list("123456"[:size]) for digit in digits)
    if size <= 6 and small <= 0.8 * len(digits):
        return None  # sixteen columns are a 4×4 puzzle in each row, or the rows of a 16×16 one
    if first is None and (cells * 0.9 < longest < cells or len(run) not in (cells, 2 * cells)):
        seen = f"{longest} columns are named alike, and {len(run)} in a row hold single cells"
        raise UnclearColumn(f"{seen}. A puzzle has {cells}: name its first with `column`.")
    solution = run[cells:] if len(run) == 2 * cells else []
    return Columns(keys, _in_order(run[:cells], keys), _in_order(solution, keys))


def _in_order(squares: Sequence[int], keys: Sequence[str]) -> tuple[int, ...]:
    """Names like `c7` or `r1c8` outrank positions: some programs sort `c10` before `c2`."""
    numbers = {at: tuple(map(int, re.findall(r"\d{1,9}", keys[at]))) for at in squares}
    if squares and re.fullmatch(r"(c|col|column|x)_?\d+_?(r|row|y)_?\d+", keys[squares[0]]):
        numbers = {at: place[::-1] for at, place in numbers.items()}
    is_numbered = len({re.sub(r"\d+", "", keys[at]) for at in squares}) == 1
    return tuple(sorted(squares, key=numbers.__getitem__) if is_numbered else squares)


def grid_texts(columns: Sequence[pa.Array]) -> pa.Array:
    """One text for each row, from a column of grids or from a column for each square."""
    if len(columns) == 1:
        values, items = columns[0], getattr(columns[0].type, "value_type", None)
        has_rows = hasattr(items, "value_type") and not pa.types.is_dictionary(values.type)
        is_ragged = has_rows and len(pc.list_value_length(values.flatten()).unique()) > 1
        return rows.strings(map(spelled, values.to_pylist())) if is_ragged else as_text(values)
    squares = [as_text(column).fill_null("") for column in columns]
    squares = [pc.if_else(pc.equal(square, ""), BLANK, square) for square in squares]
    return pc.binary_join_element_wise(*squares, " ")


def as_text(values: pa.Array) -> pa.Array:
    """Any column as strings. Lists, however nested, become their items with spaces between."""
    if pa.types.is_dictionary(values.type):
        return as_text(values.dictionary_decode())
    if isinstance(values, pa.FixedShapeTensorArray):  # whose axes may be stored in another order
        cells, width = values.drop_null().to_numpy_ndarray().ravel(), values.storage.type.list_size
        texts = as_text(pa.FixedSizeListArray.from_arrays(pa.array(cells), width))
        return pc.replace_with_mask(pa.nulls(len(values), pa.string()), values.is_valid(), texts)
    items = getattr(values.type, "value_type", None)
    if items is not None and not (pa.types.is_map(values.type) or pa.types.is_struct(items)):
        lengths = pc.list_value_length(values).fill_null(0).to_numpy()
        offsets = pa.array(np.concatenate([[0], np.cumsum(lengths)]), pa.int32())
        items = as_text(values.flatten()).fill_null(BLANK)
        return pc.binary_join(pa.ListArray.from_arrays(offsets, items), " ")
    try:
        return pc.utf8_trim_whitespace(values.cast(pa.string()))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return rows.strings(map(spelled, values.to_pylist()))


def spelled(value: object) -> str | None:
    """Any value as text."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | dict | bool):  # decimals and dates are not JSON
        return json.dumps(value, ensure_ascii=False, default=_as_json)
    return None if value is None else str(_as_json(value))


def _as_json(value: object) -> float | str:
    return float(value) if isinstance(value, Decimal) else str(value)


def _listed(keys: Sequence[str]) -> str:
    return ", ".join(keys[:12]) + (", ..." if len(keys) > 12 else "")
