"""Trial-and-error depth by its definition, on sets of (cell, digit)."""

from itertools import count, product

_ROWS = [range(9 * row, 9 * row + 9) for row in range(9)]
_COLUMNS = [range(column, 81, 9) for column in range(9)]
_BOXES = [
    [27 * band + 3 * stack + 9 * row + column for row in range(3) for column in range(3)]
    for band, stack in product(range(3), repeat=2)
]
RULES = [{(cell, digit) for digit in range(1, 10)} for cell in range(81)] + [
    {(cell, digit) for cell in unit} for unit in _ROWS + _COLUMNS + _BOXES for digit in range(1, 10)
]
"""Exactly one candidate of each holds."""
RIVALS = {
    candidate: set().union(*(rule for rule in RULES if candidate in rule)) - {candidate}
    for candidate in product(range(81), range(1, 10))
}


def candidates_of(puzzle):
    return {(cell, digit) for cell, digit in RIVALS if puzzle[cell] in (0, digit)}


def remaining(candidates, depth):
    """The candidates that are left at this depth, or None after a contradiction."""
    left, before = set(candidates), None
    while left != before:
        before = set(left)
        for rule in RULES:
            if not (members := rule & left):
                return None
            if len(members) == 1:
                left -= RIVALS[members.pop()]
        if depth and left == before:
            for candidate in sorted(left):
                if RIVALS[candidate] & left and not remaining(left - RIVALS[candidate], depth - 1):
                    left.remove(candidate)
    return left


def te_depth(puzzle):
    return next(depth for depth in count() if len(remaining(candidates_of(puzzle), depth)) == 81)
