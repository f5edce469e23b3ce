"""Every tour is as likely as any other, by published counts, the census and a figure of Knuth."""

from functools import cache
from math import comb

import numpy as np
import pytest

from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check.corpora import are_moves
from gridwright_solvers.knight.construct.choose import find_tour
from gridwright_solvers.knight.counting.count import count_tours
from gridwright_solvers.knight.counting.sweep import Tours
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.sampling.backbite import make_chain, run_chains
from gridwright_solvers.knight.sampling.paths import canonical
from gridwright_solvers.knight.sampling.sampler import draw_tours

SIGMAS = 4
slow, long = pytest.mark.slow, pytest.mark.long


def drawn(sides, count, closed=False, start=None):
    return draw_tours(Request(Board(sides), start, closed=closed), 1, np.arange(count))


def fingerprints(paths):
    weights = np.random.default_rng(0).integers(0, 2**64, paths.shape[1], np.uint64)
    return np.einsum("ij,j->i", paths, weights, dtype=np.uint64, casting="unsafe")


def cycles(paths):
    """A number for each closed tour that is the same from any square and in either direction."""
    moves = np.random.default_rng(0).integers(0, 2**63, (paths.shape[1],) * 2, np.uint64)
    return (moves + moves.T)[paths, np.roll(paths, 1, axis=1)].sum(axis=1)


def assert_fits(found, expected):
    """Pearson's chi-square, from both sides: a corpus that is too even is not random either."""
    freedom = len(found) - 1
    chi_square = ((found - expected) ** 2 / expected).sum()
    assert abs(chi_square - freedom) < SIGMAS * (2 * freedom) ** 0.5


def assert_uniform(keys, kinds):
    _, found = np.unique(keys, return_counts=True)
    assert len(found) <= kinds
    assert_fits(np.pad(found, (0, kinds - len(found))), len(keys) / kinds)


def assert_share(flags, share):
    assert abs(flags.mean() - share) < SIGMAS * (share * (1 - share) / len(flags)) ** 0.5


@pytest.mark.parametrize(
    ("start", "count"),
    [
        (None, 50_000),
        pytest.param((2, 3), 200_000, marks=slow),
        pytest.param(None, 3_000_000, marks=long),
    ],
)
def test_the_closed_tours_of_6x6(start, count):
    assert_uniform(cycles(drawn((6, 6), count, True, start)), 9862)


@slow
def test_a_closed_tour_begins_anywhere_and_runs_either_way():
    assert_uniform(fingerprints(drawn((6, 6), 300_000, True)), 9862 * 36 * 2)
    assert_uniform(fingerprints(drawn((6, 6), 100_000, True, (0, 1))), 9862 * 2)


@pytest.mark.parametrize(
    ("start", "tours"), [(None, 1728), ((0, 0), 304), ((2, 2), 64), ((1, 3), 56)]
)
def test_the_tours_of_5x5(start, tours):
    assert_uniform(fingerprints(drawn((5, 5), 20 * tours, start=start)), tours)


@pytest.mark.parametrize(
    ("sides", "closed", "start"),
    [
        ((3, 4), False, None),
        ((9, 3), False, (0, 0)),
        ((3, 14), True, None),
        ((4, 5), False, None),
        pytest.param((6, 4), False, (1, 3), marks=slow),
        pytest.param((5, 6), False, None, marks=slow),
        pytest.param((5, 8), True, None, marks=slow),
    ],
)
def test_narrow_boards_against_the_census(sides, closed, start):
    tours = count_tours(Tours(Board(sides), closed, start)) * (1 if closed or start else 2)
    paths = drawn(sides, max(2000, 4 * tours), closed, start)
    assert_uniform(cycles(paths) if closed else fingerprints(paths), tours)


@cache
def tours_from(sides, start):
    return count_tours(Tours(Board(sides), False, start))


@long
@pytest.mark.parametrize("sides", [(3, 60), (4, 30), (5, 9), (6, 6), (6, 7)])
def test_open_tours_begin_where_the_census_says(sides):
    """The first two have more tours than a word can count."""
    board, paths = Board(sides), drawn(sides, 200_000)
    folded = (
        tuple(map(min, square, np.subtract(sides, square) - 1)) for square in np.ndindex(sides)
    )
    tours = np.array([tours_from(sides, tuple(map(int, square))) for square in folded], float)
    found = np.bincount(paths[:, 0], minlength=board.cells)
    assert not found[tours == 0].any()
    assert_fits(found[tours > 0], tours[tours > 0] / tours.sum() * len(paths))


@long
def test_the_open_tours_of_6x6():
    assert_uniform(fingerprints(drawn((6, 6), 4_000_000)), 6_637_920)


@pytest.mark.parametrize(
    "start", [pytest.param((2, 2), marks=slow), pytest.param((0, 0), marks=long)]
)
def test_the_open_tours_of_6x6_from_a_start(start):
    tours = {(2, 2): 52_662, (0, 0): 524_486}[start]
    assert_uniform(fingerprints(drawn((6, 6), 4 * tours, start=start)), tours)


@long
def test_tours_of_7x7_repeat_as_often_as_their_number_says():
    """Were some share of them out of reach, the others would repeat the more."""
    paths = drawn((7, 7), 3_000_000)
    _, found = np.unique(fingerprints(canonical(Board((7, 7)), paths, False)), return_counts=True)
    pairs, forms = (found * (found - 1) // 2).sum(), 165_575_218_320 / 16
    expected = comb(len(paths), 2) / forms
    assert abs(pairs - expected) < SIGMAS * expected**0.5


@long
def test_the_share_of_8x8_tours_that_can_be_closed():
    paths = drawn((8, 8), 1_000_000)
    share = 13_267_364_410_532 * 64 * 2 / 19_591_828_170_979_904
    assert_share(are_moves(Board((8, 8)), paths[:, 0], paths[:, -1]), share)


@long
def test_knuths_share_of_closed_8x8_tours_with_all_28_wedges():
    """A wedge is the pair of directions in which a square's two moves leave it."""
    paths = drawn((8, 8), 1_000_000, closed=True).astype(np.int8)
    directions = np.array([-17, -15, -10, -6, 6, 10, 15, 17], np.int8)
    ends = (np.searchsorted(directions, np.roll(paths, by, axis=1) - paths) for by in (1, -1))
    one, other = (end.astype(np.uint8) for end in ends)
    wedges = np.uint64(1) << (8 * np.minimum(one, other) + np.maximum(one, other))
    assert_share(np.bitwise_count(np.bitwise_or.reduce(wedges, axis=1)) == 28, 0.02096)


@long
@pytest.mark.parametrize(
    ("sides", "closed"), [((6, 32), False), ((6, 32), True), ((16, 16), True), ((32, 32), False)]
)
def test_a_larger_board_forgets_its_first_tour(sides, closed):
    """No count is known there. Chains four times as long keep no fewer of its moves."""
    board = Board(sides)
    first = np.array([board.index(square) for square in find_tour(Request(board, closed=closed))])
    chain, kept = make_chain(board, first, closed, None), []
    for seed, rounds in enumerate([chain.blind_rounds, 4 * chain.blind_rounds]):
        paths = run_chains(
            chain._replace(blind_rounds=rounds), seed, np.arange(10**6 // len(first))
        )
        kept.append((abs(np.diff(np.argsort(paths)[:, first])) == 1).sum(axis=1))
    error = np.sqrt(np.var(kept, axis=1).sum() / len(paths))
    assert abs(kept[0].mean() - kept[1].mean()) < SIGMAS * error
