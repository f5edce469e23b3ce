"""Breaking text into lines, and refusing text that would come out as boxes."""

import unicodedata
from collections.abc import Iterator

from matplotlib import ft2font
from matplotlib.font_manager import findfont, get_font

from gridwright.views.draw.sheet import Pen
from gridwright.views.export.booklet.design import SERIF
from gridwright.views.export.print_settings import PrintSettings
from gridwright_solvers.errors import BadSetting

_TEXTS = ("title", "author", "copyright", "how_to_play", "about_author")


def require_printable(asked: PrintSettings) -> None:
    fonts = [get_font(findfont(family)) for family in SERIF.font.get_family()]
    sets_both_ways = hasattr(ft2font, "__libraqm_version__")  # from matplotlib 3.11
    for name in _TEXTS:
        for letter in (getattr(asked, name) or "").replace("\n", ""):
            kind = unicodedata.category(letter)
            if kind == "Cs":
                raise BadSetting(f"`{name}` is not UTF-8 text. Save it as that.", name)
            is_backwards = unicodedata.bidirectional(letter) in ("R", "AL") and not sets_both_ways
            has_glyph = any(font.get_char_index(ord(letter)) for font in fonts)
            if kind in ("Cc", "Co") or is_backwards or not has_glyph:
                raise BadSetting(
                    f"The book's fonts cannot show {letter!r} (U+{ord(letter):04X}) in `{name}`. "
                    "Replace it: they cover Latin, Greek and Cyrillic.",
                    name,
                )


def wrapped(text: str, pen: Pen, room: float) -> Iterator[str]:
    """Its own line breaks are kept. Only a word that is wider than a line is cut."""
    for paragraph in text.splitlines():
        line = ""
        for word in paragraph.split():
            if pen.width(longer := f"{line} {word}".lstrip()) <= room:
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
