import numpy as np
import pyarrow as pa
import pytest

from gridwright.dataset.scratch import Scratch
from gridwright.formats.puzzles.rows import to_texts
from gridwright.jobs.sudoku.inputs.row_files import load_rows, save_rows
from gridwright.storage import Store

ROWS = 2 * 4096 + 5
SPANS = [range(ROWS), range(1), range(4090, 4100), range(8192, ROWS)]


@pytest.fixture
def scratch(tmp_path):
    return Scratch(Store.at(str(tmp_path)))


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(1)
    nine, four = (to_texts(random.integers(0, n + 1, (ROWS, n * n), np.uint8)) for n in (9, 4))
    spoilt = pa.concat_arrays([nine[:5000], pa.array([None, "0" * 81]), nine[5002:]])
    return pa.table({"nine": nine, "line": np.arange(ROWS), "spoilt": spoilt, "four": four})


def test_any_range_of_rows_comes_back_as_it_was_saved(scratch, table):
    save_rows(scratch, "rows", pa.concat_tables([table[:100], table[100:]]))
    for span in SPANS:
        assert load_rows(scratch, "rows", span).equals(table[span.start : span.stop], True)


def test_grids_take_half_a_byte_a_cell(scratch, table):
    save_rows(scratch, "rows", table.select(["nine"]))
    assert scratch.sizes("rows").sum() < 41 * ROWS


def test_grids_within_the_streams_are_read_too_so_that_older_jobs_resume(scratch, table):
    sink, bounds = pa.BufferOutputStream(), [0]
    for batch in table.to_batches(4096):
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_batch(batch)
        bounds.append(sink.tell())
    scratch.save("rows", memoryview(sink.getvalue()), bounds)
    for span in SPANS:
        assert load_rows(scratch, "rows", span).equals(table[span.start : span.stop])
