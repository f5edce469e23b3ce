import pytest

from gridwright_solvers.errors import Impossible, Undecided
from gridwright_solvers.knight.construct import sub_board
from gridwright_solvers.knight.construct.sub_board import SubBoard, knight_graph
from gridwright_solvers.knight.small_paths import hamilton
from tests.oracles.plans import is_tour


def test_compiled_and_interpreted_searches_find_the_same_paths():
    puzzles = [SubBoard((6, side), (0, 0), (row, 1)) for side in (6, 7, 9) for row in (0, 2, 4)]
    hamilton.compiled_search.cache_clear()
    interpreted = list(map(sub_board.search, puzzles))
    assert hamilton.compiled_search.cache_info().currsize == 0
    hamilton.compiled_search()
    assert list(map(sub_board.search, puzzles)) == interpreted


def test_detours_are_taken_in_order():
    detours = ((1, 0), (4, 0)), ((1, 7), (4, 7))
    for forced in detours, tuple(pair[::-1] for pair in detours[::-1]):
        path = sub_board.search(SubBoard((8, 8), (3, 3), (3, 4), forced, in_order=True))
        a, b, c, d = (path.steps[square] for pair in forced for square in pair)
        assert (a + 1, c + 1) == (b, d)
        assert b < c


def test_no_path_and_no_budget_are_told_apart():
    with pytest.raises(Impossible, match="exhaustive"):
        sub_board.search(SubBoard((4, 4), (0, 0), (0, 1)))
    with pytest.raises(Undecided):
        hamilton.find_path(knight_graph((8, 8)), (0, 0), (0, 2), budget=1000)


@pytest.mark.parametrize("damage", [b"", b"junk", b"0\n[[0,0]]", None])
def test_the_cache_never_changes_the_answer(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("GRIDWRIGHT_CACHE", str(tmp_path))
    puzzle, solve = SubBoard((6, 7), (2, 2), (0, 1)), sub_board.solve.__wrapped__
    fresh = solve(puzzle)
    assert is_tour(fresh.squares, (6, 7))
    (entry,) = (tmp_path / "sub-boards").iterdir()
    if damage is None:
        monkeypatch.setattr(sub_board, "search", lambda _: pytest.fail("searched again"))
    else:
        entry.write_bytes(damage)
    assert solve(puzzle) == fresh
