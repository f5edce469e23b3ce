"""Judging a tour that was made elsewhere."""

import io
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import IO, Any, NamedTuple, cast

import numpy as np

from gridwright.api.arguments import as_location, wrong_type
from gridwright.api.settings import TourHints
from gridwright.dataset.columns import DATA
from gridwright.dataset.manifest import MANIFEST, read_manifest
from gridwright.dataset.parts import part_name
from gridwright.formats.boards.holes import Holes, read_holes
from gridwright.formats.square_columns import TourColumns
from gridwright.formats.text import UTF_8
from gridwright.formats.tours.files import read_parts, read_tour
from gridwright.formats.tours.meaning import Hints, ReadTour, interpret
from gridwright.formats.tours.numbers import Numbers
from gridwright.formats.tours.parquet import MOST_NUMBERS
from gridwright.jobs.contents import OneTour
from gridwright.settings import keywords_of
from gridwright.storage import Store
from gridwright.views.reader import DatasetReader
from gridwright_solvers.errors import BadInput, BadSetting
from gridwright_solvers.knight.board import KNIGHT, Board, Topology, qualifiers
from gridwright_solvers.knight.check.foreign import TourFault, judge
from gridwright_solvers.knight.notation import as_sides
from gridwright_solvers.knight.tour import Tour


class Verdict(NamedTuple):
    """What `knight.check` finds. The tour is valid if `ok`, which is when it has no `faults`."""

    board: tuple[int, ...]
    topology: Topology
    form: str
    """How the input was understood, such as "numbered board" or "coordinates from 1"."""
    faults: tuple[TourFault, ...]
    """The first of each kind, earliest first. Each has a `step`, `squares` and a `message`."""
    closed: bool
    symmetries: tuple[str, ...]
    turns: int | None = None
    """The squares at which a valid tour changes direction."""
    crossings: int | None = None
    """The pairs of a valid tour's moves that cross. None in a box."""
    holes: int = 0
    leaper: tuple[int, int] = KNIGHT

    @property
    def ok(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        whole = Board(self.board, self.topology)
        board = f"{whole} board{qualifiers(self.holes, self.leaper)}"
        if self.faults:
            heading = f"Invalid: not a tour of the {board} (read as {self.form})."
            return "\n".join([heading, *(fault.message for fault in self.faults)])
        kind, symmetry = "closed" if self.closed else "open", " and ".join(self.symmetries) or "no"
        return f"Valid {kind} tour of the {board}, with {symmetry} symmetry."


@keywords_of(TourHints)
def check(
    tour: Tour | str | os.PathLike[str] | IO[bytes] | Iterable[Any], **settings: Any
) -> Verdict:
    """Judge a `Tour`, a file, a folder, a binary stream, or an array of rows or of squares.

    Raises `BadInput` if the tour cannot be read.
    """
    return verdict_on(read(tour, TourHints.parse(settings)))


def read(tour: Any, asked: TourHints) -> ReadTour:
    sides = as_sides(asked.board) if asked.board else None
    holes = _holes(asked.holes, sides)
    sides = holes.board.sides if holes and holes.board else sides
    topology, leaper = asked.topology or "plane", asked.leaper or KNIGHT
    hints = Hints(topology, sides, asked.form, asked.encoding, leaper, holes)
    Board(hints.sides or (1, 1), hints.topology)  # refuses bad hints before the file is blamed
    if isinstance(tour, Tour):
        return _read_object(tour, _of_own(tour.board, hints, asked))
    if isinstance(tour, str | os.PathLike):
        return _read_location(as_location("tour", tour), hints, asked)
    if isinstance(tour, io.IOBase) and not isinstance(tour, io.TextIOBase):
        return read_tour(cast(IO[bytes], tour), "The input", hints)
    return read_tour(io.BytesIO(_as_json(tour)), "The array", hints._replace(encoding=UTF_8))


def _holes(source: Any, sides: tuple[int, ...] | None) -> Holes | None:
    try:
        holes = None if source is None else read_holes(source, sides)
        return Holes(holes.on(sides)) if holes and sides else holes
    except BadInput as error:
        raise BadSetting(f"`holes`: {error}", "holes") from None


def verdict_on(reading: ReadTour) -> Verdict:
    board = reading.claim.board
    return Verdict(
        board.sides,
        board.topology,
        reading.form,
        *judge(reading.claim),
        board.hole_count,
        board.leaper,
    )


def _of_own(board: Board, hints: Hints, asked: TourHints) -> Hints:
    """One of Gridwright's tours knows its board, but what the user says of it comes first."""
    return Hints(
        asked.topology or board.topology,
        hints.sides or board.sides,
        leaper=asked.leaper or board.leaper,
        holes=hints.holes or (Holes(board) if board.holes else None),
        first=0,
    )


def _read_object(tour: Tour, hints: Hints) -> ReadTour:
    count, axes = tour.board.square_count, len(tour.board.sides)
    if count > (most := MOST_NUMBERS // (axes + 1)):
        raise BadInput(
            f"The tour has more than {most:,} squares, which is the limit. Write it with "
            "`knight tour`, and `gridwright verify` checks it at any size."
        )
    squares = Numbers(tour.squares().astype(np.int32), TourColumns(None, ("",) * axes))
    return interpret(squares, hints)


def _as_json(tour: Any) -> bytes:
    def as_plain(value: Any) -> Any:
        if hasattr(value, "__array__"):
            return np.asarray(value).tolist()
        return list(value)

    if isinstance(tour, Iterable) and not isinstance(tour, bytes | io.TextIOBase):
        with suppress(TypeError, ValueError, RecursionError):
            return json.dumps(tour, default=as_plain).encode()
    raise wrong_type("tour", tour, "a path, a URL, a binary stream or an array of whole numbers")


def _read_location(location: str, hints: Hints, asked: TourHints) -> ReadTour:
    store = Store.at(location)
    try:
        if not _is_folder(store):
            with store.open("", read_ahead=True) as stream:
                return read_tour(stream, location, hints)
        if store.exists(MANIFEST):
            names, hints = _own_tour(location, hints, asked)
        elif not (names := [name for name in store.list() if _is_parquet(name)]):
            raise BadInput(f"The folder {location} holds no Parquet files. Name a file in it.")
        return read_parts([partial(store.open, name) for name in names], location, hints)
    except OSError as error:
        reason = error.strerror or error
        raise BadInput(f"Cannot read {error.filename or location}: {reason}.") from None


def _is_folder(store: Store) -> bool:
    if store.can_list:
        return bool(store.info("")["type"] == "directory")
    try:
        read_manifest(store)
    except (BadInput, PermissionError):
        return False
    return True


def _own_tour(location: str, hints: Hints, asked: TourHints) -> tuple[list[str], Hints]:
    reader = DatasetReader(location)
    tour, manifest = reader.contents, reader.manifest
    if not (
        isinstance(tour, OneTour)
        and tour.layout == "squares"
        and not tour.steps
        and manifest.complete
    ):
        raise BadInput(
            f"{reader.store.root} does not hold one whole tour as squares. "
            "`gridwright verify` checks any dataset, and `gridwright resume` finishes one."
        )
    names = [part_name(DATA, number) for number in range(manifest.tables[DATA].parts)]
    return names, _of_own(tour.board, hints, asked)


def _is_parquet(name: str) -> bool:
    return name.endswith(".parquet") and not name.startswith((".", "_"))
