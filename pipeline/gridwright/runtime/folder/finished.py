"""Which parts are finished, read from the folder alone, and the totals of what they found.

A part of a table is its own record. Any other part leaves a small file in `stages/done/`, and
when all have, one marker with the stage's totals takes their place.
"""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import part_name
from gridwright.jobs.base import Stage, Summary
from gridwright.storage import is_url

DONE = "done"
_READERS, _BATCH = 16, 256


@dataclass(frozen=True)
class Ledger:
    dataset: Dataset
    fingerprint: str

    def note_part(self, stage: Stage, number: int, summary: Summary) -> None:
        self.dataset.scratch.publish(f"{DONE}/{stage.name}/{number}", json.dumps(summary).encode())

    def finished_parts(self, stage: Stage) -> Iterator[tuple[int, Summary]]:
        if stage.table:
            listed = self.dataset.parts(stage.table.name)
        else:
            names = self.dataset.scratch.list(f"{DONE}/{stage.name}")
            listed = [int(name) for name in names if name.isdecimal()]
        numbers = [number for number in listed if number < stage.parts]
        # An object store answers slowly, but many requests at once.
        with ThreadPoolExecutor(_READERS) as pool:
            each = pool.map if is_url(self.dataset.store.root) else map
            for start in range(0, len(numbers), _BATCH):
                batch = numbers[start : start + _BATCH]
                summaries = each(partial(self._summary, stage), batch)
                yield from ((n, s) for n, s in zip(batch, summaries, strict=True) if s is not None)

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
            self.dataset.scratch.publish(f"{DONE}/{stage.name}.json", json.dumps(totals).encode())
            self.drop_inputs(stage)

    def drop_inputs(self, stage: Stage) -> None:
        for folder in (f"{DONE}/{stage.name}", *stage.drops):
            self.dataset.scratch.delete(folder)

    def _summary(self, stage: Stage, number: int) -> Summary | None:
        if not stage.table:
            return self._read(f"{DONE}/{stage.name}/{number}")
        summary, span = self.table_summary(stage.table.name, number), stage.span(number)
        # The last part of a corpus is too short once the corpus has been extended.
        return None if summary and span is not None and summary["rows"] != len(span) else summary

    def _read(self, name: str) -> Summary | None:
        try:
            return dict(json.loads(self.dataset.scratch.read(name)))
        except (FileNotFoundError, ValueError, TypeError):
            return None


class Totals:
    """Summaries added up as they come, with a result that does not depend on their order."""

    def __init__(self) -> None:
        self._numbers: dict[str, Any] = {}
        self._lists: dict[str, dict[int, list[Any]]] = {}
        self._nested: dict[str, Totals] = {}

    def add(self, number: int, summary: Summary) -> None:
        for key, value in summary.items():
            if isinstance(value, dict):
                self._nested.setdefault(str(key), Totals()).add(number, value)
            elif isinstance(value, list | tuple):
                pieces = self._lists.setdefault(str(key), {})
                if value:
                    pieces[number] = list(value)
            elif isinstance(value, str):
                self._numbers[str(key)] = min(value, self._numbers.get(str(key), value))
            else:
                self._numbers[str(key)] = self._numbers.get(str(key), 0) + value

    def result(self) -> Summary:
        totals = self._numbers | {key: inner.result() for key, inner in self._nested.items()}
        for key, pieces in self._lists.items():
            totals[key] = [item for number in sorted(pieces) for item in pieces[number]]
        return dict(sorted(totals.items()))
