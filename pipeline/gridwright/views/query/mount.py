"""A folder at any URL, under one protocol of its own, from which DuckDB and Arrow read ranges.

Given the real URL, DuckDB would fetch an extension for it, with credentials of its own, and would
read brackets in it as a pattern.
"""

from datetime import UTC, datetime
from typing import IO, Any

from fsspec import AbstractFileSystem

from gridwright.storage import Store


class Mount(AbstractFileSystem):  # type: ignore[misc]
    cachable = False

    def __init__(self, url: str, protocol: str = "dataset") -> None:
        super().__init__()
        self._store, self.protocol = Store.at(url), protocol

    def _open(self, path: str, mode: str = "rb", **options: Any) -> IO[bytes]:
        return self._store.open(path.removeprefix(f"{self.protocol}://"))

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        name = path.removeprefix(f"{self.protocol}://")
        return {"name": name, "type": "file", "size": self._store.info(name)["size"]}

    def exists(self, path: str, **options: Any) -> bool:
        """DuckDB and Arrow ask before they open a file, and would take any failure for a no."""
        return True

    isfile = exists

    def modified(self, path: str) -> datetime:
        """DuckDB asks only to keep its caches fresh, and they are off."""
        return datetime.fromtimestamp(0, UTC)
