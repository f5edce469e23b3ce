"""One backbite chain on a plain list, and the least of all the forms of a tour."""

import numpy as np

from gridwright_solvers.accelerate.streams import below, new_stream, next_word, start_stream
from gridwright_solvers.knight.sampling.backbite import CLOCK, MOST_ROUNDS, ROUND
from gridwright_solvers.knight.sampling.paths import BITING


@np.errstate(over="ignore")
def backbite(chain, seed, id):
    around = [
        row[:degree] for row, degree in zip(chain.neighbours.tolist(), chain.degrees, strict=True)
    ]
    path, stream, clock = chain.first.tolist(), new_stream(), None
    pivots = [around[path[0]][0], around[path[-1]][0]]
    start_stream(stream, seed, id, BITING)
    for rounds in range(MOST_ROUNDS):
        if rounds == chain.blind_rounds:
            clock = CLOCK * chain.longest_stay + int(below(stream, chain.longest_stay))
        word = int(next_word(stream)) % 2**56
        for _ in range(ROUND):
            if clock is not None and (clock := clock - int(chain.stays[path[0], path[-1]])) < 0:
                return path
            *others, spare = around[path[0]]
            drawn, word = divmod(word * len(others), 2**56)
            pivots[0] = spare if others[drawn] == pivots[0] else others[drawn]
            at = path.index(pivots[0])
            path = path[:at][::-1] + path[at:]
        path, pivots = path[::-1], pivots[::-1]
    return None


def least_form(board, path, closed):
    cols = board.sides[1]
    squares = [divmod(cell, cols) for cell in path]
    (top, bottom), (left, right) = ((min(at), max(at)) for at in zip(*squares, strict=True))
    images = [squares, [(top + bottom - row, col) for row, col in squares]]
    images += [[(row, left + right - col) for row, col in image] for image in images]
    images += [[(top + col - left, left + row - top) for row, col in image] for image in images]
    lists = [[row * cols + col for row, col in image] for image in images if {*image} == {*squares}]
    lists += [cells[::-1] for cells in lists]
    starts = range(len(path) if closed else 1)
    return min(cells[at:] + cells[:at] for cells in lists for at in starts)
