"""The page itself: the job, its state, and the sections that suit its kind."""

from datetime import UTC, datetime
from importlib.resources import files
from typing import NamedTuple, cast

from jinja2 import Environment, StrictUndefined

from gridwright.dataset import runs
from gridwright.dataset.columns import DATA
from gridwright.dataset.manifest import digest
from gridwright.formats.records import values
from gridwright.jobs.contents import OneTour, PuzzleRows
from gridwright.units import counted
from gridwright.views.description import description
from gridwright.views.query import sql
from gridwright.views.reader import DatasetReader
from gridwright.views.report import tours
from gridwright.views.report.figures import Bar, Chart, DataTable, Figure, Section, figure_text
from gridwright.views.report.pace import Pace
from gridwright.views.stored_tours import tour_of

REPORT = "report.html"
_PREVIEWED_ROWS, _LISTED_FAULTS = 12, 10


class Notice(NamedTuple):
    mood: str
    """good, bad or unknown."""
    headline: str
    lines: tuple[str, ...] = ()


def report(reader: DatasetReader) -> str:
    about, pace, manifest = description(reader), Pace(reader.store), reader.manifest
    facts = {"rows": about["rows"], "parts": len(reader.parts.get(DATA, ()))}
    if pace.seconds > 0:
        facts |= {"seconds": pace.seconds, "CPU seconds": pace.total.cpu_seconds}
        facts |= {"workers": len(pace.workers)}
    columns = [
        DataTable(
            f"{name}: {counted(table['rows'], 'row')}",
            ["Column", "Type", "Meaning"],
            [(c["name"], c["type"].partition("<")[0], c["meaning"]) for c in table["columns"]],
            wide=True,
        )
        for name, table in about["tables"].items()
    ]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["figure"] = figure_text
    return environment.from_string((files(__package__) / "page.html").read_text("utf-8")).render(
        name=reader.name,
        kind=reader.kind.replace(".", " "),
        summary=reader.job.describe(manifest.totals) if manifest.complete else [],
        facts=facts,
        notices=[*_state(reader), _verification(reader)],
        command=about["command"],
        sections=[*_contents(reader), *pace.sections(), Section("Tables", columns)],
        versions=manifest.versions,
    )


def _contents(reader: DatasetReader) -> list[Section]:
    if tour := tour_of(reader):
        return tours.sections(tour, cast(OneTour, reader.contents).steps)
    if not reader.parts.get(DATA):
        return []
    with sql.connect(reader) as connection:
        if isinstance(reader.contents, PuzzleRows):
            from gridwright.views.report import corpora

            return corpora.sections(reader, connection)
        figures = [*_chart(reader, connection), _preview(connection)]
        return [Section("The rows", figures)]


def _chart(reader: DatasetReader, connection: sql.Connection) -> list[Figure]:
    if not reader.contents.chart:
        return []
    title, query = reader.contents.chart
    bars = [Bar(*row) for row in connection.sql(query).fetchall()]
    return [Chart(title, "counts", bars, wide=True)]


def _preview(connection: sql.Connection) -> DataTable:
    first = sql.stream(connection, f"FROM data LIMIT {_PREVIEWED_ROWS}").read_all()
    rows = list(zip(*map(values, first.columns), strict=True))
    return DataTable("The first few", first.column_names, rows, wide=True)


def _state(reader: DatasetReader) -> list[Notice]:
    if not reader.caveat:
        return []
    if reader.manifest.complete:
        return [Notice("bad", "Damaged", (reader.caveat,))]
    run = runs.latest_run(reader.store)
    error = (run.error,) if run and run.error else ()
    state = f": the last run is {run.true_state()}" if run else ""
    return [Notice("bad", f"Unfinished{state}", (reader.caveat, *error))]


def _verification(reader: DatasetReader) -> Notice:
    last, advice = runs.last_verification(reader.store), "`gridwright verify` checks every row."
    if last is None:
        return Notice("unknown", "Not verified", (advice,))
    when = f"{datetime.fromtimestamp(last.time, UTC):%Y-%m-%d at %H:%M} UTC"
    is_same = last.manifest == digest(reader.manifest.model_dump(mode="json"))
    if not is_same or (last.ok and reader.caveat):
        return Notice("unknown", "Not verified", (f"It has changed since {when}. {advice}",))
    if last.ok:
        return Notice("good", "Verified", (f"Every row was checked on {when}: no faults.",))
    return Notice("bad", f"Verification failed on {when}", last.faults[:_LISTED_FAULTS])
