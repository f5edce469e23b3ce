"""What the commands that take a job's folder share."""

from typing import TYPE_CHECKING

from gridwright.cli.output import tell
from gridwright.settings import Settings, argument

if TYPE_CHECKING:
    from gridwright.views.reader import DatasetReader


class Folder(Settings):
    folder: str = argument("DIR", "A job's folder: a path or a URL.")


class Folders(Settings):
    folders: tuple[str, ...] = argument("DIR", "Jobs' folders: paths or URLs.", repeated=True)


def open_reader(folder: str) -> "DatasetReader":
    from gridwright.views.reader import DatasetReader

    reader = DatasetReader(folder)
    if reader.caveat:
        tell(f"warning: {reader.caveat}")
    return reader
