"""Judging a tour that was made elsewhere."""

import io
import json
import os
from collections.abc import Iterable
from functools import partial
from typing import IO, Any, NamedTuple, cast, get_args

import numpy as np

from gridwright.dataset.columns import DATA
from gridwright.dataset.manifest import MANIFEST, read_manifest
from gridwright.dataset.parts import part_name
from gridwright.formats.tours.files import read_parts, read_tour
from gridwright.formats.tours.meaning import Form, Hints, Reading
from gridwright.storage import Store, filesystem
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Topology
from gridwright_solvers.knight.check.foreign import Fault, judge
from gridwright_solvers.knight.notation import as_sides


class Verdict(NamedTuple):
    board: tuple[int, ...]
    topology: Topology
    form: str
    """How the input was understood, such as "numbered board" or "coordinates from 1"."""
    faults: tuple[Fault, ...]
    """The first of each kind, earliest first. Each has a `step`, `squares` and a `message`."""
    closed: bool
    symmetries: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        board = Board(self.board, self.topology)
        if self.faults:
            heading = f"Invalid: not a tour of the {board} board (read as {self.form})."
            return "\n".join([heading, *(fault.message for fault in self.faults)])
        kind, symmetry = "closed" if self.closed else "open", " and ".join(self.symmetries) or "no"
        return f"Valid {kind} tour of the {board} board, with {symmetry} symmetry."


def check(
    tour: str | os.PathLike[str] | IO[bytes] | Iterable[Any],
    *,
    board: Iterable[int] | str | None = None,
    topology: Topology | None = None,
    form: Form | None = None,
) -> Verdict:
    """Judge a file, a folder, a binary stream, or an array of a board's rows or of squares.

    `board` and `form` are worked out from the tour unless they are given. The topology is that
    of a dataset, or else "plane". Raises `BadInput` if the tour cannot be read.
    """
    if form not in (None, *get_args(Form)):
        raise BadInput(f"Unknown form {form!r}. Choose board or coordinates.")
    hints = Hints(topology or "plane", None if board is None else as_sides(board), form)
    Board(hints.sides or (1, 1), hints.topology)  # refuses bad hints before the file is blamed
    if isinstance(tour, str | os.PathLike):
        reading = _read_location(os.fspath(tour), hints, topology)
    elif isinstance(tour, io.IOBase):
        reading = read_tour(cast(IO[bytes], tour), "The input", hints)
    else:
        text = json.dumps(tour, default=lambda value: np.asarray(value).tolist())
        reading = read_tour(io.BytesIO(text.encode()), "The array", hints)
    found = reading.claim.board
    return Verdict(found.sides, found.topology, reading.form, *judge(reading.claim))


def _read_location(location: str, hints: Hints, topology: Topology | None) -> Reading:
    files, path = filesystem(location)
    try:
        if not files.isdir(path):
            with files.open(path, "rb") as stream:
                return read_tour(stream, location, hints)
        store = Store.at(location)
        if store.exists(MANIFEST):
            names, hints = _own_tour(store, hints, topology)
        elif not (names := [name for name in store.list() if _is_parquet(name)]):
            raise BadInput(f"The folder {location} holds no Parquet files. Name a file in it.")
        return read_parts([partial(store.open, name) for name in names], location, hints)
    except OSError as error:
        reason = error.strerror or repr(error)
        raise BadInput(f"Cannot read {error.filename or location}: {reason}.") from None


def _own_tour(store: Store, hints: Hints, topology: Topology | None) -> tuple[list[str], Hints]:
    manifest = read_manifest(store)
    job = manifest.job
    is_squares = job.get("kind") == "knight.tour" and job.get("layout", "squares") == "squares"
    if not is_squares or job.get("steps") or not manifest.complete:
        raise BadInput(
            f"{store.root} does not hold all the squares of a tour. "
            "`gridwright verify` checks any dataset, and `gridwright resume` finishes one."
        )
    names = [part_name(DATA, number) for number in range(manifest.tables[DATA].parts)]
    sides = hints.sides or as_sides(job["board"])
    return names, Hints(topology or job.get("topology", "plane"), sides)


def _is_parquet(name: str) -> bool:
    return name.endswith(".parquet") and not name.startswith((".", "_"))
