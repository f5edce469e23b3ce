"""`knight tour` as a job.

route the king > solve each distinct sub-board > assemble and store the plan > expand stretches

The other constructions begin at the plan. The method join and the searches store their whole path
in place of one.
"""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, ClassVar, Self

import numpy as np

from gridwright.dataset.columns import DATA, Table
from gridwright.dataset.folder import Dataset
from gridwright.dataset.parts import Rows
from gridwright.formats.tours.writers import board_lines
from gridwright.jobs import rates
from gridwright.jobs.base import (
    Answer,
    Estimate,
    Job,
    LazyRows,
    Part,
    Stage,
    Stages,
    Summary,
    count_parts,
)
from gridwright.jobs.knight.tour import tables
from gridwright.jobs.knight.tour.settings import TourSettings
from gridwright_solvers.errors import BadSetting, Impossible, JobFailed, Undecided
from gridwright_solvers.knight.board import Square
from gridwright_solvers.knight.construct import choose, sub_board
from gridwright_solvers.knight.construct.king import follow
from gridwright_solvers.knight.construct.king.cuts import Grid
from gridwright_solvers.knight.construct.methods import choose_method
from gridwright_solvers.knight.construct.sub_board import SubBoard
from gridwright_solvers.knight.plan.blocks import Blocks
from gridwright_solvers.knight.plan.expand import Squares
from gridwright_solvers.knight.plan.nodes import Piece, piece
from gridwright_solvers.knight.plan.reshape import stretch
from gridwright_solvers.knight.request import SEARCHES
from gridwright_solvers.knight.tour import PlannedTour, describe

MOST_PRINTED, MOST_PRINTED_CELLS = 10_000, 100_000
ROW_GROUP = 1 << 20
VALUES_PER_PART = 150_000_000
BYTES_PER_KING_VALUE, BYTES_PER_OTHER_VALUE, BYTES_PER_SEARCHED_VALUE = 0.001, 0.005, 4.5
SEEDED_VALUES_PER_PART, BYTES_PER_SEEDED_VALUE = 90_000_000, 0.21
BYTES_PER_PART = 4000
WIDEST_LINE = 11
"""Up to this side, a board is a single line of sub-boards."""

_found_tour = lru_cache(maxsize=1)(choose.find_tour)

_ROUTE, _SOLVED, _PATH = "route/sub-boards", "solve", "search/path"


