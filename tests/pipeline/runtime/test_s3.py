"""Jobs on a real S3 server: MinIO, started on loopback with dummy credentials."""

import os
import shutil
import signal

import fsspec
import pytest

import gridwright
from gridwright.dataset.scratch import DamagedScratch, Scratch
from gridwright.jobs.sudoku.inputs import files as input_files
from gridwright.storage import Store, retries
from gridwright.storage.objects import UPLOAD_BYTES
from tests.clusters import more_parts, until
from tests.servers import KEY, SECRET, Minio, Relay, serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not shutil.which("minio"):
        pytest.skip("minio is not on PATH")
    server = Minio(tmp_path_factory.mktemp("minio"))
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


@pytest.fixture
def relay(server, monkeypatch):
    with serving(Relay(server.port)) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL", relay.url)
        monkeypatch.setitem(fsspec.config.conf, "s3", server.options | {"endpoint_url": relay.url})
        yield relay


@pytest.fixture(scope="module")
def corpus(server, run_job):
    settings = {"kind": "sudoku.generate", "count": 20_000, "seed": 1, "part_rows": 10_000}
    return run_job(settings, "s3://bucket/corpus [1]").out


@pytest.fixture
def no_retries(monkeypatch):
    monkeypatch.setattr(retries.time, "sleep", lambda _: pytest.fail("It was tried again"))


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


@pytest.mark.parametrize("left", [0, 10, 60])
def test_a_range_past_the_end_is_short_at_once(server, no_retries, left):
    store = Store.at("s3://bucket/short")
    Scratch(store).save("file", b"x" * 100, [0, 50, 100])
    store.publish("file", store.read("file")[:left])
    assert (store.read("file", 70, 80), len(store.read("file", 0, 99))) == (b"", left)
    with pytest.raises(DamagedScratch):
        Scratch(store).slices("file", range(1, 2))


@pytest.mark.parametrize("left", [0, 30])
def test_a_job_heals_truncated_scratch(corpus, run_job, monkeypatch, caplog, left):
    Store.at("s3://bucket").publish("few.txt", "\n".join(["1" + "." * 80, "." * 81] * 9).encode())
    job, save, cut = {"kind": "sudoku.check", "inputs": ["s3://bucket/few.txt"]}, Scratch.save, []

    def save_and_cut(scratch, name, *content):
        save(scratch, name, *content)
        if name.startswith("read-") and not cut:
            cut.append(name)
            scratch.store.publish(name, scratch.store.read(name)[:left])

    monkeypatch.setattr(Scratch, "save", save_and_cut)
    healed, sound = (run_job(job, f"s3://bucket/{name}-{left}") for name in ("healed", "sound"))
    assert f"{cut[0]} is damaged" in caplog.text
    assert stored(healed.out + "/data") == stored(sound.out + "/data") != {}


def test_only_the_columns_in_question_are_fetched(corpus, relay):
    """`id` lies first in a part, so that reading ahead would fetch all the others."""
    dataset = gridwright.open_dataset(corpus)
    whole = sum(map(len, stored(corpus + "/data").values()))
    for read in (
        lambda: dataset.query("SELECT id FROM data"),
        lambda: dataset.arrow().to_table(["id"]),
        lambda: dataset.dask()["id"].compute(scheduler="sync"),
    ):
        relay.received = 0
        assert len(read()) == 20_000
        assert relay.received < whole / 3


@pytest.mark.parametrize(("folder", "most_requests"), [("many", 5), ("many [1]", 45)])
def test_deleting_is_in_bulk_and_takes_no_pattern(relay, folder, most_requests):
    store = Store.at("s3://bucket/deleting")
    names = [f"{folder}/{number}" for number in range(40)]
    list(store.each(lambda name: store.publish(name, b""), [*names, "many 1/0"]))
    relay.requests.clear()
    store.delete(folder)
    assert len(relay.requests) <= most_requests
    assert store.list() == ["many 1"]


def test_queries_exports_and_reports_go_to_the_store(corpus, cli):
    for command, name in (
        (["query", corpus, "SELECT count(*) AS n FROM data", "--out"], "n.csv"),
        (["export", corpus, "--limit", 3], "three.txt"),
        (["report", corpus, "--out"], "page.html"),
    ):
        assert cli(*command, f"s3://bucket/saved/{name}").code == 0
        assert "Add --force" in cli(*command, f"s3://bucket/saved/{name}").err
    before = stored("s3://bucket/saved")
    assert (before["n.csv"], before["three.txt"].count(b"\n")) == (b"n\n20000\n", 3)
    failing = "SELECT if(range < 1e5, range, error('late')) FROM range(200000)"
    assert cli("query", corpus, failing, "--out", "s3://bucket/saved/n.csv", "--force").code == 2
    assert stored("s3://bucket/saved") == before
    assert "is a folder" in cli("export", corpus, "s3://bucket/saved", "--format", "csv").err
    assert "Cannot write s3://nowhere/x.csv" in cli("export", corpus, "s3://nowhere/x.csv").err


@pytest.mark.parametrize("command", ["export", "query"])
def test_ctrl_c_in_an_upload_leaves_the_old_file(relay, processes, run_job, tmp_path, command):
    run_job({"kind": "knight.tour", "board": "1600x1600"}, tmp_path / "tour")
    url, files = f"s3://bucket/interrupted/{command}.csv", fsspec.filesystem("s3")
    files.pipe_file(url, b"old")
    target = ["FROM data", "--out", url] if command == "query" else [url]
    arguments = [command, tmp_path / "tour", *target, "--force"]
    process = processes.gridwright(*arguments)

    def interrupt():
        if relay.sent > 1.5 * UPLOAD_BYTES and "Stopping" not in process.said():
            os.kill(process.pid, signal.SIGINT)
            until(lambda: "Stopping" in process.said(), "Ctrl-C to be heard")

    relay.sent, relay.on_send = 0, interrupt
    assert process.wait() == 130, process.said()
    relay.on_send = lambda: None
    assert files.cat_file(url) == b"old"
    assert files.list_multipart_uploads("bucket") == []
    if command == "query":
        assert processes.gridwright(*arguments).wait() == 0
        assert files.cat_file(url).count(b"\n") == 1600 * 1600 + 1


def test_a_refusal_is_neither_a_missing_file_nor_retried(server, cli, monkeypatch, no_retries):
    monkeypatch.setitem(fsspec.config.conf, "s3", server.options | {"secret": "wrong"})
    ended = cli("sudoku", "check", "s3://bucket/few.txt")
    assert (ended.code, ended.err) == (2, "error: Cannot read s3://bucket/few.txt: Forbidden.\n")


def test_the_stamp_of_a_large_input_is_the_first_release_s(server, monkeypatch):
    monkeypatch.setattr(input_files, "COMPARED_BY_CONTENT", 0)
    url = "s3://bucket/stamped.txt"
    Store.at(url).publish("", b"." * 81)
    assert (
        input_files.stamp_of(input_files.list_files([url], [url]))
        == "44ee603c953e04e5160e3476fa019033"
    )
