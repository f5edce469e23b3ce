"""The stages that turn files into numbered rows.

    list      the files, in groups of a task's worth
    unpack    gzip and UTF-16, which cannot be entered in the middle
    read      each share of each file, into pieces of parsed rows

After them the count of every piece is known. That fixes ids and line numbers, and `Parsed.read`
gives any range of ids to any worker.
"""

import io
import json
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from types import MappingProxyType
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.folder import Dataset
from gridwright.formats import text
from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.columns import as_text
from gridwright.formats.puzzles.recognise import recognise
from gridwright.formats.puzzles.rows import (
    CARRIED,
    Entry,
    Options,
    Reader,
    Reading,
    Share,
    UnclearColumn,
)
from gridwright.jobs.base import Part, Stage, Summary
from gridwright.jobs.sudoku.inputs import files as input_files
from gridwright.jobs.sudoku.inputs.files import File, list_files, open_file, stamp_of
from gridwright.jobs.sudoku.inputs.spool import open_spool, spool
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput

SHARE_BYTES = 1 << 24
LARGEST_SWELLING = 2000
BINARY = (b"PAR1", b"PK\x03\x04", b"\x93NUMPY")

_GROUP_FILES = 256
_PIECE_BYTES, _SHELF_ROWS = 1 << 24, 1 << 12


class Piece(NamedTuple):
    part: int
    number: int
    lines_before: int


@dataclass(frozen=True)
class Parsed:
    """Where the parsed rows lie. It is small enough to travel with every part."""

    folder: str
    firsts: NDArray[np.int64]  # (pieces + 1,): the id of each piece's first row
    pieces: NDArray[np.int64]  # (pieces, 3): a `Piece` in each row

    @property
    def count(self) -> int:
        return int(self.firsts[-1])

    def read(
        self, dataset: Dataset, ids: range, most_rows: int = rows.BATCH_ROWS
    ) -> Iterator[pa.Table]:
        """The rows with these ids: `id`, `source`, `rows.SCHEMA`, then the carried columns."""
        start = ids.start
        while start < ids.stop:
            at = int(np.searchsorted(self.firsts, start, side="right")) - 1
            piece, first = Piece(*self.pieces[at].tolist()), int(self.firsts[at])
            stop = min(ids.stop, start + most_rows, int(self.firsts[at + 1]))
            name = f"{self.folder}/{piece.part}-{piece.number}"
            table = _load(dataset.scratch, name, range(start - first, stop - first))
            table = rows.replace(table, line=pc.add(table["line"], piece.lines_before))
            yield table.add_column(0, "id", pa.array(np.arange(start, stop)))
            start = stop


@dataclass(frozen=True)
class InputStages:
    name: str
    options: Options
    schema: pa.Schema

    def run(
        self, names: Sequence[str], locations: Sequence[str], stamp: str
    ) -> Generator[Stage, Summary, Parsed]:
        listed = yield Stage(f"list-{self.name}", 1, partial(self._list, names, locations, stamp))
        unpacked = yield Stage(f"unpack-{self.name}", listed["groups"], self._unpack)
        firsts = np.cumsum([0, *unpacked["shares"]])  # the first part of each group
        read, drops = partial(self._read, firsts), (f"{self.name}/unpacked",)
        found = yield Stage(f"read-{self.name}", int(firsts[-1]), read, drops=drops)
        lines_before = np.cumsum([0, *found["lines"]])[:-1]
        lines_before -= np.repeat(lines_before[firsts[:-1]], np.diff(firsts))  # files start anew
        part, number, count = np.array(found["pieces"], np.int64).reshape(-1, 3).T
        pieces = np.stack([part, number, lines_before[part]], axis=1)
        return Parsed(f"{self.name}/rows", np.cumsum([0, *count]), pieces)

    def _list(
        self, names: Sequence[str], locations: Sequence[str], stamp: str, part: Part
    ) -> Summary:
        files = list_files(names, locations)
        input_files.require_same(stamp, stamp_of(files), names)
        groups = list(_groups(files))
        for number, group in enumerate(groups):
            part.dataset.scratch.publish(f"{self.name}/groups/{number}", json.dumps(group).encode())
        return {"groups": len(groups)}

    def _unpack(self, part: Part) -> Summary:
        scratch, sizes = part.dataset.scratch, []
        for position, file in enumerate(self._group(scratch, part.number)):
            with open_file(file, scratch) as stream:
                blocks, size = plain_blocks(stream, file), file.size
                if blocks is not None:
                    folder = f"{self.name}/unpacked/{part.number}-{position}"
                    size = spool(_checked(blocks, part), scratch, folder)
            sizes.append(size)
        return {"shares": [_count_shares(sizes[0]) if len(sizes) == 1 else 1]}

    def _read(self, firsts: NDArray[np.int64], part: Part) -> Summary:
        """One share of a large file, or all of a group of small ones."""
        group = int(np.searchsorted(firsts, part.number, side="right")) - 1
        files, lines = self._group(part.dataset.scratch, group), [0]

        def tables() -> Iterator[pa.Table]:
            for position, file in enumerate(files):
                with self._open(part.dataset.scratch, file, f"{group}-{position}") as stream:
                    shares = _count_shares(stream.seek(0, io.SEEK_END))
                    mine = [part.number - int(firsts[group])] if len(files) == 1 else range(shares)
                    lines[0] = 0
                    for number in mine:
                        reading = read_share(stream, file, self.options, Share(number, shares))
                        yield from (
                            self._conform(table, file, lines[0]) for table in reading.tables
                        )
                        lines[0] += reading.lines

        counts = []
        for number, piece in enumerate(_pieces(_checked(tables(), part))):
            _save(part.dataset.scratch, f"{self.name}/rows/{part.number}-{number}", piece)
            counts.append([part.number, number, len(piece)])
        return {"pieces": counts, "lines": lines}

    def _group(self, scratch: Store, number: int) -> Sequence[File]:
        return [File(*file) for file in json.loads(scratch.read(f"{self.name}/groups/{number}"))]

    @contextmanager
    def _open(self, scratch: Store, file: File, key: str) -> Iterator[IO[bytes]]:
        with open_file(file, scratch) as stream:
            if stream.seek(0, io.SEEK_END) != file.size:
                raise BadInput(f"{file.source} changed while it was being read.")
            is_plain = plain_blocks(stream, file) is None
            yield (stream if is_plain else open_spool(scratch, f"{self.name}/unpacked/{key}"))

    def _conform(self, table: pa.Table, file: File, lines_before: int) -> pa.Table:
        source = file.source.encode(errors="replace").decode()
        table = rows.replace(table, line=pc.add(table["line"], lines_before))
        table = table.append_column("source", pa.repeat(source, len(table)))
        columns = []
        for field in self.schema:
            if field.name not in table.column_names:
                columns.append(pa.nulls(len(table), field.type))
            elif table[field.name].type == field.type:
                columns.append(table[field.name])
            else:
                columns.append(_cast(table[field.name].combine_chunks(), field, file))
        return pa.table(columns, schema=self.schema)


