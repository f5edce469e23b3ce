"""Saying how the files were read, in a job's totals and in words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

MOST_RECORDED, _MOST_SHOWN = 1000, 20
"""Of more files than this, those that were read alike are counted under the first of them."""


def merged(files: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    alike: dict[tuple[str, ...], dict[str, Any]] = {}
    for file in files:
        first = alike.setdefault(
            (file["format"], file["encoding"], file["column"]), file | {"count": 0}
        )
        first["count"] += file["count"]
    return list(alike.values())


def reading_lines(totals: dict[str, Any]) -> Iterator[str]:
    files: Sequence[dict[str, Any]] = [*totals.get("files", ()), *totals.get("against_files", ())]
    for file in files if len(files) <= _MOST_SHOWN else merged(files):
        name = file["source"] + f" and {file['count'] - 1:,} more" * (file["count"] > 1)
        how = [file["format"], file["encoding"], file["column"] and f"column {file['column']}"]
        yield (
            f"Read {name} as {', '.join(filter(None, how))}."
            if how[0]
            else f"Could not read {name}."
        )
    if names := [*totals.get("undecodable", ()), *totals.get("against_undecodable", ())]:
        yield (
            f"Some bytes of {', '.join(names[:5])} are not in the file's encoding, and are carried "
            "as \ufffd. If the encoding is wrong, give --encoding."
        )
