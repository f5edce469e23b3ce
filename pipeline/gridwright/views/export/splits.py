"""Which rows go into which file, for the exports that are a folder with a file for each split."""

import logging
import re
from collections.abc import Collection

from gridwright.views.destination import Destination
from gridwright.views.export.selection import MOST_DISTINCT, Selection
from gridwright.views.provenance import input_type
from gridwright.views.query import sql
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")

TRAIN_AND_TEST = ("train", "test")

_GIVEN = "nullif(split::VARCHAR, '')"
_SPLIT = f"coalesce({_GIVEN}, 'unsplit')"
_FROM_A_TEST_FILE = (
    "regexp_matches(source::VARCHAR, '(^|[/_.-])(test|val|valid|validation|dev|eval)[_.-][^/]*$')"
)


def splits_of(selection: Selection) -> dict[str, str]:
    """Each split's name as a word, and the condition for its rows. With none, all are train."""
    if "split" not in selection.columns:
        if input_type(selection.reader, "split"):
            log.warning(
                "The input had splits, but this table did not keep them, so test rows too are "
                "written as train. Export the input instead, or run the job again elsewhere."
            )
        elif "source" in selection.columns and (rows := selection.count(_FROM_A_TEST_FILE)):
            log.warning(
                f"Rows that came from files named as test or validation sets, and that are written "
                f"as train because they have no split: {rows:,}. Leave them out with `where`."
            )
        return {"train": "true"}
    names = selection.distinct(_SPLIT)
    if not names:
        raise BadInput("No row is selected, so there is no split to write.")
    if len(names) > MOST_DISTINCT:
        raise BadInput(f"The column split has over {MOST_DISTINCT} values: too many files.")
    splits = {re.sub(r"\W", "_", name): f"{_SPLIT} = {sql.literal(name)}" for name in names}
    if len(splits) < len(names):
        raise BadInput(f"The names of the splits differ only in punctuation: {', '.join(names)}.")
    if "unsplit" in names and (rows := selection.count(f"{_GIVEN} IS NULL")):
        log.warning(f"Rows without a split, which are written as the split unsplit: {rows:,}.")
    return splits


def mention_missing(splits: Collection[str]) -> None:
    """HRM and TinyRecursiveModels know two splits, by their names."""
    if missing := [name for name in TRAIN_AND_TEST if name not in splits]:
        log.warning(
            f"There is no split named {' or '.join(missing)}, which HRM and TinyRecursiveModels "
            "read. Splits are made by: gridwright sudoku dedupe --split train=0.9,test=0.1"
        )


def require_room(folder: Destination, splits: Collection[str], extension: str) -> None:
    """Refuse unless every file can be written, so that a refusal leaves none of them."""
    for name in splits:
        (folder / f"{name}.{extension}").require_free()
    # A test split left by an earlier export may share puzzles with this one's training split.
    if others := {*folder.holding(extension)} - {f"{name}.{extension}" for name in splits}:
        log.warning(f"Also in the folder, and not from this export: {', '.join(sorted(others))}.")
