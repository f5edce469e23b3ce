"""Other people's puzzles as a job's setting: which files, what is in them, and their stamp."""

import io
import logging
from collections.abc import Generator, Iterable, Sequence
from typing import IO, Annotated, Any, Literal, NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from gridwright.dataset.columns import Column
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles import rows
from gridwright.formats.puzzles.rows import CARRIED, Options, Share, column_key
from gridwright.jobs.base import Stage, Summary
from gridwright.jobs.sudoku.inputs import files as input_files
from gridwright.jobs.sudoku.inputs.files import File, list_files, open_file, stamp_of
from gridwright.jobs.sudoku.inputs.stages import (
    BINARY,
    InputStages,
    Parsed,
    open_reader,
    plain_blocks,
    read_share,
)
from gridwright_solvers.errors import BadInput

FEW_PUZZLES, FEW_BYTES = 10_000, 1 << 22
"""Input within both is counted before the job starts."""

EVERY_COLUMN = "all"

TypeName = Literal["string", "int64", "double", "bool", "counts"]
_TYPES: dict[TypeName, pa.DataType] = {
    "string": pa.string(),
    "int64": pa.int64(),
    "double": pa.float64(),
    "bool": pa.bool_(),
    "counts": pa.map_(pa.string(), pa.int64()),
}
_SURVEYED_FILES = 100
_LINE_BYTES = 82


class Inputs(BaseModel):
    """Users give just the names. `settled` looks at the files, and fills in the rest."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    names: tuple[str, ...] = Field(min_length=1)
    locations: tuple[str, ...] = ()
    stamp: str = ""
    size: int = 0
    puzzles: int = 0
    """An estimate, unless `is_counted`."""
    is_counted: bool = False
    sizes: tuple[int, ...] = ()
    """The sizes of the first puzzles."""
    columns: dict[str, TypeName] = {}
    """The type of each column that could be carried through."""

    def settled(self, stored: Self | None, options: Options) -> Self:
        """Raises BadInput if a file cannot be read, or is not what `stored` saw."""
        locations = self.locations or tuple(map(input_files.locate_input, self.names))
        files = list_files(self.names, locations)
        stamp = stamp_of(files)
        known = self if self.stamp else stored
        if known and _without_pipes(known.locations) == _without_pipes(locations):
            input_files.require_same(known.stamp, stamp, self.names)
            return known
        found = _survey(files, options._replace(keep=()))
        return self.model_copy(update={"locations": locations, "stamp": stamp, **found._asdict()})

    def kept(self, keep: Sequence[str]) -> tuple[str, ...]:
        """The columns that a `KeepSetting` asks for."""
        if missing := [key for key in keep if key not in (*self.columns, EVERY_COLUMN)]:
            others = ", ".join(self.columns) or "none"
            raise BadInput(f"There is no column `{missing[0]}` to keep. The input's are: {others}.")
        return tuple(self.columns if EVERY_COLUMN in keep else keep)

    def carried(self, keys: Iterable[str], taken: Iterable[Column]) -> dict[str, Column]:
        """How to declare carried columns beside a job's own, by their names in the parsed rows."""
        names, carried = {column.name for column in taken}, {}
        for key in keys:
            name, kind = key, _TYPES[self.columns[key]]
            while name in names:
                name = CARRIED + name
            names.add(name)
            carried[CARRIED + key] = Column(name, kind, f"The input's `{key}`", nullable=True)
        return carried

    def gather(self, dataset: Dataset) -> None:
        input_files.store_pipes(self.locations, dataset.scratch)

    def stages(self, name: str, options: Options) -> Generator[Stage, Summary, Parsed]:
        """`name` names the stages and their scratch folder. `options.keep` are in `columns`."""
        carried = [(CARRIED + key, _TYPES[self.columns[key]]) for key in options.keep]
        schema = pa.schema([("source", pa.string()), *rows.SCHEMA, *carried])
        return InputStages(name, options, schema).run(self.names, self.locations, self.stamp)


def _from_names(value: Any) -> Any:
    if isinstance(value, dict | Inputs):
        return value
    return {"names": list(map(str, value if isinstance(value, list | tuple) else [value]))}


InputSetting = Annotated[Inputs, BeforeValidator(_from_names)]
"""A job's field that takes a name, or a list of names."""


def _column_keys(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple):
        return names
    return list(dict.fromkeys(column_key(key) for name in names for key in str(name).split(",")))


ColumnSetting = Annotated[str, BeforeValidator(str)]
"""A column's name, or its number."""
KeepSetting = Annotated[tuple[str, ...], BeforeValidator(_column_keys)]
"""A job's field that names the input's columns to carry through, or `all`."""


class _Survey(NamedTuple):
    size: int
    puzzles: int
    is_counted: bool
    sizes: tuple[int, ...]
    columns: dict[str, TypeName]


def _survey(files: Sequence[File], options: Options) -> _Survey:
    """Look at the first files, so that what is unclear about them is refused before any work."""
    size = unpacked = sum(file.size for file in files)
    count = 0
    sizes: set[int] = set()
    columns: dict[str, TypeName] = {}

    def is_few() -> bool:
        return count <= FEW_PUZZLES and unpacked <= FEW_BYTES

    for position, file in enumerate(files):
        if position >= _SURVEYED_FILES and not is_few():
            break
        with open_file(file) as whole:
            stream, swelling = _unpacked_start(whole, file)
            unpacked += swelling
            if stream is None:
                continue
            for key, found in open_reader(stream, file, options).columns.items():
                kind = _type_name(found)
                columns[key] = kind if columns.get(key, kind) == kind else "string"
            if sizes and not is_few():
                continue
            share = Share(0, 1 if is_few() else max(1, stream.seek(0, io.SEEK_END) >> 16))
            before = count
            for table in read_share(stream, file, options, share).tables:
                count += len(table)
                sizes |= set(pc.unique(table["size"]).to_pylist()) - {0}
                if not is_few():
                    break
            if count == before and is_few() and len(files) > 1:
                logging.getLogger("gridwright").info("There are no puzzles in %s.", file.source)
    if is_few() and not count:
        raise BadInput(f"There are no puzzles in {files[0].source}{', ...' * (len(files) > 1)}.")
    estimate = count if is_few() else max(count, unpacked // _LINE_BYTES)
    return _Survey(size, estimate, is_few(), tuple(sorted(sizes)), columns)


def _unpacked_start(stream: IO[bytes], file: File) -> tuple[IO[bytes] | None, int]:
    """Enough of a file to recognise it, if that is quick to get, and about how much it swells."""
    blocks = plain_blocks(stream, file)
    if blocks is None:
        return stream, 0
    start = bytearray()
    for block in blocks:
        start += block
        if len(start) > FEW_BYTES:
            swelling = max(FEW_BYTES, len(start) * file.size // max(stream.tell(), 1) - file.size)
            return None if start.startswith(BINARY) else io.BytesIO(start), swelling
    return io.BytesIO(start), len(start) - file.size


def _type_name(found: pa.DataType) -> TypeName:
    if pa.types.is_integer(found) and found != pa.uint64():
        return "int64"
    if pa.types.is_floating(found):
        return "double"
    return next((name for name, kind in _TYPES.items() if found == kind), "string")


def _without_pipes(locations: Sequence[str]) -> list[str]:
    return [location for location in locations if not location.startswith(input_files.PIPE)]
