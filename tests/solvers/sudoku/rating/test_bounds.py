"""No position takes a kernel beyond its arrays, and the steps do not depend on the processor."""

import hashlib

import numpy as np
import pytest

from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.techniques import FIRST_TOP
from tests.processors import PLAIN, printed_on
from tests.solvers.sudoku.rating.examples import PUZZLES


def digest_of_steps():
    """Of puzzles, and of pencil marks from two digits a cell to all nine, sound or not."""
    random, cell = np.random.default_rng(1), np.arange(81)
    truth = (cell // 9 * 3 + cell // 27 + cell) % 9
    others = (truth + random.integers(1, 9, (60, 81))) % 9
    crowded = random.random(others.shape) < np.linspace(0, 1, len(others))[:, None]
    sound = np.where(crowded, 0b111_111_111, 1 << truth | 1 << others)
    unsound = np.where(random.random(sound.shape) < 0.05, sound ^ 1 << truth, sound)
    marks = np.concatenate([sound, unsound]).astype(np.int16)
    digest = hashlib.sha256()

    def watch(_, board):
        step = board["step"]
        for field in "technique", "rating", "placed", "removed":
            digest.update(step[field].tobytes())
        digest.update(step["proof"][: step["proof_size"]].tobytes())

    rate(PUZZLES, watch=watch, top=FIRST_TOP)
    rate(np.zeros(marks.shape, np.uint8), watch=watch, marks=marks, top=FIRST_TOP, most_steps=40)
    return digest.hexdigest()


@pytest.mark.slow
def test_a_processor_without_avx_takes_the_same_steps_within_bounds():
    assert printed_on(PLAIN, digest_of_steps) == digest_of_steps()
