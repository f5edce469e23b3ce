"""`gridwright verify`"""

from dataclasses import asdict

from gridwright.cli.command import command
from gridwright.cli.jobs import Detach, submitted
from gridwright.cli.output import Outcome, progress_display
from gridwright.cli.reading import Folder
from gridwright.runtime.settings import Backend
from gridwright.settings import switch

SHOWN_FAULTS = 50


class VerifySettings(Folder):
    repair: bool = switch("Compute the bad parts again, then verify once more.")


@command
def verify(asked: VerifySettings, how: Detach, backend: Backend, as_json: bool) -> int:
    return verify_folder(asked.folder, backend, asked.repair, how.detach).show(as_json)


def verify_folder(folder: str, backend: Backend, repair: bool, detach: bool) -> Outcome:
    from gridwright.runtime.submit import submit_verification
    from gridwright.runtime.verify import verify
    from gridwright.storage import Store

    store = Store.at(folder)
    if detach:
        return submitted(submit_verification(store, backend, repair))
    with progress_display() as on_progress:
        result = verify(store, backend, repair, on_progress)
    lines = [f"recomputed {name}" for name in result.repaired] + result.faults[:SHOWN_FAULTS]
    if len(result.faults) > SHOWN_FAULTS:
        lines.append(f"... and {len(result.faults) - SHOWN_FAULTS:,} more; --json lists them all")
    if result.ok:
        lines.append(f"{folder}: verified, no faults")
    else:
        can_mend = result.can_be_repaired and store.can_list and not repair
        hint = " `gridwright verify --repair` recomputes bad parts." * can_mend
        lines.append(f"{folder}: not sound.{hint}")
    return Outcome(asdict(result), lines, 0 if result.ok else 1)
