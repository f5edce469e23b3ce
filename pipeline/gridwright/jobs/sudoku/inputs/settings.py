"""The settings of a job that reads other people's puzzles."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from gridwright.formats.puzzles.names import FormatName, column_key
from gridwright.formats.text import EncodingName
from gridwright.jobs.settings import JobSettings
from gridwright.settings import Settings, argument, option
from gridwright_solvers.errors import BadInput

EVERY_COLUMN = "all"

TypeName = Literal["string", "int64", "double", "bool", "counts", "steps"]


class Inputs(Settings):
    """Users give just the names. `survey` looks at the files, and fills in the rest."""

    names: tuple[str, ...] = Field(min_length=1)
    locations: tuple[str, ...] = ()
    stamp: str = ""
    """Changes when the files do."""
    size: int = 0
    puzzles: int = 0
    """An estimate, unless `is_counted`."""
    is_counted: bool = False
    sizes: tuple[int, ...] = ()
    """The sizes of the first puzzles."""
    columns: dict[str, TypeName] = {}  # noqa: RUF012 - pydantic copies it
    """The type of each column that could be carried through."""
    ours: tuple[str, ...] | None = None
    """Which of them Gridwright wrote. None in a job of the first release, which did not tell, and
    whose tables must keep the columns that it gave them."""
    made_by: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    """The job of each dataset among them, by its name."""
    has_our_ids: bool = False
    """Whether they are all datasets, so that `id` is Gridwright's in every row."""

    @property
    def box(self) -> str | None:
        """The setting `box` of the jobs that made them, if they are all datasets and agree."""
        boxes = {job.get("box") for job in self.made_by.values()}
        return boxes.pop() if self.has_our_ids and len(boxes) == 1 else None


def _from_names(value: Any) -> Any:
    if isinstance(value, dict | Inputs):
        return value
    if value in ([], ()):
        raise BadInput("Name at least one file, folder or dataset.")
    return {"names": list(map(str, value if isinstance(value, list | tuple) else [value]))}


def _column_keys(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple):
        return names
    return list(dict.fromkeys(column_key(key) for name in names for key in str(name).split(",")))


NamedInputs = Annotated[Inputs, BeforeValidator(_from_names)]
"""A setting that takes a name, or a list of names."""
ColumnName = Annotated[str, BeforeValidator(str)]
"""A column's name, or its number."""


class InputSettings(JobSettings):
    inputs: NamedInputs = argument(
        "FILE",
        "Files, folders, globs, URLs, datasets, or - for a pipe.",
        repeated=True,
        names_files=True,
    )
    column: ColumnName | None = option(
        "NAME", "The column that holds the puzzles: a name, or a number from 1."
    )
    format: FormatName | None = option("F", "What the files are. Default: told from their content.")
    encoding: EncodingName | None = option(
        "E", "The encoding of their text, such as cp1250. Default: told from their content."
    )
    keep: Annotated[tuple[str, ...], BeforeValidator(_column_keys)] = option(
        "NAME",
        "Carry this column of the input through, or all of them with all.",
        (),
        repeated=True,
    )

    def kept(self) -> tuple[str, ...]:
        """The columns that `keep` asks for, once the inputs have been surveyed."""
        columns = self.inputs.columns
        if missing := [key for key in self.keep if key not in (*columns, EVERY_COLUMN)]:
            others = ", ".join(columns) or "none"
            raise BadInput(f"There is no column {missing[0]!r} to keep. The input's are: {others}.")
        return tuple(columns if EVERY_COLUMN in self.keep else self.keep)
