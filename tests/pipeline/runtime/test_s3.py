"""Jobs on a real S3 server: MinIO, started on loopback with dummy credentials."""

import shutil

import fsspec
import pytest

from gridwright.storage import Store
from tests.clusters import LOOPBACK, Processes, free_port, listening, more_parts, until

KEY, SECRET = "dummy-key", "dummy-secret-9f3a"


class Server:
    def __init__(self, folder):
        self.processes, self.folder, self.port = Processes(folder), folder, free_port()
        self.options = {
            "key": KEY,
            "secret": SECRET,
            "endpoint_url": f"http://{LOOPBACK}:{self.port}",
        }
        self.env = {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_ENDPOINT_URL": self.options["endpoint_url"],
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        quiet = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
        env = quiet | {
            "MINIO_ROOT_USER": KEY,
            "MINIO_ROOT_PASSWORD": SECRET,
            "HOME": str(self.folder),
        }
        address = f"{LOOPBACK}:{self.port}"
        self.process = self.processes.start(
            "minio", "server", self.folder / "disk", "--address", address, env=env
        )
        until(lambda: listening(self.port) and "API:" in self.process.said(), "MinIO")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not shutil.which("minio"):
        pytest.skip("minio is not on PATH")
    server = Server(tmp_path_factory.mktemp("minio"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server.env.items():
            patch.setenv(name, value)
        patch.setitem(fsspec.config.conf, "s3", server.options)
        try:
            server.start()
            fsspec.filesystem("s3").mkdir("bucket")
            yield server
        finally:
            server.processes.close()


def stored(url):
    files = fsspec.filesystem("s3", use_listings_cache=False)
    prefix = url.removeprefix("s3://") + "/"
    return {name.removeprefix(prefix): files.cat_file(name) for name in files.find(url)}


def test_the_store(server):
    store = Store.at("s3://bucket/odd [1] n=8")
    assert store.list() == []
    store.publish("a/b", b"0123", exclusive=True)
    store.publish("ab", memoryview(b"x"))
    with pytest.raises(FileExistsError):
        store.publish("a/b", b"other", exclusive=True)
    assert (store.list(), store.read("a/b", 1, 3), store.read("ab", 0, 99)) == (
        ["a", "ab"],
        b"12",
        b"x",
    )
    store.delete("a")
    assert store.list() == ["ab"]


@pytest.mark.slow
def test_a_job_rides_out_an_outage(server, processes, tour_file, undisturbed):
    url = "s3://bucket/tour"
    job = processes.gridwright("run", tour_file, "--out", url, "--workers", 1)
    more_parts(url)
    server.process.kill()
    server.process.wait()
    server.start()
    assert job.wait() == 0, job.said()
    files = stored(url)
    assert {name: data for name, data in files.items() if name[:4] != "log/"} == undisturbed
    assert not any(SECRET.encode() in data or KEY.encode() in data for data in files.values())
    assert SECRET not in job.said()


def test_inputs_verification_and_repair(server, run_job, verify_dataset, cli):
    run_job({"kind": "sudoku.generate", "count": 30, "seed": 1, "part_rows": 10}, "s3://bucket/in")
    url = "s3://bucket/checked"
    result = run_job({"kind": "sudoku.check", "inputs": ["s3://bucket/in"], "part_rows": 10}, url)
    assert result.rows == 30
    Store.at(url).publish("data/part-00000001.parquet", b"PAR1")
    assert not verify_dataset(url).ok
    assert verify_dataset(url, repair=True).repaired == ["data/part-00000001.parquet"]
    assert cli("status", url, "--json").json["state"] == "complete"


def test_a_missing_bucket_and_wrong_credentials(server, processes, run_job, tour, tour_file):
    with pytest.raises(ValueError, match="Cannot write to s3://nowhere/out"):
        run_job(tour, "s3://nowhere/out")
    wrong = {"AWS_SECRET_ACCESS_KEY": "wrong-secret"}
    job = processes.gridwright("run", tour_file, "--out", "s3://bucket/denied", env=wrong)
    assert job.wait() == 2
    assert "wrong-secret" not in job.said()
