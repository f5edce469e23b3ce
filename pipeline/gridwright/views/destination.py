"""Where a picture, a report or an export goes. A file appears whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Self

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import STAGES
from gridwright.dataset.manifest import MANIFEST, read_manifest_or_spare
from gridwright.dataset.runs import LOG
from gridwright.storage import DRAFTS, Store, filesystem, is_url, locate
from gridwright_solvers.atomic import atomic_write
from gridwright_solvers.errors import BadInput

if TYPE_CHECKING:
    from gridwright.views.reader import DatasetReader

_UPLOAD_BYTES = 1 << 23


@dataclass(frozen=True)
class Destination:
    location: str
    force: bool = False

    @classmethod
    def at(cls, location: str, force: bool = False, source: "DatasetReader | None" = None) -> Self:
        """Refuses a place that would spoil `source`, or any other dataset."""
        location = locate(location)
        root = _dataset_spoilt_by(location)
        if source and _real(source.store.root) in (root, _real(location)):
            raise BadInput(f"{location} is part of the dataset itself. Choose another place.")
        if root:
            raise BadInput(f"{location} is part of another dataset. Choose another place.")
        return cls(location, force)

    @property
    def extension(self) -> str:
        return PurePosixPath(self.location).suffix.removeprefix(".").lower()

    def __truediv__(self, name: str) -> Self:
        return replace(self, location=f"{self.location}/{name}")

    def holding(self, extension: str) -> list[str]:
        """As a folder: the names of its files that have this extension."""
        return [name for name in Store.at(self.location).list() if name.endswith(f".{extension}")]

    def require_free(self) -> None:
        """Called before the work, so that nobody waits for a refusal."""
        if is_url(self.location):
            files, name = filesystem(self.location)
            taken = files.exists(name)
        else:
            path = Path(self.location)
            taken = path.exists() or path.is_symlink()
            if taken and not path.is_file():
                raise BadInput(f"{path} is not a plain file. Give the name of a file.")
            if not (parent := next(p for p in path.parents if p.exists())).is_dir():
                raise BadInput(f"{parent} is a file, where a folder is needed.")
        if taken and not self.force:
            raise BadInput(f"{self.location} exists. Add `force` to overwrite it.")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """A file that can seek. It takes its name when the block ends without an error."""
        self.require_free()
        with self._uploaded() if is_url(self.location) else self._renamed() as file:
            yield file

    def write(self, content: bytes) -> None:
        with self.open() as file:
            file.write(content)

    @contextmanager
    def _renamed(self) -> Iterator[IO[bytes]]:
        path = Path(self.location)
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            yield file
            self.require_free()

    @contextmanager
    def _uploaded(self) -> Iterator[IO[bytes]]:
        files, name = filesystem(self.location)
        with TemporaryFile() as draft:
            yield draft
            draft.seek(0)
            with files.open(name, "wb") as upload:
                while block := draft.read(_UPLOAD_BYTES):
                    upload.write(block)


def _dataset_spoilt_by(location: str) -> str | None:
    """The folder of the dataset among whose own files `location` lies, if there is one."""
    folder = _real(location)
    while True:
        folder, _, name = folder.rpartition("/")
        if not folder or folder.endswith(":/"):
            return None
        with suppress(BadInput, OSError):
            tables = read_manifest_or_spare(Store.at(folder))[0].tables
            if name in (MANIFEST, DATA, LOG, STAGES, DRAFTS, *tables):
                return folder


def _real(location: str) -> str:
    return location if is_url(location) else Path(location).resolve().as_posix()
