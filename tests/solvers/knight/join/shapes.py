"""Boards for the joiner's tests."""

import numpy as np

from gridwright_solvers.knight.board import Board


def only(board, squares):
    """The board with holes everywhere else."""
    holes = np.ones(board.sides, bool)
    holes[tuple(np.transpose(squares))] = False
    return board.with_holes(holes)


def drawn(*rows, **board):
    """From rows in which `#` is a hole."""
    holes = np.array([[mark == "#" for mark in row] for row in rows])
    return Board(holes.shape, **board).with_holes(holes)


def random_walk(board, length, random):
    """A path of at most this length, which backs out of dead ends."""
    path = [tuple(random.randrange(side) for side in board.sides)]
    for _ in range(5 * length):
        taken = set(path)
        if onward := [square for square in board.neighbours(path[-1]) if square not in taken]:
            path.append(random.choice(onward))
        else:
            del path[max(1, len(path) - random.randint(1, 5)) :]
        if len(path) >= length:
            break
    return path


def path_of(found):
    return list(map(tuple, found.squares().tolist()))
