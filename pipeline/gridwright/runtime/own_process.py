"""Settings for the processes that are ours alone: a command, a detached run, an embedded worker.

A program that imports Gridwright keeps its own.
"""

import atexit
import gc
import os
import sys
from typing import Any

ALLOCATIONS_AT_START, ALLOCATIONS_BETWEEN_COLLECTIONS = 250_000, 10_000
"""Imports leave up to 250,000 objects that live as long as the process. By default Python's cycle
collector walks them again and again while they load, and once more at exit."""

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # NumPy would start a thread for each core, which spins unused
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # the search for them reads every installed package
}

is_tuned = False


def tune() -> None:
    global is_tuned
    is_tuned = True
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    gc.set_threshold(ALLOCATIONS_AT_START)
    gc.callbacks.append(lambda *_: gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS))
    atexit.register(gc.freeze)


def put_off_pandas() -> None:
    """Before Arrow is used: keep it from importing pandas, which takes longer than a small job.

    The first `pa.array` or `pa.scalar` imports pandas, only to ask whether it was given a Series,
    which no command does. If that import fails, pyarrow goes without until it needs pandas itself.
    Its scalars must then be told that pandas is there, so this does nothing if they cannot be.
    """
    if not is_tuned or "pandas" in sys.modules:
        return
    import pyarrow as pa

    importer = getattr(pa.lib, "_pandas_api", None)
    if type(importer).__name__ != "_PandasAPIShim":
        return
    sys.meta_path.insert(0, refusal := _NoPandas())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(refusal)
    pa.lib._pandas_api = _PandasOnDemand(importer)


class _NoPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


class _PandasOnDemand:
    """Tells pyarrow's scalars that pandas is there after all: nanoseconds need its `Timestamp`."""

    have_pandas = True

    def __init__(self, importer: Any) -> None:
        self._importer = importer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._importer, name)


def dask_setup(worker: object) -> None:
    """Dask calls this on each worker that preloads the module."""
    tune()
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)  # it has started already
    put_off_pandas()
