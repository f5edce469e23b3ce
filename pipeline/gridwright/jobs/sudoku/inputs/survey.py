"""A first look at a job's input, before any work: which files, what is in them, and their stamp."""

import io
import logging
import posixpath
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from gridwright.formats.puzzles.notation import USUAL_SIZES, is_puzzle, parse_puzzle
from gridwright.formats.puzzles.rows import Entry, ReadOptions, Share
from gridwright.formats.text import encoding_of, is_plain
from gridwright.jobs.base import Expected
from gridwright.jobs.sudoku.inputs.carried import carried_keys, own_columns, type_name
from gridwright.jobs.sudoku.inputs.earlier import provenance, with_expected
from gridwright.jobs.sudoku.inputs.files import (
    File,
    list_files,
    locate_input,
    open_file,
    require_same,
    stamp_of,
)
from gridwright.jobs.sudoku.inputs.opening import bounded_blocks, reader_of
from gridwright.jobs.sudoku.inputs.pipes import PIPE, piped_words
from gridwright.jobs.sudoku.inputs.settings import Inputs, TypeName
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.limits import require_classic
from gridwright_solvers.sudoku.shapes import CLASSIC, parse_shape

log = logging.getLogger("gridwright")

FEW_PUZZLES, FEW_BYTES = 10_000, 1 << 22
"""Input within both is counted before the job starts."""

_SURVEYED_FILES = _SURVEYED_ENTRIES = 100
_LINE_BYTES = 82


def survey(inputs: Inputs, stored: Inputs | None, options: ReadOptions) -> Inputs:
    """The inputs, filled in. Raises BadInput if a file is unreadable, or not what `stored` saw."""
    locations = inputs.locations or tuple(map(locate_input, inputs.names))
    files = list_files(inputs.names, locations)
    known = inputs if inputs.stamp else stored
    if known and _without_pipes(known.locations) == _without_pipes(locations):
        require_same(known.stamp, files, inputs.names)
        return known
    inputs = inputs.model_copy(update=provenance(files))
    if inputs.box and options.sizes == USUAL_SIZES:
        options = options._replace(sizes=(parse_shape(inputs.box).size,))
    stamp, found = stamp_of(files), _survey(files, options._replace(keep=()))
    return inputs.model_copy(update={"locations": locations, "stamp": stamp, **found._asdict()})


def foresee(inputs: Inputs, datasets: Mapping[str, Expected], options: ReadOptions) -> Inputs:
    """A survey of located inputs, of which `datasets` are yet to be made."""
    there = [
        pair for pair in zip(inputs.names, inputs.locations, strict=True) if pair[1] not in datasets
    ]
    if there:
        names, locations = zip(*there, strict=True)
        surveyed = survey(Inputs(names=names, locations=locations), None, options)
    expected = [datasets[location] for location in inputs.locations if location in datasets]
    return with_expected(surveyed if there else inputs, expected)


def can_be_read_again(inputs: Inputs) -> bool:
    """Whether the files are still there, and as the job saw them. If not, it logs why."""
    if piped := [location for location in inputs.locations if location.startswith(PIPE)]:
        log.info(f"{piped_words(piped[0])} cannot be read again.")
        return False
    try:
        survey(inputs, None, ReadOptions())
    except BadInput as reason:
        log.info(str(reason).partition(". ")[0].rstrip(".") + ".")
        return False
    return True


def require_classic_inputs(inputs: Inputs, what: str) -> None:
    """Other sizes may be mixed in, but not be all there is."""
    if inputs.sizes and CLASSIC.size not in inputs.sizes:
        require_classic(inputs.sizes[0], what)


class _Header(NamedTuple):
    source: str
    types: Mapping[str, pa.DataType]
    own: set[str]


class _Survey(NamedTuple):
    size: int
    puzzles: int
    is_counted: bool
    sizes: tuple[int, ...]
    columns: dict[str, TypeName]
    ours: tuple[str, ...]


def _survey(files: Sequence[File], options: ReadOptions) -> _Survey:
    """Look at the first files, and the first of each kind in each folder, before any work."""
    size = unpacked = sum(file.size for file in files)
    count = 0
    sizes: set[int] = set()
    headers: list[_Header] = []
    kinds: set[tuple[str, str]] = set()

    def is_few() -> bool:
        return max(count, len(files)) <= FEW_PUZZLES and unpacked <= FEW_BYTES

    for position, file in enumerate(files):
        kind = posixpath.dirname(file.location), posixpath.splitext(file.location)[1]
        if position >= _SURVEYED_FILES and not is_few() and kind in kinds:
            continue
        kinds.add(kind)
        with open_file(file) as whole:
            stream, swelling = unpacked_start(whole, file, options.encoding)
            unpacked += swelling
            if stream is None:
                continue
            reader = reader_of(stream, file, options)
            if types := reader.columns:
                headers.append(_Header(file.source, types, own_columns(stream) & {*types}))
            if sizes and not is_few():
                continue
            shares = stream.seek(0, io.SEEK_END) >> 16 if reader.splits and not is_few() else 1
            before = count
            for found in reader.read(Share(0, max(shares, 1))).rows:
                if not isinstance(found, Entry):
                    sizes |= set(pc.unique(found["size"]).to_pylist()) - {0}
                elif not found.error and is_puzzle(found.puzzle, options.sizes):
                    sizes.add(parse_puzzle(found.puzzle, options.sizes).size)
                count += 1 if isinstance(found, Entry) else len(found)
                if not is_few() and count > before + _SURVEYED_ENTRIES:
                    break
            if count == before and is_few() and len(files) > 1:
                log.info("There are no puzzles in %s.", file.source)
    if is_few() and not count:
        raise BadInput(f"There are no puzzles in {files[0].source}{', ...' * (len(files) > 1)}.")
    estimate = count if is_few() else max(count, len(files), unpacked // _LINE_BYTES)
    return _Survey(size, estimate, is_few(), tuple(sorted(sizes)), *_columns(headers))


def _columns(headers: Sequence[_Header]) -> tuple[dict[str, TypeName], tuple[str, ...]]:
    """The type of each key, which is text where the files differ, and the keys that are ours."""
    ours = tuple(sorted({name for header in headers for name in header.own}))
    columns: dict[str, TypeName] = {}
    for source, types, own in headers:
        for name, key in carried_keys(types, own, ours).items():
            if key != name and key not in columns:
                log.info(
                    f"The column {name!r} of {source} is not Gridwright's, so it is called {key!r}."
                )
            kind = type_name(types[name])
            columns[key] = kind if columns.get(key, kind) == kind else "string"
    return columns, ours


def unpacked_start(
    stream: IO[bytes], file: File, encoding: str | None
) -> tuple[IO[bytes] | None, int]:
    """Enough of a file to recognise it, if that is quick to get, and about how much it swells."""
    if is_plain(stream, encoding := encoding_of(stream, file.source, encoding)):
        return stream, 0
    start = bytearray()
    for block in bounded_blocks(stream, file, encoding):
        start += block
        if len(start) > FEW_BYTES:
            swelling = max(FEW_BYTES, len(start) * file.size // max(stream.tell(), 1) - file.size)
            return io.BytesIO(start) if encoding else None, swelling
    return io.BytesIO(start), len(start) - file.size


def _without_pipes(locations: Sequence[str]) -> list[str]:
    return [location for location in locations if not location.startswith(PIPE)]
