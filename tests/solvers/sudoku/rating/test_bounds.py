"""No position takes a kernel beyond its arrays, and the steps do not depend on the processor."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gridwright_solvers.sudoku.rating.ladder import rate
from gridwright_solvers.sudoku.rating.techniques import FIRST_TOP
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
    script = "from tests.solvers.sudoku.rating.test_bounds import *; print(digest_of_steps())"
    plain = {"GRIDWRIGHT_LANES": "4", "NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | plain, cwd=Path(__file__).parents[4]
    )
    assert printed.decode().strip() == digest_of_steps()
