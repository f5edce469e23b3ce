"""A command does not wait for a library that it has no use for."""

import os
import re
import subprocess
import sys
from collections import Counter

import pytest

PANDAS = "pandas.core"  # Python also lists the tries that fail, such as pyarrow's of `pandas`


def imports_of(*arguments):
    """How many processes import each module, when Python is run with these arguments."""
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    said = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
    assert said.returncode == 0, said.stderr[-1000:]
    return Counter(re.findall(r"\d \| +([\w.]+)\n", said.stderr))


def loaded_by(*arguments):
    return imports_of("-m", "gridwright", *arguments)


def test_help():
    heavy = {"dask", "duckdb", "matplotlib", "numba", "numpy", "pyarrow", "pydantic"}
    assert heavy.isdisjoint(loaded_by("--help"))


@pytest.mark.parametrize("command", ["tour 8x8", "tour 9x9 --layout blocks", "at 8x8 --step 1"])
def test_a_small_tour(command):
    assert {"dask", "duckdb", "numba", PANDAS}.isdisjoint(loaded_by("knight", *command.split()))


def test_a_square_is_looked_up_without_arrow():
    assert "pyarrow" not in loaded_by("knight", "at", "8x8", "--step", "1")


def test_a_small_corpus_and_its_readers(tmp_path):
    corpus, heavy = tmp_path / "corpus", {"dask", "matplotlib", PANDAS}
    loaded = loaded_by("sudoku", "generate", "100", "--out", corpus)
    assert (corpus / "data/part-00000000.parquet").exists()
    assert (heavy | {"duckdb"}).isdisjoint(loaded)
    assert (heavy | {"duckdb"}).isdisjoint(loaded_by("verify", corpus))
    assert (heavy | {"numba"}).isdisjoint(loaded_by("export", corpus, tmp_path / "corpus.csv"))


def test_an_embedded_cluster(tmp_path):
    (puzzles := tmp_path / "puzzles.txt").write_text("1234341221434.21\n")
    loaded = loaded_by("sudoku", "check", puzzles, "--out", tmp_path / "out", "--workers", "2")
    assert {"bokeh", "dask.array", "duckdb", "matplotlib", PANDAS}.isdisjoint(loaded)
    assert loaded["numba"] == (2 if sys.platform == "linux" else 3)  # forks import nothing again


def test_no_job_loads_pandas_by_being_imported():
    """As a constant made with `pa.array` would, in every program that uses the job."""
    script = (
        "import pkgutil, gridwright.jobs as jobs\n"
        "for found in pkgutil.walk_packages(jobs.__path__, 'gridwright.jobs.'):\n"
        "    __import__(found.name)"
    )
    loaded = imports_of("-c", script)
    assert "gridwright.jobs.sudoku.ratings" in loaded
    assert PANDAS not in loaded
