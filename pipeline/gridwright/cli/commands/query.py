"""`gridwright query`"""

import json
import sys
from collections.abc import Iterator
from itertools import islice
from shutil import copyfileobj
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from gridwright.cli.command import command
from gridwright.cli.output import data_output, say, show, tell
from gridwright.cli.reading import Folder, open_source
from gridwright.settings import argument, option
from gridwright.units import counted
from gridwright.views.settings import FileSettings
from gridwright.workflows.files import folder_of
from gridwright_solvers.errors import BadInput

if TYPE_CHECKING:
    import pyarrow as pa

    from gridwright.views.workflow_reader import Source, WorkflowReader

SHOWN_ROWS = 1000
_LONGEST_RULE = 200


class QuerySettings(FileSettings, Folder):
    sql: str | None = argument(
        "SQL",
        "Such as: SELECT count(*) FROM data. Without it, the tables are described.",
        default=None,
    )
    format: Literal["table", "csv", "json", "jsonl", "parquet"] | None = option(
        "F", "The format of the answer. Default: that of the file's extension, or else a table."
    )
    out: str | None = option("FILE", "Write the answer to a file.")
    with_: tuple[str, ...] = option(
        "NAME=DIR", "Give another dataset as the view NAME, to join it.", (), repeated=True
    )

    def others(self) -> dict[str, str]:
        pairs = [text.partition("=")[::2] for text in self.with_]
        if not all(name.isidentifier() and folder for name, folder in pairs):
            raise BadInput("`with_` takes a name and a folder, as in other=out/corpus.")
        if len(dict(pairs)) < len(pairs):
            raise BadInput("`with_` has one name twice. Give each dataset its own.")
        return {name: folder_of(folder) for name, folder in pairs}


class _Query(NamedTuple):
    source: "Source"
    others: dict[str, "Source"]
    text: str

    @property
    def is_complete(self) -> bool:
        return not any(source.caveat for source in (self.source, *self.others.values()))


@command
def query(asked: QuerySettings, as_json: bool) -> None:
    others = {name: open_source(folder) for name, folder in asked.others().items()}
    source = open_source(asked.folder)
    if asked.sql is None and (asked.out or asked.format or others):
        raise BadInput(
            "`out`, `format` and `with_` are for an answer. Give SQL, such as: FROM data"
        )
    if asked.sql is None:
        _describe(source, as_json)
    elif asked.out:
        _save(_Query(source, others, asked.sql), asked.out, asked.format, asked.force, as_json)
    else:
        _print(_Query(source, others, asked.sql), asked.format or "table", as_json)


def _describe_workflow(reader: "WorkflowReader", as_json: bool) -> None:
    from gridwright.views.query import sql

    with sql.connect(reader) as connection:
        query = "SELECT view_name FROM duckdb_views() WHERE NOT internal AND NOT temporary"
        names = [name for (name,) in connection.sql(f"{query} ORDER BY view_oid").fetchall()]
        views = {name: connection.sql(f"FROM {sql.identifier(name)}").columns for name in names}
    state = "incomplete" if reader.caveat else "complete"
    lines = [f"{reader.store.root}: workflow, {state}. Its views and their columns:"]
    lines += (f"  {name}: {', '.join(columns)}" for name, columns in views.items())
    show(as_json, {"complete": not reader.caveat, "views": views}, lines)


def _describe(reader: "Source", as_json: bool) -> None:
    from gridwright.views.description import description
    from gridwright.views.workflow_reader import WorkflowReader

    if isinstance(reader, WorkflowReader):
        _describe_workflow(reader, as_json)
        return
    found = description(reader)
    state = reader.manifest.state if found["complete"] else "incomplete"
    lines = [f"{reader.store.root}: {reader.kind}, {state}", found["command"]]
    for name, table in found["tables"].items():
        columns = [
            [column["name"], column["type"].partition("<")[0], column["meaning"]]
            for column in table["columns"]
        ]
        size = f"{counted(table['rows'], 'row')} in {counted(table['parts'], 'part')}"
        lines += ["", f"{name}: {size}"]
        lines += (f"  {line}" for line in _aligned(columns, [False] * 3))
    if reader.has_squares_view:
        lines += ["", "squares: a view of data and patterns, with a row for each step"]
    show(as_json, found, lines)


def _save(asked: _Query, out: str, form: str | None, force: bool, as_json: bool) -> None:
    from gridwright.formats.records import WRITERS
    from gridwright.views.destination import Destination
    from gridwright.views.query import sql

    destination = Destination.at(out, force, asked.source)
    if (form := form or destination.extension) not in WRITERS:
        raise BadInput(f"End --out with one of .{', .'.join(WRITERS)}, or give that --format.")
    with destination.open() as file, sql.connect(asked.source, asked.others) as connection:
        rows = sql.write(sql.answer(connection, asked.text), form, file)
    content = {"out": destination.location, "rows": rows, "complete": asked.is_complete}
    show(as_json, content, [f"{out}: {counted(rows, 'row')}"])


def _print(asked: _Query, form: str, as_json: bool) -> None:
    from tempfile import TemporaryFile

    from gridwright.views.query import sql

    if as_json and form not in ("table", "json"):
        raise BadInput(f"Choose either --json or --format {form}.")
    if form == "parquet" and sys.stdout.isatty():
        raise BadInput("Parquet is not for a terminal. Add --out FILE.")
    with sql.connect(asked.source, asked.others) as connection:
        if as_json:
            rows = sql.answer(connection, asked.text)
            with TemporaryFile() as file:  # an error half way must leave only its own object
                head = json.dumps({"complete": asked.is_complete, "columns": rows.columns})
                file.write(f'{head[:-1]}, "rows": '.encode())
                sql.write(rows, "json", file)
                file.write(b"}\n")
                file.seek(0)
                copyfileobj(file, data_output("json"))
        elif form == "table":
            _print_table(sql.stream(connection, asked.text))
        else:
            sql.write(sql.answer(connection, asked.text), form, data_output(form))


def _print_table(rows: "pa.RecordBatchReader") -> None:
    from gridwright.formats.records import values

    columns = (map(values, batch.slice(0, SHOWN_ROWS + 1).columns) for batch in rows)
    shown = list(islice((row for one in columns for row in zip(*one, strict=True)), SHOWN_ROWS + 1))
    cells = [rows.schema.names, *([_cell(value) for value in row] for row in shown[:SHOWN_ROWS])]
    numeric = [
        any(type(row[at]) in (int, float) for row in shown) for at in range(len(rows.schema))
    ]
    head, *body = _aligned(cells, numeric)
    say(head, "-" * min(max(map(len, [head, *body])), _LONGEST_RULE), *body)
    if len(shown) > SHOWN_ROWS:
        tell(f"These are the first {SHOWN_ROWS:,} rows. --format csv or --out FILE gives all.")


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\n", "\\n").replace("\t", "\\t")
    return "NULL" if value is None else json.dumps(value)


def _aligned(rows: list[list[str]], to_the_right: list[bool]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, widths, to_the_right, strict=True)
        yield "  ".join(c.rjust(w) if right else c.ljust(w) for c, w, right in cells).rstrip()
