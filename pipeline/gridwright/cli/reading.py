"""What the commands that take a job's folder share."""

from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

from gridwright.cli.output import tell
from gridwright.settings import Settings, argument
from gridwright.workflows.files import folder_of

if TYPE_CHECKING:
    from gridwright.views.reader import DatasetReader
    from gridwright.views.workflow_reader import Source

FolderName = Annotated[str, AfterValidator(folder_of)]


class Folder(Settings):
    folder: FolderName = argument("DIR", "A job's folder, as a path or a URL, or its job file.")


class Folders(Settings):
    folders: tuple[FolderName, ...] = argument(
        "DIR", "Jobs' folders, or their job files.", repeated=True
    )


def open_reader(folder: str) -> "DatasetReader":
    from gridwright.views.reader import DatasetReader

    reader = DatasetReader(folder)
    if reader.caveat:
        tell(f"warning: {reader.caveat}")
    return reader


def open_source(folder: str) -> "Source":
    """A dataset, or a whole workflow."""
    from gridwright.views.workflow_reader import read_source

    source = read_source(folder)
    if source.caveat:
        tell(f"warning: {source.caveat}")
    return source
