"""`gridwright verify`"""

from dataclasses import asdict
from typing import TYPE_CHECKING

from gridwright.cli.command import command
from gridwright.cli.jobs import Detach, submitted
from gridwright.cli.output import Outcome, progress_display
from gridwright.cli.reading import Folder
from gridwright.runtime.settings import Backend
from gridwright.settings import switch

if TYPE_CHECKING:
    from gridwright.runtime.verify import Verifying

SHOWN_FAULTS = 50


class VerifySettings(Folder):
    repair: bool = switch("Compute the bad parts again, then verify once more.")


@command
def verify(asked: VerifySettings, how: Detach, backend: Backend, as_json: bool) -> int:
    from gridwright.storage import Store
    from gridwright.workflows.requests import verifying

    work = verifying(Store.at(asked.folder), asked.repair)
    return verify_folder(asked.folder, work, backend, how.detach).show(as_json)


def verify_folder(folder: str, work: "Verifying", backend: Backend, detach: bool) -> Outcome:
    from gridwright.runtime.submit import submit_verification
    from gridwright.workflows.folders import status

    if detach:
        submit_verification(work, backend)
        return submitted(status(work.store, despite_damage=True))
    with progress_display() as on_progress:
        result = work.run(backend, on_progress)
    lines = [f"recomputed {name}" for name in result.repaired] + result.faults[:SHOWN_FAULTS]
    if len(result.faults) > SHOWN_FAULTS:
        lines.append(f"... and {len(result.faults) - SHOWN_FAULTS:,} more; --json lists them all")
    if result.ok:
        lines.append(f"{folder}: verified, no faults")
    else:
        can_mend = result.can_be_repaired and work.store.can_list and not work.repair
        hint = " `gridwright verify --repair` recomputes bad parts." * can_mend
        lines.append(f"{folder}: not sound.{hint}")
    return Outcome(asdict(result), lines, 0 if result.ok else 1)
