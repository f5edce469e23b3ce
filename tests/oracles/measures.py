"""Turns and crossings by the definitions: every three squares in a row, every pair of moves."""

from itertools import combinations, pairwise


def _side(a, b, c):
    """Its sign tells on which side of the line through a and b the point c lies."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def turns(path, closed):
    path = [*path, *path[:2]] if closed else path
    return sum(_side(*three) != 0 for three in zip(path, path[1:], path[2:], strict=False))


def cross(move, other):
    (a, b), (c, d) = move, other
    return _side(a, b, c) * _side(a, b, d) < 0 and _side(c, d, a) * _side(c, d, b) < 0


def crossings(path, closed):
    moves = pairwise([*path, path[0]] if closed else path)
    return sum(cross(*pair) for pair in combinations(moves, 2))
