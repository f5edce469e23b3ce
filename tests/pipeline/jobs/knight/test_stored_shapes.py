"""A job keeps what its `holes` and `given` files said, and not their names."""

import json
import shlex

import numpy as np
import pytest

from gridwright.views import description


@pytest.fixture
def shape(tmp_path):
    holes = np.zeros((30, 30), bool)
    holes[10:20, 10:20] = True
    np.save(path := tmp_path / "shape.npy", holes)
    return path


def write(cli, shape):
    (given := shape.with_name("given.txt")).write_text("3,3 4,5 6,6\n")
    out = shape.with_name("tour")
    return cli("knight", "tour", "30x30", "--holes", shape, "--given", given, "--out", out), out


def job_of(folder):
    return json.loads((folder / "manifest.json").read_text())["job"]


def test_the_files_may_go(cli, shape):
    _, out = write(cli, shape)
    shape.unlink()
    shape.with_name("given.txt").unlink()
    for part in (out / "data").iterdir():
        part.unlink()
    assert cli("resume", out).code == cli("verify", out).code == 0
    assert "Valid open tour of the 30x30 board with 100 holes" in cli("knight", "check", out).out


def test_a_changed_file_is_another_job(cli, shape):
    write(cli, shape)
    np.save(shape, np.roll(np.load(shape), 2, axis=0))
    ended, _ = write(cli, shape)
    assert ended.code == 2
    assert "holds another job: --holes is packed:30x30:" in ended.err


@pytest.mark.parametrize("longest", [description.LONGEST_WORD, 50])
def test_the_command_makes_the_same_job(cli, shape, monkeypatch, longest):
    _, out = write(cli, shape)
    monkeypatch.setattr(description, "LONGEST_WORD", longest)
    *job_file, command = cli("query", out, "--json").json["command"].splitlines()
    (again := out.with_name("again")).mkdir()
    monkeypatch.chdir(again)
    (again / "job.toml").write_text("\n".join(job_file[1:-1]))
    assert bool(job_file) == (longest == 50)
    assert cli(*shlex.split(command)[1:]).code == 0
    assert job_of(again / "tour") == job_of(out)
