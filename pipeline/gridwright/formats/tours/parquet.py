"""The numbers of a tour in Parquet files: named coordinates, or a numbered board's columns."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from gridwright.formats.square_columns import LARGEST, find_columns
from gridwright.formats.tours.numbers import Numbers
from gridwright_solvers.errors import BadInput

MOST_NUMBERS = 48_000_000

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def read_parquet(parts: Sequence[Opener]) -> Numbers:
    """The rows of all parts, one after another."""
    with _parquet(parts[0]) as file:
        names = [name for name in file.schema_arrow.names if not name.startswith("__index")]
    columns = find_columns(names)
    names = list(columns.names) if columns else names
    found, most = list[NDArray[np.int32]](), MOST_NUMBERS // max(len(names), 1)
    for part in parts:
        with _parquet(part) as file:
            if missing := set(names) - set(file.schema_arrow.names):
                raise BadInput(f"one of its parts has no column {min(missing)!r}")
            if sum(map(len, found)) + file.metadata.num_rows > most:
                advice = "`gridwright verify` checks Gridwright's own tours of any size"
                raise BadInput(f"it has more than {most:,} rows, which is the limit; {advice}")
            for batch in file.iter_batches(columns=names) if names else ():
                found.append(np.column_stack([_integers(batch[name], name) for name in names]))
    if not sum(map(len, found)):
        raise BadInput("it has no rows")
    return Numbers(np.concatenate(found), columns)


@contextmanager
def _parquet(part: Opener) -> Iterator[Any]:
    with part() as stream:
        try:
            yield pq.ParquetFile(stream, page_checksum_verification=True)
        except BadInput:
            raise
        except (pa.ArrowException, OSError, ValueError, KeyError) as error:
            raise BadInput(f"its Parquet is damaged ({str(error).strip()})") from None


def _integers(column: Any, name: str) -> NDArray[np.int32]:
    with suppress(pa.ArrowException):
        numbers: NDArray[np.int32] = column.cast(pa.int32()).to_numpy()  # refuses nulls too
        if -LARGEST <= numbers.min(initial=0) <= numbers.max(initial=0) <= LARGEST:
            return numbers
    rule = f"its column {name!r} must hold whole numbers up to {LARGEST:,}, with none missing"
    raise BadInput(f"{rule}; a tour's columns are step, row and col")
