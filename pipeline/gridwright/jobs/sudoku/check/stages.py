"""`sudoku check`: a verdict on every puzzle of other people's files, in their order."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from gridwright.dataset.columns import Column
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.notation import USUAL_SIZES
from gridwright.formats.puzzles.rows import BATCH_ROWS, CARRIED, ReadOptions
from gridwright.jobs import rates
from gridwright.jobs.base import (
    Answer,
    Estimate,
    Expected,
    Part,
    Stage,
    Stages,
    Summary,
    count_parts,
)
from gridwright.jobs.sudoku.check import grades
from gridwright.jobs.sudoku.check.settings import CheckSettings
from gridwright.jobs.sudoku.check.verdicts import MALFORMED, verdict_columns, verdict_table
from gridwright.jobs.sudoku.columns import ID, LEVEL, MEASURES, STEPS, tally
from gridwright.jobs.sudoku.inputs.boxes import doubt_of_boxes
from gridwright.jobs.sudoku.inputs.compare import InputComparison
from gridwright.jobs.sudoku.inputs.job import ROWS_WITH_STEPS, InputJob
from gridwright.jobs.sudoku.inputs.sample import sample_puzzles
from gridwright.jobs.sudoku.inputs.stages import Parsed
from gridwright.jobs.sudoku.inputs.summary import reading_lines
from gridwright.jobs.sudoku.inputs.survey import require_classic_inputs
from gridwright.jobs.sudoku.rating_cost import (
    seconds_to_rate,
    seconds_with_steps,
    unusual_weight,
    usual_weight,
    weight_with_steps,
)
from gridwright.jobs.sudoku.ratings import explained_lines
from gridwright.jobs.sudoku.settings import LADDER
from gridwright.jobs.totals import Totals
from gridwright.units import counted, duration_text
from gridwright_solvers.errors import BadSetting
from gridwright_solvers.sudoku.shapes import CLASSIC, parse_shape, shape_of_size

log = logging.getLogger("gridwright")

STATUSES = ("unique", "multiple", "none", "undecided", MALFORMED)

_SHOWN_BY_NAME = ("solutions", "minimised", "rating", "level", "technique", "canonical")
_BOUNDED = ("rating", "level", "effort")
_LIKE_ANSWERS = re.compile(
    r"(\w+_)?(pred|prediction|predicted|response|completion|output|generation|answer)s?(_\w+)?"
)
_LONG_WAIT_SECONDS = 60
_ROW_BYTES, _CELL_BYTES, _STEPS_BYTES = 15, 1.2, 1500

# Parts and row groups are cut by these, so they stay as they are when the rates change.
_BATCHES_A_PART, _GRADED_BATCH = 3, 1500
_BATCH_BY_SIZE = {4: 20_000, 6: 5_000, 9: 50_000, 16: 30}
"""With the test for spare clues. Larger puzzles take seconds each."""


class CheckJob(CheckSettings, InputJob):
    @property
    def computed(self) -> tuple[Column, ...]:
        return verdict_columns(self) + grades.GRADE_COLUMNS * self.is_grading

    @property
    def is_grading(self) -> bool:
        return self.answer is not None

    @property
    def unasked(self) -> list[str]:
        return super().unasked + ([] if self.answer is None else [self.answer, LEVEL.name])

    @property
    def answer_column(self) -> str:
        """The name under which the answers are stored."""
        return self.carried[f"{CARRIED}{self.answer}"].name

    @property
    def reading(self) -> ReadOptions:
        sizes = (parse_shape(self.box).size,) if self.box else USUAL_SIZES
        return super().reading._replace(sizes=sizes, answer=self.answer)

    @property
    def comparison(self) -> InputComparison:
        tables, copies = (self.table,), partial(_copies, self)
        return InputComparison(self.inputs, self.options, tables, "id", self.part_rows, copies)

    def resolved(self, stored: Self | None) -> Self:
        job = self.surveyed(stored)._rating_as(stored)
        inputs = job.inputs
        for name in ("rate", "rate_to", "explain", "canonical"):
            if getattr(self, name):
                require_classic_inputs(inputs, f"`{name}`")
        job.kept()  # refuses a column that is not there
        job._require_answers()
        if 6 in inputs.sizes and not (job.box or stored or self.inputs.stamp):
            sample = sample_puzzles(inputs, self.reading, 6)
            if doubt := doubt_of_boxes(inputs.names[0], sample, shape_of_size(6)):
                log.warning(f"{doubt} If so, these verdicts are wrong: add `box` 3x2.")
        if job.rates and not (stored or self.ladder):
            weight = unusual_weight(sample_puzzles(inputs, self.reading), job.scale.ceiling)
            job = job.model_copy(update={"rating_seconds": weight})
            job._warn_of_a_long_wait()
        return job

    def expecting(self, datasets: Mapping[str, Expected]) -> Self:
        job = super().expecting(datasets)._rating_as(None)
        job._require_answers()
        return job

    def _require_answers(self) -> None:
        if self.is_grading and self.answer not in self.inputs.columns:
            raise BadSetting(
                f"There is no column {self.answer!r} for `answer`. Beside its puzzles and "
                f"solutions, the input has: {', '.join(self.inputs.columns) or 'none':.300}.",
                "answer",
            )

    def _rating_as(self, stored: Self | None) -> Self:
        rating: dict[str, Any] = {"ladder": LADDER if self.rates else None}
        if stored:
            rating = stored.model_dump(include={"ladder", "rating_seconds"})
        return self.model_copy(update=rating | {"rate": self.rate or bool(self.rate_to)})

    def _warn_of_a_long_wait(self) -> None:
        seconds = seconds_to_rate(self.scale.ceiling, self.rating_seconds) * self.inputs.puzzles
        if self.rating_seconds and seconds > _LONG_WAIT_SECONDS and self.scale.ceiling > 9:
            log.info(
                f"These are hard puzzles, which take about {duration_text(seconds)} of CPU time to "
                "rate. With `rate_to` 9 they get lower bounds in far less."
            )

    def default_part_rows(self) -> int:
        rows = max(1, round(self._batch() * _BATCHES_A_PART))
        return min(rows, ROWS_WITH_STEPS) if self.carries_steps else rows

    def estimate(self) -> Estimate:
        rows = self.inputs.puzzles
        parts = count_parts(rows, self.part_rows or self.default_part_rows())
        cells = max(self.inputs.sizes, default=CLASSIC.size) ** 2
        disk = int(rows * (_ROW_BYTES + _CELL_BYTES * cells + _STEPS_BYTES * self.explain))
        disk += self.inputs.size if self.is_grading or self.keep else 0
        return Estimate(rows, parts, disk, rows * self._row_seconds())

    def is_small(self) -> bool:
        return self.inputs.is_counted

    def stages(self, dataset: Dataset) -> Stages:
        parsed, told = yield from self.read_input(dataset)
        run = partial(_check, self, parsed)
        found = yield Stage.of_rows("check", self.table, parsed.count, self.part_rows, run)
        counted = [*STATUSES, *["minimal"] * self.minimal, "wrong_solutions"]
        totals = {"puzzles": parsed.count} | {name: found.get(name, 0) for name in counted} | told
        if self.is_grading:
            counts = found.get(grades.COUNTS, {})
            totals |= grades.accuracies(counts) | {grades.COUNTS: counts}
        return totals

    def describe(self, totals: Summary) -> list[str]:
        counts = ", ".join(f"{totals[status]:,} {status}" for status in STATUSES)
        lines = [*reading_lines(totals), f"{counted(totals['puzzles'], 'puzzle')}: {counts}."]
        if self.minimal and totals["unique"]:
            lines.append(f"Minimal: {totals['minimal']:,} of the unique ones.")
        if totals["wrong_solutions"]:
            lines.append(f"Wrong solutions in the input: {totals['wrong_solutions']:,}.")
        return lines + list(self._answer_lines(totals))

    def _answer_lines(self, totals: Summary) -> Iterator[str]:
        if not self.is_grading:
            for name in self.ungraded():
                yield f"The column {name} was not graded. For that, give --answer {name}."
            return
        counts = totals[grades.COUNTS]
        for name, graded, exact, cells, blanks in grades.accuracy_rows(counts):
            yield f"{name}: {exact} of {graded} exact; {cells} of cells, {blanks} of blanks."
        if without_grid := counts.get("all", {}).get("without_grid"):
            yield f"Wrong for holding no whole grid: {without_grid:,}."
        if ungraded := totals["puzzles"] - totals["graded"]:
            yield f"Not graded, because the puzzle has no solution or is malformed: {ungraded:,}."
        if not (self.rates or totals["by_level"]) and {*self.inputs.sizes} == {CLASSIC.size}:
            yield "For the accuracy at each level, add --rate."

    def ungraded(self) -> list[str]:
        """The input's columns that are named like a model's answers."""
        texts = (name for name, kind in self.inputs.columns.items() if kind == "string")
        return list(filter(_LIKE_ANSWERS.fullmatch, texts))

    def passed(self, totals: Summary) -> bool:
        is_sound = totals["unique"] == totals["puzzles"] and not totals["wrong_solutions"]
        if self.is_grading:
            is_sound &= totals["exact_accuracy"] == 1
        return is_sound or not self.strict

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        rows = dataset.records()
        unshown = [] if self.keep else [CARRIED + ID.name]
        unshown += [self.answer_column] if self.is_grading else []
        measures = [column.name for column in MEASURES if column in self.computed]
        carried = [c.name for c in self.carried.values() if c != STEPS and c.name not in unshown]
        named = dict.fromkeys([*_SHOWN_BY_NAME, *carried, *measures])
        lines = (line for row in rows for line in self._lines(row, named))
        content = totals | {"rows": len(rows), "totals": totals, "verdicts": rows}
        return Answer(content, lines, self.describe(totals))

    def _lines(self, row: dict[str, Any], named: Iterable[str]) -> Iterator[str]:
        yield _verdict_line(row, named) + (_grade_words(row) if self.is_grading else "")
        if STEPS in self.table.columns and row[STEPS.name]:
            yield from explained_lines(row, self.scale)

    def batch_rows(self) -> int:
        """About a second's work, so that a part can be cancelled."""
        return max(1, min(round(self._batch()), BATCH_ROWS))

    def _batch(self) -> float:
        size = max(self.inputs.sizes, default=CLASSIC.size)
        rows = next((rows for most, rows in _BATCH_BY_SIZE.items() if size <= most), 0.3)
        if size == CLASSIC.size and not (self.minimal or self.minimise):
            rows *= 3
        if self.is_grading:
            rows = min(rows, _GRADED_BATCH)
        if self.rates:
            weight = self.rating_seconds or usual_weight(self.scale.ceiling)
            rows = min(rows, 1 / (weight_with_steps(weight) if self.explain else weight))
        return min(rows, 1e7 / (self.limit or 1))

    def _row_seconds(self) -> float:
        size = max(self.inputs.sizes, default=CLASSIC.size)
        by_size = rates.CHECKED_FOR_SPARE_CLUES if self.minimal or self.minimise else rates.CHECKED
        seconds = 1 / rates.nearest(by_size, size) + self.canonical / rates.CANONICAL_FORMS[9]
        if self.is_grading:
            words = self.inputs.size / max(self.inputs.puzzles, 1) - 3 * size**2
            seconds += 1 / rates.GRADED_ANSWERS + max(words, 0) / rates.ANSWER_BYTES
        if self.rates:
            rating = seconds_to_rate(self.scale.ceiling, self.rating_seconds)
            seconds += seconds_with_steps(rating) if self.explain else rating
        return seconds + (self.limit or 0) / rates.COUNTED_SOLUTIONS


