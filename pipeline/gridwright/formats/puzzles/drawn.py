"""Grids with a row on each line: .sdk, .ss, qqwing, forums, Markdown tables and programs' lists.

Rows that follow one another are read only if every one of them has its place in a grid. Where one
is missing or too many, nobody can tell which grid it belongs to, so none of them is guessed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, groupby
from operator import eq
from statistics import mode
from string import ascii_uppercase
from typing import IO, NamedTuple

from gridwright.formats.puzzles import notation, variants
from gridwright.formats.puzzles.lines import find_puzzle, is_remark
from gridwright.formats.puzzles.literals import ASIDE, Line, unbracketed
from gridwright.formats.puzzles.notation import Sizes, bare, is_blank, is_cell, is_puzzle
from gridwright.formats.puzzles.rows import Entry, Reader, ReadOptions, entry_reader, with_solutions
from gridwright.formats.puzzles.splitting import each_line
from gridwright_solvers.sudoku.shapes import BLANK, SYMBOLS, shape_of_size

_UPRIGHTS = str.maketrans("!¦│┃║┆┊╎&", "|" * 9)
_WORDS = re.compile(r"""[^\s|,;:\[\](){}"'`]+""")
_LABEL = re.compile(r"(?i)^\W*(row ?|r)\d\d?\b[:.=)*]*|^\d[.)] (?=\S{9}\s*$)")
_LIST = re.compile(r"[^#%/]{,60}=[\w.! ]*[\[({]|\W*[\[({]\W*$|\[[^]]*$")
_SECTION = re.compile(r"\s*\[([A-Za-z ]+)\]\s*")
_SAVED_GAME = re.compile(r"(?i).*(state|mark|colou?r|candidate|move|undo|option|setting).*")
_TITLE = re.compile(r"[A-Za-z][a-wyz]{2}|^(\d{4}(-\d\d){2}|(\d\d\.){2}\d{4}|--+ \d+ --+)$")
_LETTERS = re.compile(r"[A-Z]*\.[A-Z.]*|(?=(.*(.)\2){2})[A-Za-z]+")  # of a word, or of cages
_DRAWING = re.compile(r"[\W_]+")
_MARKDOWN_RULE = re.compile(r"\s*\|?( *:?-+:? *\|){3,}( *:?-+:?)?\s*")
_SPACE = ".."
"""A blank that is a mere space. A row of them may also be the empty header of a Markdown table."""
_NUMBERS = [str(number) for number in range(100)]
_SERIES = _NUMBERS, _NUMBERS[1:], SYMBOLS, ascii_uppercase, ascii_uppercase.replace("I", "")
_HEADER_OR_ROW = "a row is missing under the header; if that is the first row, add a header above"
_HELD_ROWS, _LONGEST_ROW = 100_000, 1000


class Row(NamedTuple):
    line: int
    cells: Sequence[str]
    title: str | None
    is_underlined: bool = False


def grid_reader(stream: IO[bytes], head: Sequence[str], options: ReadOptions) -> Reader | None:
    """None unless the text has a grid or a list. Puzzles on one line may stand among them."""
    sample, every = list(each_grid(head, sizes := options.sizes)), each_line(stream)
    has_list = any(_LIST.match(line[:200]) for line in head)
    if not (has_list or options.format or any(entry.fields for entry in sample)):
        return None
    return entry_reader("grid", sample, with_solutions(each_grid(every, sizes), sizes))


def each_grid(lines: Iterable[str], sizes: Sizes) -> Iterator[Entry]:
    """An empty line may part two grids or two bands, so short paragraphs are read together."""

    def is_short(found: list[Row] | Entry) -> bool:
        return isinstance(found, list) and 0 < len(found) < len(found[-1].cells) - 2

    for are_short, run in groupby(_paragraphs(lines, sizes), is_short):
        joined = (row for rows in run for row in rows if isinstance(row, Row))
        for found in [list(joined)] if are_short else filter(None, run):
            yield from [found] if isinstance(found, Entry) else _grids(found, sizes)


