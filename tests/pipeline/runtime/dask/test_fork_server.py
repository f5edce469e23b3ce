import sys

import psutil
import pytest

from tests.clusters import contents, more_parts

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems spawn workers")


def fork_server_of(command):
    (server,) = [child for child in psutil.Process(command.pid).children() if child.children()]
    return server


@pytest.mark.slow
def test_a_job_outlives_a_worker_and_then_the_server(processes, tour_file, undisturbed, out):
    command = processes.gridwright("run", tour_file, "--out", out, "--workers", 1)
    more_parts(out)
    assert fork_server_of(command).num_threads() == 1
    (worker,) = fork_server_of(command).children()
    processes.kill(worker.pid)
    more_parts(out)
    processes.kill(fork_server_of(command).pid)
    assert command.wait() == 0
    assert "Traceback" not in command.said()
    assert contents(out) == undisturbed


@pytest.mark.slow
def test_no_socket_fits_in_the_temporary_folder(processes, tour_file, undisturbed, out, tmp_path):
    (deep := tmp_path / ("x" * 120)).mkdir()
    processes.env = {"TMPDIR": str(deep)}
    assert processes.gridwright("run", tour_file, "--out", out, "--workers", 1).wait() == 0
    assert contents(out) == undisturbed


@pytest.mark.slow
def test_the_current_folder_shadows_no_module(processes, tour_file, out, tmp_path):
    (tmp_path / "pydantic.py").write_text("raise SystemExit")
    command = (sys.executable, "-P", "-m", "gridwright", "run", tour_file, "--out", out)
    assert processes.start(*command, "--workers", 1, cwd=tmp_path).wait() == 0
