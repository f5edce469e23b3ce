"""A folder of Parquet files that is partitioned by some columns, as in `level=easy/`."""

from collections.abc import Iterator
from urllib.parse import quote

from gridwright.formats import records
from gridwright.settings import suggestion
from gridwright.storage import Store
from gridwright.views.destination import Destination
from gridwright.views.export.selection import MOST_DISTINCT, Selection
from gridwright.views.query import sql
from gridwright_solvers.errors import BadInput

_FILE = "part-0.parquet"
_NULL = "__HIVE_DEFAULT_PARTITION__"
_NESTED = ("list", "map", "struct")


def write_hive(selection: Selection, folder: Destination) -> dict[str, int]:
    keys = _keys(selection)
    as_text = ", ".join(f"{sql.identifier(key)}::VARCHAR" for key in keys)
    partitions = selection.distinct(f"[{as_text}]")
    if not partitions:
        raise BadInput("No row is selected, so there is no partition to write.")
    if len(partitions) > MOST_DISTINCT:
        raise BadInput(
            f"`partition_by` gives over {MOST_DISTINCT} partitions. Choose other columns."
        )
    earlier = list(_earlier_files(Store.at(folder.location)))
    if earlier and not folder.force:
        raise BadInput(f"{folder.location} holds an earlier export. Add `force` to replace it.")
    columns, counts = f"* EXCLUDE ({', '.join(map(sql.identifier, keys))})", {}
    with folder.open_together(earlier) as open_file:
        for values in partitions:
            name = "/".join(map(_folder_name, keys, values))
            listed = ", ".join("NULL" if value is None else sql.literal(value) for value in values)
            rows = selection.rows(columns, f"[{as_text}] IS NOT DISTINCT FROM [{listed}]")
            counts[name] = records.write_parquet(rows, open_file(f"{name}/{_FILE}"))
    return counts


def _keys(selection: Selection) -> list[str]:
    keys = list(selection.asked.partition_by)
    if not keys or set(keys) >= set(selection.columns):
        raise BadInput(
            "The format hive needs `partition_by`, with some of the columns but not all."
        )
    for key in keys:
        if key not in selection.types:
            raise BadInput(f"There is no column {key!r:.60}. {suggestion(key, selection.columns)}")
        if selection.types[key] in _NESTED:
            raise BadInput(f"The column {key} holds lists, which cannot name a folder.")
    return keys


def _folder_name(key: str, value: str | None) -> str:
    return f"{quote(key, safe='')}={_NULL if value is None else quote(value, safe='')}"


def _earlier_files(store: Store, folder: str = "") -> Iterator[str]:
    """The files of an earlier export. Any other is refused: a reader would take it for rows."""
    try:
        names = [name for name in store.list(folder) if not name.startswith(".")]
    except NotADirectoryError:
        raise BadInput(f"{store.location(folder)} is a file, where a folder is needed.") from None
    for name in names:
        if "=" in name:
            yield from _earlier_files(store, f"{folder}{name}/")
        elif folder and name == _FILE:
            yield folder + name
        else:
            raise BadInput(f"{store.root} holds other files, such as {name}. Give a new folder.")
