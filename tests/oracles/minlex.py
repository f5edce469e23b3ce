"""The minlex form by trying all ways to move the cells, of which 9×9 has 3,359,232."""

from itertools import permutations, product

import numpy as np


def line_orders(bands, thickness):
    orders = [
        [
            thickness * band + line
            for band, lines in zip(outer, within, strict=True)
            for line in lines
        ]
        for outer in permutations(range(bands))
        for within in product(permutations(range(thickness)), repeat=bands)
    ]
    return np.array(orders, np.uint8)


def minlex(puzzle, box_rows=3, box_cols=3):
    """The least form, and how many moves give it."""
    size, sides = box_rows * box_cols, 2 if box_rows == box_cols else 1
    down, across = line_orders(box_cols, box_rows), line_orders(box_rows, box_cols)
    both = np.stack([puzzle.reshape(size, size), puzzle.reshape(size, size).T])
    side, rows, cols = np.indices((sides, len(down), len(across)), np.int16).reshape(3, -1)
    names, form = np.zeros((len(side), 10), np.uint8), []
    for row, col in product(range(size), repeat=2):
        digit = both[side, down[rows, row], across[cols, col]]
        move = np.arange(len(side))
        name = names[move, digit]
        name[(digit > 0) & (name == 0)] = max(form, default=0) + 1
        names[move, digit] = name
        form.append(name.min())
        side, rows, cols, names = (each[name == form[-1]] for each in (side, rows, cols, names))
    return np.array(form, np.uint8), len(side)
