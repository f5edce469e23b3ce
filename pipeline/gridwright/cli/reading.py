"""What the commands that read a dataset share."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from gridwright.cli.output import tell

if TYPE_CHECKING:
    from gridwright.views.reader import Results

Force = Annotated[bool, Option("--force", help="Overwrite an existing file.")]


def open_results(folder: str) -> "Results":
    from gridwright.views.reader import Results

    results = Results(folder)
    if results.caveat:
        tell(f"warning: {results.caveat}")
    return results
