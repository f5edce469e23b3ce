"""A finished tour, and the questions that it answers."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain
from numbers import Integral
from operator import index
from typing import TYPE_CHECKING, Any, Literal

from gridwright_solvers.errors import BadInput, NoSuchStep
from gridwright_solvers.knight.board import Board, Square, Vector, minus, name, plus
from gridwright_solvers.knight.notation import as_square
from gridwright_solvers.knight.plan import lookup
from gridwright_solvers.knight.plan.moves import differences
from gridwright_solvers.knight.plan.nodes import Box, Piece, Plan
from gridwright_solvers.knight.plan.reshape import stretch
from gridwright_solvers.knight.request import Request, check_square

if TYPE_CHECKING:  # NumPy is imported where it is used: lookups start sooner without it
    from gridwright_solvers.knight.plan.array_lookup import Numbers
    from gridwright_solvers.knight.plan.expand import Squares

Order = Literal["C", "F"]

SQUARES_AT_A_TIME = 1 << 16
MOVES_AT_A_TIME = 1 << 20
MOST_IN_AN_ARRAY = 1 << 56


class Tour(Sequence[Square]):
    """A knight's tour. Steps count from 0, and a square is a tuple: `(row, col)`.

    It is a sequence of its squares, and is indexed like the array `numpy.asarray(tour)` without
    making that array: `tour[k]` is a square, and `tour[a:b]` or `tour[steps]` is an array of them.
    """

    def __init__(self, request: Request, method: str) -> None:
        self.request, self.board, self.method = request, request.board, method

    def __len__(self) -> int:
        return self.board.square_count

    def __iter__(self) -> Iterator[Square]:
        for start in range(0, len(self), SQUARES_AT_A_TIME):
            stop = min(start + SQUARES_AT_A_TIME, len(self))
            yield from map(tuple, self.squares(start, stop).tolist())

    def __reversed__(self) -> Iterator[Square]:
        for stop in range(len(self), 0, -SQUARES_AT_A_TIME):
            yield from map(tuple, self[max(stop - SQUARES_AT_A_TIME, 0) : stop][::-1].tolist())

    def __contains__(self, square: object) -> bool:
        with suppress(BadInput):
            return as_square(square, self.board.sides) in self.board
        return False

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            if len(key) != 2 or not isinstance(key[1], slice | Integral):
                raise BadInput("Index a tour as tour[steps] or as tour[steps, axis].")
            found = self[:] if key[0] is ... else self[key[0]]
            return found[key[1]] if isinstance(found, tuple) else found[..., key[1]]
        if isinstance(key, Integral):
            step = index(key)
            return self.square_at(step + len(self) if -len(self) <= step < 0 else step)
        import numpy as np

        from gridwright_solvers.knight.arrays import as_step_array

        if not isinstance(key, slice):
            return self.squares_at(as_step_array(key, len(self), from_the_end=True))
        if (steps := range(len(self))[key]).step == 1:
            return self.squares(steps.start, steps.start + len(steps))
        with _needing_room(len(steps)):  # NumPy's `arange` would count the steps in floats
            stride = steps.step if len(steps) > 1 else 0
            return self._squares_at(steps.start + stride * np.arange(len(steps)))

    @property
    def __array_interface__(self) -> dict[str, Any]:
        """With `__array__` in its place, pandas would refuse a tour as a column of squares."""
        squares = self.squares()
        return squares.__array_interface__ | {"data": squares}

    def __repr__(self) -> str:
        kind = "closed" if self.closed else "open"
        ends = f"from {self.start} to {self.end}"
        return f"<{kind} tour of {self.board.title} {ends}, by {self.method}>"

    @property
    def start(self) -> Square:
        """The first square."""
        return self.square_at(0)

    @property
    def end(self) -> Square:
        """The last square."""
        return self.square_at(len(self) - 1)

    @property
    def closed(self) -> bool:
        """Whether the end is one move from the start, by request or by chance."""
        return self.board.leap(minus(self.start, self.end)) is not None

    def square_at(self, step: int) -> Square:
        """The square on which a step lands."""
        step = _whole("step", step)
        if not 0 <= step < len(self):
            raise NoSuchStep(f"There is no step {step}: steps run from 0 to {len(self) - 1}.")
        return self._square_at(step)

    def step_at(self, square: Iterable[int] | str) -> int:
        """The step that lands on a square, such as `(0, 0)` or `"a1"`."""
        square = as_square(square, self.board.sides)
        check_square(self.board, square)
        return self._step_at(square)

    def squares_at(self, steps: Any) -> "Squares":
        """The square of each step of an array, as int64 with one more axis: (n,) gives (n, 2)."""
        from gridwright_solvers.knight.arrays import as_step_array

        steps = as_step_array(steps, len(self))
        return self._squares_at(steps.ravel()).reshape(*steps.shape, self.board.axes)

    def steps_at(self, squares: Any) -> "Numbers":
        """The step of each square of an array, as int64 with one axis less: (n, 2) gives (n,).

        A frame's columns `row` and `col` are found by their names.
        """
        from gridwright_solvers.knight.arrays import as_square_array

        squares = as_square_array(squares, self.board)
        return self._steps_at(squares.reshape(-1, self.board.axes)).reshape(squares.shape[:-1])

    def index(self, square: Any, start: int = 0, stop: int | None = None) -> int:
        """The same as `step_at`, under the name that a sequence has for it."""
        if (step := self.step_at(square)) not in range(len(self))[start:stop]:
            raise BadInput(f"The square {square!r:.60} has the step {step}, outside these steps.")
        return step

    def count(self, square: Any) -> int:
        """How often the tour visits a square: 1, or 0 if the board lacks it."""
        return int(square in self)

    def squares(self, start: int = 0, stop: int | None = None, *, order: Order = "C") -> "Squares":
        """Steps `start` to `stop - 1` as int64, shaped (steps, axes), in NumPy's memory `order`."""
        start, stop = self._stretch(start, stop)
        if not isinstance(order, str) or order not in ("C", "F"):
            raise BadInput(f"`order` cannot be {order!r:.80}. Give 'C' or 'F'.")
        with _needing_room(stop - start):
            return self._squares(start, stop, order)

    def move_counts(self, start: int = 0, stop: int | None = None) -> dict[Vector, int]:
        """How many of the moves among steps `start` to `stop - 1` go in each direction."""
        counts: Counter[Vector] = Counter()
        for difference, times in self._differences(*self._stretch(start, stop)).items():
            counts[self.board.leap(difference) or difference] += times
        return dict(sorted(counts.items()))

    def facts(self) -> dict[str, Any]:
        """What there is to say of the tour as a whole: its method, length and ends, and more."""
        ends = {"start": list(self.start), "end": list(self.end), "closed": self.closed}
        return {"method": self.method, "length": len(self), **ends}

    def _stretch(self, start: int, stop: int | None) -> tuple[int, int]:
        start, stop = _whole("start", start), len(self) if stop is None else _whole("stop", stop)
        if not 0 <= start <= stop <= len(self):
            raise NoSuchStep(f"The steps {start}:{stop} are not a stretch of 0:{len(self)}.")
        return start, stop

    @abstractmethod
    def _square_at(self, step: int) -> Square: ...

    @abstractmethod
    def _step_at(self, square: Square) -> int: ...

    @abstractmethod
    def _squares(self, start: int, stop: int, order: Order) -> "Squares": ...

    def _squares_at(self, steps: "Numbers") -> "Squares":
        """For a tour that fits in memory, as any does that has no plan."""
        start, last = (steps.min(), steps.max()) if len(steps) else (0, -1)
        return self._squares(int(start), int(last) + 1, "C").take(steps - start, axis=0)

    def _steps_at(self, squares: "Squares") -> "Numbers":
        steps: Numbers = self._steps[tuple(squares.T)]
        return steps

    @cached_property
    def _steps(self) -> "Squares":
        import numpy as np

        steps = np.empty(self.board.sides, np.int64)
        steps[tuple(self.squares(order="F").T)] = np.arange(len(self))
        return steps

    def _differences(self, start: int, stop: int) -> dict[Vector, int]:
        import numpy as np

        counts: Counter[Vector] = Counter()
        for at in range(start, stop - 1, MOVES_AT_A_TIME):
            gaps = np.diff(self._squares(at, min(at + MOVES_AT_A_TIME + 1, stop), "F").T)
            # A difference d along an axis is numbered d + reach, among 2 * reach + 1 numbers.
            reach = abs(gaps).max(axis=1, keepdims=True)
            shape = 2 * reach.ravel() + 1
            numbers = np.ravel_multi_index(tuple(gaps + reach), shape)
            found, times = np.unique(numbers, return_counts=True)
            distinct = (np.unravel_index(found, shape) - reach).T.tolist()
            counts.update(dict(zip(map(tuple, distinct), times.tolist(), strict=True)))
        return counts


