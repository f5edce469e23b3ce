"""Parquet tables. A puzzle is a string, a list, a list of rows, or a column for each square."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gridwright.formats.puzzles.columns import Columns, as_text, choose_columns
from gridwright.formats.puzzles.rows import BATCH_ROWS, Reader, Reading, ReadOptions, Share
from gridwright.formats.puzzles.tables import SAMPLE_ROWS
from gridwright_solvers.errors import BadInput


def parquet_reader(stream: IO[bytes], options: ReadOptions) -> Reader:
    with _naming_damage():
        file = pq.ParquetFile(
            stream, buffer_size=1 << 16, pre_buffer=False, page_checksum_verification=True
        )
        schema = file.schema_arrow
        if first := next(file.iter_batches(SAMPLE_ROWS, use_threads=False), None):
            first.validate(full=True)  # reading does not check that text is UTF-8
    names = schema.names
    chosen = choose_arrays(names, first.columns if first else [], options)
    kept = [at for key, at in chosen.others.items() if key in options.keep]
    needed = (*chosen.puzzle, *chosen.solution, *chosen.rules, *kept)
    wanted = list(dict.fromkeys(names[at] for at in needed))
    places = [at for name in wanted for at, other in enumerate(names) if other == name]

    def tables(share: Share) -> Iterator[pa.Table]:
        groups = share.span(file.num_row_groups)
        line = 1 + sum(file.metadata.row_group(at).num_rows for at in range(groups.start))
        with _naming_damage():
            for group in groups:
                for batch in file.iter_batches(BATCH_ROWS // 4, [group], wanted, False):
                    batch.validate(full=True)
                    lines = np.arange(line, line := line + len(batch))
                    columns = dict(zip(places, batch.columns, strict=False))
                    yield chosen.parse(lines, columns.__getitem__, options)

    types = {key: schema.types[at] for key, at in chosen.others.items()}
    return Reader("parquet", lambda share: Reading(tables(share)), types, chosen.name, splits=True)


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise BadInput(f"it is a damaged Parquet file: {error}") from None


def choose_arrays(names: list[str], arrays: list[pa.Array], options: ReadOptions) -> Columns:
    texts = [as_text(array[:SAMPLE_ROWS]).fill_null("").to_pylist() for array in arrays]
    if not (columns := choose_columns(names, list(zip(*texts, strict=True)), options)):
        raise BadInput(f"no column holds puzzles. The columns are {', '.join(names[:12])}.")
    return columns
