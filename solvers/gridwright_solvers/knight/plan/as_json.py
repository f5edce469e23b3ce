"""Plans as JSON. Reading checks the form only; `check.plans` decides whether a plan is a tour.

    {"format": "gridwright.plan", "version": 1, "axes": 2, "nodes": [
        {"squares": [0, 0, 1, 2, ...]},
        {"turns": 1, "runs": [[node, count, growth, offset..., stride..., drift...], ...]}]}

A run names an earlier node by its place in the list, and the last node is the whole plan.
"""

import json
from typing import Any

from gridwright_solvers.knight.board import MOST_AXES, MOST_SQUARES, Square
from gridwright_solvers.knight.plan.nodes import Loop, Piece, Plan, Run, nodes

FORMAT, VERSION = "gridwright.plan", 1
MOST_BYTES = 32 << 20
DEEPEST = 120


class DamagedPlan(ValueError):
    """The message completes the sentence "The plan is damaged: ..."."""


def dumps(plan: Plan) -> bytes:
    numbers = {node: number for number, node in enumerate(nodes(plan))}

    def encode(node: Plan) -> dict[str, Any]:
        if isinstance(node, Loop):
            runs = [
                [numbers[run.plan], run.count, run.growth, *run.offset, *run.stride, *run.drift]
                for run in node.runs
            ]
            return {"turns": node.turns, "runs": runs}
        passes = {"passes": list(map(_flat, node.passes))} if node.passes else {}
        return {"squares": _flat(node.squares), **passes}

    head = {"format": FORMAT, "version": VERSION, "axes": len(plan.first)}
    return json.dumps({**head, "nodes": list(map(encode, numbers))}, separators=(",", ":")).encode()


def loads(text: bytes) -> Plan:
    _require(len(text) <= MOST_BYTES, "it is too large")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise DamagedPlan("it is not JSON") from None
    _require(isinstance(document, dict) and document.get("format") == FORMAT, "it is not a plan")
    version, axes, entries = (document.get(key) for key in ("version", "axes", "nodes"))
    _require(version == VERSION, f"its version is {version!r:.20}, and only {VERSION} is known")
    _require(type(axes) is int and 2 <= axes <= MOST_AXES, "its number of axes is wrong")
    _require(isinstance(entries, list) and entries, "it has no nodes")
    earlier: list[Plan] = []
    distinct: dict[Plan, Plan] = {}  # equal nodes become one, so comparing never goes deep
    depths: dict[Plan, int] = {}
    for entry in entries:
        _require(isinstance(entry, dict), "a node is not an object")
        node = _piece(entry, axes) if "squares" in entry else _loop(entry, axes, earlier)
        node = distinct.setdefault(node, node)
        runs = node.runs if isinstance(node, Loop) else ()
        depths[node] = 1 + max((depths[run.plan] for run in runs), default=0)
        _require(depths[node] <= DEEPEST, "it is nested too deeply")
        _require(node.length <= MOST_SQUARES, "it has more steps than any board has squares")
        earlier.append(node)
    return earlier[-1]


def _piece(entry: dict[str, Any], axes: int) -> Piece:
    squares, listed = _squares(entry["squares"], axes), entry.get("passes", [])
    _require(isinstance(listed, list) and len(listed) <= 3, "a piece's passes are wrong")
    passes = tuple(_squares(one, axes) for one in listed)
    _require(not passes or squares in passes, "a piece is not among its passes")
    return Piece(squares, passes)


def _loop(entry: dict[str, Any], axes: int, earlier: list[Plan]) -> Loop:
    (turns,), listed = _integers([entry.get("turns")]), entry.get("runs")
    _require(turns >= 1, "a loop has no turns")
    _require(isinstance(listed, list) and listed, "a loop has no runs")
    runs = []
    for numbers in map(_integers, listed or ()):
        _require(len(numbers) == 3 + 3 * axes, "a run has the wrong length")
        number, count, growth, *vectors = numbers
        _require(0 <= number < len(earlier), "a run names no earlier node")
        offset, stride, drift = _squares(vectors, axes)
        run = Run(earlier[number], offset, count, stride, drift, growth)
        _require(min(count, run.copies(turns - 1)) >= 1, "a run has no copies")
        _require(any(stride) or not growth, "a run grows but has no stride")
        runs.append(run)
    return Loop(tuple(runs), turns)


def _flat(squares: tuple[Square, ...]) -> list[int]:
    return [at for square in squares for at in square]


def _squares(value: Any, axes: int) -> tuple[Square, ...]:
    numbers = _integers(value)
    _require(numbers and len(numbers) % axes == 0, "a list of squares has the wrong length")
    return tuple(tuple(numbers[at : at + axes]) for at in range(0, len(numbers), axes))


def _integers(value: Any) -> list[int]:
    _require(
        isinstance(value, list) and all(type(n) is int and abs(n) <= MOST_SQUARES for n in value),
        "it has something else where whole numbers belong",
    )
    return list(value)


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise DamagedPlan(otherwise)
