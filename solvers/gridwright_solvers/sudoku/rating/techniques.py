"""The scale: techniques, what they rate, and the levels. Kernels count ratings in tenths."""

from enum import IntEnum

from gridwright_solvers.errors import BadInput

LEVELS = {
    "easy": (0.0, 1.5),
    "medium": (1.6, 2.5),
    "hard": (2.6, 6.1),
    "expert": (6.2, 7.9),
    "extreme": (8.0, 12.5),
}
"""The lowest and the highest rating of each level. The longest proof that is counted rates 12.5,
though no known puzzle rates above 11.9."""


class Technique(IntEnum):
    """A kind of deduction. Its number is internal; users and datasets see its `label`."""

    ratings: tuple[float, float]
    """The lowest and the highest rating that one of its steps can have."""

    LAST_CELL = 1.0
    HIDDEN_SINGLE = 1.2, 1.5
    DIRECT_POINTING = 1.7
    DIRECT_CLAIMING = 1.9
    DIRECT_HIDDEN_PAIR = 2.0
    NAKED_SINGLE = 2.3
    DIRECT_HIDDEN_TRIPLE = 2.5
    POINTING = 2.6
    CLAIMING = 2.8
    NAKED_PAIR = 3.0
    X_WING = 3.2
    HIDDEN_PAIR = 3.4
    NAKED_TRIPLE = 3.6
    SWORDFISH = 3.8
    HIDDEN_TRIPLE = 4.0
    XY_WING = 4.2
    XYZ_WING = 4.4
    UNIQUE_RECTANGLE = 4.5, 4.8
    UNIQUE_LOOP = 4.6, 5.3
    NAKED_QUAD = 5.0
    JELLYFISH = 5.2
    HIDDEN_QUAD = 5.4
    BUG = 5.6, 6.1
    ALIGNED_PAIR = 6.2
    X_CYCLE = 6.5, 7.9
    Y_CYCLE = 6.5, 7.9
    X_CHAIN = 6.6, 8.0
    MIXED_CYCLE = 7.0, 8.4
    FORCING_CHAIN = 7.0, 8.4
    ALIGNED_TRIPLE = 7.5
    NISHIO = 7.5, 8.9
    MULTIPLE_CHAIN = 8.0, 9.4
    DYNAMIC_CHAIN = 8.5, 9.9
    BEYOND = 9.0, 12.5  # stands for whatever is harder than the techniques that were tried
    DYNAMIC_CHAIN_PLUS = 9.0, 11.0
    NESTED_CHAIN = 9.5, 11.5
    NESTED_MULTIPLE_CHAIN = 10.0, 12.0
    NESTED_DYNAMIC_CHAIN = 10.5, 12.5

    def __new__(cls, *ratings: float) -> "Technique":
        member = int.__new__(cls, len(cls.__members__))
        member._value_ = int(member)
        member.ratings = (ratings[0], ratings[-1])
        return member

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


FIRST_TOP = Technique.DYNAMIC_CHAIN
"""The top of the first release's ladder. Its datasets hold a lower bound for anything harder."""


def technique_named(label: str) -> Technique:
    """The technique with this label, in any case, and with spaces or underscores for hyphens."""
    name = label.strip().upper().replace("-", "_").replace(" ", "_")
    if name not in Technique.__members__:
        known = ", ".join(technique.label for technique in Technique)
        raise BadInput(f"There is no technique called {label!r}. Choose one of: {known}.")
    return Technique[name]
