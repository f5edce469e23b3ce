"""Which rows are exported, and as what."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from gridwright.settings import Whole, argument, option, switch
from gridwright.views.export.formats import EXTENSIONS, FORMATS
from gridwright.views.export.print_settings import PrintSettings
from gridwright.views.settings import FileSettings
from gridwright_solvers.errors import BadInput


def _known_format(name: str) -> str:
    if name not in FORMATS:
        raise BadInput(f"{name!r:.40} is not a format. Choose from: {', '.join(FORMATS)}.")
    return name


def _column_names(value: object) -> list[str]:
    names = value if isinstance(value, list | tuple) else [value]
    return list(dict.fromkeys(word.strip() for name in names for word in str(name).split(",")))


class RowSettings(FileSettings):
    file: str = argument(
        "FILE",
        f"It ends in {', '.join(EXTENSIONS)}. With no extension, it is a folder for Hugging Face.",
    )
    format: Annotated[str, AfterValidator(_known_format)] | None = option(
        "F", f"The format, in place of the extension's: {', '.join(FORMATS)}."
    )
    where: str | None = option(
        "SQL", "Only the rows that meet a condition, such as: level = 'hard'."
    )
    limit: Annotated[Whole, Field(lt=2**62)] | None = option("N", "Only the first N such rows.")
    table: str | None = option("NAME", "A side table, or the view squares. Default: data.")
    partition_by: Annotated[tuple[str, ...], BeforeValidator(_column_names)] = option(
        "COLUMN", "Write a folder of Parquet files, hive-partitioned by this.", (), repeated=True
    )
    flat: bool = switch(
        "For Hugging Face, write steps as text and no nulls, so that a DataLoader takes them."
    )


class ExportSettings(PrintSettings, RowSettings):
    pass
