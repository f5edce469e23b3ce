"""Signs of rules that are not judged. With its rules left out, a variant is another puzzle."""

import re
from collections.abc import Sequence
from math import isqrt

from gridwright.formats.puzzles.names import column_key
from gridwright_solvers.errors import BadInput

_VARIANTS = {
    "killer cages": r"killer(cages?)?|cages?|sums",
    "jigsaw regions": r"jigsaw|irregular|squiggly|nonomino|regions|region.?(map|ids?)",
    "diagonals": r"(anti.?)?diagonals?|x.?sudoku|sudoku.?x",
    "overlapping grids": r"samurai|twin|twodoku|gattai|overlap(ping|s)|butterfly|top.?left",
    "extra constraints": r"windoku|hyper|thermo(meter)?s?|arrows?|kropki|sandwich|disjoint|"
    r"anti.?(knight|king)|non.?consecutive|inequalit(y|ies)|greater.?than|even.?odd|odd.?even",
}
_ANY = "|".join(_VARIANTS.values())
_RULE_KEY = re.compile(rf"(is_|has_)?(killer_?)?({_ANY})")
_KIND_KEY = re.compile(r"((sudoku|puzzle|game)_?)?(variants?|type|kind|mode|rules?|constraints)")
_DETAILS_KEY = re.compile(r"meta(data)?|info|config|options|settings")
_NOTHING = re.compile(r"(?i)\W*(|0|0\.0|no|none|null|nan|n/?a|false)\W*")
_CLASSIC = re.compile(r"(?i)classic|standard|normal|regular|vanilla|basic|^sudoku$|^.?[\dx× ]*$")
_NAME_KEY = re.compile(r"((sudoku|puzzle|game)_?)?(name|title|category|tags?)|column_\d+")
_BARE = r"jigsaw|diagonal|samurai|windoku|kropki|anti.?(knight|king)|non.?consecutive"
NAME = (
    rf"(?i)^\W*((daily |weekly |easy |medium |hard )?(({_ANY})[ _-]?sudoku|sudoku.?x\b|x.?sudoku)|"
    rf"({_BARE})\W*\d*\W*$)"
)
"""The name of a variant, in a pattern that Arrow takes too. `Killer` alone may be a difficulty."""
_NAME, _CAGES = re.compile(NAME), re.compile(r"(?i)\W*cages?\b")
_BETWEEN_FIELDS = re.compile(r"[,;\t|#(]|[\d.]{16,}")
_SYMMETRY = re.compile(r"(?i)symmetr|rotation|mirror")
_FIELD = re.compile(r"""(\w{1,30})["']? ?[:=] ?["']?([^,}"']*)""")
_CAGE_SUM = re.compile(r"(?i)\s*([a-z]{1,2} *[=:] *\d\d?|\d\d?\W+(r\dc\d\W*){2,})\s*")


def unjudged(variant: str, sign: str) -> str:
    return f"{sign} tells of a variant with {variant}, and only classic Sudoku is judged"


def refuse(variant: str | None) -> None:
    if variant:
        raise BadInput(f"{variant}.")


def may_state_rules(key: str) -> bool:
    return any(pattern.fullmatch(key) for pattern in (_RULE_KEY, _KIND_KEY, _DETAILS_KEY))


def may_name_variant(key: str) -> bool:
    return _NAME_KEY.fullmatch(key) is not None


def stated_variant(name: str, value: str | None) -> str | None:
    """Why a puzzle is not judged beside a field such as `"cages": [...]` or `"type": "killer"`."""
    key = column_key(name)
    if not value or _NOTHING.fullmatch(value):
        return None
    if _RULE_KEY.fullmatch(key):
        return unjudged(_named(key) or "other rules", f"the field {key!r}")
    if may_name_variant(key) and _NAME.match(value[:200]):
        return unjudged(_named(value) or "other rules", f"the {key} {value[:40]!r}")
    if _KIND_KEY.fullmatch(key):
        is_other = "variant" in key and not _CLASSIC.search(value)
        if variant := _named(value) or ("other rules" if is_other else None):
            return unjudged(variant, f"the {key} {value[:40]!r}")
    return _among_fields(value) if may_state_rules(key) else None


def _among_fields(text: str) -> str | None:
    return next(filter(None, (stated_variant(*field) for field in _FIELD.findall(text))), None)


def titled_variant(lines: Sequence[str]) -> str | None:
    """The same for a text with a title such as `Killer Sudoku`, or with a list of sums."""
    sums = set[str]()
    has_symmetries = any(_SYMMETRY.search(line[:2000]) for line in lines)  # one is `diagonal`
    for number, line in enumerate(lines, 1):
        sums |= {line} if _CAGE_SUM.fullmatch(line[:200]) else set()
        if len(sums) > 4 or _CAGES.match(line[:200]):
            return unjudged(_named(line) or "killer cages", f"line {number}, {line[:40]!r},")
        for text in [line] if has_symmetries else _BETWEEN_FIELDS.split(line[:2000]):
            if len(text) > 5 and _NAME.match(text[:200]):
                return unjudged(_named(text) or "other rules", f"line {number}, {text[:40]!r},")
        if (":" in line or "=" in line) and (variant := _among_fields(line[:2000])):
            return variant
    return None


def require_no_map(text: str, sign: str) -> None:
    """Refuse a map of areas, which is a grid in which, unlike in a Sudoku, neighbours are alike."""
    has_blanks = "." in text or text.count("0") > 25
    cells: Sequence[str] = [] if has_blanks else re.findall(r"[\w*?-]+", text)
    cells = cells if isqrt(len(cells)) ** 2 == len(cells) > 25 else "".join(cells)
    size, areas = isqrt(len(cells)), set(cells)
    if size * size != len(cells) or len(areas) < max(size, 6) or not all(map(str.isalnum, areas)):
        return
    across, down = (sum(map(str.__eq__, cells, cells[step:])) for step in (1, size))
    is_even = max(map(cells.count, areas)) <= size
    if is_even and across >= size and across + down > size * size * 0.4:
        refuse(unjudged("jigsaw regions" if len(areas) == size else "killer cages", sign))


def _named(text: str) -> str | None:
    text = re.sub(r'"\w+": ?(false|null|0|\[\])', "", text.casefold()).replace("_", " ")
    named = (name for name, words in _VARIANTS.items() if re.search(rf"\b({words})\b", text))
    return next(named, None)
