"""Starting the embedded workers as forks of one process that has imported what they need.

Each would otherwise spend most of a second on the same imports, and hold its own copy of them.
Python has one fork server for a whole process, so a program that imports Gridwright gets none from
us. Nor does macOS, whose system libraries do not survive a fork.
"""

import atexit
import os
import sys
from contextlib import suppress
from functools import cache
from multiprocessing import forkserver

import dask
import distributed.utils
import psutil

from gridwright.runtime import own_process

METHOD = "distributed.worker.multiprocessing-method"


def start_method() -> str:
    """Dask's setting `METHOD` for an embedded cluster. Starts the fork server, if it is to be."""
    if sys.platform == "linux" and own_process.is_tuned:
        with suppress(OSError):  # as when the temporary folder's path is too long for a socket
            _start()
            return "forkserver"
    return str(dask.config.get(METHOD))


@cache
def _start() -> None:
    for name, value in dask.config.get("distributed.nanny.pre-spawn-environ").items():
        if value is not None:
            os.environ.setdefault(name, str(value))
    # Arrow would start a thread for jemalloc, and Python warns of a fork among threads.
    os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    # The server would look for modules in the current folder, and not where this process does.
    os.environ.update(PYTHONSAFEPATH="1", PYTHONPATH=os.pathsep.join(sys.path))
    ours = [name for name in list(sys.modules) if name.startswith("gridwright.jobs.")]
    forkserver.set_forkserver_preload(
        [f"{__package__}.before_forks", f"{__package__}.on_worker", *ours]
    )
    forkserver.ensure_running()
    distributed.utils._forkserver_preload_set = True  # or Dask imports pandas for a list of its own
    atexit.register(_stop)


def _stop() -> None:
    """Wait for the server, or `time` would leave the workers' time out of the command's."""
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if forkserver.__name__ in " ".join(child.cmdline()):
                child.kill()
                child.wait()
