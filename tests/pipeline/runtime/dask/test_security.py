import ssl
import sys

import psutil
import pytest
from distributed import Client, Security

from tests.clusters import LOOPBACK, contents


def turned_away(address):
    """A client that accepts the scheduler's certificate, but has none of its own."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE

    class Anonymous(Security):
        def get_connection_args(self, role):
            return {"ssl_context": context, "require_encryption": True}

    with pytest.raises((OSError, RuntimeError)):
        Client(address, security=Anonymous(), timeout=1, set_as_default=False)
    return True


def test_the_embedded_cluster_listens_on_loopback_and_wants_a_certificate(client):
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [s for process in family for s in process.net_connections() if s.status == "LISTEN"]
    assert len(sockets) >= 3
    assert {s.laddr.ip for s in sockets} == {LOOPBACK}
    assert client.scheduler.address.startswith("tls://")
    assert turned_away(client.scheduler.address)


@pytest.mark.slow
def test_a_cluster_with_mutual_tls(processes, cli, tour_file, undisturbed, out, tmp_path):
    certificates = tmp_path / "it's & tls"
    assert cli("certificates", certificates).code == 0
    assert "is not empty" in cli("certificates", certificates).err
    assert (certificates / "client.key").stat().st_mode & 0o077 == 0
    processes.env = {"DASK_CONFIG": str(certificates / "dask.yaml")}
    scheduler = processes.scheduler("tls")
    processes.worker(scheduler)
    command = processes.gridwright("run", tour_file, "--out", out, "--scheduler", scheduler.address)
    assert turned_away(scheduler.address)
    assert command.wait() == 0
    assert contents(out) == undisturbed


def test_a_script_needs_no_main_guard(processes, out, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import gridwright\nprint('once')\n"
        f"job = {{'kind': 'knight.tour', 'board': '8x8', 'out': {str(out)!r}}}\n"
        "print(gridwright.run(job, workers=1).rows)\n"
    )
    process = processes.start(sys.executable, script)
    assert process.wait() == 0
    assert process.said().split() == ["once", "64"]
