"""A position: the pencil marks of a 9×9 puzzle, as a line of 729 places or as a forum's grid.

Only `sudoku solve` reads them. The readers of files name them, and give no verdict.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from gridwright.formats.puzzles.drawn import are_labels, each_grid
from gridwright.formats.puzzles.lines import is_remark
from gridwright.formats.puzzles.notation import Malformed, is_puzzle, parse_puzzle, plain
from gridwright.formats.puzzles.programs import hodoku_position
from gridwright.formats.puzzles.variants import titled_variant
from gridwright_solvers.sudoku.shapes import BLANK, CLASSIC, cell_name

Position = tuple[str, ...]
"""For each cell, the digits that it may hold. A cell with one is filled."""

DIGITS = "123456789"
PLACES = 729

_LINE = re.compile(r"(?<![\d._])[\d._]{700,760}(?![\d._])")
_MARKED = re.compile("(?:(?![._0]{9})" + "".join(f"[{digit}._0]" for digit in DIGITS) + "){81}")
"""The places of a position in which every cell has a mark."""
_WORD = re.compile(r"[\w.*#^@+-]+")
_CELL = re.compile(r"[A-Za-z]{0,2}[\d*#^@+-]*\d[\d*#^@+-]*[A-Za-z]{0,2}")
"""Posts label the cells of a pattern, as in *12, a12 or 12-3. Every digit is still a candidate."""
_UNMARKED = (".", "_", "0")
MINI_GRIDS = "it draws each cell's pencil marks as a 3×3 grid, a form that is not read"


def find_position(text: str) -> Position | None:
    """The one position in a text, or None if there is none. A damaged one is Malformed."""
    lines = plain(text).splitlines()
    if has_mini_grids(lines):
        raise Malformed(f"{MINI_GRIDS}; write nine rows that list the candidates of each cell")
    is_bare = bool(_bare_places(lines))  # then what looks like a grid or a puzzle is none
    found = {*_on_lines(lines), *(() if is_bare else _in_grids(lines))}
    if not found:
        return None
    if variant := titled_variant(lines):
        raise Malformed(variant)
    position, *others = found
    if others:
        raise Malformed("it holds more than one position; give one at a time")
    for entry in each_grid(lines, (9,)):  # a post often shows the puzzle, or its solution, too
        if not is_bare and is_puzzle(entry.puzzle, (9,)) and _differ(entry.puzzle, position):
            raise Malformed(f"line {entry.line} holds a puzzle that does not fit the pencil marks")
    return position


def deleted_position(text: str) -> Position | None:
    """The position of a text that is one line of HoDoKu's, if that deletes any candidate."""
    puzzle, deleted = hodoku_position(plain(text).strip())
    if not (deleted and is_puzzle(puzzle, (9,))):
        return None
    cells = [clue.replace(BLANK, DIGITS) for clue in parse_puzzle(puzzle).text]
    for digit, row, column in map(tuple, deleted):
        cell = 9 * int(row) + int(column) - 10
        cells[cell] = cells[cell].replace(digit, "")
    return tuple(cells)


def has_wrapped_places(lines: Sequence[str]) -> bool:
    """Whether a line of places is cut into several lines, each of which could pass for a puzzle."""
    found = _MARKED.search(_joined(lines))
    return found is not None and not any(found[0] in _joined([line]) for line in lines)


def has_mini_grids(lines: Sequence[str]) -> bool:
    """Whether each row of cells takes three lines: 1 to 3 in the first, and 7 to 9 in the last."""
    digits = [re.sub("[^1-9]", "", line) for line in lines if not re.search("[a-zA-Z]", line)]
    return all(
        sum(len(found) > 3 and {*found} <= {*third} for found in digits) > 3
        for third in ("123", "789")
    )


def _differ(puzzle: str | None, position: Position) -> bool:
    if (clues := parse_puzzle(puzzle or "").text) in "".join(position):
        return False  # it is a stretch of the marks themselves, such as nine cells of nine digits
    return any(clue not in BLANK + marks for clue, marks in zip(clues, position, strict=True))


def _bare_places(lines: Sequence[str]) -> str:
    """The places of a text that holds only them and comments, however it is wrapped or spaced."""
    places = _joined(lines)
    is_ordered = all(map(_is_in_place, range(PLACES), places))
    return places if _LINE.fullmatch(places) and is_ordered else ""


