"""The stages that turn files into numbered rows.

    list      the files, in groups of a task's worth
    unpack    a large file's encoding; and gzip and UTF-16, which cannot be entered in the middle
    read      each share of a large file, or a group of small ones, into pieces of parsed rows

After them the count of every piece is known. That fixes ids and line numbers, and `Parsed.read`
gives any range of ids to any worker.
"""

import io
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.dataset.folder import Dataset
from gridwright.dataset.scratch import Scratch
from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.columns import as_text
from gridwright.formats.puzzles.rows import CARRIED, Entry, Reader, ReadOptions, Share
from gridwright.formats.text import Unreadable, encoding_of, is_plain
from gridwright.jobs.base import Part, Stage, Summary
from gridwright.jobs.sudoku.columns import SPLIT
from gridwright.jobs.sudoku.inputs.carried import TYPES, carried_keys, own_columns
from gridwright.jobs.sudoku.inputs.files import File, list_files, open_file, require_same
from gridwright.jobs.sudoku.inputs.opening import bounded_blocks, reader_of
from gridwright.jobs.sudoku.inputs.row_files import load_rows, save_rows
from gridwright.jobs.sudoku.inputs.settings import Inputs
from gridwright.jobs.sudoku.inputs.spool import open_spool, spool
from gridwright.jobs.sudoku.inputs.summary import MOST_RECORDED, merged

SHARE_BYTES = 1 << 24

_UNSEEN = "unseen split"
_SOURCE = "<source>"
"""The key under which a row carries its file's name. No column has it."""
_GROUP_FILES = 1024
_PIECE_BYTES = 1 << 24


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
            table = load_rows(dataset.scratch, name, range(start - first, stop - first))
            table = rows.replace(table, line=pc.add(table["line"], piece.lines_before))
            yield table.add_column(0, "id", pa.array(np.arange(start, stop)))
            start = stop


def input_stages(
    inputs: Inputs, name: str, options: ReadOptions, keeps_splits: bool = False
) -> Generator[Stage, Summary, tuple[Parsed, Summary]]:
    """Parse the inputs, and tell how they were read. A job may have two, each with its `name`.

    A job that `keeps_splits` refuses a split that the survey did not see, and so would be lost.
    """
    carried = [(CARRIED + key, TYPES[inputs.columns[key]]) for key in options.keep]
    schema = pa.schema([("source", pa.string()), *rows.SCHEMA, *carried])
    return _InputStages(name, options, schema, inputs.ours, keeps_splits).run(inputs)


