"""The folders on which HRM and TinyRecursiveModels train: one of NumPy arrays for each split.

A token is a digit plus one, so that a blank is 1 and 0 is left for padding. An epoch draws one
puzzle from each *group*, which is the disguises of one original.
"""

import json
import logging
from collections.abc import Callable
from functools import partial
from typing import IO

import numpy as np

from gridwright.formats.arrays import GrowingNpy, write_npy
from gridwright.formats.puzzles.rows import to_grids
from gridwright.jobs.sudoku.columns import ORIGIN, numbers_of
from gridwright.storage import Store
from gridwright.views.destination import Destination
from gridwright.views.export.selection import Selection
from gridwright.views.export.splits import TRAIN_AND_TEST, mention_missing, splits_of
from gridwright.views.provenance import is_ours
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")

_ABOUT, _IDENTIFIERS = "dataset.json", "identifiers.json"


def write_hrm(selection: Selection, folder: Destination) -> dict[str, int]:
    selection.require_puzzles()
    splits = splits_of(selection)
    for name in (_IDENTIFIERS, *(f"{split}/{_ABOUT}" for split in splits)):
        (folder / name).require_free()
    with folder.open_together() as open_file:
        open_file(_IDENTIFIERS).write(b'["<blank>"]')
        counts = {
            name: _write_split(selection, name, condition, open_file)
            for name, condition in splits.items()
        }
    mention_missing(splits)
    for name in {*Store.at(folder.location).list()} & {*TRAIN_AND_TEST} - {*splits}:
        log.warning(f"Also in the folder, and not from this export: {name}.")
    return counts


def _write_split(
    selection: Selection, split: str, condition: str, open_file: Callable[[str], IO[bytes]]
) -> int:
    def open_array(name: str) -> IO[bytes]:
        return open_file(f"{split}/all__{name}.npy")

    about, shape = open_file(f"{split}/{_ABOUT}"), selection.shape  # it appears last
    growing = partial(GrowingNpy, like=np.empty((0, shape.cells), np.uint8))
    inputs, labels = growing(open_array("inputs")), growing(open_array("labels"))
    is_grouped = ORIGIN.name in selection.columns and is_ours(selection.reader, ORIGIN.name)
    starts, last = [], -1
    origin = f"{ORIGIN.name if is_grouped else 'NULL::BIGINT'} AS {ORIGIN.name}"
    for batch in filter(len, selection.proper([origin], condition)):
        origins = numbers_of(batch, ORIGIN.name)
        is_first = (origins < 0) | (np.diff(origins, prepend=last) != 0)
        starts.append(inputs.rows + np.flatnonzero(is_first))
        last = origins[-1]
        inputs.add(to_grids(batch["puzzle"], shape.size) + 1)
        labels.add(to_grids(batch["solution"], shape.size) + 1)
    if not (rows := inputs.rows):
        raise BadInput(f"No puzzle of {split} is left, and HRM cannot read an empty split.")
    inputs.finish()
    labels.finish()
    groups = np.concatenate([*starts, [rows]], dtype=np.int32)
    write_npy([groups], open_array("group_indices"))
    write_npy([np.arange(rows + 1, dtype=np.int32)], open_array("puzzle_indices"))
    write_npy([np.zeros(rows, np.int32)], open_array("puzzle_identifiers"))
    metadata = {
        "seq_len": shape.cells,
        "vocab_size": shape.size + 2,
        "pad_id": 0,
        "ignore_label_id": 0,
        "blank_identifier_id": 0,
        "num_puzzle_identifiers": 1,
        "total_groups": len(groups) - 1,
        "total_puzzles": len(groups) - 1,
        "mean_puzzle_examples": 1.0,
        "sets": ["all"],
    }
    about.write(json.dumps(metadata).encode())
    return rows
