"""Every argument of every public function refuses a value of the wrong type, by its name."""

import inspect
import re

import pytest

import gridwright
from gridwright import knight, sudoku

JOB = {"kind": "knight.tour", "board": "8x8"}
WRONG = [object(), {1: print}, [object()], 1j, b"\xff", 2.5, None]
RIGHT = {
    "job": JOB,
    "board": "8x8",
    "n": 1,
    "puzzles": "." * 81,
    "puzzle": "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79",
    "answers": "",
    "tour": [[0]],
    "query": "SELECT 1",
    "step": 0,
    "square": "a1",
}
COLUMN_NAMES = ("answer", "column", "keep", "partition_by")
"""Any value names a column by its text, and the error is that there is no such column."""
FUNCTIONS = [
    *(
        f"gridwright.{name}"
        for name in gridwright.__all__
        if inspect.isfunction(getattr(gridwright, name))
    ),
    *(f"sudoku.{name}" for name in sudoku.__all__),
    *("knight.tour", "knight.check", "dataset.arrow", "dataset.dask", "dataset.query"),
    *("knight.generate", "knight.count", "dataset.export", "dataset.report", "dataset.draw"),
    *("tour.square_at", "tour.step_at", "tour.squares", "tour.squares_at", "tour.steps_at"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run_job):
    return run_job(JOB, tmp_path_factory.mktemp("tour")).out


@pytest.mark.parametrize("path", FUNCTIONS)
def test_it_is_bad_input(path, folder, tmp_path):
    owners = {"gridwright": gridwright, "knight": knight, "sudoku": sudoku}
    owners |= {"dataset": gridwright.open_dataset(folder), "tour": knight.tour("8x8")}
    owner, _, method = path.partition(".")
    function, misses = getattr(owners[owner], method), []
    parameters = dict(inspect.signature(function).parameters)
    places = {"folder": folder, "file": tmp_path / "tour.png"}
    right = {key: value for key, value in (RIGHT | places).items() if key in parameters}
    defaults = {name: p.default for name, p in parameters.items() if p.kind != p.VAR_KEYWORD}
    if len(defaults) < len(parameters):
        defaults |= dict.fromkeys(["workers", "scheduler", "wait"])
    if "job" in parameters:
        right["out"] = folder
        defaults |= dict.fromkeys(["out", "board", "kind", "part_rows"])
    for name, default in defaults.items():
        for value in WRONG:
            is_unset = value is None and default is not inspect.Parameter.empty
            if (
                is_unset
                or name in COLUMN_NAMES
                or (name in ("wait", "rating", "rate_to") and value == 2.5)
            ):
                continue
            try:
                found = function(**right | {name: value})
            except Exception as error:
                found = error
            is_named = re.search(f"`{name}`|is not a {name} of", str(found))
            if not (isinstance(found, gridwright.BadInput) and is_named):
                misses.append(f"{name}={value!r}: {found!r:.150}")
    assert not misses, "\n".join(misses)
