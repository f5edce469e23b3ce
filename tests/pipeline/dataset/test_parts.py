import dask.dataframe
import duckdb
import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright.dataset.columns import Column, Table
from gridwright.dataset.parts import Label, PartWriter, is_sealed, read_label

TABLE = Table("data", (Column("n", pa.int64(), "A number"), Column("s", pa.string(), "A text")))
LABEL = Label("job", "data/part-00000000.parquet", {"count": 10**40})


def written():
    writer = PartWriter(TABLE)
    writer.write({"n": [1, 2, 3], "s": ["a", "b", "c"]})
    return writer.finish(LABEL)


def test_a_part_carries_its_label_and_its_columns_meanings():
    file = pq.ParquetFile(pa.BufferReader(written()))
    assert read_label(file.metadata) == LABEL
    assert is_sealed(bytes(written()), file.metadata)
    assert file.schema_arrow.field("n").metadata == {b"description": b"A number"}


def read_back(values, kind):
    writer = PartWriter(Table("data", (Column("x", kind, "A value", nullable=True),)))
    writer.write({"x": values})
    return pq.read_table(pa.BufferReader(writer.finish(LABEL)))["x"].to_pylist()


@given(st.lists(st.integers(-128, 127) | st.none(), min_size=1), st.integers(1, 3))
def test_lists_and_strided_arrays_are_stored_as_they_are(numbers, stride):
    flags = [None if number is None else number > 0 for number in numbers]
    for values, kind in (numbers, pa.int8()), (numbers, pa.int64()), (flags, pa.bool_()):
        assert read_back(values, kind) == values
        assert read_back(np.array(values)[::stride], kind) == values[::stride]


def test_a_number_too_large_for_its_column_is_refused():
    with pytest.raises(pa.ArrowInvalid, match="128"):
        read_back(np.array([1, 128]), pa.int8())


@given(st.integers(0, 8 * len(written()) - 1))
def test_any_flipped_bit_breaks_the_seal(bit):
    content = written()
    footer = pq.read_metadata(pa.BufferReader(bytes(content)))
    content[bit // 8] ^= 1 << bit % 8
    assert not is_sealed(bytes(content), footer)


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"kind": "knight.tour", "board": "10x12"}, "step"),
        ({"kind": "sudoku.generate", "count": 120, "seed": 1}, "id"),
    ],
)
def test_data_opens_as_it_is_in_four_readers(run_job, tmp_path, settings, key):
    run_job(settings | {"part_rows": 50}, tmp_path)
    data = tmp_path / "data"
    frames = [
        duckdb.read_parquet(f"{data}/*").df(),
        pandas.read_parquet(data),
        polars.read_parquet(data).to_pandas(),
        dask.dataframe.read_parquet(data).compute(scheduler="synchronous"),
    ]
    for frame in frames:
        assert frame[key].tolist() == list(range(120))
        assert frame.to_numpy().tolist() == frames[0].to_numpy().tolist()