def _joined(lines: Sequence[str]) -> str:
    """Without comments, spaces and the signs that quote a post."""
    return re.sub(r"[\s>]", "", plain("".join(filterfalse(is_remark, lines))))


def _is_in_place(place: int, symbol: str) -> bool:
    return symbol in (*_UNMARKED, DIGITS[place % 9])


def _on_lines(lines: Sequence[str]) -> Iterator[Position]:
    """Nine places for each cell, of which the first holds 1 or a blank, the next 2, and so on."""
    for places in _LINE.findall(_bare_places(lines) or "\n".join(lines)):
        if len(places) != PLACES:
            raise Malformed(
                f"a line of pencil marks has {PLACES} places, and this has {len(places)}"
            )
        for place, symbol in enumerate(places):
            if not _is_in_place(place, symbol):
                raise Malformed(
                    f"among the nine places of {cell_name(place // 9, CLASSIC)}, "
                    f"that of {DIGITS[place % 9]} holds {symbol}"
                )
        yield tuple(re.sub("[^1-9]", "", places[at : at + 9]) for at in range(0, PLACES, 9))


def _in_grids(lines: Sequence[str]) -> Iterator[Position]:
    for block in _blocks(lines):
        rows = _without_labels(block)
        if not _has_marks([cell for cells in rows.values() for cell in cells]):
            continue
        if [*map(len, rows.values())] != [81]:  # a grid that has lost its line ends is whole
            _require_nine_by_nine(rows)
        yield tuple(map(_digits, range(81), (cell for cells in rows.values() for cell in cells)))


def _blocks(lines: Sequence[str]) -> Iterator[dict[int, list[str]]]:
    """Rows of cells by their line numbers, as they stand together but for borders and gaps."""
    block: dict[int, list[str]] = {}
    for number, line in enumerate(lines, 1):
        words = _WORD.findall(re.sub(r"\[/?code\]", " ", line, flags=re.IGNORECASE))
        cells = [word for word in words if word in _UNMARKED or _CELL.fullmatch(word)]
        is_prose = any(word not in cells and len(re.findall(r"[^\W_]", word)) > 1 for word in words)
        if len(cells) > 5 and not is_prose:
            block[number] = cells
        elif is_prose and block:
            yield block
            block = {}
    yield block


def _without_labels(block: dict[int, list[str]]) -> dict[int, list[str]]:
    def are_numbers(words: Sequence[str]) -> bool:
        return are_labels([word.lstrip("rcRC") for word in words], 9)

    rows = dict(block)
    for number in [*block][:1] + [*block][-1:]:
        if len(rows) > 9 and are_numbers(rows[number]):
            del rows[number]
    for side, rest in (0, slice(1, None)), (-1, slice(-1)):
        if are_numbers([cells[side] for cells in rows.values() if len(cells) > 9]):
            rows = {number: cells[rest] for number, cells in rows.items()}
    return rows


def _has_marks(cells: Sequence[str]) -> bool:
    """Among blanks, a few cells of two digits are more likely slips in a plain puzzle."""
    several = sum(sum(map(str.isdigit, cell)) > 1 for cell in cells)
    is_long = any(len(cell) > 20 for cell in cells) or len(cells) > 180
    return len(cells) > 40 and not is_long and several > (9 if {*cells} & {*_UNMARKED} else 1)


def _require_nine_by_nine(rows: dict[int, list[str]]) -> None:
    for number, cells in rows.items():
        if len(cells) != 9:
            raise Malformed(f"line {number} has {len(cells)} cells of pencil marks, and needs 9")
    if len(rows) != 9:
        raise Malformed(
            f"lines {min(rows)} to {max(rows)} hold {len(rows)} rows of pencil marks, not 9"
        )


def _digits(cell: int, word: str) -> str:
    if word in _UNMARKED:
        return DIGITS
    digits = re.findall(r"\d", word)
    if not {*digits} <= {*DIGITS} or len({*digits}) < len(digits):
        raise Malformed(f"{word!r:.30} at {cell_name(cell, CLASSIC)} is not a set of digits 1 to 9")
    return "".join(sorted(digits))
