import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright_solvers.errors import Impossible, Undecided
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.check.corpora import broken_rules, least_forms
from gridwright_solvers.knight.construct.choose import find_tour, tour_exists
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.sampling.backbite import make_chain, run_chains
from gridwright_solvers.knight.sampling.paths import canonical, symmetries
from gridwright_solvers.knight.sampling.sampler import draw_tours
from tests.oracles import sampling as oracle
from tests.processors import PLAIN, printed_on


def ask(rows, cols, closed=False, start=None):
    return Request(Board((rows, cols)), start, closed=closed)


GIRAFFE = Request(Board((10, 10), leaper=(1, 4)), (2, 3), closed=True)
RING = Request(Board((8, 8)).without([(3, 3), (3, 4), (4, 3), (4, 4)]), closed=True)
LOPSIDED = Request(Board((6, 6)).without([(0, 1), (2, 2)]))
OFF_CENTRE = Request(Board((7, 8)).without(at for at in np.ndindex(7, 8) if at[0] < 1 or at[1] > 5))


def is_sound(request, paths):
    return not np.any(list(broken_rules(request, paths).values()))


@pytest.mark.parametrize(
    ("request_", "digest"),
    [
        (ask(8, 8), "97679944e6c8ffc9"),
        (ask(8, 8, closed=True), "9503415c5a339a48"),
        (ask(7, 9, start=(2, 4)), "64657b518e950322"),
        (ask(5, 5), "5b57fea14f737cb4"),
        (ask(3, 100, closed=True, start=(1, 7)), "23291d0488e1b41a"),
        pytest.param(ask(9, 4, start=(0, 3)), "e69d5bd752e83ebc", marks=pytest.mark.slow),
        pytest.param(ask(17, 32), "0d4f0d41bca83570", marks=pytest.mark.slow),
        pytest.param(ask(33, 34, closed=True), "8fd63bb622ba9b7e", marks=pytest.mark.slow),
        (GIRAFFE, "0a8b8f4769228df5"),
        (RING, "3a2d35d907844087"),
    ],
)
def test_stored_corpora_keep_their_tours(request_, digest):
    paths = draw_tours(request_, 7, np.arange(20))
    assert is_sound(request_, paths)
    assert hashlib.sha256(paths.astype("<i4").tobytes()).hexdigest()[:16] == digest


@pytest.mark.parametrize("request_", [ask(6, 6), ask(6, 7, True), ask(7, 7, start=(1, 3))])
def test_chains_side_by_side_agree_with_one_on_a_list(request_):
    board, start = request_.board, request_.start and request_.board.index(request_.start)
    first = np.array([board.index(square) for square in find_tour(request_)])
    chain = make_chain(board, first, request_.closed, start)
    paths = run_chains(chain, 3, np.arange(600))
    for id in 0, 255, 256, 599:
        assert paths[id].tolist() == oracle.backbite(chain, 3, id)


@pytest.mark.parametrize("request_", [ask(8, 8), ask(3, 12, True), RING])
def test_a_tour_depends_on_its_seed_and_id_alone(request_):
    paths, some = draw_tours(request_, 1, np.arange(700)), np.array([699, 3, 300])
    assert (draw_tours(request_, 1, some) == paths[some]).all()
    assert (draw_tours(request_, 2, some) != paths[some]).any(axis=1).all()


def test_a_tour_that_is_not_found_is_named_and_no_budget_is_asked_for(monkeypatch):
    monkeypatch.setattr("gridwright_solvers.knight.join.joiner.default_budget", lambda _: 1)
    with pytest.raises(Undecided, match="Tour 5 of 10x10") as undecided:
        draw_tours(GIRAFFE, 1, np.array([5]))
    assert "`budget`" not in str(undecided.value)


@settings(max_examples=20)
@given(st.sampled_from([3, 6, 7]), st.integers(6, 9), st.booleans(), st.data())
def test_any_request_gives_sound_tours_or_has_none(rows, cols, closed, data):
    start = data.draw(st.none() | st.tuples(st.integers(0, rows - 1), st.integers(0, cols - 1)))
    request = ask(rows, cols, closed, start)
    if tour_exists(request):
        assert is_sound(request, draw_tours(request, 0, np.arange(10)))
    else:
        with pytest.raises(Impossible):
            draw_tours(request, 0, np.arange(10))


@pytest.mark.parametrize(
    "request_",
    [ask(5, 5), ask(3, 10, True), ask(6, 6, True), ask(6, 7), RING, LOPSIDED, OFF_CENTRE],
)
def test_the_canonical_form_is_the_least(request_):
    board, closed = request_.board, request_.closed
    paths = draw_tours(request_, 1, np.arange(30))
    expected = [oracle.least_form(board, path, closed) for path in paths.tolist()]
    assert canonical(board, paths, closed).tolist() == expected
    assert least_forms(board, paths, closed).tolist() == expected


@pytest.mark.parametrize(("request_", "count"), [(RING, 8), (LOPSIDED, 1), (OFF_CENTRE, 8)])
def test_a_shape_has_only_its_own_symmetries(request_, count):
    assert len(symmetries(request_.board)) == count


def test_the_closed_tours_of_6x6_have_the_published_number_of_forms():
    request = ask(6, 6, closed=True)
    forms = canonical(request.board, draw_tours(request, 1, np.arange(40_000)), closed=True)
    assert len({form.tobytes() for form in forms}) == 1245


def by_each_method():
    requests = ask(8, 8, True), ask(7, 7, start=(1, 3)), ask(16, 17), ask(3, 100)
    paths = [(request, draw_tours(request, 7, np.arange(300))) for request in requests]
    forms = [canonical(request.board, found, request.closed) for request, found in paths]
    return hashlib.sha256(b"".join([*(found for _, found in paths), *forms])).hexdigest()


@pytest.mark.slow
def test_a_processor_without_avx_gives_the_same_tours_within_bounds():
    assert printed_on(PLAIN, by_each_method) == by_each_method()
