"""Plans written out the slow, obvious way, and a plain check of a list of squares."""

from itertools import pairwise, product

from gridwright_solvers.knight.plan.nodes import Piece


def unrolled(plan):
    if isinstance(plan, Piece):
        return list(plan.squares)
    return [
        tuple(
            at + offset + turn * drift + copy * stride
            for at, offset, drift, stride in zip(
                square, run.offset, run.drift, run.stride, strict=True
            )
        )
        for turn in range(plan.turns)
        for run in plan.runs
        for copy in range(run.count + turn * run.growth)
        for square in unrolled(run.plan)
    ]


def is_move(one, other):
    return sorted(abs(a - b) for a, b in zip(one, other, strict=True) if a != b) == [1, 2]


def all_squares(sides):
    return list(product(*map(range, sides)))


def is_tour(squares, sides):
    squares = [tuple(square) for square in squares]
    return sorted(squares) == all_squares(sides) and all(is_move(*p) for p in pairwise(squares))


def colours_allow(sides, start, end):
    if sides[0] * sides[1] % 2:
        return start != end and sum(start) % 2 == sum(end) % 2 == 0
    return sum(start) % 2 != sum(end) % 2


def has_path(graph, start, end):
    """Whether a path from start to end visits every vertex, by trying them all."""

    def extend(path):
        if len(path) == len(graph):
            return path[-1] == end
        return any(extend([*path, other]) for other in graph[path[-1]] if other not in path)

    return extend([start])


def symmetries(squares, sides):
    """The names of the symmetries that carry a closed tour's moves onto themselves."""
    bottom, right = sides[0] - 1, sides[1] - 1
    motions = [
        ("half-turn", lambda row, col: (bottom - row, right - col)),
        ("quarter-turn", lambda row, col: (col, bottom - row)),
        ("mirror", lambda row, col: (row, right - col)),
        ("mirror", lambda row, col: (bottom - row, col)),
    ]
    moves = {frozenset(pair) for pair in pairwise([*squares, squares[0]])}
    return {
        name
        for name, image in motions
        if {frozenset(image(*square) for square in move) for move in moves} == moves
    }
