"""How far a stage and its job have got, and those who listen to the driver."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from gridwright.jobs.base import Portion, Stage, Summary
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
    """Of the whole job if `fraction_done` is known, and otherwise of the stage."""
    found: int | None = None
    """So many of the `wanted` rows, in a stage that has a goal."""
    wanted: int | None = None
    fraction_done: float | None = None
    """Of the whole job's work, in a stage that has a portion or a goal."""

    @property
    def pace(self) -> str:
        whole, rate = "", self.rate
        if self.wanted:
            whole = f"{self.found:,}/{self.wanted:,} rows found"
        elif self.fraction_done is not None:
            whole = f"{math.floor(1000 * self.fraction_done) / 10}% of the job"
            rate = None if self.unit == "parts" else rate  # which differ from stage to stage
        return ", ".join(filter(None, (whole, pace_text(rate, self.unit, self.seconds_left))))

    @property
    def parts_text(self) -> str:
        return f"{self.stage}: {self.parts_done:,}/{self.parts:,} parts"

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.parts_text, self.pace)))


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


class JobPace:
    """A job's pace through the portions of its stages, over the later half or more of this run."""

    def __init__(self) -> None:
        self.fraction_done = 0.0
        self._began, self._marks = 0.0, deque[tuple[float, float]](maxlen=2)

    def reach(self, fraction: float) -> None:
        """A portion may be a guess, but the job never goes back."""
        now = time.monotonic()
        if not self._marks:
            self._began = now
            self._marks.append((now, fraction))
        elif fraction > self.fraction_done and now >= 2 * self._marks[-1][0] - self._began:
            self._marks.append((now, fraction))
        self.fraction_done = max(self.fraction_done, fraction)

    def seconds_from(self, fraction: float) -> float | None:
        """How long the job will take from there to its end, if that can be told yet."""
        if fraction == 1:
            return 0
        then, done_then = self._marks[0]
        gained = self.fraction_done - done_then
        return (1 - fraction) * (time.monotonic() - then) / gained if gained else None


class StagePace:
    """A stage's rate over the later half or more of this run, which leaves out the warming up."""

    def __init__(
        self, stage: Stage, parts_done: int, rows_done: int = 0, job: JobPace | None = None
    ) -> None:
        self._job = job or JobPace()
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
            progress = progress._replace(
                seconds_left=left, found=found, wanted=goal.rows, fraction_done=found / goal.rows
            )
        elif portion := self._stage.portion:
            progress = self._of_whole_job(progress, portion)
        self.progress = self._at_last_part = progress

    def _of_whole_job(self, progress: Progress, portion: Portion) -> Progress:
        """The stage's own pace is the better guide, once it has one, but only for itself."""
        job, (before, after) = self._job, portion
        job.reach(before + (after - before) * progress.parts_done / progress.parts)
        own = progress.seconds_left
        rest = job.seconds_from(job.fraction_done if own is None else after)
        left = None if rest is None else rest + (own or 0)
        return progress._replace(seconds_left=left, fraction_done=job.fraction_done)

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
