"""The tables of a tour's three layouts, and the way back from them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from gridwright.dataset.columns import DATA, Column, Table
from gridwright_solvers.knight.board import axis_names
from gridwright_solvers.knight.check import plans, sub_boards
from gridwright_solvers.knight.construct.choose import tour_by_plan
from gridwright_solvers.knight.plan import as_json
from gridwright_solvers.knight.plan.blocks import Pattern
from gridwright_solvers.knight.plan.nodes import Plan
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.rules import end_faults
from gridwright_solvers.knight.tour import PlannedTour

PLAN, PATTERNS = "plan", "patterns"


def _integers(name: str, columns: dict[str, str]) -> Table:
    return Table(name, tuple(Column(key, pa.int64(), meaning) for key, meaning in columns.items()))


def _coordinates(axes: int, of: str) -> dict[str, str]:
    return {name: f"The {name} of {of}" for name in axis_names(axes)}


def squares_table(axes: int) -> Table:
    return _integers(DATA, {"step": "From 0", **_coordinates(axes, "the square, from 0")})


def blocks_table(axes: int) -> Table:
    columns = {
        "step": "The first step in the block",
        **_coordinates(axes, "the block's top left square"),
        "pattern": "The block's path, in the table patterns",
        "detour1": "Steps spent elsewhere before the pattern's pass 1; 0 if it has none",
        "detour2": "Steps spent elsewhere between passes 1 and 2; 0 if it has no pass 2",
    }
    return _integers(DATA, columns)


def patterns_table(axes: int) -> Table:
    columns = {
        "pattern": "From 0",
        "pass": "How many detours come before this step",
        "step": "From the block's first step, leaving out detours",
        **_coordinates(axes, "the square, from the block's top left square"),
    }
    return _integers(PATTERNS, columns)


def plan_table(name: str, seeded: bool = False) -> Table:
    columns = (
        Column("board", pa.string(), "The sides, rows first, and any topology"),
        Column("steps", pa.int64(), "The length of the tour"),
        Column("method", pa.string(), "The construction that made the plan"),
        Column("plan", pa.string(), "The plan, as JSON"),
    )
    seed = Column("seed", pa.int64(), "With `--seed`: it gives each piece of the plan another path")
    return Table(name, (*columns, seed) if seeded else columns)


def squares_sql(axes: int = 2, blocks: str = "blocks", patterns: str = PATTERNS) -> str:
    """The join that turns the layout `blocks` into the layout `squares`."""
    coordinates = ", ".join(f'b."{name}" + p."{name}" AS "{name}"' for name in axis_names(axes))
    return (
        "SELECT b.step + p.step + CASE p.pass WHEN 0 THEN 0 WHEN 1 THEN b.detour1 "
        f"ELSE b.detour1 + b.detour2 END AS step, {coordinates} "
        f"FROM {blocks} AS b JOIN {patterns} AS p USING (pattern)"
    )


def pattern_columns(patterns: Sequence[Pattern]) -> list[Sequence[int]]:
    rows = []
    for number, passes in enumerate(patterns):
        squares = ((index, square) for index, one in enumerate(passes) for square in one)
        rows += [(number, index, step, *square) for step, (index, square) in enumerate(squares)]
    return list(zip(*rows, strict=True))


def read_patterns(table: pa.Table) -> list[Pattern] | None:
    """None unless patterns, passes and steps are each numbered from 0, in order."""
    columns = [tuple(column.to_pylist()) for column in table.columns]
    patterns = [
        tuple(tuple(row[3:] for row in one) for _, one in groupby(rows, itemgetter(1)))
        for _, rows in groupby(zip(*columns, strict=True), itemgetter(0))
    ]
    complete = not any(column.null_count for column in table.columns)
    return patterns if complete and pattern_columns(patterns) == columns else None


def plan_row(tour: PlannedTour) -> dict[str, Any]:
    seed = {} if tour.follows_plan else {"seed": tour.request.seed}
    return {
        "board": str(tour.board),
        "steps": len(tour),
        "method": tour.method,
        "plan": as_json.dumps(tour.plan).decode(),
        **seed,
    }


class UnsoundPlan(ValueError):
    """A stored plan is not the tour that was asked for. Each argument is a fault."""


def read_plan(request: Request, rows: list[dict[str, Any]]) -> PlannedTour:
    """The stored tour, proven, since it may come from anywhere."""
    if len(rows) != 1 or None in rows[0].values():
        raise UnsoundPlan("The plan's table does not hold exactly one complete row.")
    board, steps, method, text, *seed = rows[0].values()
    if (board, steps) != (str(request.board), request.board.square_count):
        raise UnsoundPlan(f"The plan is not one for the {request.board} board.")
    if seed != [request.seed] * (request.seed is not None):
        raise UnsoundPlan("The plan's seed is not the job's.")
    return tour_by_plan(request, method, _proven(request, text))


@lru_cache(maxsize=4)
def _proven(request: Request, text: str) -> Plan:
    try:
        plan = as_json.loads(text.encode())
    except as_json.DamagedPlan as damage:
        raise UnsoundPlan(f"The plan is damaged: {damage}.") from None
    faults = plans.faults(plan, request.board) or list(end_faults(request, plan.first, plan.last))
    symmetry = request.symmetry
    if not faults and symmetry and not plans.keeps_symmetry(plan, request.board, symmetry):
        faults = [f"The tour does not have {symmetry} symmetry."]
    if not faults and request.seed is not None:
        faults = list(sub_boards.faults(plan, request.board))
    if faults:
        raise UnsoundPlan(*faults)
    return plan
