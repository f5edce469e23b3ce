"""Datasets as releases wrote them, which every later release must open, verify and finish.

Each archive is frozen. A new format version adds one, and never replaces one.
"""

import tarfile
from pathlib import Path

import pytest

import gridwright
from gridwright.runtime.run import stored_job
from gridwright.storage import Store
from tests.clusters import contents
from tests.released import program_1

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.tar.xz"))


def datasets():
    for archive in ARCHIVES:
        with tarfile.open(archive) as members:
            for name in members.getnames():
                if name.count("/") == 1 and name.endswith("/manifest.json"):
                    folder = name.partition("/")[0]
                    yield pytest.param((archive, folder), id=f"{archive.name[:-7]}-{folder}")


@pytest.fixture(params=list(datasets()))
def released(request, tmp_path):
    archive, folder = request.param
    with tarfile.open(archive) as members:
        members.extractall(tmp_path, filter="data")
    return tmp_path / folder


def test_it_opens_whole_and_verifies(released, verify_dataset, run_job):
    before = contents(released)
    result = run_job(stored_job(Store.at(released)).stored(), released)
    if not released.name.startswith("unfinished"):
        assert contents(released) == before
    assert verify_dataset(released).faults == []
    assert gridwright.open_dataset(released).arrow().count_rows() == result.rows


def test_a_program_for_the_first_release_runs(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program_1.tours()
    program_1.puzzles()
    program_1.jobs(client)
    program_1.datasets(client)
