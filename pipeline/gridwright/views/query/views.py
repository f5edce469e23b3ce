"""The SQL views of a dataset or a workflow."""

import glob
import json
from collections.abc import Iterable, Sequence
from itertools import count, pairwise
from math import isqrt
from types import NoneType
from typing import Any, cast

import duckdb
import pyarrow as pa

from gridwright.dataset.columns import DATA
from gridwright.jobs.contents import OneTour
from gridwright.storage import Store, is_url
from gridwright.views.query.quoting import identifier, literal
from gridwright.views.reader import DatasetReader
from gridwright.views.workflow_reader import ReadStep, Source, WorkflowReader
from gridwright_solvers.errors import BadInput

SQUARES, MEMBERS = "squares", "members"
MANY_PARTS = 100
"""From here on, opening every footer costs more than a lookup should."""


class Views:
    """Under a name, a dataset's main table is that name, and a side table is `name_table`."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.names: list[str] = []
        self.advice = ""
        """For whoever asks for a view that is not there."""
        self._connection, self._serials = connection, count()

    def add(self, source: Source, name: str | None = None) -> None:
        root = self._root(source.store)
        if not isinstance(source, WorkflowReader):
            self._add_dataset(source, name, root)
            return
        for step, members in source.steps.items():
            own = f"{name}_{step}" if name else step
            if members[0].step.member:
                self._add_sweep(members, own, root)
            elif reader := members[0].reader:
                self._add_dataset(reader, own, f"{root}{step}/")

    def _add_dataset(self, reader: DatasetReader, name: str | None, root: str) -> None:
        for table in reader.parts:
            if files := reader.files(table):
                scans = (
                    f"FROM {_scan(root + file for file in group)} WHERE {bounds}"
                    for group, bounds in _groups(reader, table, files)
                )
                self._create(view_name(name, table), " UNION ALL ".join(scans))
            else:
                self._create(view_name(name, table), self._rows(reader.schema(table).empty_table()))
        if reader.has_squares_view:
            from gridwright.jobs.knight.tour.tables import squares_sql

            blocks, patterns = (identifier(view_name(name, table)) for table in (DATA, "patterns"))
            axes = cast(OneTour, reader.contents).board.axes
            self._create(view_name(name, SQUARES), squares_sql(axes, blocks, patterns))
        elif isinstance(reader.contents, OneTour) and reader.contents.layout == "plan":
            from gridwright.views.query.stored_plan import StoredPlan

            prefix = view_name(name, "")
            if squares := StoredPlan(reader).define(self._connection, prefix):
                self._create(view_name(name, SQUARES), squares)
            else:
                self.advice = f"For the squares of so long a tour, ask FROM {prefix}stretch(A, B)."

    def _add_sweep(self, members: list[ReadStep], name: str, root: str) -> None:
        """Each table of all the members together, led by the settings that tell them apart."""
        self._create(view_name(name, MEMBERS), self._rows(as_table(member_rows(members))))
        readers = [(m.step, m.reader) for m in members if m.reader]
        for table in dict.fromkeys(table for _, reader in readers for table in reader.parts):
            owners = [(step, reader) for step, reader in readers if reader.parts.get(table)]
            taken = {column for _, reader in owners for column in reader.columns(table)}
            scans = [
                f"SELECT {_constants(_apart_from(taken, step.each))}, * "
                f"FROM {_scan(f'{root}{step.path}/{file}' for file in reader.files(table))}"
                for step, reader in owners
            ]
            if scans:
                self._create(view_name(name, table), _union_by_name(scans))

    def _create(self, name: str, query: str) -> None:
        if name.lower() in map(str.lower, self.names):
            raise BadInput(f"Two views would be named {name}. Choose another name for one.")
        self._connection.execute(f"CREATE VIEW {identifier(name)} AS {query}")
        self.names.append(name)

    def _rows(self, rows: pa.Table) -> str:
        self._connection.register(name := f"gridwright_rows_{next(self._serials)}", rows)
        return f"FROM {name}"

    def _root(self, store: Store) -> str:
        if not is_url(store.root):
            return glob.escape(store.root) + "/"
        from gridwright.views.query.mount import Mount

        mount = Mount(store.root, f"dataset{next(self._serials)}")
        self._connection.register_filesystem(mount)
        return f"{mount.protocol}://"


def view_name(name: str | None, table: str) -> str:
    return table if name is None else name if table == DATA else f"{name}_{table}"


def member_rows(members: Sequence[ReadStep]) -> list[dict[str, Any]]:
    facts = [member.facts() for member in members]
    taken = {key for found in facts for key in found}
    return [
        _apart_from(taken, m.step.each) | found for m, found in zip(members, facts, strict=True)
    ]


def as_table(rows: Sequence[dict[str, Any]]) -> pa.Table:
    """A column that no one type holds, such as a count past 2^63, becomes text."""
    columns = {}
    for key in dict.fromkeys(key for row in rows for key in row):
        values = [row.get(key) for row in rows]
        try:
            is_blank = {*map(type, values)} == {NoneType}
            columns[key] = pa.array(values, pa.string() if is_blank else None)
        except (OverflowError, pa.ArrowException):
            columns[key] = [v if isinstance(v, str | None) else json.dumps(v) for v in values]
    return pa.table(columns)


def _apart_from(taken: set[str], settings: dict[str, Any]) -> dict[str, Any]:
    return {f"each_{key}" if key in taken else key: value for key, value in settings.items()}


def _constants(settings: dict[str, Any]) -> str:
    def spelt(value: Any) -> str:
        if isinstance(value, int | float):
            kind = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE"}[type(value)]
            return f"{literal(str(value))}::{kind}"
        return literal(value if isinstance(value, str) else json.dumps(value))

    return ", ".join(f"{spelt(value)} AS {identifier(key)}" for key, value in settings.items())


def _union_by_name(queries: list[str]) -> str:
    """As a balanced tree, since DuckDB limits how deep a query may be."""
    if (half := len(queries) // 2) == 0:
        return queries[0]
    return (
        f"({_union_by_name(queries[:half])}) UNION ALL BY NAME ({_union_by_name(queries[half:])})"
    )


def _scan(files: Iterable[str]) -> str:
    return f"read_parquet([{', '.join(map(literal, files))}], hive_partitioning = false)"


def _groups(reader: DatasetReader, table: str, files: list[str]) -> list[tuple[list[str], str]]:
    """Runs of parts, each with a condition that its rows all meet.

    DuckDB drops a run whose condition contradicts the query's without opening its files, so a
    lookup among n parts reads about 3√n footers.
    """
    key, whole = reader.contents.ordered_by, [(files, "true")]
    if table != DATA or not key or len(files) < MANY_PARTS or reader.caveat:
        return whole
    size = 2 * isqrt(len(files))
    groups = [files[at : at + size] for at in range(0, len(files), size)]
    footers = list(reader.store.each(reader.footer, (group[0] for group in groups)))
    if not all(footer.num_rows for footer in footers):
        return whole
    firsts = [int(footer.row_group(0).column(0).statistics.min) for footer in footers]
    if firsts != sorted(set(firsts)):
        return whole
    edges = pairwise([0, *firsts[1:], 2**63 - 1])
    bounds = (f"{key} >= {low} AND {key} < {high}" for low, high in edges)
    return list(zip(groups, bounds, strict=True))
