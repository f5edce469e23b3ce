"""The numbers of a tour in Parquet files: named coordinates, or a numbered board's columns."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from gridwright.formats.tours.columns import LARGEST, Numbers, find_columns
from gridwright_solvers.errors import BadInput

MAGIC = b"PAR1"
MOST_NUMBERS = 48_000_000

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def read_parquet(parts: Sequence[Opener]) -> Numbers:
    """The rows of all parts, one after another."""
    with _parquet(parts[0]) as file:
        names = [name for name in file.schema_arrow.names if not name.startswith("__index")]
    columns = find_columns(names)
    names = list(columns.names) if columns else names
    cells, filled = np.empty((_count_rows(parts, len(names)), len(names)), np.int32), 0
    for part in parts:
        with _parquet(part) as file:
            if missing := set(names) - set(file.schema_arrow.names):
                raise BadInput(f"one of its parts has no column {min(missing)!r}")
            for batch in file.iter_batches(columns=names):
                for place, name in enumerate(names):
                    cells[filled : filled + len(batch), place] = _integers(batch[name], name)
                filled += len(batch)
    if filled == 0 or not names:
        raise BadInput("it has no rows")
    return Numbers(cells[:filled], columns)


def _count_rows(parts: Sequence[Opener], width: int) -> int:
    rows = 0
    for part in parts:
        with _parquet(part) as file:
            rows += file.metadata.num_rows
        if rows * width > MOST_NUMBERS:
            raise BadInput(
                f"it has more than {MOST_NUMBERS // width:,} rows, which is the limit; "
                "`gridwright verify` checks Gridwright's own tours of any size"
            )
    return rows


@contextmanager
def _parquet(part: Opener) -> Iterator[Any]:
    with part() as stream:
        try:
            yield pq.ParquetFile(stream, page_checksum_verification=True)
        except BadInput:
            raise
        except (pa.ArrowException, OSError, ValueError, KeyError) as error:
            raise BadInput(f"its Parquet is damaged ({str(error).strip()})") from None


def _integers(column: Any, name: str) -> NDArray[np.int64]:
    try:
        numbers: NDArray[np.int64] = column.cast(pa.int64()).to_numpy()  # refuses nulls too
        if not len(numbers) or -LARGEST <= numbers.min() <= numbers.max() <= LARGEST:
            return numbers
    except pa.ArrowException:
        pass
    raise BadInput(
        f"its column {name!r} must hold whole numbers up to {LARGEST:,}, with none missing; "
        "a tour's columns are step, row and col"
    )
