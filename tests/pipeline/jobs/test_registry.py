"""Every kind of job has the same shape, and a new one is a folder and a line in the registry."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import gridwright.jobs.sudoku
from gridwright.cli import app
from gridwright.jobs.registry import KINDS, settings_class
from gridwright.runtime.driver import InProcess
from gridwright.runtime.settings import Backend

SQUARES = {
    "settings": """
from gridwright.jobs.settings import JobSettings
from gridwright.settings import Positive, argument, option

class SquareSettings(JobSettings):
    kind = "sudoku.squares"
    count: Positive = argument("N", "How many squares.")
    raised_to: Positive = option("P", "The power.", default=2)
""",
    "stages": """
import pyarrow as pa
from gridwright.dataset.columns import DATA, Column, Table
from gridwright.jobs.base import Estimate, Job, Stage
from gridwright.jobs.sudoku.squares.settings import SquareSettings

class SquareJob(SquareSettings, Job):
    def default_part_rows(self):
        return 4
    def estimate(self):
        return Estimate(self.count, 1, 1, 1)
    @property
    def table(self):
        return Table(DATA, (Column("power", pa.int64(), "A power"),))
    def stages(self, dataset):
        write = lambda part: part.write({"power": [n**self.raised_to for n in part.span]})
        return (yield Stage.of_rows("raise", self.table, self.count, self.part_rows, write))
""",
    "verify": """
def verify_part(job, table, part, rows):
    if [n for batch in rows for n in batch["power"].to_pylist()][-1] > 100:
        yield "is too large"
""",
}


def test_the_kinds_are_the_folders_with_settings_stages_and_verify():
    folders = (path.parent for path in Path(files("gridwright.jobs")).glob("*/*/settings.py"))
    shaped = [f for f in folders if (f / "stages.py").exists() and (f / "verify.py").exists()]
    assert {f"{folder.parent.name}.{folder.name}" for folder in shaped} == set(KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_every_setting_is_described(kind):
    settings = settings_class(kind)
    filled_in_by_the_job = {"ladder", "rating_seconds"}
    assert settings.model_fields.keys() - settings.declared().keys() <= filled_in_by_the_job


def test_the_help_of_every_command_loads_nothing_heavy():
    heavy = {"dask", "duckdb", "matplotlib", "numba", "numpy", "pyarrow"}
    script = (
        "import sys; from gridwright.cli import app, main\n"
        "assert not any(main.execute([*filter(None, p.split('.')), '-h']) for p in app.SUMMARIES)\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert heavy.isdisjoint(loaded)


def test_a_new_kind_needs_only_its_folder_and_its_line(cli, tmp_path, monkeypatch):
    (tmp_path / "squares").mkdir()
    for module, source in SQUARES.items():
        (tmp_path / "squares" / f"{module}.py").write_text(source)
    package = gridwright.jobs.sudoku
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    for table in KINDS, app.SUMMARIES:  # the second is made from the first, at import
        monkeypatch.setitem(table, "sudoku.squares", "List powers.")
    connect = Backend(cluster=InProcess()).connect()
    monkeypatch.setattr(Backend, "connect", lambda *_: connect)
    out = tmp_path / "out"

    assert "List powers." in cli("sudoku", "--help").out
    assert "The power. Default: 2." in cli("sudoku", "squares", "--help").out
    assert cli("sudoku", "squares", 6, "--raised-to", 3, "--out", out).code == 0
    assert cli("query", out, "SELECT sum(power) FROM data").out.split()[-1] == "225"
    assert "gridwright sudoku squares 6 --raised-to 3 " in cli("query", out).out
    assert cli("verify", out, "--json").json["faults"] == [
        "data/part-00000001.parquet: is too large"
    ]
    assert cli("report", out).code == 0
