"""Grids laid out in the cells of a sheet."""

import pandas as pd
import pytest

from tests.oracles.puzzle_files import (
    puzzles_in,
    rows_of,
    workbook_bytes,
)
from tests.pipeline.formats.puzzles.samples import (
    GAP,
    PUZZLES,
    SOLUTIONS,
    A,
    B,
    block,
    delimited,
    sheet,
)


@pytest.mark.parametrize("gap", [0, 1, 2])
@pytest.mark.parametrize("empty", [(0,), (4,), (8,), (0, 8), (0, 1)])
@pytest.mark.parametrize("count", [1, 3])
def test_an_empty_row_inside_a_block_is_a_row_of_blanks(gap, empty, count):
    puzzles = [
        "".join("." * 9 if at in empty else row for at, row in enumerate(rows_of(puzzle)))
        for puzzle in PUZZLES[:count]
    ]
    assert puzzles_in((GAP * gap).join(map(block, puzzles))) == puzzles
    rows = [row for puzzle in puzzles for row in sheet(puzzle) + [[]] * gap]
    assert puzzles_in(workbook_bytes(rows)) == puzzles


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("column", [0, 4, 8])
def test_pandas_writes_a_full_column_without_decimals(column, labelled):
    puzzle = "".join(SOLUTIONS[0][at] if at % 9 == column else A[at] for at in range(81))
    text = pd.DataFrame(sheet(puzzle)).to_csv(header=labelled, index=labelled)
    assert puzzles_in(text) == [puzzle]


def test_a_block_that_could_lie_in_two_places_is_not_guessed():
    diagonal = "".join(digit + "." * 9 for digit in "12345678") + "."
    (reason,) = puzzles_in(f"Title{GAP}{GAP}{block(diagonal)}")
    assert "unclear whether the block starts or ends with an empty row" in reason


def test_a_block_that_strays_from_its_columns_is_malformed():
    set_in = delimited([None, *row] for row in sheet(A)) * 30
    assert (
        "outside the block" in puzzles_in(set_in + delimited([*row, None] for row in sheet(B)))[-1]
    )
