"""Folders on a disk or in an object store, behind one small interface.

A file is published whole or not at all. On a disk that is a rename from `partial/`; an object
store has no rename, and shows nothing of an upload until it is finished.
"""

import errno
import os
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import IO, Any, ParamSpec, Self, TypeVar, cast
from urllib.parse import urlsplit

from gridwright_solvers.atomic import atomic_write
from gridwright_solvers.errors import BadInput

Content = bytes | bytearray | memoryview
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

DRAFTS = "partial"
RETRY_PAUSES = (0.25, 0.5, 1, 2, 4, 8)
"""Seconds before each new try of an operation that failed in a way that may pass."""

_LASTING_ERRORS = (
    BadInput,
    FileExistsError,
    FileNotFoundError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)


def locate(location: str | os.PathLike[str]) -> str:
    """A path or URL in the form that means the same on every machine: absolute, and no secrets."""
    text = os.fspath(location).removeprefix("file://")
    if not text or "\0" in text:
        raise BadInput(f"{text!r} is not a path. Give a path, or a URL such as s3://bucket/name.")
    if not is_url(text):
        return os.path.abspath(Path(text).expanduser())  # noqa: PTH100 - links stay as they are
    try:
        parts = urlsplit(text)
    except ValueError:
        raise BadInput("The URL's host or bucket is malformed. Check its brackets.") from None
    if "::" in text.replace("[::", "["):
        raise BadInput("Chained URLs (with '::') are not supported. Give the plain URL.")
    if not text.partition("://")[2].strip("/"):
        raise BadInput(f"{text!r} names no bucket or folder. Is a variable unset?")
    # A slash in a password ends the host's part of a URL early.
    if "@" in parts.netloc or (":" in parts.netloc and "@" in text) or "=" in parts.query:
        raise BadInput(
            "A URL must not hold credentials or options, because it is stored and logged. Put "
            "them in the environment (AWS_ACCESS_KEY_ID, ...) or in fsspec's configuration."
        )
    return text.rstrip("/")


def is_url(location: str) -> bool:
    return "://" in location


def filesystem(location: str) -> tuple[Any, str]:
    """The fsspec file system that holds `location`, and the path within it."""
    import fsspec

    location = locate(location)
    if not is_url(location):
        return fsspec.filesystem("file"), location
    scheme = location.partition("://")[0]
    try:
        # Other machines write to the same folders, so a remembered listing would be wrong.
        return cast(tuple[Any, str], fsspec.url_to_fs(location, use_listings_cache=False))
    except ImportError as error:
        fix = "Install Gridwright's s3 extra: pip install '.[s3]'." if scheme == "s3" else error
        raise BadInput(f"{scheme}:// needs a package that is not installed. {fix}") from None
    except (ValueError, TypeError) as error:
        raise BadInput(f"Cannot open {location}: {error}.") from None


