"""A few puzzles from all over a job's input, since lists are often sorted by difficulty."""

import io
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
import pyarrow.compute as pc

from gridwright.formats.puzzles.rows import ReadOptions, Share, tabulate, to_grids
from gridwright.jobs.sudoku.inputs.files import File, list_files, open_file
from gridwright.jobs.sudoku.inputs.opening import reader_of
from gridwright.jobs.sudoku.inputs.settings import Inputs
from gridwright.jobs.sudoku.inputs.survey import FEW_PUZZLES, unpacked_start
from gridwright_solvers.sudoku.shapes import Grids

Item = TypeVar("Item")

_PUZZLES, _PLACES = 100, 16
_SHARE_BYTES = 1 << 16


def sample_puzzles(inputs: Inputs, options: ReadOptions, size: int = 9) -> Grids:
    """Up to a hundred puzzles of one size from surveyed inputs, the same each time."""
    files = _evenly(list_files(inputs.names, inputs.locations), _PLACES)
    found = (grids for file in files for grids in _read(file, options, _PLACES // len(files), size))
    puzzles = np.concatenate([np.empty((0, size * size), np.uint8), *found])
    return puzzles[_evenly(range(len(puzzles)), _PUZZLES)]


def _read(file: File, options: ReadOptions, places: int, size: int) -> Iterator[Grids]:
    """Stretches of a file. One that cannot be entered just anywhere gives only its start."""
    with open_file(file) as whole:
        stream, _ = unpacked_start(whole, file, options.encoding)
        if stream is None:
            return
        reader = reader_of(stream, file, options)
        shares = max(1, stream.seek(0, io.SEEK_END) // _SHARE_BYTES * reader.splits)
        for number in _evenly(range(shares), places):
            rows = 0
            for table in tabulate(reader.read(Share(number, shares)).rows, options):
                sized = table["puzzle"].filter(pc.equal(table["size"], size))
                yield to_grids(sized, size)
                if (rows := rows + len(table)) >= FEW_PUZZLES:
                    break


def _evenly(items: Sequence[Item], most: int) -> list[Item]:
    """The first and the last too."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round()
    return [items[int(place)] for place in places]
