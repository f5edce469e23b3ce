"""A folder of CSV files with the columns of sudoku-extreme, whose scripts read them by position."""

import logging
from collections.abc import Iterable, Iterator

import pyarrow as pa

from gridwright.formats import records
from gridwright.views.destination import Destination
from gridwright.views.export.ratings import whole_rating
from gridwright.views.export.selection import Selection
from gridwright.views.export.splits import mention_missing, require_room, splits_of
from gridwright.views.provenance import is_ours
from gridwright.views.query import sql
from gridwright_solvers.sudoku.shapes import CLASSIC

log = logging.getLogger("gridwright")

_SCHEMA = pa.schema(
    {"source": pa.string(), "question": pa.string(), "answer": pa.string(), "rating": pa.int64()}
)


def write_extreme(selection: Selection, folder: Destination) -> dict[str, int]:
    selection.require_puzzles()
    splits = splits_of(selection)
    require_room(folder, splits, "csv")
    source = (
        "source::VARCHAR" if "source" in selection.columns else sql.literal(selection.reader.name)
    )
    extras, counts = [f"{source} AS source", *whole_rating(selection)], {}
    with folder.open_together() as open_file:
        for name, condition in splits.items():
            batches = _rows(selection.proper(extras, condition), f"{name}.csv")
            rows = pa.RecordBatchReader.from_batches(_SCHEMA, batches)
            counts[name] = records.write_csv(rows, open_file(f"{name}.csv"))
    mention_missing(splits)
    _mention_differences(selection)
    return counts


def _mention_differences(selection: Selection) -> None:
    """Of what the scripts that read sudoku-extreme take for granted."""
    if "rating" not in selection.columns:
        log.warning("The puzzles have no rating, so each has 0, and a filter on it keeps none.")
    elif is_ours(selection.reader, "rating"):
        log.warning(
            "The rating is Sudoku Explainer's, in tenths. That of sudoku-extreme counts a solver's "
            "backtracks, so a filter such as HRM's min_difficulty picks other puzzles here."
        )
    if (size := selection.shape.size) != CLASSIC.size:
        log.warning(
            f"These puzzles are {size}×{size}, and the scripts for sudoku-extreme read only 9×9. "
            "The format hrm takes any size."
        )


def _rows(batches: Iterable[pa.RecordBatch], file: str) -> Iterator[pa.RecordBatch]:
    """The four columns of one file. It warns if their ratings are on two scales."""
    tenths = whole = 0
    for batch in batches:
        tenths += batch["in_tenths"].true_count
        whole += batch["in_tenths"].false_count
        columns = batch.select(["source", "puzzle", "solution", "rating"]).columns
        yield pa.record_batch(columns, schema=_SCHEMA)
    if tenths and whole:
        log.warning(
            f"{file} mixes two scales of rating: {tenths:,} in tenths, and {whole:,} as the "
            "input's whole numbers. Choose one source with `where`."
        )
