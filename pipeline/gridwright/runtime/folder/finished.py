"""Which parts are finished, and what they found, read from the folder alone.

A part of a table is its own record. Any other part leaves a small file in `stages/done/`, and
when all have, one marker with the stage's totals takes their place.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Self

from gridwright.dataset.folder import STAGES, VERIFYING, Dataset
from gridwright.dataset.manifest import Manifest
from gridwright.dataset.parts import part_name
from gridwright.dataset.scratch import DamagedScratch
from gridwright.jobs.base import Stage, Summary
from gridwright.storage import DRAFTS, Store

log = logging.getLogger("gridwright")

DONE = "done"


@dataclass(frozen=True)
class FinishedParts:
    dataset: Dataset
    fingerprint: str
    folder: Store
    """Where the run keeps its records: the dataset's folder, or a verification's own."""

    @classmethod
    def of_job(cls, store: Store, manifest: Manifest) -> Self:
        return cls(Dataset.at(store), manifest.fingerprint, store)

    def note_part(self, stage: Stage, number: int, summary: Summary) -> None:
        self.dataset.scratch.save_json(f"{DONE}/{stage.name}/{number}", summary)

    def parts_of(self, stage: Stage) -> Iterator[tuple[int, Summary]]:
        if stage.table:
            listed = self.dataset.parts(stage.table.name)
        else:
            names = self.dataset.scratch.store.list(f"{DONE}/{stage.name}")
            listed = [int(name) for name in names if name.isdecimal()]
        numbers = [number for number in listed if number < stage.parts]
        summaries = self.dataset.store.each(partial(self.summary, stage), numbers)
        return ((n, s) for n, s in zip(numbers, summaries, strict=True) if s is not None)

    def summary(self, stage: Stage, number: int) -> Summary | None:
        """What a part found; None unless it is finished."""
        if not stage.table:
            return self._read(f"{DONE}/{stage.name}/{number}")
        summary, span = self.table_summary(stage.table.name, number), stage.span(number)
        # The last part of a corpus is too short once the corpus has been extended.
        return None if summary and span is not None and summary["rows"] != len(span) else summary

    def table_summary(self, table: str, number: int) -> Summary | None:
        """What a part of a table found; None unless it is there, whole, and this job's."""
        label = self.dataset.label(number, table)
        ours = label and label[:2] == (self.fingerprint, part_name(table, number))
        return label.summary if label and ours else None

    def committed(self, stage: Stage) -> Summary | None:
        """The totals of a stage that was committed."""
        return None if stage.table else self._read(f"{DONE}/{stage.name}.json")

    def commit(self, stage: Stage, totals: Summary) -> None:
        if not stage.table:
            self.dataset.scratch.save_json(f"{DONE}/{stage.name}.json", totals)
            self.drop_inputs(stage)

    def forget(self, stage: str) -> None:
        """Have a stage computed again, all of it."""
        for name in f"{DONE}/{stage}.json", f"{DONE}/{stage}", stage:
            self.dataset.scratch.store.delete(name)

    def missing_part(self, manifest: Manifest) -> str | None:
        """The name of a part that the manifest promises and the folder lacks, if there is one."""
        for table, record in manifest.tables.items():
            numbers = chain(self.dataset.parts(table), [-1])
            for wanted, found in zip(range(record.parts), numbers, strict=False):
                if found != wanted:
                    return part_name(table, wanted)
        return None

    def drop_inputs(self, stage: Stage) -> None:
        for folder in (f"{DONE}/{stage.name}", *stage.drops):
            self.dataset.scratch.store.delete(folder)

    def _read(self, name: str) -> Summary | None:
        """None too for a record that is damaged, or from a release that kept no checksums."""
        try:
            return dict(self.dataset.scratch.load_json(name))
        except DamagedScratch:
            store = self.dataset.scratch.store
            if store.exists(name) and store.read(name, 0, 1) != b"{":  # that release's plain JSON
                log.warning(f"The record {name} is damaged. Computing it again.")
            return None


def remove_leftovers(store: Store) -> None:
    """Remove what a complete dataset has no use for, drafts of dead writers included."""
    store.delete(STAGES)
    for name in store.list(DRAFTS):
        if not name.startswith(VERIFYING):
            store.delete(f"{DRAFTS}/{name}")
    store.tidy()
