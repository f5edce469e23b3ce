"""Which of an input's columns a job carries through, under which names and declarations.

A column that Gridwright wrote keeps its declaration from job to job. One from outside never merges
with it: where both have one name, the outsider's gets `input_` in front.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from gridwright.dataset.columns import Column
from gridwright.dataset.parts import read_label
from gridwright.formats.puzzles.rows import CARRIED
from gridwright.jobs.sudoku.columns import (
    COUNTS,
    FAMILY,
    LOWER_BOUND,
    MEASURES,
    OURS,
    STEPS,
    rating_columns,
)
from gridwright.jobs.sudoku.inputs.settings import Inputs, TypeName

TYPES: dict[TypeName, pa.DataType] = {
    "string": pa.string(),
    "int64": pa.int64(),
    "double": pa.float64(),
    "bool": pa.bool_(),
    "counts": COUNTS.type,
    "steps": STEPS.type,
}

_FROM_OUTSIDE = ", as it came"
"""Ends the meaning of a carried column that is not one of `OURS`, so that later jobs know."""


def type_name(found: pa.DataType) -> TypeName:
    if pa.types.is_integer(found) and found != pa.uint64():
        return "int64"
    if pa.types.is_floating(found):
        return "double"
    return next((name for name, kind in TYPES.items() if found == kind), "string")


def own_columns(stream: IO[bytes]) -> set[str]:
    """Those of `OURS` that a file truly has: it is a part of a dataset, or an export of ratings."""
    stream.seek(0)
    if stream.read(4) != b"PAR1":
        return set()
    footer = pq.read_metadata(stream)
    meanings = {
        field.name: (field.metadata or {}).get(b"description", b"").decode(errors="replace")
        for field in footer.schema.to_arrow_schema()
        if field.name in OURS and field.type == OURS[field.name].type
    }
    has_our_ratings = LOWER_BOUND.name in meanings  # no other program writes that column

    def is_own(column: Column) -> bool:
        if meanings[column.name] == column.meaning:
            return True
        if column == FAMILY:
            return has_our_ratings and meanings[column.name] == ""
        if column in MEASURES:  # other programs write some of these, but none writes them all
            return has_our_ratings and all(meanings.get(each.name) == "" for each in MEASURES)
        # An export says nothing of its columns, and the first release nothing of where a carried
        # one came from, nor whether it had disguised the puzzle beside it.
        is_known = has_our_ratings if column in rating_columns() else column.travels
        return is_known and not meanings[column.name].endswith(_FROM_OUTSIDE)

    is_ours = has_our_ratings or read_label(footer) is not None
    return {name for name in meanings if is_ours and is_own(OURS[name])}


def carried_keys(
    names: Collection[str], own: Collection[str], ours: Collection[str]
) -> dict[str, str]:
    """For each of a file's columns, its key among those of all the files, which have `ours`."""
    keys = {}
    for name in names:
        key = name
        if name in ours and name not in own:
            while (key := CARRIED + key) in names:
                pass
        keys[name] = key
    return keys


def namesakes(name: str, columns: Iterable[str]) -> list[str]:
    """The column `name`, and then those that gave way to it and so have `input_` in front."""
    pattern = re.compile(f"({CARRIED})*{re.escape(name)}")
    return sorted(filter(pattern.fullmatch, columns), key=len)


def travelling(ours: Collection[str] | None) -> list[str]:
    """The columns that are passed on unasked, of rows in which Gridwright wrote `ours`."""
    if ours is None:
        return []
    return [key for key, c in OURS.items() if c.travels and (c != FAMILY or key in ours)]


def with_namesakes(inputs: Inputs, keys: Iterable[str]) -> tuple[str, ...]:
    """Those of `keys` that the input has, and the columns that gave way to any that is ours."""
    keys, columns = list(keys), inputs.columns
    ours = [key for key in keys if key in (*(inputs.ours or ()), *travelling(inputs.ours))]
    others = (name for key in ours for name in namesakes(key, columns))
    return tuple(dict.fromkeys([*(key for key in keys if key in columns), *others]))


def carried_columns(
    inputs: Inputs, keys: Iterable[str], taken: Iterable[Column], is_disguised: bool
) -> dict[str, Column]:
    """How to declare carried columns beside a job's own, by their names in the parsed rows.

    Beside a disguised puzzle, a column that tells only of the original does not keep our name.
    """
    names, carried = {column.name for column in taken}, {}
    for key in keys:
        name, is_ours = key, key in (inputs.ours or ())
        if is_disguised and inputs.ours is not None and key in OURS:
            behaviour = OURS[key].under_symmetry
            if behaviour == "stale" or (behaviour != "same" and not is_ours):
                name = CARRIED + name
        while name in names:
            name = CARRIED + name
        names.add(name)
        meaning = f"The input's `{key}`" + _FROM_OUTSIDE * (inputs.ours is not None)
        other = Column(name, TYPES[inputs.columns[key]], meaning, nullable=True)
        carried[CARRIED + key] = (
            replace(OURS[key], nullable=True) if is_ours and name == key else other
        )
    return carried
