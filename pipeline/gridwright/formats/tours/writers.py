"""Small tours as people write them."""

from collections.abc import Iterator, Sequence
from itertools import product

from gridwright.formats.tours.text import FILES
from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import Square


def chess_lines(squares: Sequence[Square], sides: tuple[int, ...]) -> Iterator[str]:
    """Squares such as a1, which is at the bottom left; eight to a line."""
    if len(sides) != 2 or sides[1] > len(FILES):
        raise BadInput(f"Chess notation is for flat boards of up to {len(FILES)} columns.")
    names = [f"{FILES[col]}{sides[0] - row}" for row, col in squares]
    for at in range(0, len(names), 8):
        yield " ".join(names[at : at + 8])


def board_lines(squares: Sequence[Square], sides: tuple[int, ...]) -> Iterator[str]:
    """Each square's number from 1, or # for a hole. An empty line parts the layers of a box."""
    numbers = {square: number for number, square in enumerate(squares, 1)}
    rows, cols, *further = map(range, sides)
    width = len(str(len(squares)))
    for layer in product(*further):
        if any(layer):
            yield ""
        for row in rows:
            yield " ".join(f"{numbers.get((row, col, *layer), '#'):>{width}}" for col in cols)
