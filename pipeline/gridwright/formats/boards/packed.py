"""Holes and given moves as one line of text, which is how a job stores them.

A job thereby needs no file, and is another job if the file changes. A few squares are listed as
users type them. More are packed as `packed:SIDES:DATA`, where the data is bzip2 in base 64. That
has a checksum and only one implementation, so the same squares give the same text everywhere.
"""

import base64
import bz2
import re
from itertools import accumulate, pairwise

from gridwright.formats.boards.sources import check_size
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Board, Move, name
from gridwright_solvers.knight.notation import as_sides

MOST_LISTED = 32

_DAMAGED = "The packed text is damaged. Copy all of it, or give the file that it was made from."


def is_packed(text: str) -> bool:
    return text.startswith("packed:")


def holes_as_text(board: Board) -> str:
    if board.hole_count > MOST_LISTED:
        return _pack(board, board.holes)
    places = (byte.start() for byte in re.finditer(rb"[^\0]", board.holes))
    indices = (8 * at + bit for at in places for bit in range(8) if board.holes[at] >> bit & 1)
    return " ".join(name(board.square(index)) for index in indices)


def unpack_holes(text: str) -> Board:
    board, bits = _unpack(text, 1 / 8)
    return Board(board.sides, holes=bits)


def moves_as_text(moves: list[Move], board: Board) -> str:
    """Packed moves are the differences between their squares' indices, which often repeat."""
    if len(moves) <= MOST_LISTED:
        return "; ".join(f"{name(one)} {name(other)}" for one, other in moves)
    indices = [0, *(board.index(square) for move in moves for square in move)]
    return _pack(board, " ".join(str(b - a) for a, b in pairwise(indices)).encode())


def unpack_moves(text: str, sides: tuple[int, ...]) -> list[Move]:
    board, data = _unpack(text, 40)
    check_size("The moves are for a board", board.sides, sides)
    try:
        squares = [board.square(index) for index in accumulate(map(int, data.split()))]
        return list(zip(squares[::2], squares[1::2], strict=True))
    except ValueError:
        raise BadInput(_DAMAGED) from None


def _pack(board: Board, data: bytes) -> str:
    return f"packed:{Board(board.sides)}:{base64.urlsafe_b64encode(bz2.compress(data)).decode()}"


def _unpack(text: str, most_bytes_a_cell: float) -> tuple[Board, bytes]:
    unpacker = bz2.BZ2Decompressor()
    try:
        _, sides, data = text.split(":")
        board = Board(as_sides(sides))
        board.check_room_for_holes()
        most = int(board.cells * most_bytes_a_cell) + 2
        content = unpacker.decompress(base64.urlsafe_b64decode(data), most)
    except (ValueError, OSError):
        raise BadInput(_DAMAGED) from None
    if not unpacker.eof:
        raise BadInput(_DAMAGED)
    return board, content
