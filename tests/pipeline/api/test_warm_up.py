import subprocess
import sys

import pytest

UNCOMPILED = """
import importlib, pkgutil, gridwright_solvers, numba
from gridwright.cli.main import execute
assert execute(["compile"]) == 0
for module in pkgutil.walk_packages(gridwright_solvers.__path__, "gridwright_solvers."):
    for name, found in vars(importlib.import_module(module.name)).items():
        if isinstance(found, numba.core.dispatcher.Dispatcher) and not found.signatures:
            print(module.name, name)
"""


@pytest.mark.slow
def test_compile_reaches_every_kernel():
    ended = subprocess.run([sys.executable, "-c", UNCOMPILED], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout.splitlines()[1:]) == (0, [])
