"""What may be asked of a puzzle, and which requests contradict themselves. No NumPy here."""

from typing import NamedTuple

from gridwright_solvers.errors import BadInput, Impossible
from gridwright_solvers.sudoku.rating.techniques import LEVELS, Technique

_FEWEST_CLUES = {
    4: (4, "`sudoku search --size 4 --clues 3` shows that"),
    6: (8, "`sudoku search --size 6 --clues 7` shows that"),
    9: (17, "McGuire, Tugemann and Civario proved that"),
}
"""The fewest clues of a unique puzzle, where that is known, and how."""

TOP_RATING = 12.0  # above every rating that Sudoku Explainer has given

SYMMETRIES = ("half-turn", "quarter-turn", "mirror", "diagonal")

LEVELS_BY_SINGLES = ("easy", "medium")
"""The levels of the sizes that have no rating."""

# A hidden single has its two ratings and none between. Wherever direct claiming would place a
# digit, an easier step places it first.
_STEP_RATINGS = [(rating, rating) for rating in Technique.HIDDEN_SINGLE.ratings] + [
    technique.ratings
    for technique in Technique
    if technique not in (Technique.HIDDEN_SINGLE, Technique.DIRECT_CLAIMING)
]


class Order(NamedTuple):
    """Conditions that a puzzle must all meet. Ranges include both ends."""

    clues: tuple[int, int] | None = None
    symmetry: str | None = None
    level: str | None = None
    rating: tuple[float, float] | None = None
    technique: Technique | None = None
    top: Technique | None = None
    """The last rung of the ladder on which ratings are meant, unless that is all of it."""
    size: int = 9

    @property
    def is_plain(self) -> bool:
        return self == Order(size=self.size)

    @property
    def ratings(self) -> tuple[float, float] | None:
        """The ratings that the level, the range and the technique all allow, if any is given."""
        if self.size != 9:
            return None
        ranges = [LEVELS[self.level]] if self.level else []
        ranges += [self.rating] if self.rating else []
        ranges += [self.technique.ratings] if self.technique is not None else []
        return (max(low for low, _ in ranges), min(high for _, high in ranges)) if ranges else None

    @property
    def descends(self) -> bool:
        """Whether it wants so few clues that a local search is quicker than waiting for luck."""
        return self.size == 9 and self.clues is not None and self.clues[1] <= 21

    @property
    def tops_up(self) -> bool:
        """Whether it wants more clues than minimal puzzles usually have, so some are put back."""
        return self.size == 9 and self.clues is not None and self.clues[0] >= 27

    def __str__(self) -> str:
        conditions = [
            self.clues and f"{_span(self.clues)} clues",
            self.symmetry and f"{self.symmetry} symmetry",
            *self._difficulties(),
        ]
        return ", ".join(filter(None, conditions)) or "no conditions"

    def refuse_if_impossible(self) -> None:
        if self.clues:
            self._check_clues(*self.clues)
        if self.ratings:
            self._check_ratings(*self.ratings)
        if self.size != 9 and self.level not in (None, *LEVELS_BY_SINGLES):
            raise BadInput(
                f"The level {self.level} is for 9×9 puzzles only. Other sizes have the levels that "
                f"singles define: {' and '.join(LEVELS_BY_SINGLES)}."
            )
        if self.size == 4 and self.level == "medium":
            raise Impossible("Every 4×4 puzzle is easy: hidden singles solve them all.")

    def _check_clues(self, fewest: int, most: int) -> None:
        size = self.size
        needed, proof = _FEWEST_CLUES.get(size, (size - 1, "two absent digits could swap, so"))
        if most < needed:
            raise Impossible(
                f"No {size}×{size} puzzle with {most} clues or fewer has a unique solution: "
                f"{proof} it takes {needed}."
            )
        # A diagonal, and the middle column of an odd size, are their own images.
        groups = {"quarter-turn": 4, "half-turn": 2, "mirror": 2 - size % 2}
        group, centre = groups.get(self.symmetry or "", 1), size % 2
        if all(count % group > centre for count in range(max(fewest, needed), most + 1)):
            raise Impossible(
                f"Under a {self.symmetry}, clues come in {'fours' if group == 4 else 'pairs'}"
                f"{', with one more if the centre is given' * centre}. "
                f"That never makes {_span((fewest, most))}."
            )

    def _check_ratings(self, lowest: float, highest: float) -> None:
        if lowest > highest:
            raise Impossible(f"No puzzle has {' and '.join(self._difficulties())} at once.")
        if lowest > 0 and not any(low <= highest and lowest <= high for low, high in _STEP_RATINGS):
            raise Impossible(
                f"No step is rated {_span((lowest, highest))}, so no puzzle is. The scale runs "
                f"from {Technique.LAST_CELL.ratings[0]} to about {TOP_RATING:.0f}, with gaps."
            )

    def _difficulties(self) -> list[str]:
        if self.size != 9:
            return [f"level {self.level}"] if self.level else []
        words = [f"level {self.level} ({_span(LEVELS[self.level])})"] if self.level else []
        words += [f"rating {_span(self.rating)}"] if self.rating else []
        if self.technique is not None:
            words += [f"hardest step {self.technique.label} ({_span(self.technique.ratings)})"]
        return words


def _span(ends: tuple[float, float]) -> str:
    return f"{ends[0]}" if ends[0] == ends[1] else f"{ends[0]} to {ends[1]}"
