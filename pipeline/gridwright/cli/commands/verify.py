"""`gridwright verify`"""

from dataclasses import asdict
from typing import Annotated

import typer

from gridwright.cli.app import Folder, app
from gridwright.cli.jobs import ClusterOptions, with_options
from gridwright.cli.output import progress_display, show

SHOWN_FAULTS = 50


@app.command()
@with_options
def verify(
    folder: Folder,
    repair: Annotated[
        bool, typer.Option("--repair", help="Recompute the bad parts, then verify again.")
    ] = False,
    *,
    options: ClusterOptions,
) -> None:
    """Check every row of a dataset, and name what is wrong."""
    from gridwright.runtime import verify as verification
    from gridwright.runtime.request import parse_place
    from gridwright.storage import Store

    with progress_display() as on_progress:
        place = parse_place(**options.settings())
        verdict = verification.verify(Store.at(folder), place, repair, on_progress)
    lines = [f"recomputed {name}" for name in verdict.repaired] + verdict.faults[:SHOWN_FAULTS]
    if len(verdict.faults) > SHOWN_FAULTS:
        lines.append(f"... and {len(verdict.faults) - SHOWN_FAULTS:,} more; --json lists them all")
    if verdict.ok:
        lines.append(f"{folder}: verified, no faults")
    else:
        hint = "" if repair else " `gridwright verify --repair` recomputes bad parts."
        lines.append(f"{folder}: not sound.{hint}")
    show(options.as_json, asdict(verdict), lines)
    if not verdict.ok:
        raise typer.Exit(1)
