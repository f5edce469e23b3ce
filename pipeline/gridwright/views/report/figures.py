"""What a report is made of. The template has a macro for each kind, and escapes all their text."""

from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple, Self

from gridwright.views.draw.sheet import Sheet


class Bar(NamedTuple):
    label: str
    value: float
    colour: str = ""


class Chart(NamedTuple):
    title: str
    kind: str
    """`bars` are shares of a whole and `counts` are not; `columns` stand along a scale; `heat` is a
    square grid of values from 0 to 1."""
    bars: Sequence[Bar]
    note: str = ""
    wide: bool = False
    labelled_every: int | None = None
    """How many columns lie from one label to the next, if that is not left to their number."""

    @property
    def most(self) -> float:
        return max((bar.value for bar in self.bars), default=0) or 1

    @property
    def total(self) -> float:
        return sum(bar.value for bar in self.bars) or 1


class DataTable(NamedTuple):
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""
    wide: bool = False
    kind: str = "listing"

    def cut_to(self, most: int) -> Self:
        """With only the first rows, and a note that counts any others."""
        note = f"And {len(self.rows) - most:,} more." * (len(self.rows) > most)
        return self._replace(rows=self.rows[:most], note=note)


class Picture(NamedTuple):
    title: str
    address: str
    note: str = ""
    wide: bool = False
    kind: str = "picture"

    @classmethod
    def of(cls, title: str, sheet: Sheet, note: str = "", wide: bool = False) -> Self:
        return cls(
            title, f"data:image/png;base64,{b64encode(sheet.render('png')).decode()}", note, wide
        )


Figure = Chart | DataTable | Picture


class Section(NamedTuple):
    title: str
    figures: Sequence[Figure]
    across: int = 2


def figure_text(value: object) -> str:
    """A number as people read it."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
