"""Running a test's function in a new process, whose kernels are compiled for another processor."""

import os
import subprocess
import sys
from pathlib import Path

PLAIN = {"GRIDWRIGHT_LANES": "4", "NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": "1"}
"""No AVX, and every index checked."""

ROOT = Path(__file__).parents[1]


def printed_on(processor, function):
    """The function's result as text, with the environment variables of `processor`."""
    name = function.__name__
    script = f"from {function.__module__} import {name}; print({name}())"
    command, environment = [sys.executable, "-c", script], os.environ | processor
    return subprocess.check_output(command, env=environment, cwd=ROOT, text=True).strip()
