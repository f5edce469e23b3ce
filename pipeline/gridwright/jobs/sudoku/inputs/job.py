"""What the jobs share that read other people's puzzles."""

from abc import abstractmethod
from collections.abc import Generator, Mapping
from typing import ClassVar, Self

from gridwright.dataset.columns import DATA, Column, Table
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import ReadOptions
from gridwright.jobs.base import Expected, Job, Stage, Summary
from gridwright.jobs.sudoku.columns import ID, SPLIT, STEPS
from gridwright.jobs.sudoku.inputs.carried import carried_columns, travelling, with_namesakes
from gridwright.jobs.sudoku.inputs.compare import InputComparison
from gridwright.jobs.sudoku.inputs.pipes import require_pipes, store_pipes
from gridwright.jobs.sudoku.inputs.settings import InputSettings
from gridwright.jobs.sudoku.inputs.stages import Parsed, input_stages
from gridwright.jobs.sudoku.inputs.survey import foresee, survey
from gridwright.jobs.sudoku.settings import BoxSettings

ROWS_WITH_STEPS = 5_000
"""The most rows to hold at a time where they carry steps, which take 10 kB each in memory."""


class InputJob(BoxSettings, InputSettings, Job):
    is_disguising: ClassVar[bool] = False

    @property
    @abstractmethod
    def computed(self) -> tuple[Column, ...]:
        """The columns of `data/` that are not carried over from the input."""

    @property
    @abstractmethod
    def comparison(self) -> InputComparison:
        """How stored rows are compared with the input."""

    @property
    def unasked(self) -> list[str]:
        """The columns that are carried without being asked for."""
        return travelling(self.inputs.ours) + [ID.name] * self.inputs.has_our_ids

    @property
    def reading(self) -> ReadOptions:
        """How the files are read, apart from what is carried."""
        return ReadOptions(self.column, format=self.format, encoding=self.encoding)

    @property
    def options(self) -> ReadOptions:
        return self.reading._replace(
            keep=with_namesakes(self.inputs, [*self.unasked, *self.kept()])
        )

    @property
    def carried(self) -> dict[str, Column]:
        return carried_columns(self.inputs, self.options.keep, self.computed, self.is_disguising)

    @property
    def carries_steps(self) -> bool:
        return any(column.type == STEPS.type for column in self.carried.values())

    @property
    def table(self) -> Table:
        return Table(DATA, (*self.computed, *self.carried.values()))

    @property
    def locations(self) -> tuple[str, ...]:
        """Where all that the job reads lies."""
        return self.inputs.locations

    def surveyed(self, stored: Self | None) -> Self:
        """With its inputs filled in, and the `box` of the datasets that it reads, if it has none.

        A job that was begun without that box goes on without it.
        """
        inputs = survey(self.inputs, stored.inputs if stored else None, self.reading)
        inherits = stored.box if stored else not self.inputs.stamp
        box = self.box or (inputs.box if inherits else None)
        return self.model_copy(update={"inputs": inputs, "box": box})

    def expecting(self, datasets: Mapping[str, Expected]) -> Self:
        job = self.model_copy(update={"inputs": foresee(self.inputs, datasets, self.reading)})
        job.kept()  # refuses a column that will not be there
        return job

    def read_input(self, dataset: Dataset) -> Generator[Stage, Summary, tuple[Parsed, Summary]]:
        """The job's first stages. They give the parsed rows, and totals that tell how."""
        keeps_splits = SPLIT not in self.computed
        parsed, told = yield from input_stages(self.inputs, "input", self.options, keeps_splits)
        yield from self.comparison.require_same_reading(parsed, dataset)
        return parsed, told

    def store_inputs(self, dataset: Dataset) -> None:
        store_pipes(self.locations, dataset.scratch)

    def require_inputs(self, dataset: Dataset) -> None:
        require_pipes(self.locations, dataset.scratch)
