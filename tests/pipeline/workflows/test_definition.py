"""The whole file is checked before any work."""

from pathlib import Path

import pytest

from gridwright import BadInput
from gridwright.workflows.sweeps import members


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "closed =",
            "closd =",
            "The step tours: There is no setting 'closd'. Did you mean 'closed'",
        ),
        ('"@clean"', '"@claen"', "no step @claen. Did you mean 'clean'"),
        ('"@corpus"', '"@more"', "cycle"),
        ('"@clean"', '"@more"', "cycle: more > more"),
        ('"@corpus"', '"@tours"', "holds no puzzles"),
        ('"@corpus"', '["@corpus", "none.txt"]', "no file or folder none.txt"),
        ('"@corpus"', '"-"', "standard input"),
        ('"@clean"', '"@table"', "no dataset to read"),
        ("copies = 2", 'copies = 2\nkeep = "levl"', "no column 'levl'"),
        ("puzzles.csv", "../puzzles.csv", "within the step's folder"),
        ("puzzles.csv", "puzzles.cvs", "No format ends in .cvs"),
        ('file = "p', 'where = "id <"\nfile = "p', "takes one condition"),
        ('"@more"\nfile = "puzzles.csv"', '"@tours"\nfile = "a.pdf"', "A sweep is exported as"),
        ('file = "p', 'where = "levl = 1"\nfile = "p', "The columns are: id, origin"),
        ('"puzzles.csv"', '"hive"\npartition_by = "levl"', '"levl" not found'),
        ("steps.table", "steps.log", "Rename"),
        ("steps.table", 'steps."../up"', "Its name must be"),
        ('"export"', '"exprot"', "Did you mean 'export'"),
        ('"5:6"', '"6:5"', "no range"),
        ('"5:6"', '["6x6", "6x6"]', "twice"),
        ("closed = true", 'board = "8x8"', "both in 'each'"),
        ("seed = 7", 'until = "late"', "not a deadline"),
        ("seed = 7", "workers = 2", "no setting 'workers'"),
        ('out = "night"', 'out = "night"\nworkres = 2', "workers"),
        ('out = "night"', "", "Add --out"),
    ],
)
def test_a_mistake_anywhere_is_refused_at_once(cli, night, old, new, message):
    refused = cli("run", night(old, new))
    assert (refused.code, Path("night").exists()) == (2, False)
    assert message in refused.err


def test_an_impossible_step_that_is_no_sweep_is_refused_too(cli, night):
    refused = cli("run", night('each = { board = "5:6" }', 'board = "5x5"'))
    assert (refused.code, Path("night").exists()) == (3, False)


def test_a_folder_with_other_things_is_refused(cli):
    cli("knight", "tour", "5x5", "--out", "job")
    assert "holds a single job" in cli("run", "night.toml", "--out", "job").err
    assert "holds other files" in cli("run", "night.toml", "--out", ".").err


@pytest.mark.parametrize(
    ("each", "names"),
    [
        ({"seed": "1:7:3"}, ["1", "4", "7"]),
        ({"board": "3x4:5"}, ["3x4", "3x5"]),
        (
            {"board": "5:6", "closed": [True, False]},
            ["5x5_true", "5x5_false", "6x6_true", "6x6_false"],
        ),
        ({"count": range(2)}, ["0", "1"]),
    ],
)
def test_lists_and_ranges(each, names):
    assert list(members(each)) == names


def test_any_value_gives_a_plain_name_of_its_own():
    names = list(members({"start": ["../x", "0,1", "0;1", [0, 1], ""]}))
    assert len(set(names)) == 5
    assert all(name.replace("-", "").isalnum() for name in names)
    with pytest.raises(BadInput, match="the limit is 10,000"):
        members({"seed": "0:1e18"})
