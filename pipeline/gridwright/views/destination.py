"""Where a picture, a report or an export goes. A file appears whole, or not at all."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Self

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import STAGES
from gridwright.dataset.manifest import MANIFEST, WORKFLOW, read_manifest_or_spare
from gridwright.dataset.runs import LOG
from gridwright.dataset.workflow import is_workflow
from gridwright.storage import DRAFTS, Store, is_url, locate, require_writable
from gridwright_solvers.errors import BadInput

if TYPE_CHECKING:
    from gridwright.views.workflow_reader import Source

log = logging.getLogger("gridwright")


@dataclass(frozen=True)
class Destination:
    location: str
    force: bool = False

    @classmethod
    def at(cls, location: str, force: bool = False, source: "Source | None" = None) -> Self:
        """The destination at a path or URL, unless it would spoil `source` or another dataset."""
        if location == "-":
            raise BadInput(
                "Give a file's name, not -. To pipe rows, use: gridwright query DIR 'FROM data' "
                "--format csv"
            )
        location = locate(location)
        require_writable(location)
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
        """Refuse a place that is taken. Call it before the work, so that nobody waits in vain."""
        if is_url(self.location):
            taken = self._is_in_its_store()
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
        with ExitStack() as stack:
            yield stack.enter_context(Store.at(self.location).writing(""))
            self.require_free()
            try:
                stack.close()
            except OSError as error:
                raise OSError(f"Cannot write {self.location}: {error.strerror or error}") from error

    @contextmanager
    def open_together(self, others: Iterable[str] = ()) -> Iterator[Callable[[str], IO[bytes]]]:
        """As a folder: opens its files by name. They never lie beside the ones that they replace.

        All are written before any old one is removed, and those all go before a new one appears.
        `others` are removed with them.
        """
        names = [*others]

        def open_file(name: str) -> IO[bytes]:
            names.append(name)
            return drafts.enter_context((self / name).open())

        with ExitStack() as drafts:
            yield open_file
            try:
                for name in names if self.force else ():
                    Store.at(self.location).delete(name)
                drafts.close()
            except BaseException:
                log.warning(f"{self.location} now lacks some of its files. Export it again.")
                raise

    def write(self, content: bytes) -> None:
        with self.open() as file:
            file.write(content)

    def _is_in_its_store(self) -> bool:
        try:
            kind = Store.at(self.location).info("")["type"]
        except FileNotFoundError:
            return False
        except OSError as error:
            raise BadInput(
                f"Cannot write {self.location}: {error.strerror or error}. Check your access."
            ) from None
        if kind != "file":
            raise BadInput(f"{self.location} is a folder. Give the name of a file.")
        return True


def _dataset_spoilt_by(location: str) -> str | None:
    """The folder of the dataset among whose own files `location` lies, if there is one."""
    folder = _real(location)
    while True:
        folder, _, name = folder.rpartition("/")
        if not folder or folder.endswith(":/"):
            return None
        with suppress(BadInput, OSError):
            if name in (WORKFLOW, LOG, DRAFTS) and is_workflow(Store.at(folder)):
                return folder
            tables = read_manifest_or_spare(Store.at(folder))[0].tables
            if name in (MANIFEST, DATA, LOG, STAGES, DRAFTS, *tables):
                return folder


def _real(location: str) -> str:
    return location if is_url(location) else Path(location).resolve().as_posix()
