"""From the moves chosen at each square of a narrow board to a plan.

The path may cross a band of repeating rows several times, in either direction. Each crossing, a
*strand*, soon falls into step with the band. From there on it is one piece, repeated.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from gridwright_solvers.knight.plan.nodes import Piece, Plan, chain, piece, repeat

Moves = tuple[int, ...]
"""A square's moves to later squares, as differences of their numbers in reading order."""


class Band(NamedTuple):
    """Squares `start` to `stop - 1`, which take their moves from `pattern`, round and round."""

    start: int
    stop: int
    pattern: list[Moves]


class Route(NamedTuple):
    """All the moves of a path. None is longer than `reach`."""

    bands: list[Band]
    reach: int

    def band(self, square: int) -> Band:
        return self.bands[bisect_right(self.bands, square, key=lambda band: band.start) - 1]

    def moves(self, square: int) -> Moves:
        start, _, pattern = self.band(square)
        return pattern[(square - start) % len(pattern)]

    def after(self, square: int, previous: int | None) -> int | None:
        """The square that the path goes on to, or None at its end."""
        earlier = range(max(square - self.reach, 0), square)
        joined = [other for other in earlier if square - other in self.moves(other)]
        joined += [square + move for move in self.moves(square)]
        return next((other for other in joined if other != previous), None)

    def interior(self, square: int) -> range:
        """The squares of this band whose moves, incoming ones too, follow its pattern."""
        band = self.band(square)
        return range(band.start + self.reach, band.stop)


def trace(bands: list[Band], width: int, reach: int, start: int) -> Plan:
    """The path that the bands' moves make, from the square numbered `start`."""
    return chain(*_strands(Route(bands, reach), width, start))


def _strands(route: Route, width: int, start: int) -> Iterator[Plan | None]:
    walked = [start]
    met: dict[tuple[int, int], int] = {}  # (place in the pattern, move in) -> index in `walked`
    previous, square = start, route.after(start, None)
    while square is not None:
        interior = route.interior(square)
        if square not in interior or previous not in interior:
            met.clear()
        else:
            phase = square % len(route.band(square).pattern), square - previous
            if phase in met:
                lead, unit = walked[: met[phase]], walked[met[phase] :]
                stride = square - unit[0]
                room = interior[-1] - max(unit) if stride > 0 else min(unit) - interior[0]
                count = room // abs(stride) + 1
                yield _piece(lead, width) if lead else None
                yield repeat(_piece(unit, width), count, (stride // width, 0))
                previous, square = unit[-1] + (count - 1) * stride, unit[0] + count * stride
                walked, met = [], {}
                continue
            met[phase] = len(walked)
        walked.append(square)
        previous, square = square, route.after(square, previous)
    yield _piece(walked, width)


def _piece(squares: list[int], width: int) -> Piece:
    return piece(divmod(square, width) for square in squares)
