from itertools import pairwise

import pytest

from gridwright_solvers.errors import Impossible
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.join.joiner import Joiner
from tests.solvers.knight.join.shapes import drawn

CHESS = Board((8, 8))
CLOSED = {"closed": True}
DIAMOND = [(2, 2), (3, 4), (5, 5), (4, 3), (2, 2)]
DIAGONALS = drawn(".#.#.", "#.#.#", ".#.#.", "#.#.#", ".#.#.", leaper=(1, 1))

REASONS = [
    (Board((3, 3)), {}, "no tour of 3x3. The knight has no move from 1,1."),
    (Board((8, 8), leaper=(1, 3)), {}, "from 0,0 to 0,1: the squares fall into 2 regions"),
    (CHESS.without([(0, 0)]), CLOSED, "32 squares have the colour of 0,1 and 31 have the other"),
    (CHESS.without([(0, 0), (7, 7)]), {}, "at most one more of either. But 32 squares"),
    (CHESS.without([(0, 0)]), {"end": (1, 1)}, "have the first colour, unlike 1,1."),
    (CHESS, {"start": (0, 0), "end": (1, 1)}, "differ in colour, unlike 0,0 and 1,1."),
    (DIAGONALS, {}, "9 squares have the stripe of 0,0 and 4 have the other"),
    (CHESS.without([(1, 2), (4, 4)]), CLOSED, "The square 0,0 has one move"),
    (CHESS.without([(1, 2), (1, 5)]), {"start": (3, 3)}, "0,0 and 0,7, but only one end is free"),
    (Board((3, 6)), CLOSED, "5 squares 0,0; 0,4; 1,1; 1,5 and 2,0 need 10 moves.* only 9."),
    (Board((3, 6)), {}, "need 11 moves, allowing for the ends.* only 10."),
    (Board((4, 4)), CLOSED, "none joins the 4 squares 0,0; 1,2; 2,1 and 3,3 to the rest"),
    (Board((4, 500)), CLOSED, "none joins the 1,000 squares 0,0; 0,2; .* and 993 others"),
    (Board((3, 8)), CLOSED, "An exact search has ruled out every possibility"),
    (CHESS, {"given": list(pairwise(DIAMOND))}, "close a loop of the 4 squares 2,2; 3,4; 4,3 and"),
    (
        CHESS,
        {"given": [((3, 3), other) for other in [(1, 2), (2, 1), (5, 4)]]},
        "has the given moves. Too many given moves meet at 3,3",
    ),
    (
        CHESS,
        {"closed": True, "given": [((1, 2), (3, 3)), ((1, 2), (3, 1))]},
        "The square 0,0 needs 2 more moves.* room for only 1.",
    ),
    (
        Board((3, 10)),
        {"closed": True, "start": (0, 2), "end": (2, 3)},
        "no closed tour of 3x10 that has these ends",
    ),
    (
        CHESS,
        {"closed": True, "start": (2, 2), "end": (4, 3), "given": list(pairwise(DIAMOND[:4]))},
        "The given moves and the ends close a loop of the 4 squares",
    ),
    (
        CHESS,
        {"closed": True, "start": (3, 4), "end": (1, 5), "given": list(pairwise(DIAMOND[:3]))},
        "meet at 3,4: an end has one at most",
    ),
]


@pytest.mark.parametrize(("board", "asked", "reason"), REASONS, ids=[case[2] for case in REASONS])
def test_a_proof_is_given_in_words(board, asked, reason):
    with pytest.raises(Impossible, match=reason):
        Joiner(board, **asked).tour()
