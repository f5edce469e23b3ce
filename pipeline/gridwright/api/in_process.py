"""Functions that are a job, run in this process into a folder that lasts for the call."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from gridwright.api.inputs import HeldInputs
from gridwright.api.puzzles import PUZZLE, as_table, sizes_of
from gridwright.dataset.folder import Dataset
from gridwright.formats.puzzles.columns import names_puzzles
from gridwright.jobs.registry import parse_job
from gridwright.runtime.driver import InProcess
from gridwright.runtime.run import run
from gridwright.runtime.settings import Backend
from gridwright.storage import temporary_store


@contextmanager
def run_in_process(settings: Mapping[str, Any]) -> Iterator[Dataset]:
    job = parse_job(settings)
    with temporary_store() as store:
        run(job, store, Backend(cluster=InProcess()))
        yield Dataset.at(store)


def verdicts_on(puzzles: Any, settings: Mapping[str, Any]) -> pa.Table:
    table, held = as_table(puzzles, sizes_of(settings.get("box"))), HeldInputs()
    name = held.name(table if len(table) else _one_missing_puzzle(table.schema))
    with run_in_process({**settings, "kind": "sudoku.check", "inputs": name}) as dataset:
        return dataset.read().slice(0, len(table))


def _one_missing_puzzle(schema: pa.Schema) -> pa.Table:
    """A job refuses an empty input. This shows which columns its table would have."""
    if not any(map(names_puzzles, schema.names)):
        schema = schema.append(pa.field(PUZZLE, pa.string()))
    return pa.table([pa.nulls(1, kind) for kind in schema.types], schema.names)