def _paragraphs(lines: Iterable[str], sizes: Sizes) -> Iterator[list[Row] | Entry]:
    """The rows that stand together, and the puzzles on one line. Any other text gives no rows."""
    rows, title = list[Row](), None
    for at, line in unbracketed(_content(lines), lambda text: len(_cells(text, sizes)) in sizes):
        if rows and _MARKDOWN_RULE.fullmatch(line[:_LONGEST_ROW]):
            rows[-1] = rows[-1]._replace(is_underlined=True)
        if cells := _cells(line, sizes):
            rows.append(Row(at, cells, title))
            title = None
            if len(rows) < _HELD_ROWS or len(rows) % len(cells):
                continue
        elif line.strip() and _DRAWING.fullmatch(line) and not is_puzzle(line, sizes):
            continue
        yield from filter(None, [rows])
        rows = []
        if line.strip() and not cells:
            yield (entry := find_puzzle(at, line, sizes)) or []
            title = None if entry else line.strip()
    yield from filter(None, [rows])


def _content(lines: Iterable[str]) -> Iterator[Line]:
    """Leave out comments, and the saved game that follows SadMan's `[Puzzle]`."""
    has_sections = skipping = False
    for number, line in enumerate(lines, 1):
        if section := _SECTION.fullmatch(line):
            has_sections |= section[1].casefold() == "puzzle"
            skipping = has_sections and _SAVED_GAME.fullmatch(section[1]) is not None
        if not skipping and not (line.strip(' \t,;"') and is_remark(line)):
            yield number, line