class PlannedTour(Tour):
    follows_plan = True
    """False where a seed gives each sub-board another path than the plan's."""

    def __init__(self, request: Request, method: str, plan: Plan) -> None:
        super().__init__(request, method)
        self.plan = plan

    def visits(self, window: Box) -> list[tuple[range, Box]]:
        """The steps and the sub-board of each pass through a window, in the order of the tour.

        Under the method king, the boxes are the sub-boards and their order is the king's path.
        Under the others they are the boxes around the plan's pieces, which may overlap.
        """
        visits = []
        for step, piece, offset in self._near(window):
            box = Box.around(chain(*piece.passes)) if piece.passes else piece.box
            visits.append((range(step, step + piece.length), box.moved(offset)))
        return sorted(visits, key=lambda visit: visit[0].start)

    def pieces_within(self, window: Box) -> Iterator[tuple[int, Piece, Vector]]:
        """The first step and the offset of each piece that may meet a window, in no set order."""
        for step, piece, offset in self._near(window):
            yield step, self._laid(piece, offset), offset

    def fill(self, out: "Squares", start: int) -> None:
        """Write the steps from `start` into an array, which is quicker than making a fresh one."""
        from gridwright_solvers.knight.plan.expand import expand_into

        expand_into(self.plan, out, start)

    def _near(self, window: Box) -> Iterator[tuple[int, Piece, Vector]]:
        """The pieces of the plan in whose place the tour may meet a window."""
        return lookup.pieces_within(self.plan, window)

    def _laid(self, piece: Piece, offset: Vector) -> Piece:
        """The path that the tour takes where its plan lays this piece down."""
        return piece

    def _square_at(self, step: int) -> Square:
        first, piece, offset = lookup.piece_at(self.plan, step)
        return plus(self._laid(piece, offset).squares[step - first], offset)

    def _step_at(self, square: Square) -> int:
        for step, piece, offset in self.pieces_within(Box(square, square)):
            if (within := piece.steps.get(minus(square, offset))) is not None:
                return step + within
        raise AssertionError("a tour visits every square")

    def _squares(self, start: int, stop: int, order: Order) -> "Squares":
        from gridwright_solvers.knight.plan.expand import room_for

        self.fill(out := room_for(stop - start, self.board.axes, order), start)
        return out

    def _squares_at(self, steps: "Numbers") -> "Squares":
        from gridwright_solvers.knight.plan.array_lookup import squares_at

        return squares_at(self.plan, steps)

    def _steps_at(self, squares: "Squares") -> "Numbers":
        from gridwright_solvers.knight.plan.array_lookup import steps_at

        return steps_at(self.plan, squares)

    def _differences(self, start: int, stop: int) -> dict[Vector, int]:
        part = stretch(self.plan, start, stop)
        return differences(part) if part else {}


