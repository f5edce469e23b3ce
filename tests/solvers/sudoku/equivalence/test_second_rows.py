from itertools import permutations

import numpy as np

from gridwright_solvers.sudoku.equivalence.minlex.second_rows import (
    COLUMN_ORDERS,
    key_of,
    second_rows,
)
from tests.oracles.minlex import line_orders

NIBBLES = 16 ** np.arange(9)


def test_the_table_has_the_orders_that_trying_them_all_finds():
    shifts = np.array(list(permutations(range(9))))
    shifts = shifts[(shifts // 3 != np.arange(9) // 3).all(axis=1)]
    assert len(set(key_of(shifts @ NIBBLES))) == len(shifts) == 12_096

    table, orders, least_rows = second_rows(), line_orders(3, 3), set()
    places = orders.argsort(axis=1)
    for shift in shifts[::13]:
        rows = np.take_along_axis(places, shift[orders], axis=1) @ NIBBLES[::-1]
        start, swapped = table.starts[key_of(shift @ NIBBLES)]
        kind = start // COLUMN_ORDERS
        listed = table.orders[start : start + table.ties[kind]]
        assert sorted(listed) == sorted(orders[rows == rows.min()] @ NIBBLES)
        assert swapped == table.starts[key_of(shift.argsort() @ NIBBLES), 0]
        least_rows.add((rows.min(), kind))
    assert [kind for _, kind in sorted(least_rows)] == list(range(15))
