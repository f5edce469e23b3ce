"""The folders of a dataset's unfinished verifications, in `partial/`.

Each is laid out like a job's, so that runs, heartbeats, cancelling and resuming work alike:

    manifest.json   whether to repair, and a stamp of the files that are being verified
    log/            its runs
    stages/         which parts are verified, and their notes
"""

import uuid
from contextlib import suppress

from gridwright.dataset.folder import STAGES, VERIFYING
from gridwright.dataset.manifest import MANIFEST, Record
from gridwright.dataset.runs import RunRecord, latest_run
from gridwright.storage import DRAFTS, Store


class VerifyOrder(Record):
    repair: bool = False
    stamp: str = ""

    @classmethod
    def read(cls, folder: Store) -> "VerifyOrder":
        with suppress(FileNotFoundError, ValueError):
            return cls.model_validate_json(folder.read(MANIFEST))
        return cls()

    def save(self, folder: Store) -> None:
        """What was found of files with another stamp counts for nothing."""
        if self.stamp != self.read(folder).stamp:
            folder.delete(STAGES)
        folder.publish(MANIFEST, self.model_dump_json().encode())


def verifications(store: Store) -> list[tuple[Store, RunRecord]]:
    """Each folder with its latest run: those that run come last, and otherwise the newest."""
    names = store.list(DRAFTS) if store.can_list else []
    folders = [store.within(f"{DRAFTS}/{name}") for name in names if name.startswith(VERIFYING)]
    left_behind = RunRecord(number=0, state="complete", started=0)
    found = [(folder, latest_run(folder) or left_behind) for folder in folders]
    return sorted(found, key=lambda each: (each[1].true_state() == "running", each[1].started))


def stopped_verification(store: Store) -> Store | None:
    """The folder of a verification that can be resumed."""
    over = ("running", "complete")
    stopped = [folder for folder, run in verifications(store) if run.true_state() not in over]
    return stopped[-1] if stopped else None


def new_verification(store: Store) -> Store:
    return store.within(f"{DRAFTS}/{VERIFYING}{uuid.uuid4().hex}")


def sweep_verifications(store: Store) -> None:
    """Remove all that are not running."""
    for folder, run in verifications(store):
        if run.true_state() != "running":
            folder.delete("")
    store.tidy()
