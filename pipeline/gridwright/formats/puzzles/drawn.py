"""Grids with a row on each line: .sdk, .ss, qqwing, forums, Markdown tables and programs' lists.

Rows that follow one another are read only if every one of them has its place in a grid. Where one
is missing or too many, nobody can tell which grid it belongs to, so none of them is guessed.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from string import ascii_uppercase
from typing import IO, NamedTuple

from gridwright.formats.puzzles.lines import find_puzzle, is_remark
from gridwright.formats.puzzles.literals import BRACKET, Line, unbracketed
from gridwright.formats.puzzles.notation import (
    BLANKS,
    PENCIL_MARKS,
    Sizes,
    are_pencil_marks,
    is_blank,
    is_cell,
    is_puzzle,
    plain,
)
from gridwright.formats.puzzles.rows import (
    COMMENT,
    Entry,
    Reader,
    Reading,
    ReadOptions,
    with_solutions,
)
from gridwright.formats.puzzles.splitting import each_line
from gridwright.formats.puzzles.variants import mapped_variant, unjudged
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import BLANK, SYMBOLS, shape_of_size

_UPRIGHTS = str.maketrans("!¦│┃║┆┊╎&", "|" * 9)
_BETWEEN_CELLS = re.compile(r"""[\s|,;:\[\](){}"'`]+""")
_COMPACT_ROW = re.compile(r"[0-9.]{9}")
_ASIDE = re.compile(r"/\*.*?\*/|(//|%|#(?=[^#]*$|.*[a-z])).*|\\\\.*")
_LABEL = re.compile(r"(?i)^\W*(row ?|r)\d\d?\b[:.=)]?")
_SECTION = re.compile(r"\s*\[([A-Za-z ]+)\]\s*")
_SAVED_GAME = re.compile(r"(?i).*(state|mark|colou?r|candidate|move|undo|option|setting).*")
_WORD = re.compile(r"[A-Za-z][a-wyz]{2}|^\d{4}-\d\d-\d\d$")
_LETTERS = re.compile(r"[A-Z]*\.[A-Z.]*|(?=(.*(.)\2){2})[A-Za-z]+")  # of a word, or of cages
_DRAWING = re.compile(r"[\W_]+")
_HELD_ROWS, _LONGEST_ROW = 100_000, 1000


class Row(NamedTuple):
    line: int
    cells: Sequence[str]
    title: str | None


def grid_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """None unless the text has a grid or a list. Puzzles on one line may stand among them."""
    sizes = options.sizes
    sample = list(each_grid(head, sizes))
    has_list = any(re.search(r"=.*[\[({]|^\W*[\[({]\W*$", line[:200]) for line in head)
    if not (has_list or options.format or any("comment" in entry.fields for entry in sample)):
        return None

    def read(_: object) -> Reading:
        return Reading(with_solutions(each_grid(each_line(stream), sizes), sizes))

    return Reader("grid", read, COMMENT, sample=sample)


def each_grid(lines: Iterable[str], sizes: Sizes) -> Iterator[Entry]:
    """An empty line may part two grids or two bands, so short paragraphs are read together."""
    for is_short, run in groupby(_paragraphs(lines, sizes), _is_short):
        if is_short:
            yield from _grids([row for rows in run for row in rows if isinstance(row, Row)], sizes)
            continue
        for found in run:
            yield from [found] if isinstance(found, Entry) else _grids(found, sizes)


def _is_short(found: list[Row] | Entry) -> bool:
    return isinstance(found, list) and 0 < len(found) < len(found[-1].cells) - 2


def _paragraphs(lines: Iterable[str], sizes: Sizes) -> Iterator[list[Row] | Entry]:
    """The rows that stand together, and the puzzles on one line. Any other text gives no rows."""
    rows: list[Row] = []
    title = None
    for number, line in unbracketed(
        _content(lines), lambda text: len(_cells(text, sizes)) in sizes
    ):
        if cells := _cells(line, sizes):
            rows.append(Row(number, cells, title))
            title = None
            if len(rows) > _HELD_ROWS and len(rows) % len(cells) == 0:
                yield rows
                rows = []
        elif not line.strip():
            yield from [rows] * bool(rows)
            rows = []
        elif not _DRAWING.fullmatch(line) or is_puzzle(line, sizes):
            entry = find_puzzle(number, line, sizes)
            yield from [*[rows] * bool(rows), entry or []]
            rows, title = [], None if entry else line.strip(" \t,;=")
    yield from [rows] * bool(rows)


