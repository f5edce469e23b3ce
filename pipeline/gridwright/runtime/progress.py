"""How far a stage has got, and those who listen to the driver."""

import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from gridwright.jobs.base import Stage, Summary
from gridwright.units import pace_text

AGEING_SECONDS = 1


class Done(NamedTuple):
    """A part that has been computed."""

    number: int
    summary: Summary
    seconds: float
    cpu_seconds: float
    worker: str


class Progress(NamedTuple):
    stage: str
    parts_done: int
    parts: int
    rate: float | None = None
    """So many `unit` a second."""
    unit: str = "parts"
    seconds_left: float | None = None
    found: int | None = None
    """So many of the `wanted` rows, in a stage that has a goal."""
    wanted: int | None = None

    @property
    def pace(self) -> str:
        pace = pace_text(self.rate, self.unit, self.seconds_left)
        return ", ".join(filter(None, (found_text(self.found, self.wanted), pace)))

    def __str__(self) -> str:
        counted = f"{self.stage}: {self.parts_done:,}/{self.parts:,} parts"
        return ", ".join(filter(None, (counted, self.pace)))


def found_text(found: int | None, wanted: int | None) -> str:
    return f"{found:,}/{wanted:,} rows found" if wanted else ""


OnProgress = Callable[[Progress], None]


class Observer:
    """Hears what the driver does. This one does nothing about it."""

    def checkpoint(self) -> None:
        """Raise to stop the job."""

    def stage_began(self, stage: Stage) -> None: ...

    def part_done(self, stage: Stage, done: Done) -> None: ...

    def progressed(self, progress: Progress) -> None: ...

    def stage_ended(self, stage: Stage, totals: Summary) -> None: ...


class Watcher(Observer):
    """Passes the progress on to a function, if there is one."""

    def __init__(self, on_progress: OnProgress | None) -> None:
        self._on_progress = on_progress

    def progressed(self, progress: Progress) -> None:
        if self._on_progress:
            self._on_progress(progress)


class StagePace:
    """A stage's rate over the later half or more of this run, which leaves out the warming up."""

    def __init__(self, stage: Stage, parts_done: int, rows_done: int = 0) -> None:
        self._stage, self._parts, self._rows, self._longest = stage, 0, rows_done, 0.0
        self._note(Progress(stage.name, parts_done, stage.parts))
        self._last_part = self._aged = time.monotonic()
        self._marks = deque([(self._last_part, 0, rows_done)], maxlen=2)

    def count(self, done: Done) -> None:
        now, stage = time.monotonic(), self._stage
        self._parts += 1
        self._rows += done.summary.get("rows", len(stage.span(done.number) or ()))
        self._last_part, self._longest = now, max(self._longest, done.seconds)
        if self._parts >= 4 and self._parts.bit_count() == 1:
            self._marks.append((now, self._parts, self._rows))
        then, parts_then, rows_then = self._marks[0]
        seconds, parts = max(now - then, 1e-6), self._parts - parts_then
        rows, parts_done = self._rows - rows_then, self.progress.parts_done + 1
        rate, unit = (rows or parts) / seconds, "rows" if rows else "parts"
        left = (stage.parts - parts_done) * seconds / parts
        self._note(Progress(stage.name, parts_done, stage.parts, rate, unit, left))

    def _note(self, progress: Progress) -> None:
        if goal := self._stage.goal:
            found = min(self._rows - goal.repeats, goal.rows)
            rate = progress.rate if progress.unit == "rows" else None
            left = rate and (goal.rows - found) / rate
            progress = progress._replace(seconds_left=left, found=found, wanted=goal.rows)
        self.progress = self._at_last_part = progress

    def age(self) -> bool:
        """While a part is overdue, the rate falls and the time left grows. True if they changed."""
        now, rate, left = time.monotonic(), self._at_last_part.rate, self._at_last_part.seconds_left
        idle, usual = now - self._last_part, max(2 * self._longest, AGEING_SECONDS)
        if rate is None or left is None or idle < usual or now - self._aged < AGEING_SECONDS:
            return False
        self._aged, slowing = now, idle / usual
        self.progress = self._at_last_part._replace(
            rate=rate / slowing, seconds_left=max(left * slowing, idle)
        )
        return True
