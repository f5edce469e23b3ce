"""`gridwright query`"""

import json
import sys
from collections.abc import Iterator
from itertools import islice
from shutil import copyfileobj
from typing import TYPE_CHECKING, Any, Literal

from gridwright.cli.command import command
from gridwright.cli.output import data_output, say, show, tell
from gridwright.cli.reading import Folder, open_reader
from gridwright.settings import argument, option
from gridwright.units import counted
from gridwright.views.settings import FileSettings
from gridwright_solvers.errors import BadInput

if TYPE_CHECKING:
    import pyarrow as pa

    from gridwright.views.reader import DatasetReader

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


@command
def query(asked: QuerySettings, as_json: bool) -> None:
    reader = open_reader(asked.folder)
    if asked.sql is None and (asked.out or asked.format):
        raise BadInput("`out` and `format` are for an answer. Give SQL, such as: FROM data")
    if asked.sql is None:
        _describe(reader, as_json)
    elif asked.out:
        _save(reader, asked.sql, asked.out, asked.format, asked.force, as_json)
    else:
        _print(reader, asked.sql, asked.format or "table", as_json)


def _describe(reader: "DatasetReader", as_json: bool) -> None:
    from gridwright.views.description import description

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


def _save(
    reader: "DatasetReader", text: str, out: str, form: str | None, force: bool, as_json: bool
) -> None:
    from gridwright.formats.records import WRITERS
    from gridwright.views.destination import Destination
    from gridwright.views.query import sql

    destination = Destination.at(out, force, reader)
    if (form := form or destination.extension) not in WRITERS:
        raise BadInput(f"End --out with one of .{', .'.join(WRITERS)}, or give that --format.")
    with destination.open() as file, sql.connect(reader) as connection:
        rows = sql.write(sql.answer(connection, text), form, file)
    content = {"out": destination.location, "rows": rows, "complete": not reader.caveat}
    show(as_json, content, [f"{out}: {counted(rows, 'row')}"])


def _print(reader: "DatasetReader", text: str, form: str, as_json: bool) -> None:
    from tempfile import TemporaryFile

    from gridwright.views.query import sql

    if as_json and form not in ("table", "json"):
        raise BadInput(f"Choose either --json or --format {form}.")
    if form == "parquet" and sys.stdout.isatty():
        raise BadInput("Parquet is not for a terminal. Add --out FILE.")
    with sql.connect(reader) as connection:
        if as_json:
            rows = sql.answer(connection, text)
            with TemporaryFile() as file:  # an error half way must leave only its own object
                head = json.dumps({"complete": not reader.caveat, "columns": rows.columns})
                file.write(f'{head[:-1]}, "rows": '.encode())
                sql.write(rows, "json", file)
                file.write(b"}\n")
                file.seek(0)
                copyfileobj(file, data_output("json"))
        elif form == "table":
            _print_table(sql.stream(connection, text))
        else:
            sql.write(sql.answer(connection, text), form, data_output(form))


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