def plain_blocks(stream: IO[bytes], file: File) -> Iterator[bytes] | None:
    """The file unpacked and in UTF-8. None if it is so already."""
    stream.seek(0)
    head = stream.read(512)
    stream.seek(0)
    if not text.is_packed(head) and (head.startswith(BINARY) or not text.wide_encoding(head)):
        return None

    def blocks() -> Iterator[bytes]:
        unpacked, total = text.unpacked_blocks(stream, file.source), 0
        first = next(unpacked, b"")
        whole = chain([first], unpacked)
        for block in whole if first.startswith(BINARY) else text.clean_blocks(whole):
            if (total := total + len(block)) > max(1 << 30, LARGEST_SWELLING * file.size):
                raise BadInput(
                    f"{file.source} unpacks to over {LARGEST_SWELLING:,} times its size, "
                    "which is the limit. If that is right, unpack it first."
                )
            yield block

    return blocks()


def read_share(stream: IO[bytes], file: File, options: Options, share: Share) -> Reading:
    reading = open_reader(stream, file, options).read(share)
    return reading._replace(tables=_naming(reading.tables, file))


def open_reader(stream: IO[bytes], file: File, options: Options) -> Reader:
    try:
        return recognise(stream, options)
    except BadInput as reason:
        if file.is_named or isinstance(reason, UnclearColumn):
            raise BadInput(f"{file.source}: {reason}") from None
        return _Unreadable(str(reason).rstrip("."), options)


class _Unreadable(NamedTuple):
    """A stray file in a folder, which becomes one malformed row."""

    reason: str
    options: Options
    columns: Mapping[str, pa.DataType] = MappingProxyType({})

    def read(self, share: Share) -> Reading:
        entries = [] if share.number else [Entry(1, None, error=self.reason)]
        return Reading(rows.tabulate(entries, self.options))


def _naming(tables: Iterable[pa.Table], file: File) -> Iterator[pa.Table]:
    try:
        yield from tables
    except BadInput as reason:
        raise BadInput(f"{file.source}: {reason}") from None


def _cast(values: pa.Array, field: pa.Field, file: File) -> pa.Array:
    try:
        return as_text(values) if field.type == pa.string() else values.cast(field.type)
    except pa.ArrowException:
        key = field.name.removeprefix(CARRIED)
        raise BadInput(
            f"{file.source}: `{key}` is not {field.type}, as in earlier files."
        ) from None


def _groups(files: Iterable[File]) -> Iterator[list[File]]:
    group: list[File] = []
    for file in files:
        size = file.size + sum(other.size for other in group)
        if group and (size > SHARE_BYTES // 4 or len(group) == _GROUP_FILES):
            yield group
            group = []
        group.append(file)
    yield group


def _count_shares(size: int) -> int:
    return max(1, -(-size // SHARE_BYTES))


def _pieces(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    held: list[pa.Table] = []
    size = 0
    for table in filter(len, tables):
        held.append(table)
        if (size := size + table.nbytes) > _PIECE_BYTES:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)


def _save(scratch: Store, name: str, table: pa.Table) -> None:
    """In batches of one length, so that any range of rows can be read without the others."""
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_file(sink, table.schema, options=options) as writer:
        writer.write_table(table.combine_chunks(), _SHELF_ROWS)
    scratch.publish(name, memoryview(sink.getvalue()))


def _load(scratch: Store, name: str, span: range) -> pa.Table:
    shelves = range(span.start // _SHELF_ROWS, -(-span.stop // _SHELF_ROWS))
    with scratch.open(name) as stream:
        reader = pa.ipc.open_file(stream, options=pa.ipc.IpcReadOptions(use_threads=False))
        table = pa.Table.from_batches([reader.get_batch(shelf) for shelf in shelves])
    return table.slice(span.start % _SHELF_ROWS, len(span)).combine_chunks()


def _checked(items: Iterable[Any], part: Part) -> Iterator[Any]:
    for item in items:
        part.checkpoint()
        yield item
