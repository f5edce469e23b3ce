import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gridwright.dataset.columns import Table
from gridwright.jobs.sudoku.columns import rating_columns
from gridwright.jobs.sudoku.ratings import explanation, levels_of, rating_arrays, rating_faults
from gridwright.jobs.sudoku.settings import Scale
from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.nine.solve import solve
from tests.solvers.sudoku.rating.examples import LABELS, MONSTER, PUZZLES, RATINGS

X_WING = PUZZLES[LABELS.index("x-wing")]
AMBIGUOUS, CLASHING = np.zeros(81, np.uint8), np.ones(81, np.uint8)
TO_CHAINS = Scale(ceiling=8.9)


@pytest.fixture(scope="module")
def puzzles():
    return np.stack([AMBIGUOUS, X_WING, CLASHING, MONSTER[0], solve(X_WING[None]).first[0]])


@pytest.fixture(scope="module")
def part(puzzles, tmp_path_factory):
    path = tmp_path_factory.mktemp("rated") / "part.parquet"
    declared = Table("data", tuple(rating_columns(steps=True)))
    table = pa.table(rating_arrays(puzzles, steps=True, scale=TO_CHAINS), declared.schema)
    pq.write_table(table, path, **declared.parquet_options)
    return path


def test_only_puzzles_with_one_solution_are_rated(part):
    columns = pq.read_table(part).to_pydict()
    assert columns["rating"] == [None, 3.2, None, 9.0, 0.0]
    assert columns["level"] == [None, "hard", None, "extreme", "easy"]
    assert columns["technique"] == [None, "x-wing", None, "beyond", None]
    assert columns["rating_is_lower_bound"] == [None, False, None, True, False]
    assert columns["ep"] == columns["ed"] == [None, 1.2, None, None, 0.0]
    assert columns["te_depth"] == [None, 1, None, 2, 0]
    for name in "technique_counts", "steps":
        assert columns[name][::2] == [None, None, []]


def test_columns_are_the_same_with_and_without_steps():
    plain, explained = (rating_arrays(PUZZLES, True, steps) for steps in (False, True))
    assert plain["rating"].to_pylist() == RATINGS
    assert all(array.equals(explained[name]) for name, array in plain.items())


@pytest.mark.parametrize("steps", [False, True])
@pytest.mark.parametrize("rows", [0, 2])
def test_nothing_to_rate(rows, steps):
    arrays = rating_arrays(np.zeros((rows, 81), np.uint8), steps=steps)
    assert all(array.to_pylist() == [None] * rows for array in arrays.values())


def test_other_tools_read_the_counts_and_steps(part):
    query = "select technique_counts['x-wing'], steps[1].placed.digit from read_parquet(?)"
    count, digit = duckdb.execute(query, [str(part)]).fetchall()[1]
    assert count == 1
    assert pd.read_parquet(part)["steps"][1][0]["placed"]["digit"] == digit
    assert pl.read_parquet(part)["steps"][1][0]["placed"]["digit"] == digit


def test_stored_steps_lead_to_the_solution(part, puzzles):
    grid = X_WING.copy()
    for step in pq.read_table(part)["steps"][1].as_py():
        if placed := step["placed"]:
            _, row, _, column = placed["cell"]
            grid[9 * int(row) + int(column) - 10] = placed["digit"]
    assert (grid == puzzles[-1]).all()


def test_a_sound_table_has_no_faults(part, puzzles):
    assert list(rating_faults(pq.read_table(part), puzzles, scale=TO_CHAINS)) == []


@pytest.mark.parametrize("name", [column.name for column in rating_columns(steps=True)])
def test_a_wrong_value_is_found_in_any_column(part, puzzles, name):
    table = pq.read_table(part)
    wrong = table[name].take([0, 3, 2, 3, 4])
    table = table.set_column(table.column_names.index(name), name, wrong)
    ((row, fault),) = rating_faults(table, puzzles, scale=TO_CHAINS)
    assert row == 1
    assert fault.startswith(f"{name} is wrong")


def test_an_explanation_has_a_line_for_each_step_and_a_verdict():
    lines, fields = explanation(X_WING)
    assert len(lines) - 1 == len(fields["steps"]) == sum(fields["technique_counts"].values())
    assert lines[-1] == "Rating 3.2 (hard); the hardest technique is x-wing."
    assert json.loads(json.dumps(fields)) == fields


def test_an_explanation_says_why_it_is_short(puzzles):
    assert explanation(MONSTER[0], TO_CHAINS).lines == [
        "Rating at least 9.0 (extreme): the rating was to stop above 8.9."
    ]
    assert explanation(puzzles[-1]).lines == ["The grid is full, so there are no steps."]


def test_other_sizes_are_refused():
    with pytest.raises(BadInput, match="9×9"):
        explanation(np.zeros(16, np.uint8))
    with pytest.raises(BadInput, match="9×9"):
        rating_arrays(np.zeros((1, 256), np.uint8))


def test_levels_end_where_the_manual_says():
    ratings = [0.0, 1.5, 1.7, 2.5, 2.6, 6.1, 6.2, 7.9, 8.0, 9.9]
    levels = ["easy", "medium", "hard", "expert", "extreme"]
    assert levels_of(np.array(ratings)).to_pylist() == [level for level in levels for _ in "ab"]