def _content(lines: Iterable[str]) -> Iterator[Line]:
    """Leave out comments, and the saved game that follows SadMan's `[Puzzle]`."""
    has_sections = skipping = False
    for number, line in enumerate(lines, 1):
        if section := _SECTION.fullmatch(line):
            has_sections |= section[1].casefold() == "puzzle"
            skipping = has_sections and _SAVED_GAME.fullmatch(section[1]) is not None
        if not skipping and not (line.strip(' \t,;"') and is_remark(line)):
            is_code = BRACKET.search(line) and not section
            yield number, _ASIDE.sub("", line) if is_code else line


def _cells(line: str, sizes: Sizes) -> Sequence[str]:
    """The cells of a line that looks like one row of a grid, even a damaged one."""
    if _COMPACT_ROW.fullmatch(line):
        return line
    line = _LABEL.sub("", _ASIDE.sub("", plain(line[:_LONGEST_ROW]))).translate(_UPRIGHTS).strip()
    if ("+" in line or "=" in line) and _DRAWING.fullmatch(line):
        return ()
    if boxed := _boxed_cells(line, sizes):
        return boxed
    words = [word for word in _BETWEEN_CELLS.split(line) if word]
    cells = "".join(words)
    in_pairs = len(cells) in sizes and len(cells) == 2 * len(words) <= 8
    if len(words) > 3 and not in_pairs and sum(not is_cell(word) for word in words) <= 1:
        is_title = len(words) < 9 and any(_WORD.match(w) and not is_cell(w) for w in words)
        return words if len(words) <= max(sizes) + 3 and not is_title else ()
    if len(words) == 9 and are_pencil_marks(words):
        return words
    if not 3 <= len(cells) <= max(sizes) + 3:
        return ()
    size = min(sizes, key=lambda size: abs(size - len(cells)))
    # Puzzles in small letters spell words by chance, but their rows are whole and evenly spaced.
    is_regular = len(cells) == size and len(set(map(len, words))) == 1
    if is_regular and size >= 9 and _LETTERS.fullmatch(cells):
        return cells
    if _WORD.search(line) and not (is_regular and (size >= 16 or any(map(is_blank, cells)))):
        return ()
    strangers = sum(cell.upper() not in f"{BLANKS}?#{SYMBOLS[: size + 9]}" for cell in cells)
    return cells if strangers <= min(1 + size // 9, len(cells) // 4) else ()


def _boxed_cells(line: str, sizes: Sizes) -> list[str] | None:
    """Between uprights, a blank may be just a space. LaTeX's `sudoku` ends a row with a dot."""
    if not (inside := re.fullmatch(r"\|(.*)\|\.?", line)):
        return None
    boxes = [box.strip() or BLANK for box in inside[1].split("|") if box]
    if {len(boxes), len(boxes) - 1} & {*sizes} and all(map(is_cell, boxes)):
        return boxes
    boxes = [box for box in inside[1].split("|") if box]
    cells = [cell.strip() or BLANK for box in boxes for cell in box[1::2]]
    is_spaced = all(len(box) % 2 and not box[::2].strip() for box in boxes)
    return cells if is_spaced and len(cells) in sizes else None


def _grids(rows: list[Row], sizes: Sizes) -> Iterator[Entry]:
    title = rows[0].title if rows else None
    clued = [row for row in rows if any(map(str.isalnum, row.cells))] or rows
    if not clued:
        return
    width = Counter(len(row.cells) for row in clued).most_common(1)[0][0]
    if width == 16 and sum(is_puzzle(_text([row]), sizes) for row in clued) * 2 > len(clued):
        yield from (Entry(row.line, _text([row])) for row in rows)  # each is a whole 4×4 puzzle
        return
    size = next((size for size in (width, width - 1, width - 2) if size in sizes), width)
    blanks = {BLANK, *(cell for row in clued for cell in row.cells if is_blank(cell))}
    rows = [row for row in rows if not _is_rule(row, width, blanks)]
    fitting = (found for found in _readings(rows, size) if len(found) % size == 0)
    if size in sizes and (found := next(filter(None, fitting), None)):
        for start in range(0, len(found), size):
            grid = _grid(found[start : start + size], size)
            yield grid._replace(fields={"comment": found[start].title or title})
            title = None
    elif len(rows) > 2 or (rows and size >= 9 and width in sizes):  # fewer are a number or a date
        yield Entry(rows[0].line, None, None, _misfit(rows, width, size, sizes), {"comment": title})


def _is_rule(row: Row, width: int, blanks: set[str]) -> bool:
    """Dashes alone are a row of blanks only where the grid writes its blanks so."""
    marks = set(row.cells)
    is_row = marks == {BLANK} or (
        len(row.cells) == width and len(marks) == 1 and marks <= {*blanks, "?"}
    )
    return not is_row and not any(map(str.isalnum, marks)) and not marks & {"-1", "np.nan"}


def _readings(rows: list[Row], size: int) -> Iterator[list[Row]]:
    """The rows; then without what may be a title, labels of columns, or rules between bands."""
    yield rows
    yield (rows := [row for row in rows if abs(len(row.cells) - size) <= 2])
    for period in size + 1, size + 2, len(rows):
        ends = (0, size + 1) if period == size + 2 else (0,)
        for places in ends, (size,):
            labels = [row for at, row in enumerate(rows) if at % max(period, 1) in places]
            if all(_counts(row.cells[-size:]) or set(row.cells) == {BLANK} for row in labels):
                yield [row for row in rows if row not in labels]
    band = shape_of_size(size).box_rows
    for first in band, 0:  # between the bands, or around them too
        if all(all(map(is_blank, row.cells)) for row in rows[first :: band + 1]):
            yield [row for at, row in enumerate(rows) if at % (band + 1) != first]


def _counts(labels: Sequence[str]) -> bool:
    """Whether they are 1, 2, 3 and so on, or 0, 1, 2, or A, B, C, forwards or backwards."""
    series = (map(str, range(100)), map(str, range(1, 100)), SYMBOLS, ascii_uppercase)
    orders = [list(order)[: len(labels)] for order in (*series, ascii_uppercase.replace("I", ""))]
    labels = [label.upper().rstrip(".") for label in labels]
    return labels in orders or labels[::-1] in orders


def _grid(rows: Sequence[Row], size: int) -> Entry:
    line = rows[0].line
    for side, rest in (0, slice(1, None)), (-1, slice(-1)):
        if all(len(row.cells) > size for row in rows) and _counts([r.cells[side] for r in rows]):
            rows = [row._replace(cells=row.cells[rest]) for row in rows]
    for row in rows:
        if len(row.cells) != size:
            reason = f"line {row.line} has {len(row.cells)} cells, and a row needs {size}"
            return Entry(line, None, error=reason)
    if variant := mapped_variant(text := _text(rows), f"the map at line {line}"):
        raise BadInput(f"{variant}.")
    return Entry(line, text)


def _text(rows: Sequence[Row]) -> str:
    cells = [cell for row in rows for cell in row.cells]
    return text if len(text := "".join(cells)) == len(cells) else " ".join(cells)


def _misfit(rows: Sequence[Row], width: int, size: int, sizes: Sizes) -> str:
    lines, cells = f"lines {rows[0].line} to {rows[-1].line}", [c for r in rows for c in r.cells]
    if width == 9 and are_pencil_marks(cells):
        return PENCIL_MARKS
    if not all(map(is_cell, cells)):
        return f"{lines} are not rows of digits and blanks"
    if (
        any(len(row.cells) in (15, 21) for row in rows)
        and len(set(cells)) < 12
        and size not in (16, 4, 6)
    ):
        raise BadInput(f"{unjudged('overlapping grids', f'the shape of {lines}')}.")
    if size not in sizes or len(rows) == width != size:
        return f"{lines} have {width} cells each; if it is {width}×{width}, give --box, its boxes' shape"
    if len(rows) < size:
        return f"the grid has {len(rows)} of its {size} rows"
    return f"{lines} hold {len(rows)} rows, which do not make whole grids of {size}"