def _cells(line: str, sizes: Sizes) -> Sequence[str]:
    """The cells of a line that looks like one row of a grid, even a damaged one."""
    most = max(sizes) + 3
    if (len(line) == 9 or len(line) > most) and not line.strip("0123456789."):
        return line if len(line) == 9 else ()
    line = ASIDE.sub("", notation.plain(line[:_LONGEST_ROW])).translate(_UPRIGHTS)
    if _DRAWING.fullmatch(line := _LABEL.sub("", line).strip()) and ("+" in line or "=" in line):
        return ()
    if boxed := _boxed_cells(line, sizes):
        return boxed
    cells = "".join(words := _WORDS.findall(line))
    others = [word for word in words if not is_cell(word)]
    in_pairs = len(cells) in sizes and len(cells) == 2 * len(words) <= 8
    if len(words) > 3 and len(others) <= 1 and not in_pairs:
        is_title = len(words) < 9 and any(map(_TITLE.match, others))
        return () if is_title or len(words) > most else words
    has_marks = len(words) == 9 and notation.are_pencil_marks(words)
    if has_marks or not 3 <= len(cells) <= most:
        return words if has_marks else ()
    size = min(sizes, key=lambda size: abs(size - len(cells)))
    # Puzzles in small letters spell words by chance, but their rows are whole and evenly spaced.
    is_regular = len(cells) == size and len(set(map(len, words))) == 1
    if is_regular and size >= 9 and _LETTERS.fullmatch(cells):
        return cells
    is_row = not _TITLE.search(line) or (is_regular and (size >= 16 or any(map(is_blank, cells))))
    strangers = sum(c.upper() not in f"{notation.BLANKS}?#{SYMBOLS[: size + 9]}" for c in cells)
    return cells if is_row and strangers <= min(1 + size // 9, len(cells) // 4) else ()


def _boxed_cells(line: str, sizes: Sizes) -> list[str] | None:
    """Between uprights, a blank may be just a space. LaTeX's `sudoku` ends a row with a dot."""
    inside = re.fullmatch(r"\|(.*)\|\.?", line)
    boxes = list(filter(None, inside[1].split("|"))) if inside else []
    cells = [box.strip() or _SPACE for box in boxes]
    if {len(cells), len(cells) - 1} & {*sizes} and all(map(is_cell, cells)):
        return cells
    cells = [cell.strip() or _SPACE for box in boxes for cell in box[1::2]]
    is_spaced = all(len(box) % 2 and not box[::2].strip() for box in boxes)
    return cells if is_spaced and len(cells) in sizes else None


def _grids(rows: list[Row], sizes: Sizes) -> Iterator[Entry]:
    clued = [row for row in rows if not _DRAWING.fullmatch("".join(row.cells))] or rows
    width, title = mode(len(row.cells) for row in clued), rows[0].title
    if width == 16 and sum(is_puzzle(" ".join(row.cells), sizes) for row in clued) * 2 > len(clued):
        yield from (Entry(row.line, " ".join(row.cells)) for row in rows)  # whole 4×4 puzzles
        return
    size = next((size for size in (width, width - 1, width - 2) if size in sizes), width)
    # Dashes alone are a row of blanks, and not a rule, only where the grid writes its blanks so.
    blanks = {BLANK, _SPACE, *filter(is_blank, {cell for row in clued for cell in row.cells}), "?"}
    rows = [row for row in rows if not _is_rule(row.cells, width, blanks)]
    readings = [rows] if len(rows) == size else _readings(rows, width, size)
    whole = (found for found in readings if found and len(found) % size == 0)
    found = next(whole, []) if size in sizes else []
    for start in range(0, len(found), size):
        title = found[start].title if start else title
        yield _grid(found[start : start + size], size)._replace(fields={"comment": title})
    if not found and (len(rows) > 2 or (rows and width >= 9 and width in sizes)):  # else a number
        yield Entry(rows[0].line, None, None, _misfit(rows, width, size, sizes), {"comment": title})


def _is_rule(cells: Sequence[str], width: int, blanks: set[str]) -> bool:
    if not _DRAWING.fullmatch("".join(cells)):
        return False
    return not ({*cells} <= blanks and len({*cells}) == 1 and (len(cells) == width or "." in cells))


def _readings(every: list[Row], width: int, size: int) -> Iterator[list[Row]]:
    """Without titles, and without labels of columns or rules between bands; or else as they are."""
    rows: list[Row] = []
    for row in every:
        rows += [row] if len(row.cells) == width or len(rows) % size else []
    labels = (size + 1, {0}), (size + 1, {size}), (size + 2, {0, size + 1}), (len(rows) + 1, {0})
    band = shape_of_size(size).box_rows
    for period, places in (*labels, (band + 1, {band}), (band + 1, {0})):
        spare = [row.cells for at, row in enumerate(rows) if at % period in places]
        if all(are_labels(cells[-size:], size) or {*cells} <= {_SPACE, "-"} for cells in spare):
            yield [row for at, row in enumerate(rows) if at % period not in places]
    yield from (rows, every)


def are_labels(texts: Sequence[str], size: int) -> bool:
    """Whether they are 1, 2, 3 and so on, or 0, 1, 2, or A, B, C, forwards or backwards."""
    labels = [text.upper().strip(".*") for text in texts]
    return len(labels) == size and any([*s[:size]] in (labels, labels[::-1]) for s in _SERIES)


def _grid(rows: Sequence[Row], size: int) -> Entry:
    for side, rest in (0, slice(1, None)), (-1, slice(-1)):
        if are_labels([row.cells[side] for row in rows if len(row.cells) > size], size):
            rows = [row._replace(cells=row.cells[rest]) for row in rows]
    for row in (row for row in rows if len(row.cells) != size):
        reason = f"line {row.line} has {len(row.cells)} cells, and a row needs {size}"
        return Entry(rows[0].line, None, error=reason)
    top, cells = rows[0].cells, [cell for row in rows for cell in row.cells]
    is_clashing = any(map(eq, map(bare, cells[size:]), cycle(top))) and any(map(is_blank, cells))
    if is_clashing and size > 6 and are_labels(top, size) and top[0] < top[1]:
        return Entry(rows[0].line, None, error="under the numbers of its columns, a row is missing")
    is_header = rows[0].is_underlined and not any(row.is_underlined for row in rows[1:])
    is_numbered = are_labels(top, size) and top[0] < top[1] and any(map(is_blank, cells))
    if is_header and ({*top} == {_SPACE} or (is_numbered and size > 6)):
        return Entry(rows[0].line, None, error=_HEADER_OR_ROW)
    return grid_entry(rows[0].line, cells)


def grid_entry(line: int, cells: Sequence[str]) -> Entry:
    text = joined if len(joined := "".join(cells)) == len(cells) else " ".join(cells)
    variants.require_no_map(text, f"the map at line {line}")
    return Entry(line, text)


def _misfit(rows: Sequence[Row], width: int, size: int, sizes: Sizes) -> str:
    lines, cells = f"lines {rows[0].line} to {rows[-1].line}", [c for r in rows for c in r.cells]
    if width == 9 and notation.are_pencil_marks(cells):
        return notation.PENCIL_MARKS
    if width < 4 or not all(map(is_cell, cells)):
        return f"{lines} are not rows of digits and blanks"
    if sum(len(row.cells) in (15, 21) for row in rows) > 2 and len(set(cells)) < 12:
        variants.refuse(variants.unjudged("overlapping grids", f"the shape of {lines}"))
    if size not in sizes or len(rows) == width != size:
        return f"{lines} have {width} cells each; for {width}×{width}, give the boxes with --box"
    if len(rows) < size:
        return f"the grid has {len(rows)} of its {size} rows"
    return f"{lines} hold {len(rows)} rows, which do not make whole grids of {size}"
