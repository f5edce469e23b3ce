"""Inputs that are the datasets of earlier jobs: those that are there, and those yet to be made."""

from collections.abc import Sequence
from typing import Any

from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.rows import CARRIED
from gridwright.jobs.base import Expected
from gridwright.jobs.sudoku.columns import OURS
from gridwright.jobs.sudoku.inputs.carried import type_name
from gridwright.jobs.sudoku.inputs.files import File
from gridwright.jobs.sudoku.inputs.settings import Inputs
from gridwright.storage import Store

_PART = f"/{DATA}/part-"


def provenance(files: Sequence[File]) -> dict[str, Any]:
    """The fields of `Inputs` that tell which jobs made these files."""
    parts = [file for file in files if file.dataset]
    folders = {file.source.rpartition(_PART)[0]: str(file.dataset) for file in parts}
    jobs = {name: Dataset.at(Store.at(root)).manifest().job for name, root in folders.items()}
    return {"made_by": jobs, "has_our_ids": len(parts) == len(files)}


def with_expected(surveyed: Inputs, datasets: Sequence[Expected]) -> Inputs:
    """What a survey would find, once these datasets are there too."""
    theirs = {column.name: column for found in datasets for column in found.table.columns}
    ours = {
        name for name, c in OURS.items() if name in theirs and theirs[name].meaning == c.meaning
    }
    ours |= {*(surveyed.ours or ())}
    columns = {CARRIED + name: kind for name, kind in surveyed.columns.items() if name in ours}
    columns |= surveyed.columns | {name: type_name(c.type) for name, c in theirs.items()}
    found = {"columns": columns, "ours": tuple(sorted(ours)), "has_our_ids": not surveyed.stamp}
    puzzles = surveyed.puzzles + sum(found.rows for found in datasets)
    return surveyed.model_copy(update=found | {"puzzles": puzzles})
