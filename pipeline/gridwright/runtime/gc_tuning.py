"""Python's cycle collector, tuned for the processes that are ours alone.

Numba, Dask and pandas leave over 100,000 objects that live as long as the process. By default the
collector walks them again and again while they load, and once more at exit.
"""

import atexit
import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 10_000


def relax() -> None:
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def dask_setup(worker: object) -> None:
    """Dask calls this on each worker that preloads the module."""
    relax()
