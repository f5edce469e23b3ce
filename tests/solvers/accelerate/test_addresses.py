import numpy as np

from gridwright_solvers.accelerate import lanes, masks
from gridwright_solvers.accelerate.jit import kernel
from tests.processors import PLAIN, printed_on


@kernel
def copy_lanes(vectors, index):
    lanes.store(vectors, 0, lanes.load(vectors, index))


@kernel
def copy_masks(vectors, index):
    masks.store(vectors, index, masks.load(vectors, 0))


def is_refused(copy, vectors, index):
    try:
        copy(vectors, index)
    except IndexError:
        return True
    return False


def refused_among_three():
    cases = [
        (copy_lanes, lanes.new_vectors(3)),
        (copy_lanes, lanes.new_wide_vectors(3)),
        (copy_masks, np.zeros((3, masks.LANES), np.int16)),
    ]
    return [[index for index in range(-1, 5) if is_refused(*case, index)] for case in cases]


def test_a_bounds_check_refuses_every_vector_outside_its_array():
    assert printed_on(PLAIN, refused_among_three) == str([[-1, 3, 4]] * 3)
