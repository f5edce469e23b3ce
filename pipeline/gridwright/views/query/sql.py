"""DuckDB over a dataset: a view for each table, in bounded memory."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from tempfile import TemporaryDirectory
from typing import IO, Any

import duckdb
import pyarrow as pa

from gridwright.formats.records import WRITERS
from gridwright.views.query.quoting import identifier, literal
from gridwright.views.query.views import Views
from gridwright.views.workflow_reader import Source
from gridwright_solvers.errors import BadInput, JobFailed
from gridwright_solvers.sudoku.rating.techniques import LEVELS

Connection = duckdb.DuckDBPyConnection
Relation = duckdb.DuckDBPyRelation

MEMORY, MOST_THREADS = "500MB", 8
"""Past this much memory, DuckDB spills to a temporary folder."""
BATCH_ROWS = 1 << 14

_LEVEL_RANK = f"CREATE MACRO level_rank(level) AS list_position({list(LEVELS)}, level)"
_RAISED_BY_STORAGE = re.compile(r"(?s)Traceback \(most recent call last\):.*\n[\w.]+: ([^\n]*)")
"""DuckDB passes on an error of `Mount` as the text of its traceback, which ends in the message."""
_RAISED_BY_PLAN = re.compile(r"executing the UDF: JobFailed: (.*)")


@contextmanager
def connect(source: Source, others: Mapping[str, Source] | None = None) -> Iterator[Connection]:
    """DuckDB with views of `source`, and of `others` by name. Its errors leave as ours."""
    with TemporaryDirectory(prefix="gridwright-") as spill:
        settings: dict[str, Any] = {
            "memory_limit": MEMORY,
            "threads": min(os.cpu_count() or 1, MOST_THREADS),
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        connection = duckdb.connect(config=settings)
        views = Views(connection)
        try:
            with _translated_errors(views):
                connection.execute("SET enable_progress_bar = false")
                connection.execute("SET enable_external_file_cache = false")
                connection.execute(_LEVEL_RANK)
                for name, each in [(None, source), *(others or {}).items()]:
                    views.add(each, name)
                yield connection
        finally:
            # After Ctrl-C a query is still running, and closing would wait for it, or refuse.
            connection.interrupt()
            with suppress(duckdb.Error):
                connection.close()


def answer(connection: Connection, query: str) -> Relation:
    """A query's rows, not yet computed. Any statements before it are run."""
    relation = connection.sql(query)
    if relation is None:
        raise BadInput("This SQL gives no rows. End it with a query, such as: SELECT * FROM data")
    return relation


def stream(connection: Connection, query: str, at_once: int = BATCH_ROWS) -> pa.RecordBatchReader:
    return _batches(answer(connection, query), "", at_once)


def write(rows: Relation, form: str, file: IO[bytes], at_once: int = BATCH_ROWS) -> int:
    """Write rows in one of the formats of `records`, and count them."""
    repeated = [name for name in rows.columns if rows.columns.count(name) > 1]
    if repeated and form != "csv":
        raise BadInput(f"Two columns are named {repeated[0]!r}. Rename one with AS.")
    return WRITERS[form](_batches(rows, form, at_once), file)


def _batches(rows: Relation, form: str, at_once: int) -> pa.RecordBatchReader:
    """The rows as the format needs them. DuckDB spells any JSON, far faster than Python would."""
    values = [_value(f"#{at}", kind, form) for at, kind in enumerate(rows.types, 1)]
    columns = list(zip(rows.columns, values, strict=True))
    if form in ("json", "jsonl"):
        members = ", ".join(f"{literal(name)}, {value}" for name, value in columns)
        columns = [("row", f"json_object({members})::VARCHAR")]
    selected = ", ".join(f"{value} AS {identifier(name)}" for name, value in columns)
    reader = _interruptibly(rows.project(selected).to_arrow_reader, at_once)
    batches = takewhile(
        lambda batch: batch is not None, (_interruptibly(next, reader, None) for _ in count())
    )
    return pa.RecordBatchReader.from_batches(reader.schema, batches)


def _interruptibly(call: Callable[..., Any], *arguments: object) -> Any:
    """Make a call in another thread, since DuckDB and Arrow sit out Ctrl-C while they wait."""
    waiter = ThreadPoolExecutor(1)
    try:
        return waiter.submit(call, *arguments).result()
    finally:
        waiter.shutdown(wait=False)


def _value(column: str, kind: Any, form: str) -> str:
    if str(kind) == "BIGNUM":  # Arrow has no such type, and would get DuckDB's own bytes
        return f"{column}::VARCHAR"
    if kind.id in ("interval", "blob") and form != "parquet":  # or else Python would spell them
        return f"{column}::VARCHAR"
    if form == "csv" and kind.id in ("list", "map", "struct"):
        return f"to_json({column})::VARCHAR"
    if form in ("json", "jsonl") and kind.id in ("float", "double"):
        return f"if(isfinite({column}), {column}, NULL)"
    return column


def condition(where: str | None) -> str:
    """A user's `where`, parsed as one expression so that it cannot reach out of its clause."""
    if where is None:
        return "true"
    try:
        return f"({duckdb.SQLExpression(where)})"
    except duckdb.Error as error:
        example = "clues < 25 AND level = 'hard'"
        raise BadInput(f"`where` takes one condition, such as: {example}\n{error}") from None


def require_columns(schema: pa.Schema, expressions: Sequence[str]) -> None:
    """Refuse expressions that name a column which the table `data` lacks."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.execute(_LEVEL_RANK)
        connection.register("data", schema.empty_table())
        try:
            connection.execute(f"DESCRIBE SELECT {', '.join(expressions)} FROM data")
        except duckdb.Error as error:  # any other may come of a side table, which is not here
            if "Referenced column" in str(error):
                known = ", ".join(schema.names)
                raise BadInput(f"{str(error).splitlines()[0]} The columns are: {known}.") from None


@contextmanager
def _translated_errors(views: Views) -> Iterator[None]:
    """Turn DuckDB's errors into ours, by their text, which is all that an Arrow stream passes."""
    try:
        yield
    except (duckdb.Error, pa.ArrowInvalid, OSError, RuntimeError) as error:
        text = str(error)
        if text.startswith(("INTERRUPT", "Query interrupted")):
            raise KeyboardInterrupt from None
        if raised := _RAISED_BY_STORAGE.search(text):
            raise OSError(raised[1]) from None
        if not (isinstance(error, duckdb.Error) or re.match(r"[\w ]+ Error: ", text)):
            raise
        if text.startswith("Catalog Error: Table"):
            names = ", ".join(views.names) or "none yet"
            message = f"{text.splitlines()[0]} The views are: {names}. {views.advice}"
            raise BadInput(message.strip()) from None
        if unsound := _RAISED_BY_PLAN.search(text):
            raise JobFailed(unsound[1]) from None
        if text.startswith("Out of Memory"):
            advice = "To allow more, begin the SQL with: SET memory_limit = '4GB';"
            raise OSError(f"{text.splitlines()[0]}. {advice}") from None
        if re.search(r"/part-[0-9]{8}\.parquet", text):
            raise OSError(f"{text}\n`gridwright verify --repair` mends bad parts.") from None
        raise BadInput(text) from None
