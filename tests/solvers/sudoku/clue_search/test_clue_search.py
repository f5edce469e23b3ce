import zlib
from itertools import combinations, permutations
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.sudoku.clue_search import cells
from gridwright_solvers.sudoku.clue_search.hitting import CLUES, LIVE, descend, root_branch
from gridwright_solvers.sudoku.clue_search.puzzles import ClueSearch
from gridwright_solvers.sudoku.clue_search.refuting import Refuter, refute
from gridwright_solvers.sudoku.clue_search.unavoidable import COMPLETE_UP_TO, unavoidable_sets
from gridwright_solvers.sudoku.counting.distinct import distinct_grids
from gridwright_solvers.sudoku.shapes import CLASSIC, Shape, from_text
from gridwright_solvers.sudoku.solving import solve
from tests.oracles.census import all_4x4_grids, differences_4x4, full_grids, unique_puzzles_4x4
from tests.processors import PLAIN, printed_on

FOUR, SIX = Shape(2, 2), Shape(2, 3)
GRID = from_text(
    "675429381948351672321687549712936854534872196896145723487213965263598417159764238"
)


def as_sets(words, count=128):
    return [frozenset(np.flatnonzero(row).tolist()) for row in cells.unpacked(words, count)]


def as_words(sets):
    return cells.packed(np.array([[cell in each for cell in range(128)] for each in sets], bool))


def puzzles_in(grid, shape, clues):
    search = ClueSearch.of(np.array(grid, np.uint8), shape, clues)
    return found_on(search, search.branches(20))


def found_on(search, branches):
    return [tuple(row) for found in search.puzzles(branches) for row in found.puzzles.tolist()]


def minimal(sets):
    kept = []
    for each in sorted(sets, key=len):
        if not any(other <= each for other in kept):
            kept.append(each)
    return set(kept)


def test_unavoidable_sets_of_4x4_are_the_least_differences_from_other_grids():
    for grid in full_grids(2, 2):
        found = as_sets(unavoidable_sets(np.array(grid, np.uint8), FOUR))
        assert sorted(found, key=sorted) == sorted(minimal(differences_4x4(grid)), key=sorted)


@pytest.mark.slow
def test_no_small_unavoidable_set_of_a_6x6_grid_is_missed():
    grid, others = distinct_grids(SIX)[20], np.array(full_grids(2, 3), np.uint8)
    small = set()
    for names in np.array(list(permutations(range(1, 7))), np.uint8):
        differing = others != names[grid - 1]
        near = differing[differing.sum(axis=1, dtype=np.uint8) <= COMPLETE_UP_TO]
        small |= {frozenset(np.flatnonzero(row).tolist()) for row in near if row.any()}
    found = as_sets(unavoidable_sets(grid, SIX))
    assert {each for each in found if len(each) <= COMPLETE_UP_TO} == minimal(small)


def test_unavoidable_sets_of_9x9_are_unavoidable_and_minimal():
    grid = solve(np.zeros((1, 81), np.uint8)).first[0]
    blanks = cells.unpacked(unavoidable_sets(grid, CLASSIC), 81)
    assert (solve(grid * ~blanks).counts == 2).all()
    sets, restored = np.nonzero(blanks)
    fewer = blanks[sets] & (np.arange(81) != restored[:, None])
    assert (solve(grid * ~fewer).counts == 1).all()


@given(st.integers(0, 2**32), st.integers(1, 200), st.integers(1, 10), st.integers(0, 9))
def test_hitting_sets_agree_with_trying_every_set_of_clues(seed, count, clues, split):
    random = np.random.default_rng(seed)
    ground = random.choice(81, 13, replace=False).tolist()
    sets = [set(random.choice(ground, random.integers(2, 9)).tolist()) for _ in range(count)]
    root = root_branch(81)
    root[0, LIVE] = as_words([ground])[0]
    words = as_words(sets)
    branches = np.concatenate(list(descend(words, root, clues, split % clues)))
    found = as_sets(np.concatenate(list(descend(words, branches, clues, clues)))[:, CLUES])
    chosen = map(frozenset, combinations(ground, clues))
    expected = [each for each in chosen if all(each & other for other in sets)]
    assert sorted(found, key=sorted) == sorted(expected, key=sorted)


@kernel
def refuted(sets, live, left, refuter):
    return refute(sets, live, left, refuter)


@pytest.mark.parametrize("seed", range(30))
def test_exactly_the_numbers_of_clues_that_are_too_few_are_refuted(seed):
    random = np.random.default_rng(seed)
    ground, live = random.choice(128, 18, replace=False), np.arange(1 << 16, dtype=np.uint32)
    sizes = random.integers(3 + seed % 3, 9, random.integers(1, 700))
    sets = [random.choice(18, size, replace=False) for size in sizes]
    for each in sets:  # the last two cells of the ground are dead
        live = live[live & (1 << each).sum() > 0]
    fewest = np.bitwise_count(live).min()
    words, refuter = as_words([set(ground[each]) for each in sets]), Refuter.new(len(sets))
    alive = tuple(as_words([set(ground[:16])])[0].tolist())
    assert [refuted(words, alive, left, refuter)[0] for left in range(24)] == [
        left < fewest for left in range(24)
    ]


