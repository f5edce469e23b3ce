"""Keeping the manifest up to date while the driver works."""

from typing import Any

from gridwright.dataset.columns import DATA
from gridwright.dataset.manifest import Manifest, TableRecord
from gridwright.jobs.base import Stage, Summary
from gridwright.runtime.errors import require_folder
from gridwright.runtime.folder.readme import README, readme
from gridwright.runtime.progress import Done, Observer
from gridwright.storage import Store


class ManifestWriter(Observer):
    """Enters a table when its stage begins, its rows when that ends, and the totals at last."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._store, self.manifest, self.data_parts_computed = store, manifest, 0

    def stage_began(self, stage: Stage) -> None:
        self._enter_table(stage, None)

    def part_done(self, stage: Stage, done: Done) -> None:
        self.data_parts_computed += bool(stage.table and stage.table.name == DATA)

    def stage_ended(self, stage: Stage, totals: Summary) -> None:
        self._enter_table(stage, totals.get("rows", 0))

    def complete(self, totals: Summary) -> None:
        require_folder(self._store)
        if not self._store.exists(README):  # one that is there may have been edited
            self._store.publish(README, readme(self.manifest).encode(errors="replace"))
        self._save(state="complete", totals=totals)

    def _enter_table(self, stage: Stage, rows: int | None) -> None:
        if stage.table:
            record = TableRecord(parts=stage.parts, rows=rows, columns=stage.table.records)
            self._save(tables=self.manifest.tables | {stage.table.name: record})

    def _save(self, **fields: Any) -> None:
        require_folder(self._store)
        self.manifest = self.manifest.model_copy(update=fields)
        self.manifest.save(self._store)