@dataclass(frozen=True)
class _InputStages:
    name: str
    options: ReadOptions
    schema: pa.Schema
    ours: tuple[str, ...] | None
    keeps_splits: bool

    def run(self, inputs: Inputs) -> Generator[Stage, Summary, tuple[Parsed, Summary]]:
        listed = yield Stage(f"list-{self.name}", 1, partial(self._list, inputs))
        unpacked = yield Stage(f"unpack-{self.name}", listed["groups"], self._unpack)
        firsts = np.cumsum([0, *unpacked["shares"]])  # the first part of each group
        are_many = listed["files"] > MOST_RECORDED
        read, drops = partial(self._read, firsts, are_many), (f"unpack-{self.name}",)
        found = yield Stage(f"read-{self.name}", int(firsts[-1]), read, drops=drops)
        lines_before = np.cumsum([0, *found["lines"]])[:-1]
        lines_before -= np.repeat(lines_before[firsts[:-1]], np.diff(firsts))  # files start anew
        part, number, count = np.array(found["pieces"], np.int64).reshape(-1, 3).T
        pieces = np.stack([part, number, lines_before[part]], axis=1)
        told = {
            "files": merged(found["files"]) if are_many else found["files"],
            "undecodable": list(dict.fromkeys(found["undecodable"]))[:MOST_RECORDED],
        }
        told = {key: files for key, files in told.items() if files and self.ours is not None}
        return Parsed(f"read-{self.name}", np.cumsum([0, *count]), pieces), told

    def _list(self, inputs: Inputs, part: Part) -> Summary:
        files = list_files(inputs.names, inputs.locations)
        require_same(inputs.stamp, files, inputs.names)
        groups = list(_groups(files))
        for number, group in enumerate(groups):
            part.dataset.scratch.save_json(f"list-{self.name}/{number}", group)
        return {"groups": len(groups), "files": len(files)}

    def _unpack(self, part: Part) -> Summary:
        scratch, folder = part.dataset.scratch, f"unpack-{self.name}/{part.number}"
        file, *others = self._group(scratch, part.number)
        if others:
            return {"shares": [1]}
        with open_file(file, scratch) as stream:
            encoding = encoding_of(stream, file.source, self.options.encoding)
            scratch.save_json(f"{folder}/encoding", encoding)
            if not is_plain(stream, encoding):
                spool(_checked(bounded_blocks(stream, file, encoding), part), scratch, folder)
        with self._open(scratch, file, folder) as (stream, _):
            return {"shares": [_count_shares(stream, reader_of(stream, file, self.options))]}

    def _read(self, firsts: NDArray[np.int64], are_many: bool, part: Part) -> Summary:
        """One share of a large file, or all of a group of small ones."""
        scratch, group = (
            part.dataset.scratch,
            int(np.searchsorted(firsts, part.number, "right")) - 1,
        )
        files, lines, told = self._group(scratch, group), [0], []
        folder = f"unpack-{self.name}/{group}" if len(files) == 1 else None

        def found() -> Iterator[Entry | pa.Table]:
            for file in files:
                with self._open(scratch, file, folder) as (stream, encoding):
                    reader, keys = self._reader(stream, file)
                    source, lines[0] = file.source.encode(errors="replace").decode(), 0
                    if part.number == firsts[group]:
                        how = {"format": reader.format, "encoding": reader.format and encoding}
                        told.append({"source": source, **how, "column": reader.column, "count": 1})
                    shares = _count_shares(stream, reader)
                    for number in [int(part.number - firsts[group])] if folder else range(shares):
                        reading = reader.read(Share(number, shares))
                        own = self.options._replace(keep=tuple(keys))
                        batches = rows.tabulate(reading.rows, own) if folder else reading.rows
                        for row in batches:
                            if keys.get(SPLIT.name) == _UNSEEN:
                                _refuse_split(row, source)
                            yield _placed(row, source, lines[0], keys)
                        lines[0] += reading.lines

        # The entries of many small files are parsed as one batch.
        tables = rows.tabulate(found(), self.options._replace(keep=(*self.options.keep, _SOURCE)))
        counts, undecodable = [], list[str]()
        for number, piece in enumerate(_pieces(map(self._conform, _checked(tables, part)))):
            save_rows(scratch, f"read-{self.name}/{part.number}-{number}", piece)
            counts.append([part.number, number, len(piece)])
            undecodable += _undecodable(piece)
        told = merged(told) if are_many else told
        return {"pieces": counts, "lines": lines, "files": told, "undecodable": undecodable}

    def _group(self, scratch: Scratch, number: int) -> Sequence[File]:
        return [File(*file) for file in scratch.load_json(f"list-{self.name}/{number}")]

    @contextmanager
    def _open(
        self, scratch: Scratch, file: File, folder: str | None
    ) -> Iterator[tuple[IO[bytes], str | None]]:
        """A file unpacked and in UTF-8, and its own encoding. `_unpack` left both in `folder`."""
        with open_file(file, scratch) as stream:
            if stream.seek(0, io.SEEK_END) != file.size:
                raise Unreadable(f"{file.source} changed while it was being read.")
            given = scratch.load_json(f"{folder}/encoding") if folder else self.options.encoding
            encoding = encoding_of(stream, file.source, given)
            if is_plain(stream, encoding):
                yield stream, encoding
            elif folder:
                with open_spool(scratch, folder) as spooled:
                    yield spooled, encoding
            else:
                with SpooledTemporaryFile(SHARE_BYTES) as copy:
                    for block in bounded_blocks(stream, file, encoding):
                        copy.write(block)
                    yield copy, encoding

    def _reader(self, stream: IO[bytes], file: File) -> tuple[Reader, dict[str, str]]:
        """A reader, and the file's columns that it carries, each with its key in the job."""
        reader, keys = reader_of(stream, file, self.options), {k: k for k in self.options.keep}
        if self.ours is None or not (keys or self.keeps_splits):
            return reader, keys
        own = own_columns(stream) if reader.columns else set()
        if unseen := sorted((own - set(self.ours)) & set(self.options.keep)):
            raise Unreadable(
                f"{file.source} has Gridwright's own column {unseen[0]!r}, and the files before it "
                "have another of that name. Name it first, and start afresh with another `out`."
            )
        keys = carried_keys(reader.columns, own, self.ours)
        keys = {name: key for name, key in keys.items() if key in self.options.keep}
        # The keys of JSON's objects are known only from the first few.
        if self.keeps_splits and (SPLIT.name in reader.columns or "json" in str(reader.format)):
            is_carried = SPLIT.name in self.options.keep and SPLIT.name not in self.ours
            keys.setdefault(SPLIT.name, SPLIT.name if is_carried else _UNSEEN)
        if not set(keys) <= set(self.options.keep):
            reader = reader_of(stream, file, self.options._replace(keep=tuple(keys)))
        return reader, keys

    def _conform(self, table: pa.Table) -> pa.Table:
        columns = []
        for field in self.schema:
            name = CARRIED + _SOURCE if field.name == "source" else field.name
            values = table[name] if name in table.column_names else pa.nulls(len(table), field.type)
            try:
                is_text = field.type == pa.string() != values.type
                columns.append(
                    as_text(values.combine_chunks()) if is_text else values.cast(field.type)
                )
            except pa.ArrowException:
                raise Unreadable(
                    f"{table[CARRIED + _SOURCE][0]}: the column {name.removeprefix(CARRIED)!r} "
                    f"is not {field.type}, as in earlier files."
                ) from None
        return pa.table(columns, schema=self.schema)


