"""Running a job in this process, for its rows alone."""

from contextlib import contextmanager
from tempfile import TemporaryDirectory

import duckdb

from gridwright.dataset.folder import Dataset
from gridwright.runtime.driver import InProcess
from gridwright.runtime.run import run
from gridwright.runtime.settings import Backend
from gridwright.storage import Store

HERE = Backend(cluster=InProcess())


@contextmanager
def run_here(job):
    with TemporaryDirectory() as folder:
        run(job, Store.at(folder), HERE)
        yield Dataset.at(Store.at(folder))


def select(what, out):
    return duckdb.sql(f"SELECT {what} FROM '{out}/data/*.parquet'").fetchall()[0]
