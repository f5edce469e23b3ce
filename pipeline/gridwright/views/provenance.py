"""Which of a dataset's columns Gridwright computed, and which came with other people's files."""

from gridwright.jobs.sudoku.columns import LOWER_BOUND, MEASURES, RATING
from gridwright.jobs.sudoku.inputs.settings import InputSettings
from gridwright.views.reader import DatasetReader


def input_type(reader: DatasetReader, name: str) -> str | None:
    """The type that a column had in the job's input, whether or not the job kept it."""
    settings = reader.settings
    return settings.inputs.columns.get(name) if isinstance(settings, InputSettings) else None


def is_ours(reader: DatasetReader, name: str) -> bool:
    """Whether Gridwright computed a column of ratings, in this job or in an earlier one."""
    meaning = next((c.meaning for c in reader.described_columns() if c.name == name), "")
    if meaning == f"The input's `{name}`" and name not in (column.name for column in MEASURES):
        # The first release says this of every carried column, but only our ratings have a bound.
        types = input_type(reader, RATING.name), input_type(reader, LOWER_BOUND.name)
        return types == ("double", "bool") and not name.startswith("input_")
    return not meaning.startswith("The input's")


def our_measures(reader: DatasetReader) -> list[str]:
    """Which of `ep`, `ed`, `te_depth` and `effort` the dataset has from Gridwright."""
    names = (column.name for column in MEASURES)
    return [name for name in names if name in reader.columns() and is_ours(reader, name)]


def has_merged_ratings(reader: DatasetReader) -> bool:
    """Whether `rating` is text that has some of our ratings in it, with 9.0 spelt as 9.

    The first release made such a column out of ours and an outsider's of the same name.
    """
    is_text = any((c.name, c.type) == (RATING.name, "string") for c in reader.described_columns())
    return is_text and input_type(reader, LOWER_BOUND.name) is not None
