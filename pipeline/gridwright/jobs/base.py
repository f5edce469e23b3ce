"""A job is stages of parts.

Every kind of job is a folder of three modules, and a line in `registry`:

    settings   a `JobSettings`: what users may ask for. It imports neither Numba nor Arrow.
    stages     a `Job`: those settings, and the work
    verify     a `Verifier`: what is wrong with a dataset, judged without trusting the stages

A job yields a stage, and is sent its totals before it yields the next:

    def stages(self, dataset):
        found = yield Stage("count", chunks, partial(count_chunk, self))
        yield Stage.of_rows("solve", VERDICTS, found["puzzles"], self.part_rows, ...)
        return {"puzzles": found["puzzles"]}

Stages whose sizes need no earlier totals are yielded together, as a list. They then reach the
cluster as one graph, and the job is sent the totals of each under its name.

A part is a pure function of the job, its number and what earlier stages stored. It may run on any
worker, more than once, even twice at the same time. Clusters, resuming, retries, progress and
cancelling are the runtime's business, and the same for every job.
"""

import secrets
from abc import abstractmethod
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeAlias

import pyarrow as pa

from gridwright.dataset.columns import Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import PartWriter, Rows
from gridwright.jobs.settings import JobSettings
from gridwright_solvers.errors import BadInput

FAULTS_A_PART = 5
"""How many of a part's faults a verification reports."""

Summary = dict[str, Any]
"""What a part found, as small JSON. In a stage's totals, numbers are added up, lists are joined
in the order of the parts, mappings are merged by the same rules, and of texts the least is kept. It
holds no timings: those would make two runs differ. A stage that writes a table gains `rows`."""

Yielded: TypeAlias = "Stage | Sequence[Stage]"
Stages = Generator[Yielded, Summary, Summary]
VerifyStages = Generator[Yielded, Summary, list["Fault"]]


@dataclass(frozen=True)
class Part:
    """What a stage's function is given."""

    dataset: Dataset
    number: int
    checkpoint: Callable[[], None] = lambda: None
    """Raises if the job was cancelled. A long part calls it, or `write`, every second or so."""
    span: range = range(0)
    """The part's share of the rows, in a stage that knows its `rows` and `part_rows`."""
    writer: PartWriter | None = None

    def write(self, rows: Rows) -> None:
        """Add a row group to this part of the stage's table."""
        if self.writer is None:
            raise TypeError("This stage has no table")
        self.checkpoint()
        self.writer.write(rows)


class Goal(NamedTuple):
    """What a job is after that repeats a stage until enough is found."""

    rows: int
    repeats: int
    """The stage's rows that are known not to count."""


class Portion(NamedTuple):
    """The fractions of the whole job's work that are done before a stage, and after it."""

    before: float
    after: float


@dataclass(frozen=True)
class Stage:
    """Parts that may run in any order, once all earlier stages are finished."""

    name: str
    """Unique in its job: lower-case words and hyphens, shown beside the progress bar. It also
    names the folder of the scratch space below which the stage writes."""
    parts: int
    run: Callable[[Part], Summary | None]
    """Sent with every part: a module's function or the job's method, with small arguments."""
    table: Table | None = None
    """The table of which each part writes the file with its number, through `Part.write`.
    A stage without one leaves its results in the dataset's `scratch`, or in its summaries."""
    rows: int | None = None
    part_rows: int | None = None
    drops: tuple[str, ...] = ()
    """Scratch folders to delete once this stage is finished. Not for a stage with a table,
    whose parts must stay computable until the job is complete."""
    goal: Goal | None = None
    """With it, progress and the time left go by the rows that are found, and not by parts."""
    portion: Portion | None = None
    """With it, progress and the time left are those of the whole job, and not of this stage."""

    @classmethod
    def of_rows(
        cls,
        name: str,
        table: Table | None,
        rows: int,
        part_rows: int,
        run: Callable[[Part], Summary | None],
    ) -> Self:
        """A stage in which each part writes, or works on, exactly the rows of its `span`."""
        return cls(name, count_parts(rows, part_rows), run, table, rows, part_rows)

    def span(self, number: int) -> range | None:
        if self.rows is None or self.part_rows is None:
            return None
        return range(self.rows)[number * self.part_rows : (number + 1) * self.part_rows]


def apportioned(*work: tuple[Stage, float]) -> list[Stage]:
    """A job's stages, each with the portion that its share of the work gives it."""
    stages, amounts = zip(*work, strict=True)
    sums = list(accumulate(amounts if any(amounts) else [1] * len(stages), initial=0))
    portions = pairwise(so_far / sums[-1] for so_far in sums)
    return [replace(s, portion=Portion(*p)) for s, p in zip(stages, portions, strict=True)]


