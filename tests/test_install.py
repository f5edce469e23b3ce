"""The package works outside its checkout."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize("source", [ROOT, f"git+{ROOT.as_uri()}"], ids=["folder", "git"])
def test_a_built_wheel_runs_a_job(source, tmp_path):
    """Building fetches the build backend, so this needs a package index."""
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)
    (tmp_path / "pipeline.py").write_text("raise SystemExit('a module of the user')")
    # -S leaves out the editable install's path file, and so the checkout.
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    for arguments in ("knight tour 20x20 --out tour", "verify tour", "report tour"):
        command = [sys.executable, "-S", site / "bin/gridwright", *arguments.split()]
        assert subprocess.run(command, cwd=tmp_path, env=env).returncode == 0
