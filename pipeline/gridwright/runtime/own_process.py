"""Settings for the processes that are ours alone: a command, a detached run, an embedded worker.

A program that imports Gridwright keeps its own.
"""

import atexit
import gc
import os

ALLOCATIONS_BETWEEN_COLLECTIONS = 10_000
"""Numba and Dask leave over 100,000 objects that live as long as the process. By default Python's
cycle collector walks them again and again while they load, and once more at exit."""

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
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def dask_setup(worker: object) -> None:
    """Dask calls this on each worker that preloads the module."""
    tune()