def is_full(error: BaseException) -> bool:
    """Whether `error` says that there is no room left."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _may_pass(error: Exception) -> bool:
    refused = isinstance(error, OSError) and error.errno in (errno.EROFS, errno.ENAMETOOLONG)
    unknown_user = "Credential" in type(error).__name__
    return not (isinstance(error, _LASTING_ERRORS) or is_full(error) or refused or unknown_user)


def _patient(operation: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Retry a bounded number of times. Whatever a storage library raises leaves as OSError."""

    @wraps(operation)
    def retrying(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                return operation(*args, **kwargs)
            except Exception as error:
                if _may_pass(error) and (pause := next(pauses, None)):
                    time.sleep(pause)
                elif isinstance(error, OSError | BadInput):
                    raise
                else:
                    raise OSError(f"{type(error).__name__}: {error}") from error

    return retrying


@dataclass(frozen=True)
class Store(ABC):
    """A folder. Names within it are relative, with forward slashes, and cannot leave it."""

    root: str
    prefix: str = ""

    @staticmethod
    def at(location: str | os.PathLike[str]) -> "Store":
        root = locate(location)
        return ObjectStore(root) if is_url(root) else DiskStore(root)

    def within(self, folder: str) -> Self:
        return replace(self, prefix=f"{self.prefix}{folder}/")

    def location(self, name: str = "") -> str:
        """The path or URL of `name`."""
        name = self.prefix + name
        if ".." in name.replace("\\", "/").split("/"):
            raise BadInput(f"{name!r} points outside {self.root}.")
        return f"{self.root}/{name}".rstrip("/") or "/"

    @abstractmethod
    def list(self, folder: str = "") -> list[str]:
        """The sorted names of the files and folders directly in `folder`; none if it is missing."""

    @abstractmethod
    def exists(self, name: str) -> bool: ...

    @abstractmethod
    def open(self, name: str) -> IO[bytes]:
        """A file for reading and seeking."""

    @abstractmethod
    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes:
        """A file's bytes from `start` to `stop`. A negative `start` counts from the end."""

    @abstractmethod
    def publish(self, name: str, content: Content, *, exclusive: bool = False) -> None:
        """Store a whole file, durably. If `exclusive`, raise FileExistsError where there is one."""

    @abstractmethod
    def delete(self, name: str) -> None:
        """Remove a file, or a folder with all that it holds. A missing one is no error."""

    def create(self) -> None:
        """Make the folder itself. Nothing else does, so one that was moved away stays away."""
        return

    def tidy(self) -> None:
        """Remove the folder of drafts if it is empty. An object store has no empty folders."""
        return

    def free_bytes(self) -> int | None:
        """The room that is left, where that has a meaning."""
        return None


class DiskStore(Store):
    def _path(self, name: str) -> Path:
        return Path(self.location(name))

    def _own_path(self, name: str) -> Path:
        """The path of something to change, which no link may lead out of the folder."""
        path = self._path(name)
        if not path.parent.resolve().is_relative_to(Path(self.root).resolve()):
            raise BadInput(f"{path.parent} links to a place outside {self.root}. Remove the link.")
        return path

    @_patient
    def list(self, folder: str = "") -> list[str]:
        try:
            return sorted(os.listdir(self._path(folder)))  # noqa: PTH208 - names, not 10^5 Paths
        except FileNotFoundError:
            return []

    def exists(self, name: str) -> bool:
        return self._path(name).exists()

    @_patient
    def open(self, name: str) -> IO[bytes]:
        return self._path(name).open("rb")

    @_patient
    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes:
        with self._path(name).open("rb") as file:
            file.seek(start if start >= 0 else max(0, file.seek(0, os.SEEK_END) + start))
            return file.read(-1 if stop is None else stop - start)

    @_patient
    def publish(self, name: str, content: Content, *, exclusive: bool = False) -> None:
        path, drafts = self._own_path(name), DiskStore(self.root)._own_path(f"{DRAFTS}/.tmp").parent
        try:
            Path(self.root).stat()
            for folder in drafts, path.parent:
                folder.mkdir(parents=True, exist_ok=True)
            with atomic_write(path, drafts, exclusive=exclusive) as file:
                file.write(content)
        except FileNotFoundError as error:
            if not Path(self.root).is_dir():
                raise
            raise OSError(f"The draft of {path} was swept away before it was published") from error

    @_patient
    def delete(self, name: str) -> None:
        path = self._own_path(name)
        if path.is_dir() and not path.is_symlink():
            # A late writer may add a file, or another sweeper take one.
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)

    def create(self) -> None:
        Path(self.root).mkdir(parents=True, exist_ok=True)

    def tidy(self) -> None:
        with suppress(OSError):
            Path(self.root, DRAFTS).rmdir()

    def free_bytes(self) -> int:
        root = Path(self.root)
        return shutil.disk_usage(next(p for p in (root, *root.parents) if p.exists())).free


class ObjectStore(Store):
    def _find(self, name: str) -> tuple[Any, str]:
        files, root = filesystem(self.root)
        return files, root + self.location(name).removeprefix(self.root)

    @_patient
    def list(self, folder: str = "") -> list[str]:
        files, path = self._find(folder)
        try:
            found = [entry.rstrip("/") for entry in files.ls(path, detail=False)]
        except FileNotFoundError:
            return []
        return sorted(entry.rpartition("/")[2] for entry in found if entry != path)

    @_patient
    def exists(self, name: str) -> bool:
        files, path = self._find(name)
        try:
            files.info(path)
        except FileNotFoundError:
            return False
        return True

    @_patient
    def open(self, name: str) -> IO[bytes]:
        files, path = self._find(name)
        return cast(IO[bytes], files.open(path, "rb"))

    @_patient
    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes:
        files, path = self._find(name)
        if start == stop:
            return b""
        if start < 0:
            start = max(0, files.size(path) + start)
        return cast(bytes, files.cat_file(path, start=start or None, end=stop))

    @_patient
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

    @_patient
    def delete(self, name: str) -> None:
        files, path = self._find(name)
        # One by one, because `rm` would read brackets in a path as a pattern.
        for found in files.find(path):
            with suppress(FileNotFoundError):
                files.rm_file(found)
