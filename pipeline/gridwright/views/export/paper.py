"""Sizes as people write them, and what print on demand asks of a page. Lengths are in points."""

import re

from gridwright_solvers.errors import BadInput

INCH = 72.0
DOTS_PER_INCH = 300
UNITS = {"in": INCH, "cm": INCH / 2.54, "mm": INCH / 25.4, "px": INCH / DOTS_PER_INCH}
PAPERS = {"a4": "210x297mm", "a5": "148x210mm", "letter": "8.5x11"}

SMALLEST_TYPE, SMALLEST_LARGE_PRINT = 7, 16
INSIDE_MARGINS = {150: 0.375, 300: 0.5, 500: 0.625, 700: 0.75, 828: 0.875}
"""The inches that the binding needs, in a book of up to so many pages."""

_NUMBER = r"([0-9]{1,5}(?:[.,][0-9]{1,2}|\.[0-9]{3,6})?)"  # 1,200 may be a thousand
_SHORTEST_EDGE, _LONGEST_EDGE = 4, 24
_SHORTEST_SIDE, _LONGEST_SIDE = 0.5, 20


def trim_size(paper: str) -> tuple[float, float]:
    """The width and the height of a page that is written like `a4`, `6x9` or `148x210mm`."""
    name = re.sub(r'["”″]|inch(es)?', "in", "".join(paper.lower().split()))
    match = re.fullmatch(rf"{_NUMBER}(in|cm|mm)?[x×]{_NUMBER}(in|cm|mm)?", PAPERS.get(name, name))
    if not match:
        raise BadInput(
            f"{paper!r:.40} is not a size of paper. Give {', '.join(PAPERS)}, or the width and "
            "the height, such as 6x9 in inches or 148x210mm."
        )
    unit = match[4] or match[2] or "in"
    size = _points(match[1], match[2] or unit), _points(match[3], unit)
    if not _SHORTEST_EDGE * INCH <= min(size) <= max(size) <= _LONGEST_EDGE * INCH:
        advice = "" if match[2] or match[4] else " Add mm or cm if you mean those."
        raise BadInput(
            f"A page measures {_SHORTEST_EDGE} to {_LONGEST_EDGE} inches each way, not "
            f"{size[0] / INCH:.4g} by {size[1] / INCH:.4g}.{advice}"
        )
    return size


def picture_side(side: str) -> float:
    """The side of a square picture that is written like `4in`, `100mm` or `1200px`."""
    match = re.fullmatch(rf"{_NUMBER}({'|'.join(UNITS)})", "".join(side.lower().split()))
    if not match:
        raise BadInput(f"{side!r:.40} is not a length with a unit, such as 4in, 100mm or 1200px.")
    length = _points(match[1], match[2])
    if not _SHORTEST_SIDE * INCH <= length <= _LONGEST_SIDE * INCH:
        raise BadInput(
            f"A picture measures {_SHORTEST_SIDE} to {_LONGEST_SIDE} inches, at {DOTS_PER_INCH} "
            f"pixels to the inch, not {length / INCH:.4g}."
        )
    return length


def _points(number: str, unit: str) -> float:
    return round(float(number.replace(",", ".")) * UNITS[unit], 6)
