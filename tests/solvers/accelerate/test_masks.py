import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.accelerate.masks import (
    LANES,
    in_every_lane,
    lanes_with_any,
    load,
    padded,
    repeated,
    store,
    where_any,
    without_lowest,
)


@kernel
def combine(given, results, mask):
    masks = load(given, 1)
    store(results, 0, masks ^ repeated(mask))
    store(results, 1, without_lowest(masks))
    store(results, 2, where_any(masks))
    return lanes_with_any(masks), in_every_lane(masks)


@given(arrays(np.int16, (2, LANES)), st.integers(-(2**15), 2**15 - 1))
def test_each_lane_behaves_as_in_numpy(given, mask):
    masks, results = given[1], np.zeros((3, LANES), np.int16)
    lanes, common = combine(given, results, mask)
    np.testing.assert_array_equal(results, [masks ^ mask, masks & masks - 1, -1 * (masks != 0)])
    assert lanes == sum(1 << lane for lane in np.flatnonzero(masks).tolist())
    assert common == np.bitwise_and.reduce(masks.view(np.uint16))


def test_a_table_is_padded_to_whole_vectors():
    table = padded(np.ones((2, LANES + 1)))
    assert table.shape == (2, 2 * LANES)
    assert table.sum(axis=0).tolist() == [2] * (LANES + 1) + [0] * (LANES - 1)
