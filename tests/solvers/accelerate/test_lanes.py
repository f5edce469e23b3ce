import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.accelerate.lanes import (
    WIDE,
    WIDTH,
    broadcast,
    lane_of,
    load,
    new_vectors,
    new_wide_vectors,
    nonzero,
    store,
    zeros,
)

words = arrays(np.uint32, WIDTH, elements=st.sampled_from([0, 2**32 - 1]) | st.integers(0, 2**31))


@kernel
def calculate(vectors):
    a, b = load(vectors, 0), load(vectors, 1)
    store(vectors, 2, (a & b | ~a ^ 5) + b)
    store(vectors, 3, (7 - a << 3) - (b >> 9))
    a |= broadcast(1 << 31)
    store(vectors, 4, a)
    return nonzero(b)


@given(words, words)
def test_each_lane_computes_what_numpy_does(a, b):
    vectors = new_vectors(5)
    rows = vectors.reshape(5, WIDTH)
    rows[:2] = a, b
    flags = calculate(vectors)
    expected = [(a & b | ~a ^ 5) + b, (7 - a << 3) - (b >> 9), a | 1 << 31]
    assert np.array_equal(rows[2:], expected)
    assert flags == sum(1 << lane for lane in range(WIDTH) if b[lane])


@kernel
def copy_lane_and_subtract(vectors, source, target):
    for index in range(2):
        lane_of(vectors, target)[index] = lane_of(vectors, source)[index]
    store(vectors, 2, zeros(vectors) - load(vectors, 0) + ~load(vectors, 1))
    return nonzero(load(vectors, 0) & 1)


def test_wide_vectors_are_rows_and_their_lanes_are_columns():
    vectors = new_wide_vectors(3)
    vectors[:] = np.random.default_rng(1).integers(0, 2**32, (3, WIDE))
    a, b = expected = vectors[:2].copy()
    expected[:, 1] = expected[:, WIDE - 1]
    flags = copy_lane_and_subtract(vectors, WIDE - 1, 1)
    assert np.array_equal(vectors, [a, b, ~b - a])
    assert flags == sum(1 << lane for lane in range(WIDE) if a[lane] & 1)


def test_vectors_start_on_a_cache_line():
    assert all(new_vectors(count).ctypes.data % 64 == 0 for count in range(1, 20))
