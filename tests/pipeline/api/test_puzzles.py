"""Puzzles are the same puzzles, in whatever Python holds them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from gridwright import BadInput
from gridwright.api.puzzles import as_puzzles, as_table, as_texts
from gridwright_solvers.sudoku.shapes import from_text, to_text
from tests.oracles.puzzle_files import made_up, numbers_of

COLUMNS = {
    "list": list,
    "objects": lambda rows: np.fromiter(rows, object),
    "pandas": lambda rows: pd.Series(rows, index=range(len(rows), 0, -1)),
    "pandas on Arrow": lambda rows: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(rows))),
    "Polars": pl.Series,
    "Arrow": lambda rows: pa.array([rows[0], *rows])[1:],
    "Arrow in chunks": lambda rows: pa.chunked_array([pa.array(rows)[:1], pa.array(rows)[1:]]),
}
FRAMES = {
    "pandas": pd.DataFrame,
    "Polars": pl.DataFrame,
    "Arrow": pa.table,
    "batch": pa.record_batch,
    "mapping": dict,
    "records": lambda columns: pa.table(columns).to_pylist(),
}


def batch(size, count=3):
    return np.array([numbers_of(made_up(seed, size)[0]) for seed in range(count)], np.uint8)


def spellings(grids):
    size = round(grids.shape[1] ** 0.5)
    yield [to_text(grid) for grid in grids]
    yield grids.tolist()
    yield grids.reshape(-1, size, size).tolist()
    yield [[digit or None for digit in grid] for grid in grids.tolist()]
    yield [[str(digit or ".") for digit in grid] for grid in grids.tolist()]


@pytest.mark.parametrize("size", [4, 6, 9, 16, 25])
@pytest.mark.parametrize("holder", COLUMNS)
def test_a_column(holder, size):
    grids = batch(size)
    for rows in spellings(grids):
        assert np.array_equal(as_puzzles(COLUMNS[holder](rows)), grids)
        assert len(as_table(COLUMNS[holder](rows))) == len(as_texts(COLUMNS[holder](rows))) == 3


@pytest.mark.parametrize("holder", COLUMNS)
@pytest.mark.parametrize("size", [4, 9])
def test_a_column_of_digits_is_one_puzzle(holder, size):
    grids = batch(size, 1)
    assert np.array_equal(as_puzzles(COLUMNS[holder](grids[0].tolist())), grids)


@pytest.mark.parametrize("holder", FRAMES)
def test_a_frame(holder):
    grids, frame = batch(9), FRAMES[holder]
    for rows in spellings(grids):
        assert np.array_equal(as_puzzles(frame({"n": [5, 6, 7], "quiz": rows})), grids)
    cells = {f"c{cell}": grids[:, cell] for cell in sorted(range(81), key=str)}
    assert np.array_equal(as_puzzles(frame(cells)), grids)
    one = {str(col): grids[0, col::9] for col in range(9)}
    assert np.array_equal(as_puzzles(frame(one)), grids[:1])
    one = {name: [str(digit or ".") for digit in col] for name, col in one.items()}
    assert np.array_equal(as_puzzles(frame(one)), grids[:1])
    for width in 16, 64:
        assert as_puzzles(frame({str(cell): [0, 0] for cell in range(width)})).shape == (2, width)
    with pytest.raises(BadInput, match=r"several columns hold puzzles: a, b\. Give only one"):
        as_puzzles(frame({name: list(map(to_text, grids)) for name in "ab"}))


def test_other_arrays():
    grids = batch(9)
    texts = [to_text(grid) for grid in grids]
    turned = grids.reshape(-1, 9, 9).transpose(0, 2, 1).copy()
    for given in (
        np.array(texts),
        np.array(texts, "S"),
        np.array(texts, "T"),
        np.array(texts)[:, None],
        np.ma.masked_equal(np.where(grids, grids, 7 + 3), 10),
        pd.Series(texts, dtype="category"),
        pd.Series(list(grids)),
        pl.Series(grids),
        pl.Series(texts, dtype=pl.Categorical),
        [texts[0], grids[1], grids[2].tolist()],
        list(np.ma.masked_equal(np.where(grids, grids, 10), 10)),
        memoryview(grids),
        list(enumerate(texts)),
        [(text, made_up(seed, 9)[1]) for seed, text in enumerate(texts)],
        pa.FixedShapeTensorArray.from_numpy_ndarray(grids.reshape(-1, 9, 9)),
        pa.FixedShapeTensorArray.from_numpy_ndarray(turned.transpose(0, 2, 1)),
    ):
        assert np.array_equal(as_puzzles(given), grids)


@pytest.mark.parametrize("holder", COLUMNS)
@pytest.mark.parametrize(
    ("good", "bad"),
    [("." * 81, None), ("." * 81, "1" * 80), ([0] * 81, None), ([0] * 81, [0] * 80 + [10])],
)
def test_a_bad_row_is_named_or_kept(holder, good, bad):
    column = COLUMNS[holder]([good, good, bad, good])
    with pytest.raises(BadInput, match="Puzzle 2 "):
        as_puzzles(column)
    assert len(as_texts(column)) == 4


def test_the_index_of_one_grid_is_no_column():
    frame = pd.DataFrame((grids := batch(9, 1)).reshape(9, 9)).rename_axis("row")
    assert np.array_equal(as_puzzles(frame), grids)


def test_nine_texts_are_nine_rows():
    assert as_texts(["1"] * 8 + [float("nan")]).to_pylist() == ["1"] * 8 + [None]
    assert np.array_equal(as_puzzles(["." * 16] * 16), [from_text("." * 16)] * 16)
