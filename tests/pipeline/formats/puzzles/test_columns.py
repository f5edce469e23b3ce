"""Which column holds the puzzles, and carrying the others."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright.formats.puzzles.columns import as_text
from gridwright_solvers.errors import BadInput
from tests.oracles.puzzle_files import (
    numbers_of,
    parquet_bytes,
    puzzles_in,
    read,
    workbook_bytes,
)
from tests.pipeline.formats.puzzles.samples import (
    SQUARES,
    A,
    B,
    bordered,
    delimited,
    sheet,
)


def test_an_id_does_not_make_up_for_a_missing_square():
    with pytest.raises(BadInput, match="80 columns are named alike"):
        read(delimited([["id", *SQUARES[:80]], [1, *numbers_of(A)[:80]]]))


def test_records_are_carried_as_json():
    steps = [{"technique": "single", "digit": None}]
    assert json.loads(as_text(pa.array([steps]))[0].as_py()) == steps


def test_columns_of_one_name_stay_apart():
    (row,) = read(f"note,puzzle,Note\nx,{A},y\n", keep=("note", "note_2"))
    assert (row["input_note"], row["input_note_2"]) == ("x", "y")
    stream = io.BytesIO()
    pq.write_table(pa.table([[A], ["x"], [B]], names=["puzzle", "note", "puzzle"]), stream)
    for column, puzzle in (("1", A), ("3", B)):
        (row,) = read(stream.getvalue(), column=column, keep=("note",))
        assert (row["puzzle"], row["input_note"]) == (puzzle, "x")


def test_ambiguous_columns_must_be_chosen():
    table = f"before,after\n{A},{B}\n"
    with pytest.raises(BadInput, match=r"before, after\. Choose one with `column`"):
        read(table)
    with pytest.raises(BadInput, match="`column`"):
        read(f"{A},{B}\n")
    with pytest.raises(BadInput, match="no column 'later'"):
        read(table, column="later")
    assert puzzles_in(table, column="AFTER") == puzzles_in(f"{A},{B}\n", column="2") == [B]


@pytest.mark.parametrize(
    ("file", "key", "value"),
    [
        (f'Made By,puzzle\n"Doe, J",{A}\n', "made_by", "Doe, J"),
        (f"{A} # very hard\n", "comment", "very hard"),
        (f"Grid 01\n{bordered(A)}\n", "comment", "Grid 01"),
        (f"== Grid 1 (hard) ==\n{bordered(A)}\n", "comment", "== Grid 1 (hard) =="),
        (json.dumps({"puzzle": A, "rating": 1.5}), "rating", "1.5"),
        (parquet_bytes({"puzzle": [A], "rating": [1.5]}), "rating", 1.5),
        (workbook_bytes(sheet(A)), "sheet", "Sheet"),
    ],
    ids=range(7),
)
def test_other_columns_can_be_carried(file, key, value):
    assert [row[f"input_{key}"] for row in read(file, keep=(key,))] == [value]
