import hashlib
from itertools import combinations

import numpy as np
import pytest

from gridwright_solvers.errors import JobFailed
from gridwright_solvers.sudoku.nine.generate import confirm, generate
from gridwright_solvers.sudoku.nine.solve import count_solutions, solve
from gridwright_solvers.sudoku.shapes import to_text
from tests.oracles import nine as oracle
from tests.processors import PLAIN, printed_on

# Stored corpora are promised to be reproducible. If these change, the change is the fault.
GOLDEN_FIRST_ROW = (
    "82...73.....41..9.1...6.......2.........3.7.4...1....8..5.4..1..7..95..2.3....4.."
)
GOLDEN_DIGEST = "b0011b4609e9651581743db182c168157a898f2d22172fc5632ad199594b0d48"


def digest(arrays):
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def fingerprint():
    """The golden corpus, and the parts of a search that depend on how it guesses."""
    made = generate(7, 0, 3000)
    loosened = made.puzzles * (np.arange(81) >= 9)
    counts = count_solutions(loosened[:40], 500).sum()
    return f"{digest(made)} {digest(solve(loosened, 50, budget=60))} {counts}"


def test_the_golden_corpus():
    made = generate(7, 0, 3000)
    assert to_text(made.puzzles[0]) == GOLDEN_FIRST_ROW
    assert digest(made) == GOLDEN_DIGEST


@pytest.mark.parametrize(
    "processor",
    [
        PLAIN,
        pytest.param({"GRIDWRIGHT_LANES": "8"}, marks=pytest.mark.long),
        {"GRIDWRIGHT_LANES": "16"},
    ],
    ids=["4 lanes, no AVX, bounds checked", "8 lanes", "16 lanes"],
)
def test_every_processor_gives_the_same_results(processor):
    assert printed_on(processor, fingerprint) == fingerprint()


def test_a_row_depends_on_its_seed_and_id_alone():
    whole = generate(8, 0, 20_000)
    for first, count in [(0, 1), (16_380, 10), (19_000, 1000)]:
        assert digest(generate(8, first, count)) == digest(a[first:][:count] for a in whole)


def test_neighbouring_seeds_and_far_ids_share_no_grid():
    batches = [generate(seed, first, 300) for seed in range(4) for first in (0, 2**32, 2**62)]
    grids = np.concatenate([batch.solutions for batch in batches])
    assert len(np.unique(grids, axis=0)) == len(grids)


def test_the_oracle_finds_them_unique_and_minimal():
    for puzzle, solution in zip(*generate(9, 10**12, 3), strict=True):
        assert oracle.solves(solution, puzzle)
        assert oracle.count(puzzle) == 1
        assert oracle.is_minimal(puzzle)


def test_grids_are_close_to_uniform():
    puzzles, solutions = generate(10, 0, 9000)
    for digit in range(1, 10):
        assert abs((solutions == digit).sum(axis=0) - 1000).max() < 140
    grids = solutions.reshape(-1, 9, 9)
    across, down = rectangles(grids), rectangles(grids.transpose(0, 2, 1))
    assert abs(across - down) < 0.15
    assert 11.1 < across + down < 11.9
    assert 24.3 < np.count_nonzero(puzzles) / 9000 < 24.5


def rectangles(grids):
    """The mean number of unavoidable sets of four cells that lie within a band."""
    total = 0
    for a, b in combinations(range(9), 2):
        if a // 3 == b // 3:
            same = grids[:, a, :, None] == grids[:, b, None, :]
            total += (same & same.transpose(0, 2, 1)).sum() // 2
    return total / len(grids)


def test_a_wrong_puzzle_is_stopped():
    puzzles, solutions = generate(11, 0, 5)
    with pytest.raises(JobFailed):
        confirm(puzzles, solutions[::-1])
    puzzles[3, puzzles[3].argmax()] = 0
    with pytest.raises(JobFailed, match=to_text(puzzles[3])):
        confirm(puzzles, solutions)
