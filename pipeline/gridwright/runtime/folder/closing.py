"""Closing a corpus off at the rows that it has."""

import time

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.dataset.manifest import Manifest
from gridwright.dataset.parts import part_name
from gridwright.jobs.base import Job
from gridwright.runtime.folder.finished import FinishedParts
from gridwright.runtime.folder.prepare import Prepared
from gridwright.storage import DRAFTS, Store

RUNNING = ".running"
"""Ends the name of the mark that lies in `partial/` while a worker computes a part."""
_POLLS, _POLL_SECONDS = 40, 0.25


def can_be_closed(job: Job) -> bool:
    return job.cut_to(1) is not None


def closed_off(job: Job, store: Store, manifest: Manifest) -> Prepared:
    """The job that ends with the rows at hand, the last stored part, or else the first part.

    Its run fills any gap before that part, so that no finished row is given up.
    """
    finished = FinishedParts.of_job(store, manifest)
    shorter = job.cut_to(job.rows_at_hand(finished.dataset) or _rows_written(job, finished))
    assert shorter is not None
    return Prepared(shorter, shorter.estimate(), manifest)


def _rows_written(job: Job, finished: FinishedParts) -> int:
    for number in reversed(finished.dataset.parts()):
        if summary := finished.table_summary(DATA, number):
            return int(number * job.part_rows + summary["rows"])
        finished.folder.delete(part_name(DATA, number))  # damaged, it would lie past the end
    return job.part_rows


def drop_parts_past_the_end(store: Store, parts: int) -> None:
    for number in Dataset.at(store).parts():
        if number >= parts:
            store.delete(part_name(DATA, number))


def await_workers(store: Store) -> None:
    """A part that was withdrawn too late is still written, and must not land past the end."""
    for _ in range(_POLLS):
        if not any(name.endswith(RUNNING) for name in store.list(DRAFTS)):
            return
        time.sleep(_POLL_SECONDS)
