"""Inputs and datasets on a real web server, which lists nothing and has its quirks."""

import os
import shutil

import fsspec
import pytest

import gridwright
from gridwright.jobs.sudoku.inputs import files
from gridwright.storage import Store, retries, web
from tests.servers import WebServer, serving

QUIRKS = [
    (),
    ("no ranges", "index"),
    ("no ranges", "no sizes", "no version"),
    ("no sizes",),
    ("download", "secretive", "short"),
]
PART = "data/part-00000001.parquet"
PUZZLES = ("1" + "." * 80 + "\n") * 5


@pytest.fixture(scope="module")
def published(tmp_path_factory, run_job):
    folder = tmp_path_factory.mktemp("published")
    run_job({"kind": "sudoku.generate", "count": 300, "seed": 1, "part_rows": 100}, folder / "a b")
    run_job({"kind": "knight.tour", "board": "20x30", "part_rows": 250}, folder / "tour")
    (folder / "puzzles.txt").write_text(PUZZLES)
    return folder


@pytest.fixture
def host(published, tmp_path, monkeypatch):
    monkeypatch.setattr(retries, "RETRY_PAUSES", (0.001,) * 3)
    monkeypatch.setenv("no_proxy", "*")
    with serving(WebServer(shutil.copytree(published, tmp_path / "site"))) as host:
        yield host


def address(host, name):
    return f"{host.url}/{name}" + "?download=true" * ("download" in host.quirks)


@pytest.mark.parametrize("quirks", QUIRKS, ids=str)
def test_a_dataset_reads_as_it_does_on_disk(host, quirks, cli, tmp_path, run_job, verify_dataset):
    host.quirks = quirks
    url, local = address(host, "a b"), host.folder / "a b"
    rows, dataset = gridwright.open_dataset(local).arrow().to_table(), gridwright.open_dataset(url)
    assert dataset.complete
    assert dataset.arrow().to_table().equals(rows)
    assert list(dataset.dask()["puzzle"].compute(scheduler="sync")) == rows["puzzle"].to_pylist()
    assert cli("query", url, "FROM data", "--json") == cli("query", local, "FROM data", "--json")
    assert cli("export", url, tmp_path / "all.txt", "--json").json["rows"] == 300
    assert cli("status", url, "--json").json["state"] == "complete"
    assert verify_dataset(url).ok
    assert cli("knight", "check", address(host, "tour")).code == 0
    inputs = [url, address(host, "puzzles.txt")]
    assert run_job({"kind": "sudoku.check", "inputs": inputs}, tmp_path / "checked").rows == 305


def test_reports_and_pictures(host, cli, tmp_path):
    host.quirks = {"download", "secretive"}
    url = address(host, "tour")
    assert cli("report", url, "--out", tmp_path / "page.html").code == 0
    assert cli("draw", url, "--out", tmp_path / "tour.svg").code == 0
    assert "Add --out" in cli("report", url).err


@pytest.mark.parametrize("command", [["resume"], ["cancel"], ["verify", "--repair"]])
def test_what_would_change_it_is_refused(host, cli, command):
    ended = cli(*command, address(host, "tour"))
    assert ended.code == 2
    assert "can only be read" in ended.err or "on a web server" in ended.err


def test_an_unfinished_dataset_is_refused(host, cli, tmp_path, verify_dataset):
    store, url = Store.at(host.folder / "a b"), address(host, "a b")
    manifest = gridwright.open_dataset(store.root)._reader.manifest
    manifest.model_copy(update={"state": "unfinished"}).save(store)
    for command in (
        ["query", url, "SELECT count(*) FROM data"],
        ["export", url, tmp_path / "all.csv"],
        ["status", url],
        ["sudoku", "check", url],
    ):
        ended = cli(*command)
        assert (ended.code, ended.out) == (2, "")
        assert "is unfinished" in ended.err
    with pytest.raises(gridwright.BadInput, match="is unfinished"):
        verify_dataset(url)


@pytest.mark.parametrize("name", ["a b", "tour"])
def test_a_missing_part_is_named(host, cli, verify_dataset, name):
    url = address(host, name)
    (host.folder / name / PART).unlink()
    ended = cli("query", url, "SELECT count(*) FROM data")
    assert (ended.code, ended.out) == (1, "")
    assert ended.err == f"failed: {url}/{PART} answers 404 Not Found\n"
    assert cli("status", url, "--json").json["parts_done"] == 2
    assert f"{PART}: is missing" in verify_dataset(url).faults


