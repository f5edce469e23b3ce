"""What a dedupe reads, what else it compares with, and how it splits what it keeps."""

import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from gridwright.formats.puzzles.names import FormatName
from gridwright.formats.text import EncodingName
from gridwright.jobs.sudoku.derived.settings import DerivedSettings
from gridwright.jobs.sudoku.inputs.settings import ColumnName, NamedInputs
from gridwright.settings import Whole, option, switch
from gridwright_solvers.errors import BadInput

READING = ("column", "format", "encoding")
"""The settings for reading the inputs. Each has a twin for `against`."""

_SPLIT_EXAMPLE = "such as train=0.8,validation=0.1,test=0.1"


def _read_split(value: Any) -> Any:
    """Pairs, from text or from a job file's table. Their order decides who gets which puzzles."""
    if isinstance(value, dict):
        return list(value.items())
    if not isinstance(value, str):
        return value
    pairs = [re.fullmatch(r"\s*(.*?)\s*=\s*(\d*\.?\d+)\s*(%?)\s*", p) for p in value.split(",")]
    if not all(pairs):
        raise BadInput(f"{value!r:.80} is not a list of names and shares, {_SPLIT_EXAMPLE}.")
    return [(pair[1], float(pair[2]) / (100 if pair[3] else 1)) for pair in pairs if pair]


def _checked_split(split: tuple[tuple[str, float], ...]) -> tuple[tuple[str, float], ...]:
    names, shares = [name for name, _ in split], [share for _, share in split]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[\w-]{1,40}", n) for n in names):
        raise BadInput(f"Each split needs a short name of its own, {_SPLIT_EXAMPLE}.")
    if split and not (min(shares) > 0 and abs(sum(shares) - 1) < 1e-6):
        raise BadInput(f"The shares must be above 0 and add up to 1, {_SPLIT_EXAMPLE}.")
    return split


Split = Annotated[
    tuple[tuple[str, float], ...], BeforeValidator(_read_split), AfterValidator(_checked_split)
]


class DedupeSettings(DerivedSettings):
    kind: ClassVar[str] = "sudoku.dedupe"

    exact: bool = switch("Drop a puzzle only for an identical one, and keep its disguises.")
    against: NamedInputs | None = option(
        "FILE",
        "Also drop what is equivalent to a puzzle here, and report the overlap. The flag takes one "
        "name: repeat it, or quote a pattern.",
        repeated=True,
        names_files=True,
    )
    against_column: ColumnName | None = option(
        "NAME", "The column that holds the puzzles to compare against."
    )
    against_format: FormatName | None = option("F", "What the files to compare against are.")
    against_encoding: EncodingName | None = option("E", "The encoding of their text.")
    split: Split = option(
        "SHARES", "Add the column split, by shares that add up to 1: train=0.9,test=0.1.", ()
    )
    # Not drawn afresh, so that datasets which are split alike agree on every puzzle.
    seed: Whole = option("S", "The seed that decides the splits.", default=0)

    @model_validator(mode="after")
    def _nothing_is_idle(self) -> Self:
        if self.seed and not self.split:
            raise BadInput("`seed` only decides the splits. Add `split`, or leave it out.")
        for name in READING:
            if getattr(self, f"against_{name}") and not self.against:
                raise BadInput(f"`against_{name}` needs `against`. For the inputs, use `{name}`.")
        return self
