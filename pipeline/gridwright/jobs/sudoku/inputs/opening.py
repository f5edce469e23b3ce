"""From one of a job's files to its rows, with the file's name in every complaint."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from gridwright.formats.puzzles.recognise import recognise
from gridwright.formats.puzzles.rows import (
    Entry,
    Reader,
    Reading,
    ReadOptions,
    Share,
    UnclearColumn,
)
from gridwright.formats.text import Unreadable, plain_blocks
from gridwright.jobs.sudoku.inputs.files import File
from gridwright_solvers.errors import BadInput

LARGEST_SWELLING = 2000


def bounded_blocks(stream: IO[bytes], file: File, encoding: str | None) -> Iterator[bytes]:
    """The file unpacked and in UTF-8, unless it swells beyond all measure."""
    total = 0
    for block in plain_blocks(stream, file.source, encoding):
        if (total := total + len(block)) > max(1 << 30, LARGEST_SWELLING * file.size):
            raise Unreadable(
                f"{file.source} unpacks to over {LARGEST_SWELLING:,} times its size, "
                "which is the limit. If that is right, unpack it first."
            )
        yield block


def reader_of(stream: IO[bytes], file: File, options: ReadOptions) -> Reader:
    """A stray file in a folder that cannot be read becomes one malformed row."""
    try:
        reader = recognise(stream, options)
    except BadInput as reason:
        if file.is_named or isinstance(reason, UnclearColumn):
            raise Unreadable(f"{file.source}: {reason}") from None
        stray = Entry(1, None, error=str(reason).rstrip("."))
        return Reader(None, lambda _: Reading([stray]))

    def named(reading: Reading) -> Iterator[Entry | pa.Table]:
        try:
            yield from reading.rows
        except BadInput as reason:
            raise Unreadable(f"{file.source}: {reason}") from None

    def read(share: Share) -> Reading:
        return (reading := reader.read(share))._replace(rows=named(reading))

    return reader._replace(read=read)
