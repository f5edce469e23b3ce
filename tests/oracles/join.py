"""Tours of any shape by trying every path, and a checker. Neither knows `Board`'s moves."""

from itertools import pairwise, product


def squares_of(board):
    holes = board.hole_mask()
    return [square for square in product(*map(range, board.sides)) if not holes[square]]


def is_move(board, one, other):
    wraps = {"plane": (), "cylinder": (1,), "torus": (0, 1)}[board.topology]
    lengths = [
        [abs(a - b + turns * side) for turns in (range(-6, 7) if axis in wraps else [0])]
        for axis, (a, b, side) in enumerate(zip(one, other, board.sides, strict=True))
    ]
    leap = [0] * (len(one) - 2) + list(board.leaper)
    return one != other and any(sorted(each) == leap for each in product(*lengths))


def fault(board, path, start=None, end=None, closed=False, given=()):
    """What is wrong with a path, or None."""
    moves = list(pairwise(path + path[:1] if closed else path))
    used = set(map(frozenset, moves))
    checks = {
        "squares": sorted(path) == squares_of(board),
        "moves": all(is_move(board, *move) for move in moves),
        "ends": start in (None, path[0]) and end in (None, path[-1]),
        "given": all(frozenset(move) in used for move in given),
    }
    return next((what for what, holds in checks.items() if not holds), None)


def has_tour(board, start=None, end=None, closed=False, given=()):
    squares = squares_of(board)
    onward = {u: [v for v in squares if is_move(board, u, v)] for u in squares}

    def extends(path):
        if len(path) == len(squares):
            return fault(board, path, start, end, closed, given) is None
        return any(extends([*path, v]) for v in onward[path[-1]] if v not in path)

    return any(extends([first]) for first in ([start] if start else squares))