def test_skipping_subtrees_changes_neither_the_hitting_sets_nor_their_order():
    search = ClueSearch.of(GRID, CLASSIC, 17)
    roots = search.branches(500)[:12]
    nearly = np.concatenate(list(descend(search.sets, roots, 17, 16)))  # this skips nothing
    skipping, plain = (
        np.concatenate(list(descend(search.sets, each, 17, 17)))[:, CLUES]
        for each in (roots, nearly)
    )
    assert len(plain) > 0
    assert np.array_equal(skipping, plain)


def portions():
    """The size and checksum of each portion of two searches: one sparse, and one that is rich."""
    sparse, rich = ClueSearch.of(GRID, CLASSIC, 17), ClueSearch.of(distinct_grids(SIX)[0], SIX, 10)
    return [
        (len(portion), zlib.crc32(portion))
        for search, roots in ((sparse, sparse.branches(500)[:60]), (rich, root_branch(SIX.cells)))
        for portion in descend(search.sets, roots, search.clues, search.clues)
        if len(portion)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "processor",
    [
        PLAIN,
        pytest.param({"GRIDWRIGHT_LANES": "8"}, marks=pytest.mark.long),
    ],
    ids=["4 lanes, no AVX, bounds checked", "8 lanes"],
)
def test_every_processor_gives_the_same_portions(processor):
    assert printed_on(processor, portions) == str(expected := portions())
    assert len(expected) > 2


def test_a_search_is_cut_as_stored_searches_were():
    search = ClueSearch.of(GRID, CLASSIC, 17)
    stored = search.sets, search.branches(500)
    assert [zlib.crc32(each.astype("<i8").tobytes()) for each in stored] == [3852854116, 1534265648]
    assert round(search.outlook().work) == 194_042_218


def test_a_search_that_outlasts_one_call_loses_nothing():
    sets = as_words([{0, 70}])
    found = np.concatenate(list(descend(sets, root_branch(81), 4, 4)))[:, CLUES]
    assert len(np.unique(found, axis=0)) == len(found) == comb(81, 4) - comb(79, 4)


@pytest.mark.slow
def test_every_4x4_grid_agrees_with_brute_force():
    with_four = 0
    for grid in all_4x4_grids():
        assert puzzles_in(grid, FOUR, 3) == []
        found = puzzles_in(grid, FOUR, 4)
        assert sorted(found) == sorted(unique_puzzles_4x4(grid, 4))
        with_four += len(found)
    assert with_four == 25_728


@pytest.mark.parametrize("clues", [1, 5, 9, 15, 16])
def test_puzzles_with_clues_to_spare_are_listed_too(clues):
    grid = full_grids(2, 2)[3]
    assert sorted(puzzles_in(grid, FOUR, clues)) == sorted(unique_puzzles_4x4(grid, clues))


@pytest.mark.parametrize("clues", [6, 9, 13])
def test_branches_cut_to_unequal_depths_cover_the_search_once(clues):
    grid = full_grids(2, 2)[3]
    search = ClueSearch.of(np.array(grid, np.uint8), FOUR, clues)
    branches = search.branches(10, heaviest=0.02)
    assert len(set(cells.sizes(branches[:, CLUES]))) > 1
    assert sorted(found_on(search, branches)) == sorted(unique_puzzles_4x4(grid, clues))


@pytest.mark.parametrize("blanks", [1, 3])
def test_the_outlook_holds_where_nearly_every_cell_is_a_clue(blanks):
    grid = solve(np.zeros((1, 81), np.uint8)).first[0]
    outlook, puzzles = ClueSearch.of(grid, CLASSIC, 81 - blanks).outlook(), comb(81, blanks)
    assert puzzles / 4 < outlook.puzzles < puzzles * 4


def test_6x6_needs_eight_clues():
    grids = distinct_grids(SIX)
    assert not any(puzzles_in(grid, SIX, 7) for grid in grids)
    assert any(puzzles_in(grid, SIX, 8) for grid in grids)


def seventeen(reference_data, line):
    lines = (reference_data / "sudoku/solve/17-clue.txt").read_text().splitlines()
    puzzle = from_text([each for each in lines if not each.startswith("#")][line])
    return puzzle, solve(puzzle[None]).first[0]


@pytest.mark.parametrize("line", [0, 100, 1000])
def test_a_17_clue_puzzle_is_found_on_its_branch(reference_data, line):
    puzzle, grid = seventeen(reference_data, line)
    search = ClueSearch.of(grid, CLASSIC, 17)
    branches, shown = search.branches(2000), cells.packed(puzzle[None] > 0)
    clues, live = branches[:, CLUES], branches[:, LIVE]
    holding = branches[((clues & ~shown) | (shown & ~clues & ~live) == 0).all(axis=1)]
    assert len(holding) == 1
    assert tuple(puzzle.tolist()) in found_on(search, holding)


@pytest.mark.long
@pytest.mark.parametrize("line", [0, 100, 1000])
def test_a_whole_search_finds_the_17_clue_puzzle(reference_data, line):
    puzzle, grid = seventeen(reference_data, line)
    assert tuple(puzzle.tolist()) in puzzles_in(grid, CLASSIC, 17)
