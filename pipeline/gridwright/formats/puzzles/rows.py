"""What every reader takes and gives: a share of a file in, tables of parsed rows out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, islice
from math import isqrt
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.formats.puzzles import notation
from gridwright.formats.puzzles.names import FormatName
from gridwright.formats.puzzles.notation import USUAL_SIZES, Sizes, is_full, is_puzzle
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import BLANK, SYMBOLS, Grids, from_text, to_text

BATCH_ROWS = 1 << 15
CARRIED = "input_"
"""Leads the names of the input's own columns, so that they cannot collide with ours."""

SCHEMA = pa.schema(
    [
        ("line", pa.int64()),
        ("puzzle", pa.string()),  # null where malformed
        ("size", pa.int8()),  # 0 where malformed
        ("given_solution", pa.string()),  # in our notation, or as it came if it cannot be read
        ("error", pa.string()),
    ]
)
COMMENT = MappingProxyType({"comment": pa.string()})

_NO_VALUE = r"(?i)^(|-|#?n/a|nan?|none|null)$"
_ZERO = ord("0")
_DIGITS = bytes(SYMBOLS.find(chr(code)) + 1 for code in range(256))
_SYMBOLS = (BLANK + SYMBOLS).ljust(256, "?").encode()


class UnclearColumn(BadInput):
    """The file may be sound, but the user must say which column holds the puzzles."""


class ReadOptions(NamedTuple):
    column: str | None = None
    """The name or number of the column that holds the puzzles."""
    sizes: Sizes = USUAL_SIZES
    keep: tuple[str, ...] = ()
    """The columns to carry through, named as `column_key` gives them."""
    format: FormatName | None = None
    encoding: str | None = None
    answer: str | None = None
    """The key of a column of answers, which is taken neither for puzzles nor for solutions."""


