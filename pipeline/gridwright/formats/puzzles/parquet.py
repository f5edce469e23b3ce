"""Parquet tables. A puzzle is a string, a list, a list of rows, or a column for each square."""

from collections.abc import Iterator, Mapping, Sequence
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gridwright.formats.puzzles.columns import Columns, as_text, choose_columns
from gridwright.formats.puzzles.rows import BATCH_ROWS, Reading, ReadOptions, Share
from gridwright.formats.puzzles.tables import SAMPLE_ROWS
from gridwright_solvers.errors import BadInput

DAMAGE = (pa.ArrowException, OSError, UnicodeDecodeError)


class Parquet:
    def __init__(self, stream: IO[bytes], options: ReadOptions) -> None:
        self._options = options
        try:
            self._file = pq.ParquetFile(
                stream, buffer_size=1 << 16, pre_buffer=False, page_checksum_verification=True
            )
            self._schema = self._file.schema_arrow
            first = next(self._file.iter_batches(SAMPLE_ROWS, use_threads=False), None)
            if first:
                first.validate(full=True)  # reading does not check that text is UTF-8
        except DAMAGE as error:
            raise BadInput(f"it is a damaged Parquet file: {error}") from None
        self._chosen = choose_arrays(self._schema.names, first.columns if first else [], options)

    @property
    def columns(self) -> Mapping[str, pa.DataType]:
        return {key: self._schema.types[at] for key, at in self._chosen.others.items()}

    def read(self, share: Share) -> Reading:
        return Reading(self._tables(share.span(self._file.num_row_groups)))

    def _tables(self, groups: range) -> Iterator[pa.Table]:
        chosen, names = self._chosen, self._schema.names
        kept = [at for key, at in chosen.others.items() if key in self._options.keep]
        wanted = list(dict.fromkeys(names[at] for at in (*chosen.puzzle, *chosen.solution, *kept)))
        places = [at for name in wanted for at, other in enumerate(names) if other == name]
        line = 1 + sum(self._file.metadata.row_group(at).num_rows for at in range(groups.start))
        try:
            for group in groups:
                for batch in self._file.iter_batches(BATCH_ROWS // 4, [group], wanted, False):
                    batch.validate(full=True)
                    lines = np.arange(line, line := line + len(batch))
                    columns = dict(zip(places, batch.columns, strict=False))
                    yield chosen.parse(lines, columns.__getitem__, self._options)
        except DAMAGE as error:
            raise BadInput(f"it is a damaged Parquet file: {error}") from None


def choose_arrays(
    names: Sequence[str], arrays: Sequence[pa.Array], options: ReadOptions
) -> Columns:
    texts = [as_text(array[:SAMPLE_ROWS]).fill_null("").to_pylist() for array in arrays]
    columns = choose_columns(names, list(zip(*texts, strict=True)), options)
    if columns is None:
        raise BadInput(f"no column holds puzzles. The columns are {', '.join(names[:12])}.")
    return columns
