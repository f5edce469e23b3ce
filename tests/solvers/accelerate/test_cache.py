"""The kernel cache, in fresh processes, on a copy of the package that can be edited."""

import ast
import os
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

from gridwright_solvers.accelerate.cache import _OUR_IMPORT, PACKAGES

CALLEE = "from gridwright_solvers.accelerate.jit import routine\n@routine\ndef step(): return {}\n"
CALLER = """\
from gridwright_solvers.accelerate.jit import kernel
from gridwright_solvers.callee import step
@kernel
def add(x): return x + step()
"""
SCRIPT = """\
import logging, sys
logging.basicConfig(stream=sys.stdout, format="compiled%(message).0s")
logging.getLogger("gridwright").setLevel(logging.INFO)
from gridwright_solvers.caller import add
print(add(10))
print("compiler" * ("numba.np.linalg" in sys.modules))
"""


def test_kernels_compile_once_and_again_when_they_must(tmp_path):
    package, cache = tmp_path / "gridwright_solvers", tmp_path / "cache"
    shutil.copytree(resources.files("gridwright_solvers"), package)
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE.format(1))

    def run(cache=cache):
        env = os.environ | {"GRIDWRIGHT_CACHE": str(cache), "PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-Bc", SCRIPT], env=env, text=True).split()

    assert run() == ["compiled", "11", "compiler"]
    assert run() == ["11"]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert run() == ["compiled", "12", "compiler"]
    for entry in (cache / "kernels").iterdir():
        entry.write_bytes(entry.read_bytes()[:-9])
    assert run() == ["compiled", "12", "compiler"]
    assert run(cache=package / "caller.py/no folder") == ["compiled", "12", "compiler"]


def test_every_import_of_ours_is_found_without_parsing_the_module():
    def ours(source):
        imports = (s for s in ast.parse(source).body if isinstance(s, ast.Import | ast.ImportFrom))
        return [text for text in map(ast.unparse, imports) if " gridwright" in text]

    for package in PACKAGES:
        for path in Path(resources.files(package)).rglob("*.py"):
            source = path.read_bytes()
            assert ours(b"\n".join(_OUR_IMPORT.findall(source))) == ours(source), path
