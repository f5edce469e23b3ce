"""The exports that write a corpus of tours in a way of their own."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any, cast

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridwright.formats import arrays, records
from gridwright.formats.tours.paths import to_paths
from gridwright.formats.tours.writers import board_lines, chess_lines
from gridwright.jobs.contents import TourRows
from gridwright.views.export.selection import Selection
from gridwright_solvers.knight.board import Board, Square


def write_path_lines(selection: Selection, file: IO[bytes]) -> int:
    texts = (batch["path"].cast(pa.list_(pa.string())) for batch in selection.rows("path"))
    return sum(records.write_lines(pc.binary_join(words, " "), file) for words in texts)


def write_path_array(selection: Selection, file: IO[bytes]) -> int:
    return arrays.write_npy((batch["path"] for batch in _arrays(selection, ["path"])), file)


def write_column_arrays(selection: Selection, file: IO[bytes]) -> int:
    return arrays.write_npz(_arrays(selection, selection.columns), file)


def write_boards(selection: Selection, file: IO[bytes]) -> int:
    count, sides = 0, _board(selection).sides
    for count, squares in enumerate(_tours(selection), 1):
        lines = chain([""] * (count > 1), board_lines(squares, sides))
        file.writelines(f"{line}\n".encode() for line in lines)
    return count


def write_chess_lines(selection: Selection, file: IO[bytes]) -> int:
    count, sides = 0, _board(selection).sides
    for squares in _tours(selection):
        file.write(f"{' '.join(chess_lines(squares, sides))}\n".encode())
        count += 1
    return count


def _board(selection: Selection) -> Board:
    return cast(TourRows, selection.reader.contents).board


def _arrays(selection: Selection, names: list[str]) -> Iterator[dict[str, NDArray[Any]]]:
    """The first batch is empty, and gives the types where no row is selected."""
    rows, squares = selection.rows(", ".join(names)), _board(selection).square_count
    for batch in chain([pa.RecordBatch.from_pylist([], rows.schema)], rows):
        yield {
            name: batch[name].to_numpy() if name == "id" else to_paths(batch[name], squares)
            for name in names
        }


def _tours(selection: Selection) -> Iterator[list[Square]]:
    cols = _board(selection).sides[1]
    for batch in _arrays(selection, ["path"]):
        yield from ([divmod(cell, cols) for cell in path.tolist()] for path in batch["path"])
