"""Fixtures that every test may use."""

import json
import logging
import math
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from gridwright.cli.main import execute
from gridwright.runtime import run as running
from gridwright.runtime import verify as verification
from gridwright.runtime.driver import InProcess
from gridwright.runtime.request import parse_request
from gridwright.runtime.settings import SCHEDULER_VARIABLE, Backend
from gridwright.storage import Store

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("long"):
            item.add_marker(pytest.mark.timeout(3600))


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's puzzles and counts, which is not part of the project."""
    folder = os.environ.get("GRIDWRIGHT_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GRIDWRIGHT_REFERENCE_DATA does not name a folder")
    return Path(folder)


@pytest.fixture(scope="session")
def client():
    """A real Dask cluster of two worker processes, shared by all tests."""
    from gridwright.runtime.dask.cluster import embedded_cluster

    with embedded_cluster(2) as client:
        yield client


@pytest.fixture
def caplog(caplog):
    """pytest lends its handler to Dask's logger too, where the shared cluster silences it."""
    caplog.handler.setLevel(logging.NOTSET)
    return caplog


def _backend(client):
    return Backend(client=client) if client else Backend(cluster=InProcess())


@pytest.fixture(scope="session")
def run_job():
    """`run_job(settings, out)` runs a job in this process; with `client=`, on that cluster."""

    def run(settings, out, client=None):
        return running.run(parse_request(settings).job, Store.at(out), _backend(client))

    return run


@pytest.fixture(scope="session")
def verify_dataset():
    """`verify_dataset(out)` gives the verdict on a dataset, likewise."""

    def verify(out, client=None, repair=False):
        return verification.verify(Store.at(out), _backend(client), repair)

    return verify


class Ended(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch, request):
    """`cli("knight", "tour", "8x8")` runs a command in this process.

    Where the command would start a cluster of its own, it is lent the shared one.
    """
    connect = Backend.connect

    def connect_shared(backend, cpu_seconds=math.inf):
        own = backend.cluster or backend.client or backend.scheduler
        if own or backend.is_needless(cpu_seconds) or SCHEDULER_VARIABLE in os.environ:
            return connect(backend, cpu_seconds)
        return connect(Backend(client=request.getfixturevalue("client")))

    monkeypatch.setattr(Backend, "connect", connect_shared)

    def run(*arguments):
        capsys.readouterr()
        code = execute([str(argument) for argument in arguments])
        return Ended(code, *capsys.readouterr())

    return run
