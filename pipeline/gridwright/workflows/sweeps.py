"""`each`: from lists and ranges of settings to the members of a sweep."""

import json
import math
import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from gridwright.dataset.manifest import digest
from gridwright.dataset.workflow import MEMBER_NAME
from gridwright_solvers.errors import BadInput
from gridwright_solvers.numerals import whole_number

MOST_MEMBERS = 10_000
_EXAMPLE = 'such as each = { board = ["5x6", "6x6"], seed = "1:10" }'


def members(each: object) -> dict[str, dict[str, Any]]:
    """Every combination of the values, under the name of its folder."""
    if not isinstance(each, Mapping) or not each:
        raise BadInput(f"`each` is a table of settings, {_EXAMPLE}.")
    values = {str(key).replace("-", "_"): _values(str(key), given) for key, given in each.items()}
    _require_few(math.prod(map(len, values.values())))
    found, seen = {}, set[str]()
    for combination in product(*values.values()):
        if (name := _name(combination)).lower() in seen:
            raise BadInput(f"`each` has {name} twice. Give each value once.")
        seen.add(name.lower())
        found[name] = dict(zip(values, combination, strict=True))
    return found


def _values(key: str, given: object) -> list[Any]:
    if isinstance(given, list | tuple | range) and len(given):
        _require_few(len(given))
        return list(json.loads(json.dumps(list(given), default=str)))
    if isinstance(given, str) and ":" in given:
        sides = [_range(key, side) for side in given.split("x")]
        _require_few(math.prod(map(len, sides)))
        if len(sides) > 1:
            return ["x".join(map(str, board)) for board in product(*sides)]
        return [f"{number}x{number}" if key == "board" else number for number in sides[0]]
    raise BadInput(f"`each` takes a list or a range for `{key}`, not {given!r:.60}, {_EXAMPLE}.")


def _range(key: str, text: str) -> range:
    """`5`, `5:9` or `5:9:2`. Both ends are included."""
    try:
        first, last, *stride = map(
            whole_number, (text if ":" in text else f"{text}:{text}").split(":")
        )
        found = range(first, last + 1, *stride)
    except (ValueError, TypeError):
        found = range(0)
    if not found:
        raise BadInput(
            f"`each`: {text!r:.60} is no range for `{key}`. Write FIRST:LAST, as in 1:10."
        )
    _require_few((last - first) // found.step + 1)
    return found


def _require_few(count: int) -> None:
    if count > MOST_MEMBERS:
        raise BadInput(f"`each` gives {count:,} members, and the limit is {MOST_MEMBERS:,}.")


def _name(values: tuple[Any, ...]) -> str:
    text = "_".join(value if isinstance(value, str) else json.dumps(value) for value in values)
    if re.fullmatch(MEMBER_NAME, text) and not text.endswith("."):
        return text
    return "-".join([*re.findall(r"[A-Za-z0-9]+", text[:60]), digest(values)[:8]])
