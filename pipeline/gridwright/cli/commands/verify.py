"""`gridwright verify`"""

from dataclasses import asdict

from gridwright.cli.command import command
from gridwright.cli.output import progress_display, show
from gridwright.cli.reading import Folder
from gridwright.runtime.settings import Backend
from gridwright.settings import switch

SHOWN_FAULTS = 50


class VerifySettings(Folder):
    repair: bool = switch("Compute the bad parts again, then verify once more.")


@command
def verify(asked: VerifySettings, backend: Backend, as_json: bool) -> int:
    from gridwright.runtime.verify import verify
    from gridwright.storage import Store

    with progress_display() as on_progress:
        result = verify(Store.at(asked.folder), backend, asked.repair, on_progress)
    lines = [f"recomputed {name}" for name in result.repaired] + result.faults[:SHOWN_FAULTS]
    if len(result.faults) > SHOWN_FAULTS:
        lines.append(f"... and {len(result.faults) - SHOWN_FAULTS:,} more; --json lists them all")
    if result.ok:
        lines.append(f"{asked.folder}: verified, no faults")
    else:
        hint = "" if asked.repair else " `gridwright verify --repair` recomputes bad parts."
        lines.append(f"{asked.folder}: not sound.{hint}")
    show(as_json, asdict(result), lines)
    return 0 if result.ok else 1
