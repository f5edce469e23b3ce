"""The stages that turn files into numbered rows.

    list      the files, in groups of a task's worth
    unpack    gzip and UTF-16, which cannot be entered in the middle
    read      each share of each file, into pieces of parsed rows

After them the count of every piece is known. That fixes ids and line numbers, and `Parsed.read`
gives any range of ids to any worker.
"""

import io
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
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
from gridwright.dataset.scratch import Scratch
from gridwright.formats import text
from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.columns import as_text
from gridwright.formats.puzzles.recognise import recognise
from gridwright.formats.puzzles.rows import (
    CARRIED,
    Entry,
    Reader,
    Reading,
    ReadOptions,
    Share,
    UnclearColumn,
)
from gridwright.jobs.base import Part, Stage, Summary
from gridwright.jobs.sudoku.inputs.carried import TYPES, carried_keys, own_columns
from gridwright.jobs.sudoku.inputs.files import File, list_files, open_file, require_same
from gridwright.jobs.sudoku.inputs.settings import Inputs
from gridwright.jobs.sudoku.inputs.spool import open_spool, spool
from gridwright_solvers.errors import BadInput

SHARE_BYTES = 1 << 24
LARGEST_SWELLING = 2000
BINARY = (b"PAR1", b"PK\x03\x04", b"\x93NUMPY")

_GROUP_FILES = 256
_PIECE_BYTES, _SLICE_ROWS = 1 << 24, 1 << 12


class RowFile(NamedTuple):
    part: int
    number: int
    lines_before: int


@dataclass(frozen=True)
class Parsed:
    """Where the parsed rows lie. It is small enough to travel with every part."""

    folder: str
    firsts: NDArray[np.int64]  # (pieces + 1,): the id of each piece's first row
    pieces: NDArray[np.int64]  # (pieces, 3): a `RowFile` in each row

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
            piece, first = RowFile(*self.pieces[at].tolist()), int(self.firsts[at])
            stop = min(ids.stop, start + most_rows, int(self.firsts[at + 1]))
            name = f"{self.folder}/{piece.part}-{piece.number}"
            table = _load(dataset.scratch, name, range(start - first, stop - first))
            table = rows.replace(table, line=pc.add(table["line"], piece.lines_before))
            yield table.add_column(0, "id", pa.array(np.arange(start, stop)))
            start = stop


def input_stages(
    inputs: Inputs, name: str, options: ReadOptions
) -> Generator[Stage, Summary, Parsed]:
    """Parse the inputs. `name` ends the name of each stage, since a job may have two inputs."""
    carried = [(CARRIED + key, TYPES[inputs.columns[key]]) for key in options.keep]
    schema = pa.schema([("source", pa.string()), *rows.SCHEMA, *carried])
    return _InputStages(name, options, schema, inputs.ours).run(inputs)


