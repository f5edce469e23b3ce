"""The book's typeface, refusing text that would come out as boxes, and breaking lines."""

import unicodedata
from collections.abc import Iterator

from matplotlib import ft2font
from matplotlib.font_manager import findfont, get_font

from gridwright.views.draw.puzzle_picture import PRINT
from gridwright.views.draw.sheet import Pen
from gridwright.views.export.print_settings import PrintSettings
from gridwright_solvers.errors import BadSetting

SERIF = Pen(11, PRINT.clues, "left", family="STIXGeneral")

_TYPEFACES = SERIF, SERIF._replace(family="DejaVu Serif"), SERIF._replace(family="DejaVu Sans")
_TEXTS = ("title", "author", "copyright", "how_to_play", "about_author")


def typeface_for(asked: PrintSettings) -> Pen:
    """The first that has every letter of the texts.

    A letter that a typeface lacks is borrowed from another, or pieced together from accents that
    collide.
    """
    letters = {ord(c) for name in _TEXTS for c in getattr(asked, name) or "" if c.isalpha()}
    whole = (pen for pen in _TYPEFACES if letters <= _characters(pen.family))
    return next(whole, SERIF)


def _characters(family: str) -> set[int]:
    return set(get_font(findfont(family)).get_charmap())


def require_printable(asked: PrintSettings) -> None:
    shown = set().union(*map(_characters, typeface_for(asked).font.get_family()))
    sets_both_ways = hasattr(ft2font, "__libraqm_version__")  # from matplotlib 3.11
    for name in _TEXTS:
        for letter in (getattr(asked, name) or "").replace("\n", ""):
            kind = unicodedata.category(letter)
            if kind == "Cs":
                raise BadSetting(f"`{name}` is not UTF-8 text. Save it as that.", name)
            is_backwards = unicodedata.bidirectional(letter) in ("R", "AL") and not sets_both_ways
            if kind in ("Cc", "Co") or is_backwards or ord(letter) not in shown:
                raise BadSetting(
                    f"The book's fonts cannot show {letter!r} (U+{ord(letter):04X}) in `{name}`. "
                    "Replace it: they cover Latin, Greek and Cyrillic.",
                    name,
                )


def wrapped(text: str, pen: Pen, room: float) -> Iterator[str]:
    """Its own line breaks are kept. Only a word that is wider than a line is cut."""
    for paragraph in text.splitlines():
        line = ""
        for word in filter(None, paragraph.split(" ")):
            if pen.width(longer := f"{line} {word}" if line else word) <= room:
                line = longer
                continue
            if line:
                yield line
            line = word
            while (cut := _letters_within(line, pen, room)) < len(line):
                yield line[:cut]
                line = line[cut:]
        yield line


def shortened(text: str, pen: Pen, room: float) -> str:
    """On one line, with an ellipsis for the words that do not fit."""
    if pen.width(text) <= room:
        return text
    return next(wrapped(text, pen, room - pen.size)) + "…" if room > 4 * pen.size else ""


def _letters_within(word: str, pen: Pen, room: float) -> int:
    too_many = (n for n in range(2, len(word) + 1) if pen.width(word[:n]) > room)
    return next(too_many, len(word) + 1) - 1