def _check(job: CheckJob, parsed: Parsed, part: Part) -> Summary:
    counts = Totals()
    for rows in parsed.read(part.dataset, part.span, job.batch_rows()):
        table = verdict_table(rows, job, part.checkpoint)
        if job.is_grading:
            answers = rows[f"{CARRIED}{job.answer}"]
            for name, values in grades.grade_arrays(table, answers, job.box).items():
                table = table.append_column(name, values)
        for name, column in job.carried.items():
            table = table.append_column(column.name, rows[name])
        part.write(table)
        counts.add(part.number, verdict_totals(job, table))
    return counts.result()


def _copies(job: CheckJob, originals: pa.Table, table: str, rows: pa.Table) -> dict[str, pa.Array]:
    copies = {name: originals[name] for name in ("source", "line", "puzzle", "given_solution")}
    return copies | {column.name: originals[key] for key, column in job.carried.items()}


def verdict_totals(job: CheckJob, rows: pa.Table | pa.RecordBatch) -> Summary:
    statuses = tally(rows["status"])
    totals = {status: statuses[status] for status in STATUSES} | {
        "minimal": pc.sum(rows["minimal"], min_count=0).as_py(),
        "wrong_solutions": pc.sum(pc.invert(rows["solution_agrees"]), min_count=0).as_py(),
    }
    return totals | {grades.COUNTS: grades.grade_counts(rows)} if job.is_grading else totals


def _grade_words(row: dict[str, Any]) -> str:
    if row[grades.CORRECT.name] is not False:
        return "  answer right" if row[grades.CORRECT.name] else ""
    if row[grades.GRID.name] is None:
        return "  answer wrong: no grid"
    return f"  answer wrong: {row[grades.RIGHT_CELLS.name]} cells right"


def _verdict_line(row: dict[str, Any], named: Iterable[str]) -> str:
    words = [f"{row['source']}:{row['line']}", row["status"]]
    if row["status"] == "unique":
        words += [row["solution"], {True: "minimal", False: "not minimal"}.get(row["minimal"])]
    signs = dict.fromkeys(_BOUNDED, ">=") if row.get("rating_is_lower_bound") else {}
    known = [name for name in named if row.get(name) is not None]
    words += [f"{name}{signs.get(name, '=')}{row[name]}" for name in known]
    words += [row["error"], row["status"] == "multiple" and f"({row['cells']})"]
    return "  ".join(filter(None, words))