def _refuse_split(row: Entry | pa.Table, source: str) -> None:
    if isinstance(row, Entry):
        has_split = row.fields.get(SPLIT.name) is not None
    else:
        name = CARRIED + SPLIT.name
        has_split = name in row.column_names and row[name].null_count < len(row)
    if has_split:
        raise Unreadable(
            f"{source} gives some puzzles a split, and the input's first rows have none, so it "
            "would be lost. Put a puzzle that has a split first."
        )


def _placed(row: Entry | pa.Table, source: str, before: int, keys: dict[str, str]) -> Any:
    """A reader's entry or table, with its file, its lines in that file and the job's keys."""
    if isinstance(row, Entry):
        fields = {key: row.fields.get(name) for name, key in keys.items()} | {_SOURCE: source}
        return Entry(row.line + before, *row[1:4], fields)
    names = row.column_names
    carried = {key: row[CARRIED + name] for name, key in keys.items() if CARRIED + name in names}
    table = rows.replace(row.select(rows.SCHEMA.names), line=pc.add(row["line"], before))
    return rows.carry(table, carried | {_SOURCE: pa.repeat(source, len(table))})


def _undecodable(table: pa.Table) -> Iterator[str]:
    """The files in whose carried text a byte has been replaced."""
    for name, values in zip(table.column_names, table.columns, strict=True):
        if name.startswith(CARRIED) and values.type == pa.string():
            yield from (
                table["source"].filter(pc.match_substring(values, "\ufffd")).unique().to_pylist()
            )


def _groups(files: Iterable[File]) -> Iterator[list[File]]:
    group, size = list[File](), 0
    for file in files:
        size += file.size
        if group and (size > SHARE_BYTES // 4 or len(group) == _GROUP_FILES):
            yield group
            group, size = [], file.size
        group.append(file)
    yield group


def _count_shares(stream: IO[bytes], reader: Reader) -> int:
    return max(1, -(-stream.seek(0, io.SEEK_END) // SHARE_BYTES)) if reader.splits else 1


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


def _checked(items: Iterable[Any], part: Part) -> Iterator[Any]:
    for item in items:
        part.checkpoint()
        yield item
