"""Ratings as numbers. Ours have one decimal, and an outsider's may be on any scale."""

import logging

from gridwright.jobs.sudoku.columns import LOWER_BOUND
from gridwright.jobs.sudoku.inputs.carried import namesakes
from gridwright.views.export.selection import Selection
from gridwright.views.provenance import has_merged_ratings, is_ours, our_measures

log = logging.getLogger("gridwright")


def rating_columns(selection: Selection) -> list[str]:
    """The columns that hold ratings, ours first. It warns of those that numbers will misstate."""
    names = namesakes("rating", selection.columns)
    if names and has_merged_ratings(selection.reader):
        log.warning(
            "The column rating is text, in which Gridwright's 9.0 cannot be told from another "
            "scale's 9. To keep them apart, make the dataset again from the rated dataset itself."
        )
    for name in (name for name in names if selection.types[name] == "varchar"):
        if words := selection.count(f"{name} != '' AND TRY_CAST({name} AS DOUBLE) IS NULL"):
            log.warning(f"Written as unrated, because their {name} is no number: {words:,}.")
    return names


def rating_details(selection: Selection) -> dict[str, tuple[str, str]]:
    """The SQL and the NumPy type of what Gridwright tells beside a rating."""
    details = {
        name: (f"coalesce({name}, -1)", "i8") if selection.types[name] == "bigint" else (name, "f8")
        for name in our_measures(selection.reader)
        if name in selection.columns
    }
    if _marks_bounds(selection):
        details[LOWER_BOUND.name] = f"coalesce({LOWER_BOUND.name}, false)", "?"
    return details


def _marks_bounds(selection: Selection) -> bool:
    return selection.types.get(LOWER_BOUND.name) == "boolean"


def whole_rating(selection: Selection) -> list[str]:
    """SQL for a row's rating as a whole number, and for whether that counts tenths.

    A column of decimals is in tenths, even where a value is whole. Only text is judged by value.
    """
    if _marks_bounds(selection) and (bounds := selection.count(LOWER_BOUND.name)):
        log.warning(
            f"Ratings that are only lower bounds, which this format cannot mark: {bounds:,}."
        )
    values, scales = [], []
    for name in rating_columns(selection):
        kind = selection.types[name]
        in_tenths = {"double": "true", "varchar": f"contains({name}, '.')"}.get(kind, "false")
        tenths = f"TRY_CAST(10 * TRY_CAST({name} AS DOUBLE) AS BIGINT)"
        value = f"if({in_tenths}, {tenths}, TRY_CAST({name} AS BIGINT))"
        values.append(value)
        scales.append(f"if({value} IS NULL, NULL, {in_tenths})")
        if not is_ours(selection.reader, name) and selection.count(scales[-1]):
            log.warning(f"The input's decimals in {name} are written in tenths: 1.2 as 12.")
    return [
        f"coalesce({', '.join([*values, '0::BIGINT'])}) AS rating",
        f"coalesce({', '.join([*scales, 'NULL::BOOLEAN'])}) AS in_tenths",
    ]