class TourJob(TourSettings, Job):
    when_too_large: ClassVar[str] = (
        "Write less to `out`: a stretch with `steps`, or the `layout` blocks or plan."
    )

    @property
    def table(self) -> Table:
        if self.layout == "plan":
            return self.plan_table
        declare = tables.squares_table if self.layout == "squares" else tables.blocks_table
        return declare(self.request.board.axes)

    @property
    def plan_table(self) -> Table:
        return tables.plan_table(
            DATA if self.layout == "plan" else tables.PLAN, self.is_seeded_plan
        )

    @property
    def is_seeded_plan(self) -> bool:
        return self.seed is not None and self.has_plan

    def resolved(self, stored: Self | None) -> Self:
        choose.check_exists(request := self.request)
        if self.has_plan:
            return self
        method, seed, budget = choose_method(request), request.seed, self.budget
        if stored and (stored.method, stored.ties) == (method, self.ties):
            seed = stored.seed if self.seed is None and self.ties == "random" else seed
            if choose.budget_of(stored.request) > choose.budget_of(request):
                budget = stored.budget  # or a tour once found could be lost
        return self.model_copy(update={"method": method, "seed": seed, "budget": budget})

    def default_part_rows(self) -> int:
        values = SEEDED_VALUES_PER_PART if self.is_seeded_plan else VALUES_PER_PART
        return values // len(self.table.columns) // 10**6 * 10**6

    def estimate(self) -> Estimate:
        request, rows = self.request, 1 if self.layout == "plan" else len(self.stretch)
        if self.layout == "blocks" and self._by_king and not self.steps:
            grid = Grid.of(request.board.sides)
            rows = grid.rows.cells * grid.cols.cells
        elif self.layout == "blocks":
            rows = len(self.blocks(choose.plan_tour(request)))
        parts, values = count_parts(rows, self.part_rows), rows * len(self.table.columns)
        each = BYTES_PER_KING_VALUE if self._by_king else BYTES_PER_OTHER_VALUE
        seconds = values / rates.TOUR_VALUES
        if self.is_seeded_plan:
            goes_back = self.closed and min(request.board.sides) <= WIDEST_LINE
            rate = rates.SEEDED_LINE_VALUES if goes_back else rates.SEEDED_TOUR_VALUES
            each, seconds = BYTES_PER_SEEDED_VALUE, values / rate
        size = values * each + (parts + 4) * BYTES_PER_PART
        if not self.has_plan:
            size += request.board.square_count * request.board.axes * BYTES_PER_SEARCHED_VALUE
        return Estimate(rows, parts, int(size), seconds + self._search_seconds())

    def least_seconds(self, estimate: Estimate) -> float:
        return max(self._search_seconds(), super().least_seconds(estimate))

    def _search_seconds(self) -> float:
        if self.has_plan:
            return 0
        rate = rates.TOUR_SEARCH_NODES if self.method in SEARCHES else rates.JOINED_SQUARES
        squares = self.request.board.square_count
        return max(squares / rate, (self.budget or 0) / rates.TOUR_SEARCH_NODES)

    def is_small(self) -> bool:
        return self.layout == "plan" or len(self.stretch) <= MOST_PRINTED

    def stages(self, dataset: Dataset) -> Stages:
        if not self.has_plan:
            stages = [Stage("search", 1, self._search)]
        else:
            stages = [Stage("plan", 1, self._assemble, self.plan_table)]
        finding = stages[0].name
        if self._by_king:
            route = yield Stage("route", 1, self._route)
            stages.insert(0, Stage("solve", route["sub_boards"], _solve))
        if self.layout == "squares":
            stages.append(self._expansion(len(self.stretch)))
        found = (yield stages)[finding]
        if self.layout == "blocks":
            patterns = tables.patterns_table(self.request.board.axes)
            write = partial(self._write_patterns, patterns)
            yield [Stage("patterns", 1, write, patterns), self._expansion(found["blocks"])]
        totals = {key: value for key, value in found.items() if key != "rows"}
        return totals | {"closed": bool(found["closed"])}  # adding up made it a number

    def lazy_rows(self) -> LazyRows:
        if self.layout != "squares":
            raise BadSetting("Only the `layout` squares can be computed lazily.", "layout")
        return LazyRows(self.stretch, 2 * ROW_GROUP, self._lazy_squares)

    def describe(self, totals: Summary) -> list[str]:
        return [describe(self.request.board, totals)]

    def answer_from(self, dataset: Dataset, totals: Summary) -> Answer:
        rows = [list(row.values()) for row in dataset.records()]
        names, board = self.table.schema.names, self.request.board
        if self.layout == "plan":
            lines = [rows[0][names.index("plan")]]
            content = {"plan": json.loads(lines[0])}
        elif self.layout == "blocks":
            patterns = tables.read_patterns(dataset.read(tables.PATTERNS))
            content = {"columns": names, "blocks": rows, "patterns": patterns}
            lines = _aligned([names, *rows])
        else:
            squares = [tuple(square) for _, *square in rows]
            content = {"first_step": self.stretch.start, "squares": squares}
            is_flat_board = not self.steps and board.axes == 2 and board.cells <= MOST_PRINTED_CELLS
            lines = (
                list(board_lines(squares, board.sides))
                if is_flat_board
                else _aligned([names, *rows])
            )
        seed = {} if self.seed is None else {"seed": self.seed}
        notes = [f"Seed: {self.seed}"] * len(seed) + self.describe(totals)
        return Answer(totals | seed | content, lines, notes)

    def tour(self, dataset: Dataset) -> PlannedTour:
        """The tour whose plan a dataset holds. The methods that search leave no plan."""
        try:
            return tables.read_plan(self.request, dataset.records(self.plan_table.name))
        except tables.UnsoundPlan as unsound:
            raise JobFailed(f"The stored plan is not sound. {unsound.args[0]}") from None

    def blocks(self, tour: PlannedTour) -> Blocks:
        plan = stretch(tour.plan, self.stretch.start, self.stretch.stop)
        assert plan is not None, "a stretch is never empty"
        return Blocks(plan, tour.method == "king" and not self.steps, self.stretch.start)

    def row_groups(self, dataset: Dataset, span: range) -> Iterator[list[Squares]]:
        """The columns of these rows of the main table. Each group overwrites the one before."""
        groups = [range(at, min(at + ROW_GROUP, span.stop)) for at in span[::ROW_GROUP]]
        if self.layout == "blocks":
            blocks = self.blocks(self.tour(dataset))
            yield from (list(blocks.rows(rows.start, rows.stop).T) for rows in groups)
            return
        fill = self._filler(dataset)
        steps = np.arange(len(groups[0]), dtype=np.int64) + self.stretch[span.start]
        squares = np.empty((len(steps), self.request.board.axes), np.int64, order="F")
        for rows in groups:
            fill(squares[: len(rows)], int(steps[0]))
            yield [steps[: len(rows)], *squares[: len(rows)].T]
            steps += ROW_GROUP

    @property
    def _by_king(self) -> bool:
        return choose_method(self.request) == "king"

    def _lazy_squares(self, steps: range, columns: Collection[str]) -> Rows:
        rows = {"step": np.arange(steps.start, steps.stop)}
        if set(columns) - {"step"}:
            squares = _found_tour(self.request).squares(steps.start, steps.stop, order="F")
            rows |= dict(zip(self.table.schema.names[1:], squares.T, strict=True))
        return rows

    def _expansion(self, rows: int) -> Stage:
        return Stage.of_rows("expand", self.table, rows, self.part_rows, self._expand)

    def _route(self, part: Part) -> Summary:
        sub_boards = follow.sub_boards(self.request)
        part.dataset.scratch.save_json(_ROUTE, sub_boards)
        return {"sub_boards": len(sub_boards)}

    def _assemble(self, part: Part) -> Summary:
        request = self.request
        if self._by_king:
            solved = _solved(part.dataset)
            plan = follow.plan_rectangle(
                request, lambda one: solved.get(one) or sub_board.solve(one)
            )
            tour = choose.tour_by_plan(request, "king", plan)
        else:
            tour = choose.plan_tour(request)
        row = tables.plan_row(tour)
        tables.read_plan(request, [row])  # nothing unproven is stored
        part.write({name: [value] for name, value in row.items()})
        return tour.facts() | (
            {"blocks": len(self.blocks(tour))} if self.layout == "blocks" else {}
        )

    def _write_patterns(self, table: Table, part: Part) -> None:
        patterns = list(self.blocks(self.tour(part.dataset)).patterns)
        part.write(dict(zip(table.schema.names, tables.pattern_columns(patterns), strict=True)))

    def _expand(self, part: Part) -> None:
        names = self.table.schema.names
        for columns in self.row_groups(part.dataset, part.span):
            part.write(dict(zip(names, columns, strict=True)))

    def _search(self, part: Part) -> Summary:
        tour = choose.find_tour(self.request)
        part.dataset.scratch.save(_PATH, tour.squares().astype("<i4").tobytes())
        return tour.facts()

    def _filler(self, dataset: Dataset) -> Callable[[Squares, int], None]:
        if not self.has_plan:
            return partial(_read_path, dataset)
        return self.tour(dataset).fill


def _aligned(rows: list[list[Any]]) -> list[str]:
    width = max(len(str(cell)) for row in rows for cell in row)
    return [" ".join(f"{cell:>{width}}" for cell in row) for row in rows]


def _read_path(dataset: Dataset, out: Squares, start: int) -> None:
    width = 4 * out.shape[1]
    content = dataset.scratch.read(_PATH, width * start, width * (start + len(out)))
    out[:] = np.frombuffer(content, "<i4").reshape(out.shape)


def _routed(dataset: Dataset) -> list[SubBoard]:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return [SubBoard(*fields) for fields in frozen(dataset.scratch.load_json(_ROUTE))]


def _solve(part: Part) -> None:
    squares: tuple[Square, ...] = ()
    with suppress(Impossible, Undecided):  # the plan will then take other crossings
        squares = sub_board.solve(_routed(part.dataset)[part.number]).squares
    part.dataset.scratch.save_json(f"{_SOLVED}/{part.number}", squares)


def _solved(dataset: Dataset) -> dict[SubBoard, Piece]:
    return {
        one: piece(squares)
        for number, one in enumerate(_routed(dataset))
        if (squares := dataset.scratch.load_json(f"{_SOLVED}/{number}"))
    }
