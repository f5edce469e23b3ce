"""A job's state, and the request to stop it, through its folder alone."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.dataset.manifest import Manifest, read_manifest, read_manifest_or_spare
from gridwright.dataset.parts import part_name
from gridwright.dataset.runs import CANCEL, RunRecord, State, latest_run
from gridwright.storage import Store
from gridwright.units import pace_text

CANCEL_POLLS, POLL_SECONDS = 120, 0.25


@dataclass(frozen=True)
class Status:
    """`parts` and `parts_done` count `data/`; the `stage` fields, the stage that ran last."""

    out: str
    kind: str
    state: State
    parts_done: int
    parts: int
    stage: str | None
    stage_parts_done: int | None
    stage_parts: int | None
    rate: float | None
    """So many `unit` a second, while the job runs."""
    unit: str | None
    seconds_left: float | None
    error: str | None
    warnings: tuple[str, ...]

    def lines(self) -> Iterator[str]:
        """The same for people."""
        facts = [self.state, self.kind, f"{self.parts_done:,}/{self.parts:,} parts"]
        if self.stage and self.stage_parts != self.parts:
            facts.append(f"stage {self.stage} at {self.stage_parts_done:,}/{self.stage_parts:,}")
        facts.append(pace_text(self.rate, self.unit, self.seconds_left))
        yield f"{self.out}: {', '.join(filter(None, facts))}"
        if self.error:
            yield f"  error: {self.error}"
        elif self.warnings and self.state != "complete":
            yield f"  last warning: {self.warnings[-1]}"


def status(store: Store) -> Status:
    # In this order, a run that ends between the readings is seen to be complete.
    run = _latest(store) if store.can_list else RunRecord(number=0, state="complete")
    return _status(store, run, read_manifest(store))


def _status(store: Store, run: RunRecord, manifest: Manifest) -> Status:
    state = run.true_state()
    if (run.state, state) == ("running", "interrupted") and store.exists(CANCEL):
        state = "cancelled"
    parts = manifest.tables[DATA].parts
    numbers = [number for number in Dataset.at(store).parts() if number < parts]
    done = len(numbers)
    if not store.can_list:  # then the numbers are only promised
        done = sum(store.each(store.exists, (part_name(DATA, number) for number in numbers)))
    error = run.error
    if manifest.complete and done == parts:
        state, error = "complete", None
    elif state == "complete":
        state, error = "interrupted", "Parts have gone missing since the job was completed."
    progress = run.progress if state != "complete" else {}
    pace = progress if state == "running" else {}
    return Status(
        out=store.root,
        kind=str(manifest.job.get("kind")),
        state=state,
        parts_done=done,
        parts=parts,
        stage=progress.get("stage"),
        stage_parts_done=progress.get("parts_done"),
        stage_parts=progress.get("parts"),
        rate=pace.get("rate"),
        unit=pace.get("unit"),
        seconds_left=pace.get("seconds_left"),
        error=error,
        warnings=run.notes,
    )


def cancel(store: Store) -> Status:
    """Ask the job to stop, and wait until it has. A job that has ended is left as it is."""
    read_manifest_or_spare(store)  # write into no other folder than a job's
    # A silent run is asked too: its cluster may yet bring it back.
    if _latest(store).state == "running":
        store.publish(CANCEL, b"")
    for _ in range(CANCEL_POLLS):
        if (run := _latest(store)).true_state() != "running":
            break
        time.sleep(POLL_SECONDS)
    return _status(store, run, read_manifest_or_spare(store)[0])


def _latest(store: Store) -> RunRecord:
    return latest_run(store) or RunRecord(number=0, state="interrupted")
