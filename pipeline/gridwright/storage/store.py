"""What every kind of storage can do."""

import os
import pkgutil
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import IO, Any, ClassVar, Self, TypeVar, cast

from gridwright.storage.locations import is_url, is_web, joined, locate
from gridwright_solvers.errors import BadInput

Content = bytes | bytearray | memoryview
Item = TypeVar("Item")
Found = TypeVar("Found")

DRAFTS = "partial"
REQUESTS_AT_ONCE = 16


@dataclass(frozen=True)
class Store(ABC):
    """A folder. Names within it are relative, with forward slashes, and cannot leave it.

    A store may also be made at a single file, whose name within it is then empty.
    """

    root: str
    prefix: str = ""
    can_list: ClassVar[bool] = True

    @staticmethod
    def at(location: str | os.PathLike[str]) -> "Store":
        root = locate(location)
        remote = "web:WebStore" if is_web(root) else "objects:ObjectStore"
        kind = pkgutil.resolve_name(f"{__package__}.{remote if is_url(root) else 'disk:DiskStore'}")
        return cast(Store, kind(root))

    def within(self, folder: str) -> Self:
        return replace(self, prefix=f"{self.prefix}{folder}/")

    def location(self, name: str = "") -> str:
        """The path or URL of `name`."""
        name = self.prefix + name
        if ".." in name.replace("\\", "/").split("/"):
            raise BadInput(f"{name!r} points outside {self.root}.")
        return joined(self.root, name)

    @abstractmethod
    def list(self, folder: str = "") -> list[str]:
        """The sorted names of the files and folders directly in `folder`; none if it is missing."""

    @abstractmethod
    def info(self, name: str) -> dict[str, Any]:
        """What fsspec tells of a file or a folder: its `type`, its `size`, and perhaps more."""

    def exists(self, name: str) -> bool:
        try:
            self.info(name)
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    @abstractmethod
    def open(self, name: str, *, read_ahead: bool = False) -> IO[bytes]:
        """A file for reading and seeking. Unless `read_ahead`, only what is read is fetched."""

    @abstractmethod
    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes:
        """A file's bytes from `start` to `stop`, which are fewer if the file ends before.

        A negative `start` counts from the end.
        """

    @abstractmethod
    def publish(self, name: str, content: Content, *, exclusive: bool = False) -> None:
        """Store a whole file, durably. If `exclusive`, raise FileExistsError where there is one."""

    @abstractmethod
    def delete(self, name: str) -> None:
        """Remove a file, or a folder with all that it holds. A missing one is no error."""

    @abstractmethod
    def writing(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """A file that can seek, and that takes its name only if the block ends without an error."""

    def each(self, read: Callable[[Item], Found], items: Iterable[Item]) -> Iterator[Found]:
        """Like `map`, with a few calls running ahead: a server answers many at once."""
        pool, started = ThreadPoolExecutor(REQUESTS_AT_ONCE), deque[Future[Found]]()
        try:
            for item in items:
                started.append(pool.submit(read, item))
                if len(started) == REQUESTS_AT_ONCE:
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def create(self) -> None:
        """Make the folder itself. Nothing else does, so one that was moved away stays away."""
        return

    def tidy(self) -> None:
        """Remove the folder of drafts if it is empty. An object store has no empty folders."""
        return

    def free_bytes(self) -> int | None:
        """The room that is left, where that has a meaning."""
        return None
