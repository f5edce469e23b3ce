"""A folder in an object store, or at any other URL that fsspec knows."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from glob import has_magic
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from threading import Event
from typing import IO, Any, cast

from fsspec import Callback

from gridwright.storage.locations import filesystem
from gridwright.storage.retries import http_status, patient
from gridwright.storage.store import Content, Store

UPLOAD_BYTES = 1 << 23
_MOST_PIECES = 10_000


class ObjectStore(Store):
    def _find(self, name: str) -> tuple[Any, str]:
        files, root = filesystem(self.root)
        return files, root + self.location(name).removeprefix(self.root)

    @patient
    def list(self, folder: str = "") -> list[str]:
        files, path = self._find(folder)
        try:
            found = [entry.rstrip("/") for entry in files.ls(path, detail=False)]
        except FileNotFoundError:
            return []
        return sorted(entry.rpartition("/")[2] for entry in found if entry != path)

    @patient
    def info(self, name: str) -> dict[str, Any]:
        files, path = self._find(name)
        return dict(files.info(path))

    @patient
    def open(self, name: str, *, read_ahead: bool = False) -> IO[bytes]:
        files, path = self._find(name)
        caching = {} if read_ahead else {"cache_type": "none"}
        return cast(IO[bytes], files.open(path, "rb", **caching))

    @patient
    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes:
        files, path = self._find(name)
        if start == stop:
            return b""
        if start < 0:
            start = max(0, files.size(path) + start)
        try:
            return cast(bytes, files.cat_file(path, start=start or None, end=stop))
        except Exception as error:
            if http_status(error) != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                raise
            return b""

    @patient
    def publish(self, name: str, content: Content, *, exclusive: bool = False) -> None:
        files, path = self._find(name)
        try:
            files.pipe_file(path, bytes(content), mode="create" if exclusive else "overwrite")
        except OSError:
            if not (exclusive and self.exists(name)):
                raise
            # The file may be our own, from a try whose answer was lost.
            if self.read(name) != content:
                raise FileExistsError(self.location(name)) from None

    @patient
    def delete(self, name: str) -> None:
        files, path = self._find(name)
        found = files.find(path)
        # `rm` would read brackets in a path as a pattern.
        if len(plain := [file for file in found if not has_magic(file)]) > 1:
            with suppress(OSError):
                files.rm(plain)
            found = files.find(path)  # s3fs does not tell which files a bulk request left behind
        list(self.each(partial(_remove, files), found))

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        """The draft lies on the local disk, because fsspec's own files commit on any exit.

        An upload runs in fsspec's thread, which never hears Ctrl-C. It is told to stop instead,
        and is waited for while it takes back the pieces that it has sent.
        """
        with TemporaryDirectory(prefix="gridwright-") as folder:
            draft = Path(folder, "draft" + PurePosixPath(self.location(name)).suffix)
            with draft.open("wb") as file:
                yield file
            is_over = Event()
            with ThreadPoolExecutor(1) as uploader:
                try:
                    uploader.submit(self._upload, draft, name, is_over).result()
                finally:
                    is_over.set()

    @patient
    def _upload(self, draft: Path, name: str, is_over: Event) -> None:
        def after_each_piece(*sizes: int) -> None:
            if is_over.is_set():
                raise InterruptedError

        files, path = self._find(name)
        # One piece at a time, so that none is still under way when the upload is given up.
        pieces = {"max_concurrency": 1} if {"s3", "abfs"} & {*files.protocol} else {}
        if "s3" in files.protocol:
            pieces["chunksize"] = max(UPLOAD_BYTES, draft.stat().st_size // _MOST_PIECES + 1)
        progress = Callback(hooks={"stop": after_each_piece})
        files.put_file(str(draft), path, callback=progress, **pieces)


def _remove(files: Any, path: str) -> None:
    with suppress(FileNotFoundError):
        files.rm_file(path)
