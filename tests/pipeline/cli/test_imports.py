"""A small command does not wait for a library that it has no use for."""

import subprocess
import sys

import pytest


def loaded_by(*arguments):
    script = "import sys, gridwright.cli.main as m; m.execute(sys.argv[1:]); print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", script, *arguments], text=True).split()


def test_help():
    heavy = {"dask", "duckdb", "matplotlib", "numba", "numpy", "pyarrow", "pydantic"}
    assert heavy.isdisjoint(loaded_by("--help"))


@pytest.mark.parametrize("command", ["tour 8x8", "tour 9x9 --layout blocks", "at 8x8 --step 1"])
def test_a_small_tour(command):
    assert {"dask", "duckdb", "numba", "pandas"}.isdisjoint(loaded_by("knight", *command.split()))


def test_a_small_corpus(tmp_path):
    loaded = loaded_by("sudoku", "generate", "100", "--out", tmp_path / "corpus")
    assert (tmp_path / "corpus/data/part-00000000.parquet").exists()
    assert {"dask", "duckdb", "pandas"}.isdisjoint(loaded)