class Share(NamedTuple):
    """One of several equal shares of a file. Together they hold each of its puzzles once."""

    number: int = 0
    of: int = 1

    def span(self, total: int) -> range:
        """Its part of `range(total)`. Edges are rounded up, so that share 0 is never empty."""
        return range(*(-(-total * edge // self.of) for edge in (self.number, self.number + 1)))


class Entry(NamedTuple):
    """One puzzle as a file has it, where it is read a puzzle at a time."""

    line: int
    puzzle: str | None
    solution: str | None = None
    error: str | None = None
    fields: Mapping[str, str | None] = MappingProxyType({})


class Reading(NamedTuple):
    rows: Iterable[Entry | pa.Table]
    """Entries, or tables of `SCHEMA` where they were parsed in bulk."""
    lines: int = 0
    """What to add to the line numbers of the file's later shares."""


class Reader(NamedTuple):
    """A file that has been recognised."""

    format: FormatName | None
    read: Callable[[Share], Reading]
    columns: Mapping[str, pa.DataType] = MappingProxyType({})
    """The columns that could be carried through."""
    column: str | None = None
    """The column that holds the puzzles."""
    splits: bool = False
    """Whether it can be read in more than one share."""
    sample: Sequence[Entry] = ()
    """What the first lines hold, by which rival readings of a text are judged."""


def tabulate(rows: Iterable[Entry | pa.Table], options: ReadOptions) -> Iterator[pa.Table]:
    """Rows as tables. Arrow is slow to start on anything, so entries are parsed in batches."""
    for kind, run in groupby(rows, type):
        while kind is Entry and (batch := list(islice(run, BATCH_ROWS // 16))):
            lines, *texts, fields = zip(*batch, strict=True)
            puzzles, solutions, errors = (strings(column) for column in texts)
            table = refuse(parse_rows(np.array(lines), puzzles, solutions, options.sizes), errors)
            yield carry(table, {k: strings(row.get(k) for row in fields) for k in options.keep})
        yield from run


def entry_reader(name: FormatName, sample: Iterable[Entry], every: Iterable[Entry]) -> Reader:
    """A reader of text that must be read from its start."""
    return Reader(name, lambda _: Reading(every), COMMENT, sample=list(sample))


def with_solutions(entries: Iterable[Entry], sizes: Sizes, wrong: bool = False) -> Iterator[Entry]:
    """Make a full grid that solves the puzzle before it, or is `wrong`, that puzzle's solution."""
    held: list[Entry] = []
    for entry in entries:
        grid, puzzle = entry.puzzle or "", (held[0].puzzle or "") if held else ""
        is_alike = wrong and len(grid) == len(puzzle) and is_puzzle(puzzle, sizes)
        fits = is_full(grid, sizes) and (is_alike or notation.completes(grid, puzzle, sizes))
        if fits and held[0].solution in (None, grid) and not is_full(puzzle, sizes):
            held = [held[0]._replace(solution=grid)]
        else:
            yield from held
            held = [entry]
    yield from held


def refuse(table: pa.Table, reasons: pa.Array) -> pa.Table:
    """The table with each row malformed that has a reason."""
    if reasons.null_count == len(reasons):
        return table
    table = replace(table, error=pc.coalesce(reasons, table["error"]))
    sizes = pc.if_else(is_bad := reasons.is_valid(), pa.scalar(0, pa.int8()), table["size"])
    return replace(table, puzzle=pc.if_else(is_bad, None, table["puzzle"]), size=sizes)


def parse_rows(
    lines: NDArray[np.int64], puzzles: pa.Array, solutions: pa.Array | None, sizes: Sizes
) -> pa.Table:
    """A table of `SCHEMA` from columns of text."""
    texts, found_sizes, errors = normalise(puzzles.fill_null(""), sizes)
    given = pa.nulls(len(puzzles), pa.string())
    if solutions is not None and grid_size(solutions) in sizes:
        given = solutions
    elif solutions is not None and solutions.null_count < len(solutions):
        solutions = pc.utf8_trim_whitespace(solutions)
        solutions = pc.if_else(matches(solutions, _NO_VALUE), given, solutions)
        given = pc.coalesce(normalise(solutions, sizes)[0], solutions)
    return pa.table([lines, texts, found_sizes, given, errors], schema=SCHEMA)


def normalise(texts: pa.Array, sizes: Sizes) -> tuple[pa.Array, NDArray[np.int8], pa.Array]:
    """Each text in our notation, its size, and the reason where it is not a puzzle.

    The usual notations are translated in bulk; only what is left goes through `parse_puzzle`.
    """
    if (size := grid_size(texts)) in sizes:
        return texts, np.full(len(texts), size, np.int8), pa.nulls(len(texts), pa.string())
    lengths = pc.binary_length(texts).fill_null(0).to_numpy()
    found = np.zeros(len(texts), np.int8)
    puzzles = errors = pa.nulls(len(texts), pa.string())
    for size in (size for size in sizes if size <= len(SYMBOLS)):
        for stride in (1, 2):  # side by side, or with one space between
            if len(rows := np.flatnonzero(lengths == (size * size - 1) * stride + 1)):
                alike = texts if len(rows) == len(texts) else texts.take(rows)
                sound, symbols = _translate(characters_of(alike), stride, size)
                found[rows[sound]] = size
                puzzles = _scatter(puzzles, rows[sound], from_characters(symbols))
    if len(rest := np.flatnonzero((found == 0) & to_mask(texts.is_valid()))):
        parses = (_parse(text, sizes) for text in texts.take(rest).to_pylist())
        parsed, found[rest], reasons = zip(*parses, strict=True)
        puzzles = _scatter(puzzles, rest, strings(parsed))
        errors = _scatter(errors, rest, strings(reasons))
    return puzzles, found, errors


def grid_size(texts: pa.Array) -> int:
    """The size, up to 9, of which all the texts are grids in our notation. Otherwise 0.

    It is far quicker than a look at each text, which clean input is thus spared.
    """
    if texts.type != pa.string() or texts.null_count or not len(texts):
        return 0
    edges = _edges(texts)
    size = isqrt(edges[1] - edges[0])
    if not 4 <= size <= 9 or (edges[1:] - edges[:-1] != size * size).any():
        return 0
    codes = characters_of(texts)
    is_within = ord(BLANK) <= codes.min() and codes.max() <= _ZERO + size
    return size if is_within and (codes - ord("/")).min() > 1 else 0  # "/" and "0" lie between


def to_grids(texts: pa.Array | pa.ChunkedArray, size: int) -> Grids:
    """(n, cells) from puzzles of one size in our notation."""
    if size > len(SYMBOLS) or not len(texts):
        grids = [from_text(text) for text in texts.to_pylist()]
        return np.array(grids, np.uint8).reshape(-1, size * size)
    if (codes := characters_of(texts)).max(initial=0) <= ord("9"):  # sums are quicker than a table
        return np.asarray((codes - _ZERO) * (codes > _ZERO).view(np.uint8))
    return _recode(codes, _DIGITS)


def to_texts(grids: Grids) -> pa.Array:
    """The inverse of `to_grids`."""
    if grids.shape[1] > len(SYMBOLS) ** 2:
        return strings(map(to_text, grids))
    if grids.max(initial=0) <= 9:
        return from_characters(grids + _ZERO - (grids == 0).view(np.uint8) * (_ZERO - ord(BLANK)))
    return from_characters(_recode(grids, _SYMBOLS))


def only(rows: pa.Table | pa.Array, wanted: NDArray[np.bool_]) -> pa.Table | pa.Array:
    """The wanted rows. Unlike `filter`, it copies nothing where all are wanted."""
    return rows if wanted.all() else rows.filter(wanted)


def carry(table: pa.Table, columns: Mapping[str, pa.Array]) -> pa.Table:
    for key, values in columns.items():
        table = table.append_column(CARRIED + key, values)
    return table


def replace(table: pa.Table, **columns: Any) -> pa.Table:
    for name, values in columns.items():
        table = table.set_column(table.schema.get_field_index(name), name, values)
    return table


def strings(values: Iterable[str | None]) -> pa.Array:
    values = list(values)
    try:
        return pa.array(values, pa.string())
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair
        return strings(value and value.encode(errors="replace").decode() for value in values)


def to_mask(flags: pa.Array | pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False), bool)


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> NDArray[np.bool_]:
    return to_mask(pc.match_substring_regex(texts, pattern))


def translated(texts: pa.Array, table: bytes) -> pa.Array:
    """`bytes.translate` on each string."""
    edges = _edges(texts)
    data = texts.buffers()[2][edges[0] : edges[-1]].to_pybytes().translate(table)
    return pa.StringArray.from_buffers(len(texts), *map(pa.py_buffer, (edges - edges[0], data)))


def from_characters(characters: NDArray[np.uint8]) -> pa.Array:
    """One string for each row of an array of ASCII codes."""
    rows, width = characters.shape
    offsets = np.arange(rows + 1, dtype=np.int32) * np.int32(width)
    data = np.ascontiguousarray(characters).reshape(-1)
    return pa.StringArray.from_buffers(rows, pa.py_buffer(offsets), pa.py_buffer(data))


def characters_of(texts: pa.Array | pa.ChunkedArray) -> NDArray[np.uint8]:
    """The bytes of strings of one length, a row each, without a copy."""
    texts = one_array(texts)
    edges = _edges(texts := texts if texts.type == pa.string() else texts.cast(pa.string()))
    return np.frombuffer(texts.buffers()[2], np.uint8)[edges[0] : edges[-1]].reshape(len(texts), -1)


def one_array(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column in one piece. Unlike `combine_chunks`, it does not copy a single chunk."""
    if isinstance(values, pa.Array):
        return values
    return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()


def _edges(texts: pa.Array) -> NDArray[np.int32]:
    """Where in their buffer the strings begin, and where the last one ends."""
    return np.frombuffer(texts.buffers()[1], np.int32)[texts.offset :][: len(texts) + 1]


def _translate(characters: Grids, stride: int, size: int) -> tuple[NDArray[np.bool_], Grids]:
    """Which rows are puzzles, and those rows in our symbols."""
    symbols = _recode(characters[:, ::stride], _our_symbols(size))
    sound = np.ones(len(symbols), bool) if symbols.min() else symbols.min(axis=1) > 0  # quicker
    zeros = characters[:, ::stride] == _ZERO  # beside other blanks, a zero may be a digit
    if zeros.any() and (others := (symbols == ord(BLANK)) != zeros).any():
        sound &= ~(zeros.any(axis=1) & others.any(axis=1))
    if stride > 1:
        sound &= (characters[:, 1::stride] == ord(" ")).all(axis=1)
    return sound, symbols if sound.all() else symbols[sound]


@cache
def _our_symbols(size: int) -> bytes:
    """Our symbol for each byte, or 0. Past 9×9, `0` and `x` may be digits: no bulk answer."""
    known = dict.fromkeys(notation.BLANKS if size <= 9 else "._*-", BLANK)
    known |= {symbol: symbol for symbol in SYMBOLS[:size]}
    return bytes(ord(known.get(chr(code), "\0")) for code in range(256))


def _recode(codes: NDArray[np.uint8], table: bytes) -> NDArray[np.uint8]:
    """`table[codes]`, several times faster than NumPy's indexing."""
    recoded = bytearray(np.ascontiguousarray(codes).data).translate(table)
    return np.frombuffer(recoded, np.uint8).reshape(codes.shape)


def _scatter(column: pa.Array, rows: NDArray[np.intp], values: pa.Array) -> pa.Array:
    if len(rows) == len(column):
        return values
    return pc.replace_with_mask(column, np.bincount(rows, minlength=len(column)) > 0, values)


def _parse(text: str, sizes: Sizes) -> tuple[str | None, int, str | None]:
    try:
        return *notation.parse_puzzle(text, sizes)[:2], None
    except notation.Malformed as reason:
        return None, 0, str(reason)
