"""Plain versions of the hunt's kernels, on sets of digits."""

from itertools import combinations

import numpy as np

ROWS = [[9 * row + column for column in range(9)] for row in range(9)]
COLUMNS = [list(column) for column in zip(*ROWS, strict=True)]
BOXES = [[c for c in range(81) if (c // 27, c % 9 // 3) == divmod(box, 3)] for box in range(9)]
UNITS = ROWS + COLUMNS + BOXES
PEERS = [{c for unit in UNITS if cell in unit for c in unit} - {cell} for cell in range(81)]
DIGITS = range(1, 10)
CROSSINGS = [
    (set(a) - set(b), set(b) - set(a)) for a in UNITS for b in UNITS if len(set(a) & set(b)) == 3
]


def with_one_more_clue(puzzle):
    """Every puzzle that has one clue more, whatever its solutions."""
    for cell in np.flatnonzero(puzzle == 0):
        for digit in DIGITS:
            more = puzzle.copy()
            more[cell] = digit
            yield more


def marks_of(puzzle):
    return [{int(clue)} if clue else set(DIGITS) for clue in puzzle]


def size(marks):
    return sum(map(len, marks))


def follow(marks):
    """Apply singles and locked candidates, in place. False at a contradiction."""
    before = None
    while before != (before := size(marks)):
        for cell in range(81):
            for peer in PEERS[cell] if len(marks[cell]) == 1 else ():
                marks[peer] -= marks[cell]
        for unit in UNITS:
            for digit in DIGITS:
                places = [cell for cell in unit if digit in marks[cell]]
                if not places:
                    return False
                if len(places) == 1:
                    marks[places[0]] = {digit}
        for rest, beyond in CROSSINGS:
            confined = set(DIGITS).difference(*(marks[cell] for cell in rest))
            for cell in beyond:
                marks[cell] -= confined
    return all(marks)


def locked_out(options):
    """The pairs (holder, option) ruled out because n other holders have n options between them."""
    return {
        (other, option)
        for count in range(1, 9)
        for holders in combinations(range(9), count)
        if len(taken := set().union(*(options[holder] for holder in holders))) == count
        for other in set(range(9)) - set(holders)
        for option in options[other] & taken
    }


def subsets_and_fish(marks):
    """The pairs (cell, digit) that a subset or a fish of any size removes."""
    removed = {(unit[k], d) for unit in UNITS for k, d in locked_out([marks[c] for c in unit])}
    for digit in DIGITS:
        places = [{cell % 9 for cell in row if digit in marks[cell]} for row in ROWS]
        removed |= {(9 * row + column, digit) for row, column in locked_out(places)}
    return removed


def left_after_rounds(puzzle, solution, rounds):
    """How many wrong candidates are left after each round of trials."""
    marks, left = _simplified(marks_of(puzzle)), []
    for _ in range(rounds):
        wrong = [(c, d) for c in range(81) for d in marks[c] if d != solution[c]]
        for cell, digit in [pair for pair in wrong if not _survives(marks, *pair)]:
            marks[cell].remove(digit)
        left.append(size(_simplified(marks)) - 81)
    return left


def _survives(marks, cell, digit):
    return follow([{digit} if other == cell else set(marks[other]) for other in range(81)])


def _simplified(marks):
    while follow(marks) and (removed := subsets_and_fish(marks)):
        for cell, digit in removed:
            marks[cell].remove(digit)
    return marks
