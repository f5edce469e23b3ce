"""Exact sums of powers of x that are far too long to write out, such as 1 + x + ... + x^(10^18)."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gridwright_solvers.errors import Undecided

Polynomial = dict[int, int]
"""The coefficient of each power that occurs."""

Strides = tuple[int, ...]
"""Positive and sorted. They stand for the product of 1 - x^stride."""

MOST_TERMS = 1_000_000

PRIME = 2**521 - 1
POINT = secrets.randbelow(PRIME)


@dataclass(frozen=True)
class Series:
    """A sum of fractions, each a sparse polynomial over a product of factors 1 - x^stride."""

    fractions: dict[Strides, Polynomial]

    @classmethod
    def of(cls, powers: Iterable[int]) -> "Series":
        return cls({(): dict(Counter(powers))})

    @classmethod
    def total(cls, summands: Iterable["Series"]) -> "Series":
        fractions: dict[Strides, Polynomial] = {}
        for summand in summands:
            for strides, top in summand.fractions.items():
                _add(fractions.setdefault(strides, {}), top)
        return cls({strides: top for strides, top in fractions.items() if top})

    def __len__(self) -> int:
        return sum(map(len, self.fractions.values()))

    def __sub__(self, other: "Series") -> "Series":
        return Series.total([self, other.shifted(0, -1)])

    def shifted(self, power: int, factor: int = 1) -> "Series":
        """Times factor * x^power."""
        return Series({key: _add({}, top, power, factor) for key, top in self.fractions.items()})

    def endless(self, stride: int) -> "Series":
        """Divided by 1 - x^stride."""
        series = self if stride > 0 else self.shifted(-stride, -1)
        fractions = series.fractions.items()
        return Series({tuple(sorted((*key, abs(stride)))): top for key, top in fractions})

    def repeated(self, count: int, stride: int) -> "Series":
        """Times 1 + x^stride + ... + x^((count - 1) * stride)."""
        if count == 1 or stride == 0:
            return self.shifted(0, count)
        return (self - self.shifted(count * stride)).endless(stride)

    def terms(self) -> Iterator[tuple[int, int]]:
        """The powers that occur, lowest first, and their coefficients."""
        strides, top = self._one_fraction()
        bottom = _times({0: 1}, strides) if top else {}
        while top:  # long division; the bottom's lowest term is 1
            power = min(top)
            yield power, top[power]
            _add(top, bottom, power, -top[power])

    def _one_fraction(self) -> tuple[Counter[int], Polynomial]:
        common: Counter[int] = Counter()
        total: Polynomial = {}
        for key, top in sorted(self.fractions.items(), reverse=True):
            strides = Counter(key)
            total = _times(total, strides - common)
            common |= strides
            _add(total, _times(top, common - strides))
        return common, total


@dataclass(frozen=True)
class Residue:
    """A series at x = POINT, modulo PRIME. Two that differ agree there with odds under 2^-400."""

    value: int

    @classmethod
    def of(cls, powers: Iterable[int]) -> "Residue":
        return cls(sum(pow(POINT, power, PRIME) for power in powers) % PRIME)

    @classmethod
    def total(cls, summands: Iterable["Residue"]) -> "Residue":
        return cls(sum(summand.value for summand in summands) % PRIME)

    def __len__(self) -> int:
        return 1

    def __sub__(self, other: "Residue") -> "Residue":
        return Residue((self.value - other.value) % PRIME)

    def shifted(self, power: int, factor: int = 1) -> "Residue":
        return Residue(self.value * factor * pow(POINT, power, PRIME) % PRIME)

    def endless(self, stride: int) -> "Residue":
        return self.shifted(0, pow(1 - pow(POINT, stride, PRIME), -1, PRIME))

    def repeated(self, count: int, stride: int) -> "Residue":
        if count == 1 or stride == 0:
            return self.shifted(0, count)
        return (self - self.shifted(count * stride)).endless(stride)


def _add(total: Polynomial, other: Polynomial, shift: int = 0, factor: int = 1) -> Polynomial:
    """Add factor * x^shift * other to `total`, in place."""
    for power, coefficient in other.items():
        power += shift
        if value := total.get(power, 0) + factor * coefficient:
            total[power] = value
        else:
            total.pop(power, None)
    return total


def _times(polynomial: Polynomial, strides: Counter[int]) -> Polynomial:
    # Short strides first: they cancel most, as solid areas lose all but their edges.
    for stride in sorted(strides.elements()):
        polynomial = _add(dict(polynomial), polynomial, stride, -1)
        limited(len(polynomial))
    return polynomial


def limited(terms: int) -> int:
    if terms > MOST_TERMS:
        raise Undecided(f"The plan is too intricate to prove within {MOST_TERMS:,} terms.")
    return terms
