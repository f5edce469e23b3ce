"""A folder on a static web server, which lists nothing and takes nothing.

Only GET is asked of the server. fsspec's own client is not used, because it calls every failure
"no such file", and takes a whole file for the range that it asked for.
"""

import errno
import re
import shutil
import socket
import ssl
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, IncompleteRead, InvalidURL
from string import punctuation
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any, NoReturn, cast
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

from fsspec.config import conf
from fsspec.spec import AbstractBufferedFile

from gridwright.storage.retries import patient
from gridwright.storage.store import Content, Store
from gridwright_solvers.errors import BadInput

SILENCE_SECONDS = 30
KEPT_FROM_BYTES = 1 << 26
"""From this size on, a process keeps its download from a server that sends no ranges."""

_ERRORS = {
    401: PermissionError,
    403: PermissionError,
    404: FileNotFoundError,
    410: FileNotFoundError,
}


class WebStore(Store):
    can_list = False

    def list(self, folder: str = "") -> list[str]:
        raise BadInput(
            f"{self.root} is on a web server, where a folder cannot be listed or changed. "
            "Work on a copy on a disk or in an object store."
        )

    @patient
    def info(self, name: str) -> dict[str, Any]:
        url = self.location(name)
        with _get(url, 0, 1) as answer:
            is_page = answer.headers.get_content_type() == "text/html"
            is_folder = is_page and urlsplit(answer.url).path[-1:] in "/"
            size, version = _extent(answer)[1], _version(answer)
        return {
            "type": "directory" if is_folder else "file",
            "size": _download(url)[0] if size is None else size,
            "ETag": version,
            "is_page": is_page,
        }

    @patient
    def open(self, name: str, *, read_ahead: bool = False) -> IO[bytes]:
        url = self.location(name)
        with _get(url, 0, 1) as answer:
            size, version = _extent(answer)[1], _version(answer)
        fetch: Callable[[int, int], bytes] = partial(_read, url, version=version)
        if size is None or answer.status == HTTPStatus.OK:
            is_kept = version and (size or 0) >= KEPT_FROM_BYTES
            size, fetch = _kept_download(url, size, version) if is_kept else _download(url)
        return cast(IO[bytes], _WebFile(url, size, fetch, read_ahead))

    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes:
        if start < 0:
            start = max(0, self.info(name)["size"] + start)
        return _read(self.location(name), start, stop)

    def publish(self, name: str, content: Content, *, exclusive: bool = False) -> None:
        self.writing(name)

    def delete(self, name: str) -> None:
        self.writing(name)

    def writing(self, name: str) -> NoReturn:
        raise OSError(errno.EROFS, "A web server can only be read", self.location(name))


class _WebFile(AbstractBufferedFile):  # type: ignore[misc]
    def __init__(
        self, url: str, size: int, fetch: Callable[[int, int], bytes], read_ahead: bool
    ) -> None:
        self._fetch = fetch
        super().__init__(None, url, size=size, cache_type="readahead" if read_ahead else "none")

    def _fetch_range(self, start: int, end: int) -> bytes:
        return self._fetch(start, min(end, self.size))


@patient
def _read(url: str, start: int, stop: int | None, version: str | None = None) -> bytes:
    """A range of a file. A server may send less of it at a time, or else the whole file."""
    content = b""
    while stop is None or start < stop:
        with _get(url, start, stop) as answer:
            if answer.status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and version is None:
                break
            if version not in (None, _version(answer)):
                raise BadInput(f"{url} changed while it was being read. Try again.")
            if answer.status == HTTPStatus.OK:
                whole = answer.read(stop)
                if answer.length and len(whole) != stop:
                    raise IncompleteRead(whole, answer.length)
                return content + whole[start:]
            (first, size), piece = _extent(answer), answer.read()
        if first != start or not piece:
            raise OSError(f"{url} answers with another range than was asked for")
        content, start = content + piece[: stop and stop - start], start + len(piece)
        if start == size:
            break
    return content


def _download(url: str) -> tuple[int, Callable[[int, int], bytes]]:
    """A whole file, on the local disk: its size, and a function that reads a range of it."""
    copy, lock = TemporaryFile(), Lock()  # noqa: SIM115 - it lasts as long as `fetch`
    with _get(url) as answer:
        shutil.copyfileobj(answer, copy)
        if answer.length:
            raise IncompleteRead(b"", answer.length)

    def fetch(start: int, stop: int) -> bytes:
        with lock:
            copy.seek(start)
            return copy.read(stop - start)

    weakref.finalize(fetch, copy.close)
    return copy.tell(), fetch


@lru_cache(maxsize=2)
def _kept_download(url: str, size: int, version: str) -> tuple[int, Callable[[int, int], bytes]]:
    """Each part of a job reads a little of a large input, and would else download all of it."""
    return _download(url)


def _extent(answer: HTTPResponse) -> tuple[int | None, int | None]:
    """Where in its file an answer begins, and the size of the file, as far as it tells."""
    if answer.status == HTTPStatus.OK:
        return 0, answer.length
    told = re.match(r"bytes (\d*)[^/]*/(\d*)", answer.headers.get("Content-Range", ""))
    first, size = (
        int(digits) if digits else None for digits in (told.groups() if told else ("", ""))
    )
    return first, size


def _version(answer: HTTPResponse) -> str:
    return answer.headers.get("ETag") or answer.headers.get("Last-Modified", "")


@contextmanager
def _get(url: str, start: int = 0, stop: int | None = None) -> Iterator[HTTPResponse]:
    """The server's answer. Each failure leaves as the kind of error that it is, with the URL."""
    try:
        with _ask(url, start, stop) as answer:
            yield answer
    except HTTPError as error:
        error.close()
        kind = _ERRORS.get(error.code, OSError)
        raise kind(f"{url} answers {error.code} {error.reason}") from error
    except (InvalidURL, UnicodeError) as error:
        raise BadInput(f"{url} is not a web address: {error}.") from None
    except (URLError, HTTPException, ConnectionError, TimeoutError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        no_host = isinstance(cause, socket.gaierror) and cause.errno == socket.EAI_NONAME
        if no_host or isinstance(cause, ssl.SSLCertVerificationError | str):
            raise BadInput(f"Cannot reach {url}: {cause}. Check the address.") from None
        raise OSError(f"{url} gives no complete answer: {cause}") from error


def _ask(url: str, start: int, stop: int | None) -> HTTPResponse:
    request = Request(quote(url, safe=punctuation), headers={"User-Agent": "gridwright"})
    if start or stop is not None:
        request.add_header("Range", f"bytes={start}-{'' if stop is None else stop - 1}")
    for key, value in conf.get(request.type, {}).get("headers", {}).items():
        request.add_unredirected_header(key, value)  # credentials are not for another host
    try:
        return cast(HTTPResponse, urlopen(request, timeout=SILENCE_SECONDS))
    except HTTPError as error:
        if error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            raise
        return cast(HTTPResponse, error)
