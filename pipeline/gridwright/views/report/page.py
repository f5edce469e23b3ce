"""The page itself: the job, its state, and the sections that suit its kind."""

from datetime import UTC, datetime
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from gridwright.dataset import runs
from gridwright.dataset.columns import DATA
from gridwright.dataset.manifest import digest
from gridwright.formats.records import values
from gridwright.units import counted
from gridwright.views.description import description
from gridwright.views.query import sql
from gridwright.views.reader import Results
from gridwright.views.report import tours
from gridwright.views.report.figures import Bar, Chart, Figure, Listing, Section, figure_text
from gridwright.views.report.pace import Pace
from gridwright.views.stored_tours import tour_of

REPORT = "report.html"
_PREVIEWED_ROWS, _LISTED_FAULTS = 12, 10


class Notice(NamedTuple):
    mood: str
    """good, bad or unknown."""
    headline: str
    lines: tuple[str, ...] = ()


def report(results: Results) -> str:
    about, pace, manifest = description(results), Pace(results.store), results.manifest
    facts = {"rows": about["rows"], "parts": len(results.parts.get(DATA, ()))}
    if pace.seconds > 0:
        facts |= {"seconds": pace.seconds, "CPU seconds": pace.total.cpu_seconds}
        facts |= {"workers": len(pace.workers)}
    columns = [
        Listing(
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
        name=results.name,
        kind=results.kind.replace(".", " "),
        summary=results.job.describe(manifest.totals) if manifest.complete else [],
        facts=facts,
        notices=[*_state(results), _verification(results)],
        command=about["command"],
        sections=[*_contents(results), *pace.sections(), Section("Tables", columns)],
        versions=manifest.versions,
    )


def _contents(results: Results) -> list[Section]:
    if tour := tour_of(results):
        return tours.sections(results, tour)
    if not results.parts.get(DATA):
        return []
    with sql.connect(results) as connection:
        if results.holds_puzzles:
            from gridwright.views.report import corpora

            return corpora.sections(results, connection)
        figures = [*_successes(results, connection), _preview(connection)]
        return [Section("The rows", figures)]


def _successes(results: Results, connection: sql.Connection) -> list[Figure]:
    if results.kind != "knight.compare":
        return []
    query = """SELECT concat_ws(', ', method, ties), count(*) FILTER (outcome = 'found') AS found
        FROM data GROUP BY 1 ORDER BY found DESC, 1"""
    bars = [Bar(*row) for row in connection.sql(query).fetchall()]
    return [Chart("Tours found by each search", "counts", bars, wide=True)]


def _preview(connection: sql.Connection) -> Listing:
    first = sql.stream(connection, f"FROM data LIMIT {_PREVIEWED_ROWS}").read_all()
    rows = list(zip(*map(values, first.columns), strict=True))
    return Listing("The first few", first.column_names, rows, wide=True)


def _state(results: Results) -> list[Notice]:
    if not results.caveat:
        return []
    if results.manifest.complete:
        return [Notice("bad", "Damaged", (results.caveat,))]
    run = runs.latest_run(results.store)
    error = (run.error,) if run and run.error else ()
    state = f": the last run is {run.true_state()}" if run else ""
    return [Notice("bad", f"Unfinished{state}", (results.caveat, *error))]


def _verification(results: Results) -> Notice:
    last, advice = runs.last_verification(results.store), "`gridwright verify` checks every row."
    if last is None:
        return Notice("unknown", "Not verified", (advice,))
    when = f"{datetime.fromtimestamp(last.time, UTC):%Y-%m-%d at %H:%M} UTC"
    is_same = last.manifest == digest(results.manifest.model_dump(mode="json"))
    if not is_same or (last.ok and results.caveat):
        return Notice("unknown", "Not verified", (f"It has changed since {when}. {advice}",))
    if last.ok:
        return Notice("good", "Verified", (f"Every row was checked on {when}: no faults.",))
    return Notice("bad", f"Verification failed on {when}", last.faults[:_LISTED_FAULTS])
