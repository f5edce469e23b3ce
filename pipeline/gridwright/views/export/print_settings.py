"""The settings of a book, and of a folder of pictures."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator

from gridwright.settings import Positive, Settings, option, switch
from gridwright.views.export.paper import PAPERS, picture_side, trim_size
from gridwright_solvers.errors import BadInput
from gridwright_solvers.numerals import whole_number

_INVISIBLE = dict.fromkeys(map(ord, "\N{BOM}\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}"))
_BREAKING_SPACE = re.compile(r"[^\S\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]+")


def _one_line(text: str) -> str:
    text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return _BREAKING_SPACE.sub(" ", text).strip()


def _lines(text: str) -> str:
    text = "\n".join(map(_one_line, text.splitlines())).strip()
    if re.fullmatch(r"\S+\.(txt|md|rtf|docx?)", text, re.IGNORECASE):
        raise BadInput('Give the text itself, not the name of a file. In a shell: "$(cat FILE)".')
    return text


def _paper(paper: str) -> str:
    trim_size(paper)
    return paper.lower()


def _side(side: str) -> str:
    picture_side(side)
    return side


OneLine = Annotated[str, AfterValidator(_one_line)]
Prose = Annotated[str, AfterValidator(_lines)]


class PrintSettings(Settings):
    title: OneLine = option("TEXT", "The book's title.", default="Sudoku")
    author: OneLine | None = option("TEXT", "The author's name, for the title page.")
    copyright: Prose | None = option("TEXT", "The text on the back of the title page.")
    how_to_play: Prose | None = option("TEXT", "Your own words for the page How to play.")
    about_author: Prose | None = option("TEXT", "The text of a last page, About the author.")
    paper: Annotated[str, BeforeValidator(str), AfterValidator(_paper)] = option(
        "P",
        f"The book's trim size: {', '.join(PAPERS)}, or WxH, such as 6x9 in inches or 148x210mm.",
        default="a4",
    )
    large_print: bool = switch("Set all of the book in 16 points or more, the solutions too.")
    per_page: Annotated[Literal[1, 2, 4, 6], BeforeValidator(whole_number)] | None = option(
        "N", "The puzzles on a page. Default: 4, or fewer where they would be too small to fill in."
    )
    per_chapter: Positive | None = option(
        "N", "Print only N puzzles of each size and level, chosen at even steps of effort."
    )
    side: Annotated[str, BeforeValidator(str), AfterValidator(_side)] = option(
        "LENGTH", "The side of each picture, such as 100mm or 1200px.", default="4in"
    )
    solutions: bool = switch("Write a picture of each solution too.")
