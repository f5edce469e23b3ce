import shutil
import subprocess
import sys
from importlib import resources

from gridwright.runtime.software import software


def test_only_code_that_workers_run_tells_versions_apart(tmp_path):
    for package in ("gridwright", "gridwright_solvers"):
        shutil.copytree(resources.files(package), tmp_path / package)

    def version_after(file, old, new):
        source = (tmp_path / file).read_text("utf-8")
        assert old in source
        (tmp_path / file).write_text(source.replace(old, new), "utf-8")
        command = [sys.executable, "-m", "gridwright", "--version"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    (tmp_path / "gridwright/cli/more.py").write_text("NEW = 1")
    same = version_after("gridwright/units.py", '"""Counts,', '# A comment\n\n"""Numbers,')
    assert all(f"{name} {version}\n" in same for name, version in software().items())
    assert software()["Gridwright"] not in version_after("gridwright/units.py", "999.5", "999")
