"""A dataset's README. It names no path, time or count, so it stays true wherever it is copied."""

from gridwright.dataset.manifest import Manifest
from gridwright.jobs.registry import KINDS

README = "README.md"

_TEXT = """\
# A Gridwright dataset

This folder was written by `gridwright {command}`, whose purpose is to
{summary}

`manifest.json` holds the job's settings, its totals, and whether it is complete. Each table is a
folder of Parquet files, and the main one is `data`. Open it from this folder in any of these ways:

    gridwright query . "FROM data LIMIT 10"
    duckdb -c "FROM 'data/*.parquet' LIMIT 10"
    pandas.read_parquet("data")
    polars.scan_parquet("data/*.parquet")

Do not use fastparquet, which reads these integers wrongly. `gridwright verify .` checks every row,
and `gridwright query .` prints the command that makes the dataset again.
"""


def readme(manifest: Manifest) -> str:
    kind = manifest.job["kind"]
    summary = KINDS[kind][0].lower() + KINDS[kind][1:]
    lines = [_TEXT.format(command=kind.replace(".", " "), summary=summary)]
    for name, table in manifest.tables.items():
        # As code, since the name of a carried column is anybody's text.
        columns = (" ".join(f"{c.name}: {c.meaning}".split()) for c in table.columns)
        lines += [f"## The table `{name}`", "", *(f"    {line}" for line in columns), ""]
    return "\n".join(lines)