@dataclass(frozen=True)
class _InputStages:
    name: str
    options: ReadOptions
    schema: pa.Schema
    ours: tuple[str, ...] | None

    def run(self, inputs: Inputs) -> Generator[Stage, Summary, Parsed]:
        listed = yield Stage(f"list-{self.name}", 1, partial(self._list, inputs))
        unpacked = yield Stage(f"unpack-{self.name}", listed["groups"], self._unpack)
        firsts = np.cumsum([0, *unpacked["shares"]])  # the first part of each group
        read, drops = partial(self._read, firsts), (f"unpack-{self.name}",)
        found = yield Stage(f"read-{self.name}", int(firsts[-1]), read, drops=drops)
        lines_before = np.cumsum([0, *found["lines"]])[:-1]
        lines_before -= np.repeat(lines_before[firsts[:-1]], np.diff(firsts))  # files start anew
        part, number, count = np.array(found["pieces"], np.int64).reshape(-1, 3).T
        pieces = np.stack([part, number, lines_before[part]], axis=1)
        return Parsed(f"read-{self.name}", np.cumsum([0, *count]), pieces)

    def _list(self, inputs: Inputs, part: Part) -> Summary:
        files = list_files(inputs.names, inputs.locations)
        require_same(inputs.stamp, files, inputs.names)
        groups = list(_groups(files))
        for number, group in enumerate(groups):
            part.dataset.scratch.save_json(f"list-{self.name}/{number}", group)
        return {"groups": len(groups)}

    def _unpack(self, part: Part) -> Summary:
        scratch, sizes = part.dataset.scratch, []
        for position, file in enumerate(self._group(scratch, part.number)):
            with open_file(file, scratch) as stream:
                blocks, size = plain_blocks(stream, file), file.size
                if blocks is not None:
                    folder = f"unpack-{self.name}/{part.number}-{position}"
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
                    lines[0], keys = 0, self._keys(stream, file)
                    options = self.options._replace(keep=tuple(keys))
                    for number in mine:
                        reading = read_share(stream, file, options, Share(number, shares))
                        yield from (
                            self._conform(table, file, lines[0], keys) for table in reading.tables
                        )
                        lines[0] += reading.lines

        counts = []
        for number, piece in enumerate(_pieces(_checked(tables(), part))):
            _save(part.dataset.scratch, f"read-{self.name}/{part.number}-{number}", piece)
            counts.append([part.number, number, len(piece)])
        return {"pieces": counts, "lines": lines}

    def _group(self, scratch: Scratch, number: int) -> Sequence[File]:
        return [File(*file) for file in scratch.load_json(f"list-{self.name}/{number}")]

    @contextmanager
    def _open(self, scratch: Scratch, file: File, key: str) -> Iterator[IO[bytes]]:
        with open_file(file, scratch) as stream:
            if stream.seek(0, io.SEEK_END) != file.size:
                raise BadInput(f"{file.source} changed while it was being read.")
            is_plain = plain_blocks(stream, file) is None
            unpacked = open_spool(scratch, f"unpack-{self.name}/{key}")
            with nullcontext(stream) if is_plain else unpacked as plain:
                yield plain

    def _keys(self, stream: IO[bytes], file: File) -> dict[str, str]:
        """The file's columns that are carried, each with its key in the job."""
        if self.ours is None or not self.options.keep:
            return {key: key for key in self.options.keep}
        names = open_reader(stream, file, self.options).columns
        own = own_columns(stream) if names else set()
        if unseen := sorted((own - set(self.ours)) & set(self.options.keep)):
            raise BadInput(
                f"{file.source} has Gridwright's own column {unseen[0]!r}, and the files before it "
                "have another of that name. Name it first, and start afresh with another `out`."
            )
        keys = carried_keys(names, own, self.ours)
        return {name: key for name, key in keys.items() if key in self.options.keep}

    def _conform(
        self, table: pa.Table, file: File, lines_before: int, keys: dict[str, str]
    ) -> pa.Table:
        names = {name: name for name in rows.SCHEMA.names}
        names |= {CARRIED + name: CARRIED + key for name, key in keys.items()}
        present = [name for name in table.column_names if name in names]
        table = table.select(present).rename_columns([names[name] for name in present])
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


def read_share(stream: IO[bytes], file: File, options: ReadOptions, share: Share) -> Reading:
    reading = open_reader(stream, file, options).read(share)
    return reading._replace(tables=_naming(reading.tables, file))


def open_reader(stream: IO[bytes], file: File, options: ReadOptions) -> Reader:
    try:
        return recognise(stream, options)
    except BadInput as reason:
        if file.is_named or isinstance(reason, UnclearColumn):
            raise BadInput(f"{file.source}: {reason}") from None
        return _Unreadable(str(reason).rstrip("."), options)


class _Unreadable(NamedTuple):
    """A stray file in a folder, which becomes one malformed row."""

    reason: str
    options: ReadOptions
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
            f"{file.source}: the column {key!r} is not {field.type}, as in earlier files."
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


def _save(scratch: Scratch, name: str, table: pa.Table) -> None:
    """In slices of one length, so that any range of rows can be read without the others."""
    sink, bounds = pa.BufferOutputStream(), [0]
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    for batch in table.combine_chunks().to_batches(_SLICE_ROWS):
        with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
            writer.write_batch(batch)
        bounds.append(sink.tell())
    scratch.save(name, memoryview(sink.getvalue()), bounds)


def _load(scratch: Scratch, name: str, span: range) -> pa.Table:
    numbers = range(span.start // _SLICE_ROWS, -(-span.stop // _SLICE_ROWS))
    source = pa.BufferReader(scratch.slices(name, numbers).content)
    options = pa.ipc.IpcReadOptions(use_threads=False)
    table = pa.concat_tables(
        pa.ipc.open_stream(source, options=options).read_all() for _ in numbers
    )
    return table.slice(span.start % _SLICE_ROWS, len(span)).combine_chunks()


def _checked(items: Iterable[Any], part: Part) -> Iterator[Any]:
    for item in items:
        part.checkpoint()
        yield item