class HeldTour(Tour):
    """A tour that is held whole."""

    def __init__(self, request: Request, method: str, path: "Squares") -> None:
        super().__init__(request, method)
        self.path = path

    def facts(self) -> dict[str, Any]:
        if not (given := self.request.given):
            return super().facts()
        gaps = (self._step_at(other) - self._step_at(one) for one, other in set(given))
        made_forwards = (1, 1 - len(self)) if self.request.closed else (1,)
        return super().facts() | {"given_backwards": sum(gap not in made_forwards for gap in gaps)}

    def _square_at(self, step: int) -> Square:
        return tuple(self.path[step].tolist())

    def _step_at(self, square: Square) -> int:
        return int(self._steps[square])

    def _squares(self, start: int, stop: int, order: Order) -> "Squares":
        return self.path[start:stop].copy(order)

    def _squares_at(self, steps: "Numbers") -> "Squares":
        return self.path[steps].astype("int64", copy=False)


class SearchedTour(HeldTour):
    """A tour that was found square by square, with what that cost."""

    def __init__(
        self, request: Request, method: str, path: "Squares", nodes: int, steps_back: int
    ) -> None:
        super().__init__(request, method, path)
        self.nodes, self.steps_back = nodes, steps_back

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"nodes": self.nodes, "steps_back": self.steps_back}


def describe(board: Board, facts: dict[str, Any]) -> str:
    kind = "A closed" if facts["closed"] else "An open"
    text = f"{kind} tour of {board.title} from {name(facts['start'])} to {name(facts['end'])}."
    if backwards := facts.get("given_backwards"):
        text += f" It makes {backwards:,} of the given moves backwards."
    if "nodes" in facts:
        text += f" The search took {facts['nodes']:,} nodes and {facts['steps_back']:,} steps back."
    return text


@contextmanager
def _needing_room(squares: int) -> Iterator[None]:
    try:
        if squares > MOST_IN_AN_ARRAY:
            raise MemoryError
        yield
    except MemoryError:
        raise BadInput(
            f"{squares:,} squares do not fit in memory. "
            "Ask for a stretch at a time: squares(start, stop)."
        ) from None


def _whole(argument: str, step: int) -> int:
    try:
        return index(step)
    except TypeError:
        raise BadInput(f"`{argument}` cannot be {step!r:.80}. A step is a whole number.") from None