def count_parts(rows: int, part_rows: int) -> int:
    """An empty table still has one part, so that readers find its columns."""
    return max(1, -(-rows // part_rows))


def chosen_seed(given: int | None, stored: int | None) -> int:
    """The user's seed, or else the folder's, or else a fresh one that JSON readers keep exact."""
    if given is not None:
        return given
    return secrets.randbits(48) if stored is None else stored


def refuse_fewer_rows(count: int, stored: int) -> None:
    """A corpus that is run again may have a higher count, but no lower one."""
    if count < stored:
        raise BadInput(
            f"This corpus has a count of {stored:,}, which can be raised but not lowered. Its "
            f"first {count:,} rows are the ones asked for: read those, or choose another `out`. "
            "`gridwright finish` closes off a corpus that was stopped."
        )


class Estimate(NamedTuple):
    """A job's main table and its cost, as far as can be told without doing the work."""

    rows: int
    parts: int
    bytes: int
    """The most disk that the job takes at any time, scratch included."""
    cpu_seconds: float


class Expected(NamedTuple):
    """The main table of a dataset that is yet to be made."""

    table: Table
    rows: int


class InputChanged(BadInput):
    """A job's input is no longer what the job saw when it began."""


class Fault(NamedTuple):
    """Something wrong with a dataset. Repair computes its part again, or else all of them."""

    message: str
    table: str | None = None
    part: int | None = None
    can_be_repaired: bool = True

    @classmethod
    def of_total(cls, key: str, stored: Any, right: Any) -> "Fault":
        return cls(f"The manifest's total {key} is {stored}, and should be {right}.")


class Answer(NamedTuple):
    """A small job's result, for the terminal."""

    content: Summary
    """What --json prints."""
    lines: Iterable[str]
    """What is printed otherwise."""
    notes: Sequence[str] = ()
    """Messages to go with the lines."""
    undecided: str | None = None
    """Why there are fewer rows than were asked for."""


class LazyRows(NamedTuple):
    """A main table whose rows are a function of the settings and the row's number alone."""

    numbers: range
    """A tour's steps, or a corpus's ids."""
    at_once: int
    """How many rows fit a worker's memory with ease, and take it no more than seconds."""
    compute: Callable[[range, Collection[str]], Rows]
    """At least these columns of the rows with these numbers. It can be pickled."""


class Job(JobSettings):
    """Settings, and the work that they ask for."""

    when_too_large: ClassVar[str] = "Ask for less, or choose an `out` with more room."

    # Before the work, in the user's own process.

    def resolved(self, stored: Self | None) -> Self:
        """This job with whatever was left open filled in, such as a seed. It writes nothing.

        `stored` is the job that the folder already holds. Take open choices from it, and raise
        BadInput for a change that its identity would not show, or that deserves its own message.
        Raise Impossible here where that is quick to see. A resumed job is resolved against itself.
        """
        return self

    @property
    @abstractmethod
    def table(self) -> Table:
        """The main table of the resolved job."""

    @abstractmethod
    def default_part_rows(self) -> int:
        """Rows for a part of a few seconds. It depends on no incidental setting, nor on `rates`."""

    @abstractmethod
    def estimate(self) -> Estimate:
        """What the resolved job takes, by `rates`. Raises BadInput past a limit of its own."""

    def least_seconds(self, estimate: Estimate) -> float:
        """What it takes on any number of workers: the longest chain of parts that run in turn."""
        return estimate.cpu_seconds / max(estimate.parts, 1)

    def is_small(self) -> bool:
        """Whether the resolved job may be answered on the terminal, with no folder or cluster."""
        return False

    def cut_to(self, rows: int) -> Self | None:
        """The job that has only the first `rows` rows of this one, if that is a job too."""
        return None

    def rows_at_hand(self, dataset: Dataset) -> int | None:
        """How many rows a stopped corpus has found, if it finds them before it writes them."""
        return None

    def expecting(self, datasets: Mapping[str, "Expected"]) -> Self:
        """Stands in for `resolved`, to check and estimate a job whose inputs are yet to be made.

        `datasets` are what will be at those locations.
        """
        return self

    def store_inputs(self, dataset: Dataset) -> None:
        """Put into `dataset.scratch` what only the user's process can read: standard input."""

    def require_inputs(self, dataset: Dataset) -> None:
        """Raise BadInput if what `store_inputs` kept is gone, so that no part can be made again."""

    # The work.

    @abstractmethod
    def stages(self, dataset: Dataset) -> Stages:
        """Yield the stages, and return the totals for the manifest.

        This runs in the driver, from the top on every resume; finished stages answer at once. To
        repair a complete dataset it runs with no scratch, and only missing parts are written.
        """

    def lazy_rows(self) -> "LazyRows | None":
        """How any rows of the main table can be computed without a folder, if they can."""
        return None

    def describe(self, totals: Summary) -> list[str]:
        """Lines that tell a person what the finished job found."""
        return []

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        """What to print of a small job, which has just been run into a temporary folder."""
        return Answer(totals, self.describe(totals))

    def passed(self, totals: Summary) -> bool:
        """False makes the command exit 1 although the job is complete, as `strict` asks."""
        return True


class Verifier(Protocol):
    """The functions of a job's module `verify`. They trust nothing that the writer computed.

    All but the first may be left out.
    """

    def verify_part(
        self, job: Any, table: str, part: Part, rows: Iterator[pa.RecordBatch]
    ) -> Iterable[str]:
        """What is wrong with the rows of one part. Only the first few faults are kept.

        The rows have the right columns but may hold anything, nulls too. `part.span` is the
        part's share by `part_rows`, which means something where the stage was `of_rows`. Notes
        for `verify_whole` go into `part.dataset.scratch`.
        """

    def verify_whole(self, job: Any, dataset: Dataset) -> VerifyStages:
        """Yield any stages that look across parts, and return what is wrong.

        It runs on a complete dataset, even if some parts were missing or unreadable and so left
        no notes. Those are already reported.
        """

    def row_totals(self, job: Any, table: str, rows: pa.RecordBatch) -> Summary:
        """What some rows add to the manifest's totals, with a zero for each total they do not."""

    def other_totals(self, job: Any, dataset: Dataset) -> Stages:
        """The totals that are no sum over rows. It runs only where no fault has been found."""