@pytest.mark.parametrize(("status", "tries"), [(401, 1), (403, 1), (400, 1), (429, 4), (503, 4)])
def test_a_failure_is_told_as_it_is_and_a_refusal_is_not_retried(host, cli, status, tries):
    url = address(host, "a b")
    for name, command in (
        ("/puzzles.txt", ["sudoku", "check", address(host, "puzzles.txt")]),
        ("b/manifest.json", ["query", url]),
        (PART, ["query", url, "SELECT sum(clues) FROM data"]),
    ):
        host.faults, host.requests = {name: [status] * 99}, []
        ended = cli(*command)
        assert ended.code in (1, 2)
        assert f"answers {status}" in ended.err
        assert len(ended.err.splitlines()) == 1
        assert sum(path.endswith(name) for path in host.requests) == tries


def test_a_refusal_at_any_point_of_a_query_is_told_in_one_line(host, cli):
    command = ["query", address(host, "a b"), "SELECT puzzle FROM data", "--format", "csv"]
    assert cli(*command).code == 0
    for answered in range(sum(path.endswith(PART) for path in host.requests)):
        host.faults = {PART: [None] * answered + [403] * 99}
        assert cli(*command).err == f"failed: {command[1]}/{PART} answers 403 Forbidden\n"


@pytest.mark.parametrize("quirks", [(), ("no ranges",)])
def test_a_passing_failure_or_a_broken_answer_is_tried_again(host, quirks):
    store, content = Store.at(address(host, "a b")), (host.folder / "a b" / PART).read_bytes()
    host.quirks, host.faults = quirks, {PART: [503, 0, None, 0, None, None, 0]}
    assert store.read(PART) == content
    assert store.read(PART, 5, len(content) - 5) == content[5:-5]
    assert store.open(PART).read() == content


@pytest.mark.parametrize("quirks", QUIRKS, ids=str)
def test_ranges(host, quirks):
    host.quirks = quirks
    store, content = Store.at(address(host, "")), bytes(range(250)) * 40
    (host.folder / "file").write_bytes(content)
    (host.folder / "empty").touch()
    for start, stop in (0, None), (3, 9000), (-7, None), (9990, 20_000), (10_000, 10_001), (4, 4):
        assert store.read("file", start, stop) == content[start:stop]
    assert (store.read("empty", 0, 9), store.open("empty").read()) == (b"", b"")


def test_a_file_that_changes_under_its_reader_is_noticed(host):
    with Store.at(host.url).open("puzzles.txt") as file:
        os.utime(host.folder / "puzzles.txt", ns=(1, 1))
        with pytest.raises(gridwright.BadInput, match="changed while"):
            file.read()


def test_a_large_file_is_downloaded_once_where_there_are_no_ranges(host, monkeypatch):
    monkeypatch.setattr(web, "KEPT_FROM_BYTES", 0)
    host.quirks = {"no ranges"}
    assert {Store.at(host.url).open("puzzles.txt").read(3) for _ in range(5)} == {b"1.."}
    assert len(host.requests) == 5 + 1


@pytest.mark.parametrize("quirks", [(), ("no version",)])
def test_a_large_input_that_changed_but_not_in_size(host, quirks, monkeypatch, run_job, tmp_path):
    monkeypatch.setattr(files, "COMPARED_BY_CONTENT", 0)
    host.quirks, job = quirks, {"kind": "sudoku.check", "inputs": [address(host, "puzzles.txt")]}
    assert run_job(job, tmp_path / "out").rows == run_job(job, tmp_path / "out").rows == 5
    (host.folder / "puzzles.txt").write_text(PUZZLES.replace("1", "2"))
    with pytest.raises(gridwright.BadInput, match="input has changed"):
        run_job(job, tmp_path / "out")


def test_the_first_release_s_stamp_of_a_large_input_still_holds(host):
    url = address(host, "puzzles.txt")
    found = files.list_files([url], [url])
    files.require_same(files.digest([(url, len(PUZZLES), "")]), found, [url])
    with pytest.raises(gridwright.BadInput, match="input has changed"):
        files.require_same(files.digest([(url, len(PUZZLES) + 1, "")]), found, [url])


@pytest.mark.parametrize("name", ["none.txt", "*.txt", "tour/data"])
def test_what_is_no_file_is_refused(host, cli, name):
    host.quirks = {"index"}
    assert "There is no file or dataset" in cli("sudoku", "check", address(host, name)).err


def test_headers_come_from_fsspec_s_configuration(host, monkeypatch):
    monkeypatch.setitem(fsspec.config.conf, "http", {"headers": {"Authorization": "Bearer dummy"}})
    Store.at(host.url).read("puzzles.txt")
    assert host.headers["Authorization"] == "Bearer dummy"
