import pytest

from tests.clusters import Processes

NIGHT = """
out = "night"

[steps.table]
kind = "export"
dataset = "@more"
file = "puzzles.csv"

[steps.corpus]
kind = "sudoku.generate"
count = 30
seed = 7
rate = true
part-rows = 10

[steps.clean]
kind = "sudoku.dedupe"
inputs = "@corpus"
split = { train = 0.5, test = 0.5 }

[steps.more]
kind = "sudoku.augment"
inputs = "@clean"
copies = 2
seed = 1

[steps.tours]
kind = "knight.tour"
closed = true
each = { board = "5:6" }
"""


@pytest.fixture(autouse=True)
def night(tmp_path, monkeypatch):
    """`night(old, new)` writes night.toml in the current folder, with one text replaced."""
    monkeypatch.chdir(tmp_path)

    def write(old="", new=""):
        assert old in NIGHT
        (tmp_path / "night.toml").write_text(NIGHT.replace(old, new, 1))
        return "night.toml"

    write()
    return write


@pytest.fixture
def processes(tmp_path_factory):
    processes = Processes(tmp_path_factory.mktemp("processes"))
    yield processes
    processes.close()
