"""How fast the job went: over time, by worker and by stage. The log is streamed, twice."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import ValidationError

from gridwright.dataset import runs
from gridwright.dataset.columns import DATA
from gridwright.dataset.manifest import Record
from gridwright.storage import Store
from gridwright.views.report.figures import Bar, Chart, DataTable, Figure, Section

_MOST_TICKS, _BARS_A_TICK, _MOST_LISTED = 8, 10, 32
_TICKS = (
    *(0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30),
    *(60 * minutes for minutes in (1, 2, 5, 10, 20, 30)),
    *(3600 * hours for hours in (1, 2, 4, 6, 12, 24, 48, 120, 240, 2400)),
)
"""Round lengths of time, in seconds."""
_UNITS = (("h", 3600), ("min", 60), ("s", 1))


class Timing(Record, allow_inf_nan=False):
    run: int
    time: float
    """When the part was finished."""
    stage: str
    table: str | None
    rows: int | None
    seconds: float
    cpu_seconds: float
    worker: str

    @property
    def data_rows(self) -> int:
        return (self.rows or 0) if self.table == DATA else 0


@dataclass
class Tally:
    parts: int = 0
    rows: int = 0
    seconds: float = 0
    cpu_seconds: float = 0

    def add(self, timing: Timing) -> None:
        self.parts += 1
        self.rows += timing.data_rows
        self.seconds += timing.seconds
        self.cpu_seconds += timing.cpu_seconds


class Pace:
    """The runs are laid end to end, without the pauses between them."""

    def __init__(self, store: Store) -> None:
        self._store, self.total = store, Tally()
        self.workers: dict[str, Tally] = defaultdict(Tally)
        self.stages: dict[str, Tally] = defaultdict(Tally)
        spans: dict[int, tuple[float, float]] = {}
        for timing in self._timings():
            for tally in self.total, self.workers[timing.worker], self.stages[timing.stage]:
                tally.add(timing)
            began, ended = spans.get(timing.run, (np.inf, -np.inf))
            spans[timing.run] = min(began, timing.time - timing.seconds), max(ended, timing.time)
        self.seconds, self._origins = 0.0, {}
        for run, (began, ended) in sorted(spans.items()):
            self._origins[run] = began - self.seconds
            self.seconds += ended - began

    def sections(self) -> list[Section]:
        if self.seconds <= 0:
            return []
        figures: list[Figure] = [
            self._over_time(),
            _listing("Worker", dict(sorted(self.workers.items()))),
            _listing("Stage", self.stages),
        ]
        return [Section("Throughput", figures)]

    def _over_time(self) -> Chart:
        """Each part's rows are spread over the time that it took."""
        tick = next((t for t in _TICKS if self.seconds <= t * _MOST_TICKS), _TICKS[-1])
        starts = np.arange(0, self.seconds * (1 - 1e-9), tick / _BARS_A_TICK)
        edges, done = np.append(starts, self.seconds), np.zeros(len(starts) + 1)
        by_rows = self.total.rows > self.total.parts * 100
        for timing in self._timings():
            if timing.run in self._origins:  # the job may still be running
                end = timing.time - self._origins[timing.run]
                shares = np.clip(1 - (end - edges) / max(timing.seconds, 1e-6), 0, 1)
                done += shares * (timing.data_rows if by_rows else 1)
        unit, length = next(u for u in _UNITS if tick >= u[1] or u[0] == "s")
        rates = (np.diff(done) / np.diff(edges)).tolist()
        bars = [
            Bar(f"{at / length:g} {unit}", rate) for at, rate in zip(starts, rates, strict=True)
        ]
        note = f"{len(self._origins)} runs, end to end." * (len(self._origins) > 1)
        title = f"{'Rows' if by_rows else 'Parts'} a second"
        return Chart(title, "columns", bars, note, wide=True, labelled_every=_BARS_A_TICK)

    def _timings(self) -> Iterator[Timing]:
        for line in runs.timings(self._store):
            try:
                yield Timing.model_validate(line)
            except ValidationError:
                continue


def _listing(what: str, tallies: dict[str, Tally]) -> DataTable:
    rows = [
        (name, t.parts, t.rows or None, t.cpu_seconds, t.rows / max(t.seconds, 1e-6) or None)
        for name, t in tallies.items()
    ]
    head = [what, "Parts", "Rows", "CPU s", "Rows a second"]
    return DataTable(f"By {what.lower()}", head, rows).cut_to(_MOST_LISTED)
