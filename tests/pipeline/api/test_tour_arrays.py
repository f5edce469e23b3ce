"""A tour as a sequence and as an array, and its lookups of whole arrays."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gridwright
from gridwright import BadInput, knight

SMALL = [
    {"board": "1x1"},
    {"board": "37x45", "start": (11, 21), "end": (12, 22)},
    {"board": "37x45", "start": (11, 21), "end": (12, 22), "seed": 3},
    {"board": "30x31", "closed": True, "seed": 4},
    {"board": "41x41", "method": "l-strips"},
    {"board": "30x30", "symmetry": "quarter-turn"},
    {"board": "3x50"},
    {"board": "2x31", "topology": "torus"},
    {"board": "3x21", "topology": "cylinder"},
    {"board": "6x7x8"},
    {"board": "8x8", "holes": [(0, 0), (3, 4)]},
    {"board": "8x8", "method": "warnsdorff"},
]
GIANT = [
    {"board": "100_000_000x123_456_789", "start": (5555, 777_777), "end": (9, 99_999_998)},
    {"board": "100_000_000x123_456_789", "seed": 1},
    {"board": "3037000499x3037000499", "method": "l-strips"},
    {"board": (1, 2**63 - 1), "topology": "torus"},
    {"board": (3, 2**61), "topology": "cylinder"},
    {"board": "2000000x2000001x2000002"},
]


@pytest.fixture(scope="module")
def tour():
    return knight.tour("8x8", holes=[(0, 0), (3, 4)])


def assert_looks_up_every_step(tour):
    squares, steps = np.array(list(tour)), np.random.default_rng(1).permutation(len(tour))
    assert np.array_equal(tour.squares_at(steps), squares[steps])
    assert np.array_equal(tour.steps_at(squares[steps]), steps)
    assert tour.squares_at(steps).dtype == tour.steps_at(squares).dtype == np.int64
    assert tour.squares_at([]).shape == (0, squares.shape[1])
    assert tour.steps_at([]).shape == (0,)


@pytest.mark.parametrize("settings", SMALL, ids=str)
def test_every_step_of_a_small_tour(settings):
    assert_looks_up_every_step(knight.tour(**settings))


def test_a_stored_tour_without_a_plan(tmp_path, run_job):
    job = {"kind": "knight.tour", "board": "8x8", "method": "warnsdorff"}
    assert_looks_up_every_step(gridwright.open_dataset(run_job(job, tmp_path).out).tour)


@pytest.mark.parametrize("settings", GIANT, ids=str)
def test_a_giant_tour_agrees_with_single_lookups(settings):
    tour = knight.tour(**settings)
    steps = [0, len(tour) - 1, *np.random.default_rng(2).integers(len(tour), size=100).tolist()]
    squares = tour.squares_at(steps)
    assert squares.tolist() == [list(tour.square_at(step)) for step in steps]
    assert tour.steps_at(squares).tolist() == steps
    assert tour[-1] == tour.end in tour
    assert tour.index(tour.end) == len(tour) - 1
    assert next(reversed(tour)) == tour.end
    stride = len(tour) // 3
    assert tour[::stride].tolist() == [list(tour[k]) for k in range(0, len(tour), stride)]
    for too_much in np.asarray, lambda tour: tour[::-1]:
        with pytest.raises(BadInput, match="do not fit in memory"):
            too_much(tour)


def test_it_is_indexed_as_its_array_is(tour):
    array = np.asarray(tour)
    assert array.tolist() == list(map(list, tour))
    assert np.array(tour, np.int8).dtype == np.int8
    at = np.s_
    keys = [5, -62, np.int8(-1), [3, -1], [[1], [2]], at[3:9], at[9:3], at[-5:99], at[::-7]]
    for key in [*keys, at[:, 0], at[4, 1], at[[1, 2], ::-1], at[:: 2**70]]:
        assert np.array_equal(tour[key], array[key]), key
    for key in 62, -63, [0, 62]:
        with pytest.raises(IndexError):
            tour[key]


def test_it_is_a_sequence(tour):
    assert isinstance(tour, Sequence)
    assert list(reversed(tour)) == list(tour)[::-1]
    assert [tour.count(square) for square in ((0, 1), (0, 0), (8, 0), None)] == [1, 0, 0, 0]
    with pytest.raises(ValueError, match="outside these steps"):
        tour.index(tour[5], 6)


def test_steps_and_squares_may_come_in_any_column(tour):
    steps = [7, 0, 61]
    squares = [tour[step] for step in steps]
    for column in list, np.array, pd.Series, pl.Series, pa.array:
        assert tour.steps_at(column(squares)).tolist() == steps
        assert tour.squares_at(column(steps)).tolist() == list(map(list, squares))
    rows, cols = zip(*squares, strict=True)
    for frame in pd.DataFrame, pl.DataFrame, pa.table:
        assert tour.steps_at(frame({"row": rows, "col": cols})).tolist() == steps
    assert tour.steps_at(["a1", "7,7"]).tolist() == [tour.step_at("a1"), tour.step_at("h1")]


@pytest.mark.parametrize(
    ("method", "given", "message"),
    [
        ("squares_at", [1, -1], "no step -1, which is in row 1"),
        ("squares_at", [1, 2, 2**70], "row 2"),
        ("squares_at", np.array([2**64 - 1], np.uint64), "row 0"),
        ("squares_at", [1.5], "whole numbers"),
        ("squares_at", [True], "whole numbers"),
        ("steps_at", [(1, 1), (3, 4)], "Row 1 .* is a hole"),
        ("steps_at", [(1, 1), (-1, 4)], "Row 1 .* not on the"),
        ("steps_at", [(1, 1), (1,)], "Row 1 .* not a square"),
        ("steps_at", [(1, 1, 1)], r"shaped \(n, 2\)"),
    ],
)
def test_a_bad_row_is_named(tour, method, given, message):
    with pytest.raises(BadInput, match=message):
        getattr(tour, method)(given)


def test_pandas_takes_a_tour_as_a_column_of_squares_or_as_a_frame():
    tour = knight.tour("6x7")
    assert pd.DataFrame({"square": tour})["square"].tolist() == list(tour)
    assert pd.Series(tour).tolist() == pd.Index(tour).tolist() == list(tour)
    assert np.array_equal(pd.DataFrame(tour)[1], tour[..., 1])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_the_columns_of_squares_go_by_their_names(frame):
    tour = knight.tour("8x8")
    columns = {"col": tour[:, 1], "row": tour[:, 0]}
    for given in columns, {"step": np.arange(64)} | columns:
        assert tour.steps_at(frame(given)).tolist() == list(range(64))
