"""New plans from old: reversed, reflected, cut and spliced, at a cost that ignores their length."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from gridwright_solvers.knight.board import Square, Vector, plus
from gridwright_solvers.knight.plan.lookup import step_at, turn_at
from gridwright_solvers.knight.plan.nodes import Loop, Piece, Plan, Run, chain, moved, repeat


def backwards(plan: Plan) -> Plan:
    """The same path from its last square to its first."""

    @cache
    def flip(node: Plan) -> Plan:
        if isinstance(node, Piece):
            return Piece(node.squares[::-1])
        return Loop(tuple(flip_run(run, node.turns - 1) for run in node.runs[::-1]), node.turns)

    def flip_run(run: Run, last_turn: int) -> Run:
        count = run.copies(last_turn)
        drift = plus(run.drift, run.stride, run.growth)  # the pace of the run's far end
        offset = run.place(last_turn, count - 1)
        return Run(flip(run.plan), offset, count, _back(run.stride), _back(drift), -run.growth)

    return flip(plan)


def mapped(plan: Plan, linear: Callable[[Vector], Vector]) -> Plan:
    """The image under a map that only reorders, negates or adds axes."""

    @cache
    def image(node: Plan) -> Plan:
        if isinstance(node, Piece):
            return Piece(tuple(map(linear, node.squares)))
        return Loop(tuple(map(image_of_run, node.runs)), node.turns)

    def image_of_run(run: Run) -> Run:
        offset, stride, drift = map(linear, (run.offset, run.stride, run.drift))
        return Run(image(run.plan), offset, run.count, stride, drift, run.growth)

    return image(plan)


def mirrored(plan: Plan, axis: int, side: int) -> Plan:
    """The mirror image on a board whose `axis` has length `side`."""
    image = mapped(plan, lambda v: (*v[:axis], -v[axis], *v[axis + 1 :]))
    return moved(image, tuple((side - 1) * (other == axis) for other in range(len(plan.first))))


def with_axes(plan: Plan, sources: Sequence[int | None]) -> Plan:
    """Axis i of the result is axis `sources[i]` of the plan, or a new one held at 0 for None."""
    return mapped(plan, lambda v: tuple(0 if source is None else v[source] for source in sources))


def transposed(plan: Plan) -> Plan:
    return with_axes(plan, (1, 0))


def stretch(plan: Plan, start: int, stop: int) -> Plan | None:
    """Steps `start` to `stop - 1`, as far as the plan has them; None if it has none."""
    start, stop = max(start, 0), min(stop, plan.length)
    if start >= stop:
        return None
    if stop - start == plan.length:
        return plan
    if isinstance(plan, Piece):
        return Piece(plan.squares[start:stop])
    if plan.turns == 1:
        return chain(*_cut_runs(plan, start, stop))
    first, last = turn_at(plan, start), turn_at(plan, stop - 1)
    edges = [(first, first + 1), (first + 1, last), (max(last, first + 1), last + 1)]
    return chain(
        *(
            stretch(turns(plan, a, b), start - plan.steps_before(a), stop - plan.steps_before(a))
            for a, b in edges
            if a < b
        )
    )


def turns(loop: Loop, start: int, stop: int) -> Loop:
    """Turns `start` to `stop - 1` of a loop."""
    runs = (run._replace(offset=run.place(start, 0), count=run.copies(start)) for run in loop.runs)
    return Loop(tuple(runs), stop - start)


def _cut_runs(loop: Loop, start: int, stop: int) -> Iterator[Plan]:
    for run in loop.runs:
        length = run.plan.length
        first, last = max(start // length, 0), min((stop - 1) // length, run.count - 1)
        whole = range(first + (start > first * length), last + (stop >= (last + 1) * length))
        for copy in sorted({first, whole.start, last}) if first <= last else ():
            if copy not in whole:
                part = stretch(run.plan, start - copy * length, stop - copy * length)
            else:
                part = repeat(run.plan, len(whole), run.stride) if copy == whole.start else None
            if part and copy <= last:
                yield moved(part, run.place(0, copy))
        start, stop = start - run.count * length, stop - run.count * length


def starting_at(cycle: Plan, start: Square, end: Square | None = None) -> Plan:
    """A closed tour begun at `start`, and ended at `end`, one of its two neighbours in the tour."""
    step = _step(cycle, start)
    path = chain(stretch(cycle, step, cycle.length), stretch(cycle, 0, step)) if step else cycle
    if end is None or path.last == end:
        return path
    if _step(path, end) != 1:
        raise ValueError(f"{start} and {end} are not consecutive")
    return backwards(chain(stretch(path, 1, path.length), stretch(path, 0, 1)))


def spliced(plan: Plan, one: Square, other: Square, detour: Plan) -> Plan:
    """Replace the move between two consecutive squares by a detour.

    The detour's first square is a move from `one`, and its last a move from `other`.
    """
    leave, rejoin = _step(plan, one), _step(plan, other)
    if abs(leave - rejoin) != 1:
        raise ValueError(f"{one} and {other} are not consecutive")
    cut = max(leave, rejoin)
    inserted = detour if leave < rejoin else backwards(detour)
    return chain(stretch(plan, 0, cut), inserted, stretch(plan, cut, plan.length))


def _step(plan: Plan, square: Square) -> int:
    step = step_at(plan, square)
    if step is None:
        raise ValueError(f"the plan does not visit {square}")
    return step


def _back(vector: Vector) -> Vector:
    return tuple(-by for by in vector)
