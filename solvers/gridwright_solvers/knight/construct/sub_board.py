"""Sub-boards: small boards with given ends, each solved once and kept in the user's cache."""

import hashlib
import json
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

from gridwright_solvers.accelerate.folders import cache_folder, save_entry
from gridwright_solvers.errors import Impossible
from gridwright_solvers.knight.board import Board, Square, name
from gridwright_solvers.knight.plan.nodes import Piece, piece
from gridwright_solvers.knight.small_paths import hamilton, kernel


class SubBoard(NamedTuple):
    """A board to cover. Each `forced` pair is a detour, as `hamilton.find_path` describes."""

    sides: tuple[int, ...]
    start: Square
    end: Square
    forced: tuple[tuple[Square, Square], ...] = ()
    in_order: bool = False


@lru_cache(maxsize=4096)
def solve(sub_board: SubBoard) -> Piece:
    """A path over the whole sub-board. The cache changes how soon it comes, never what it is."""
    if known := cached(sub_board):
        return known
    path = search(sub_board)
    if entry := _entry(sub_board):
        text = json.dumps(path.squares, separators=(",", ":")).encode()
        save_entry(entry, _seal(entry, text) + b"\n" + text)
    return path


def cached(sub_board: SubBoard) -> Piece | None:
    if entry := _entry(sub_board):
        with suppress(OSError, ValueError, TypeError):
            seal, _, text = entry.read_bytes().partition(b"\n")
            if seal == _seal(entry, text) and _solves(path := piece(json.loads(text)), sub_board):
                return path
    return None


def search(sub_board: SubBoard) -> Piece:
    sides, start, end, forced, in_order = sub_board
    path = hamilton.find_path(knight_graph(sides), start, end, forced, in_order=in_order)
    if path is None:
        raise Impossible(
            f"An exhaustive search of {Board(sides)} finds no path "
            f"from {name(start)} to {name(end)}."
        )
    return Piece(tuple(path))


@lru_cache(maxsize=64)
def knight_graph(sides: tuple[int, ...]) -> dict[Square, list[Square]]:
    board = Board(sides)
    return {square: board.neighbours(square) for square in product(*map(range, sides))}


def _solves(path: Piece, sub_board: SubBoard) -> bool:
    graph = knight_graph(sub_board.sides)
    jumps = {frozenset(pair) for pair in sub_board.forced}
    return (
        sorted(path.squares) == list(graph)
        and (path.first, path.last) == (sub_board.start, sub_board.end)
        and all(abs(path.steps[one] - path.steps[other]) == 1 for one, other in sub_board.forced)
        and all(b in graph[a] or {a, b} in jumps for a, b in pairwise(path.squares))
    )


def _entry(sub_board: SubBoard) -> Path | None:
    folder = cache_folder("sub-boards")
    key = hashlib.sha256(_search_version() + repr(sub_board).encode()).hexdigest()[:32]
    return folder and folder / key


def _seal(entry: Path, text: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + text).hexdigest().encode()


@cache
def _search_version() -> bytes:
    """Another search may find other paths, so its sources are part of every key."""
    files = hamilton.__file__, kernel.__file__, __file__
    return hashlib.sha256(b"".join(Path(str(file)).read_bytes() for file in files)).digest()
