"""Small files in the forms that people use. `expected.csv` has what is read, and what refused."""

import csv
from pathlib import Path

import pytest

from gridwright import knight
from gridwright_solvers.errors import BadInput

FOLDER = Path(__file__).with_name("cases")
CASES = list(csv.DictReader((FOLDER / "expected.csv").read_text().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_file_is_read_rightly_or_refused_for_its_cause(cli, case):
    found = cli(case["command"], "check", FOLDER / case["file"], "--json").json
    verdicts = found.get("verdicts", [])
    read = [row["puzzle"] for row in verdicts if row["puzzle"]]
    if "ok" in found:
        read = ["valid-open" if found["ok"] and not found["closed"] else "another verdict"]
    refusals = [row["error"] for row in verdicts if not row["puzzle"]]
    refusals += [found["error"]] if found.get("exit_code") == 2 else []
    assert read == case["read"].split()
    assert bool(refusals) == bool(case["refusal"])
    assert all(case["refusal"] in refusal for refusal in refusals)


@pytest.mark.parametrize("name", ["aspcomp2011_answer", "bridges", "linear_indices", "mamano"])
def test_published_tours_are_valid(reference_data, name):
    (path,) = (reference_data / "knight/formats").glob(f"{name}*")
    assert knight.check(path).closed


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("parberry_WarnsdTour8.txt", "move directions"),
        ("oeis_A383664_ragged.txt", "holes"),
        ("rosetta_holy_board.txt", "holes"),
        ("aspcomp2011_givenmove.asp", "to be toured"),
        ("aspcomp2013_example.asp", "to be toured"),
    ],
)
def test_other_published_files_are_refused_for_their_form(reference_data, name, cause):
    with pytest.raises(BadInput, match=cause):
        knight.check(reference_data / "knight/formats" / name)
