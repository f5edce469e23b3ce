"""The names of formats and of columns. Settings use these too, so nothing heavy is imported."""

import re
from typing import Literal

FormatName = Literal[
    "lines", "grid", "csv", "blocks", "json", "jsonl", "opensudoku", "parquet", "npy", "xlsx"
]


def column_key(name: str) -> str:
    """`Hidden Singles ` and `hidden_singles` are one column."""
    return re.sub(r"\W+", "_", name.casefold()).strip("_")
