"""From step to square and back, by a few divisions at each level of a plan."""

from bisect import bisect_right
from collections.abc import Iterator

from gridwright_solvers.knight.board import Square, Vector, minus, plus
from gridwright_solvers.knight.plan.nodes import Box, Loop, Piece, Plan, Run


def square_at(plan: Plan, step: int) -> Square:
    """The square of a step from 0 to `plan.length - 1`."""
    first, piece, offset = piece_at(plan, step)
    return plus(piece.squares[step - first], offset)


def piece_at(plan: Plan, step: int) -> tuple[int, Piece, Vector]:
    """The piece that has this step, between its first step and its offset."""
    if isinstance(plan, Piece):
        return 0, plan, (0,) * len(plan.first)
    turn = turn_at(plan, step)
    left = step - plan.steps_before(turn)
    for run in plan.runs:
        copy, within = divmod(left, run.plan.length)
        if copy < run.copies(turn):
            first, piece, offset = piece_at(run.plan, within)
            return step - within + first, piece, plus(offset, run.place(turn, copy))
        left -= run.copies(turn) * run.plan.length
    raise IndexError("the step lies past the end of the plan")


def turn_at(loop: Loop, step: int) -> int:
    return bisect_right(range(loop.turns), step, key=loop.steps_before) - 1


def step_at(plan: Plan, square: Square) -> int | None:
    """The step that lands on a square, or None if the plan never goes there."""
    for step, piece, offset in pieces_within(plan, Box(square, square)):
        if (within := piece.steps.get(minus(square, offset))) is not None:
            return step + within
    return None


def pieces_within(plan: Plan, window: Box) -> Iterator[tuple[int, Piece, Vector]]:
    """The first step and the offset of every piece whose box meets a window, in no set order."""
    if isinstance(plan, Piece):
        yield 0, plan, (0,) * len(window.low)
        return
    for index, run in enumerate(plan.runs):
        if not plan.run_boxes[index].meets(window):
            continue
        for turn, copy in _copies_within(run, plan.turns, window):
            place = run.place(turn, copy)
            before = plan.steps_before(turn) + copy * run.plan.length
            before += sum(other.copies(turn) * other.plan.length for other in plan.runs[:index])
            local = Box(minus(window.low, place), minus(window.high, place))
            for step, piece, offset in pieces_within(run.plan, local):
                yield before + step, piece, plus(offset, place)


def _copies_within(run: Run, turns: int, window: Box) -> Iterator[tuple[int, int]]:
    for turn in _meeting(run.box(0), run.box(1), turns, window) if turns > 1 else (0,):
        first = run.plan.box.moved(run.place(turn, 0))
        for copy in _meeting(first, first.moved(run.stride), run.copies(turn), window):
            yield turn, copy


def _meeting(first: Box, second: Box, count: int, window: Box) -> range:
    """Of `count` boxes whose corners move at a steady pace, those that meet the window."""
    start, stop = 0, count
    for low, high, next_low, next_high, least, most in zip(*first, *second, *window, strict=True):
        # Box i meets the window if, for both of these, i * pace <= room.
        for pace, room in (next_low - low, most - low), (high - next_high, high - least):
            if pace > 0:
                stop = min(stop, room // pace + 1)
            elif pace < 0:
                start = max(start, -(room // -pace))
            elif room < 0:
                return range(0)
    return range(start, stop)
