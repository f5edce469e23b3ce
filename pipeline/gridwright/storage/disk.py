"""A folder on a disk."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, ClassVar

from gridwright.storage.locations import locate
from gridwright.storage.retries import patient
from gridwright.storage.store import DRAFTS, Content, Found, Item, Store
from gridwright_solvers.atomic import atomic_write
from gridwright_solvers.errors import BadInput


class DiskStore(Store):
    is_durable: ClassVar[bool] = True

    def _path(self, name: str) -> Path:
        return Path(self.location(name))

    def _own_path(self, name: str) -> Path:
        """The path of something to change, which no link may lead out of the folder."""
        path = self._path(name)
        if not path.parent.resolve().is_relative_to(Path(self.root).resolve()):
            raise BadInput(f"{path.parent} links to a place outside {self.root}. Remove the link.")
        return path

    def _make_below_root(self, folder: Path) -> None:
        made = Path(self.root)
        for step in folder.relative_to(made).parts:
            (made := made / step).mkdir(exist_ok=True)

    @patient
    def list(self, folder: str = "") -> list[str]:
        try:
            return sorted(os.listdir(self._path(folder)))  # noqa: PTH208 - names, not 10^5 Paths
        except FileNotFoundError:
            return []

    def info(self, name: str) -> dict[str, Any]:
        path = self._path(name)
        return {"type": "directory" if path.is_dir() else "file", "size": path.stat().st_size}

    def exists(self, name: str) -> bool:
        return self._path(name).exists()

    @patient
    def open(self, name: str, *, read_ahead: bool = False) -> IO[bytes]:
        return self._path(name).open("rb")

    @patient
    def read(self, name: str, start: int = 0, stop: int | None = None) -> bytes:
        with self._path(name).open("rb") as file:
            file.seek(start if start >= 0 else max(0, file.seek(0, os.SEEK_END) + start))
            return file.read(-1 if stop is None else stop - start)

    @patient
    def publish(self, name: str, content: Content, *, exclusive: bool = False) -> None:
        path, drafts = self._own_path(name), DiskStore(self.root)._own_path(f"{DRAFTS}/.tmp").parent
        try:
            for folder in drafts, path.parent:
                self._make_below_root(folder)
            with atomic_write(path, drafts, exclusive=exclusive, durable=self.is_durable) as file:
                file.write(content)
        except FileNotFoundError as error:
            if not Path(self.root).is_dir():
                raise
            raise OSError(f"The draft of {path} was swept away before it was published") from error

    @patient
    def delete(self, name: str) -> None:
        path = self._own_path(name)
        if path.is_dir() and not path.is_symlink():
            # A late writer may add a file, or another sweeper take one.
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)

    def writing(self, name: str) -> AbstractContextManager[IO[bytes]]:
        path = self._path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return atomic_write(path)

    def each(self, read: Callable[[Item], Found], items: Iterable[Item]) -> Iterator[Found]:
        return map(read, items)

    def create(self) -> None:
        Path(self.root).mkdir(parents=True, exist_ok=True)

    def tidy(self) -> None:
        with suppress(OSError):
            Path(self.root, DRAFTS).rmdir()

    def free_bytes(self) -> int:
        root = Path(self.root)
        return shutil.disk_usage(next(p for p in (root, *root.parents) if p.exists())).free


class _TemporaryStore(DiskStore):
    is_durable = False  # waiting for the disk would take longer than a small job


@contextmanager
def temporary_store() -> Iterator[Store]:
    """An empty folder that lasts as long as the block."""
    with TemporaryDirectory(prefix="gridwright-") as folder:
        yield _TemporaryStore(locate(folder))
