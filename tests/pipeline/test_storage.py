import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gridwright import BadInput
from gridwright.storage import Store, locate, retries, temporary_store


@pytest.fixture
def store(tmp_path):
    store = Store.at(tmp_path / "store")
    store.create()
    return store


def test_publish_read_list_delete(store):
    store.within("a").publish("b/c", b"0123")
    assert store.read("a/b/c", 1, 3) == b"12"
    assert (store.list("a"), store.list("partial"), store.list("none")) == (["b"], [], [])
    store.delete("a")
    store.delete("a")
    assert not store.exists("a")


def test_only_a_temporary_store_does_not_wait_for_the_disk(store, monkeypatch):
    monkeypatch.setattr(os, "fsync", (synced := []).append)
    with temporary_store() as temporary:
        temporary.within("a").publish("b", b"0123")
        assert (temporary.read("a/b"), synced) == (b"0123", [])
    assert not temporary.exists("")
    store.publish("b", b"0123")
    assert len(synced) == 2  # the file, and its folder


def test_of_many_exclusive_writers_one_wins(store):
    def attempt(number):
        try:
            store.publish("claim", bytes([number]) * 1000, exclusive=True)
        except FileExistsError:
            return None
        return number

    with ThreadPoolExecutor(8) as pool:
        (winner,) = {*pool.map(attempt, range(32))} - {None}
    assert store.read("claim") == bytes([winner]) * 1000


def test_nothing_outside_is_touched(store, tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/file").write_text("precious")
    store.publish("ours", b"")
    (tmp_path / "store/link").symlink_to(tmp_path / "theirs")
    for name in ("../theirs/file", "link/file"):
        with pytest.raises(BadInput, match="outside"):
            store.delete(name)
        with pytest.raises(BadInput, match="outside"):
            store.publish(name, b"")
    store.delete("link")
    assert (tmp_path / "theirs/file").read_text() == "precious"


@pytest.mark.parametrize(
    "url",
    [
        "s3://key:secret@bucket/x",
        "s3://bucket/x?token=secret",
        "zip://a::s3://secret/b",
        "s3://k:secret/x@b/c",
        "s3:///",
        "s3://secret@bucket/x",
        "abfss://container:secret@account.dfs.core.windows.net/x",
        "abfss://container@account.dfs.core.windows.net/x?sig=secret",
        "https://secret@host/x",
        "https://host/x?download=true&X-Amz-Signature=secret",
        "https://host/x?download=true;token=secret",
        "https://host/x?secret",
    ],
)
def test_urls_with_secrets_are_refused_and_not_echoed(url):
    with pytest.raises(BadInput) as refusal:
        locate(url)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(("code", "tries"), [(errno.EIO, 4), (errno.ENOSPC, 1), (errno.ENOENT, 1)])
def test_retries_are_bounded_and_only_for_what_may_pass(monkeypatch, code, tries):
    monkeypatch.setattr(retries, "RETRY_PAUSES", (0.001,) * 3)
    calls = []

    @retries.patient
    def failing():
        calls.append(code)
        raise OSError(code, "broken")

    with pytest.raises(OSError, match="broken"):
        failing()
    assert len(calls) == tries


@pytest.mark.parametrize(
    ("url", "inside"),
    [
        (
            "abfss://box@account.dfs.core.windows.net/x",
            "abfss://box@account.dfs.core.windows.net/x/a",
        ),
        ("https://host/x/?download=true", "https://host/x/a?download=true"),
    ],
)
def test_a_container_and_plain_options_are_no_secrets(url, inside):
    assert Store.at(url).location("a") == inside


@pytest.mark.parametrize("scheme", ["http", "https", "ftp", "sftp", "memory", "zip", "nonsense"])
def test_a_scheme_that_cannot_be_written_is_refused_with_those_that_can(cli, scheme):
    for command in ("knight", "tour", "8x8"), ("draw", "8x8"):
        ended = cli(*command, "--out", f"{scheme}://127.0.0.1:1/x.png")
        assert ended.code == 2
        assert "s3://, s3a://, gs://, gcs://, az://, abfs://, abfss://" in ended.err


def test_a_remote_store_is_read_concurrently_in_order_and_not_far_ahead():
    meeting, items = threading.Barrier(8, timeout=60), iter(range(1000))
    found = Store.at("memory://x").each(lambda n: (n < 8 and meeting.wait(), n)[1], items)
    assert [next(found) for _ in range(20)] == list(range(20))
    assert next(items) < 40
