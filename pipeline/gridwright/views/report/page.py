"""The page itself: the job, its state, and the sections that suit its kind."""

from collections import Counter
from datetime import UTC, datetime
from importlib.resources import files
from itertools import chain
from typing import Any, NamedTuple, cast

from jinja2 import Environment, StrictUndefined

from gridwright.dataset import runs
from gridwright.dataset.columns import DATA
from gridwright.dataset.folder import REPORT
from gridwright.formats.records import values
from gridwright.jobs.contents import OneTour, PuzzleRows, TourRows
from gridwright.storage import is_web
from gridwright.units import counted
from gridwright.views.description import description, recipe, without_paths
from gridwright.views.destination import Destination
from gridwright.views.query import sql
from gridwright.views.query.views import member_rows
from gridwright.views.reader import DatasetReader
from gridwright.views.report import tour_rows, tours
from gridwright.views.report.figures import Bar, Chart, DataTable, Figure, Section, figure_text
from gridwright.views.report.pace import Pace
from gridwright.views.stored_tours import tour_of
from gridwright.views.workflow_reader import Source, WorkflowReader
from gridwright_solvers.errors import BadSetting

_PREVIEWED_ROWS, _LISTED_FAULTS, _LISTED_MEMBERS, _MOST_COMMANDS = 12, 10, 500, 20


class Notice(NamedTuple):
    mood: str
    """good, bad or unknown."""
    headline: str
    lines: tuple[str, ...] = ()


def write_report(source: Source, out: str | None, force: bool) -> str:
    """Write the page, and tell where it is. Without `out`, the source's own is replaced."""
    if not out and is_web(source.store.root):
        raise BadSetting("A web server cannot take the report. Add `out`, a file.", "out")
    destination = Destination.at(out or source.store.location(REPORT), force or not out, source)
    with destination.open() as file:
        file.write(report(source).encode(errors="replace"))
    return destination.location


def report(source: Source) -> str:
    page = _of_workflow(source) if isinstance(source, WorkflowReader) else _of_dataset(source)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["figure"] = figure_text
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    return template.render(name=source.name, **page)


def _of_workflow(source: WorkflowReader) -> dict[str, Any]:
    """A table of the steps, and then the rows of each; of a sweep, a table of its members."""
    steps, sections = list[list[object]](), list[Section]()
    for name, members in source.steps.items():
        states = Counter(member.state for member in members)
        rows = [found for member in members if (found := member.facts()["rows"]) is not None]
        state = ", ".join(f"{n:,} {s}" if members[0].step.member else s for s, n in states.items())
        steps.append([name, members[0].step.kind, state, sum(rows) if rows else None])
        if members[0].step.member:
            sections.append(Section(name, [_members(member_rows(members))]))
        elif reader := members[0].reader:
            sections += (s._replace(title=f"{name}: {s.title.lower()}") for s in _contents(reader))
    found = {m.step.path: m.reader for each in source.steps.values() for m in each if m.reader}
    shown = list(found)[:_MOST_COMMANDS]
    more = f"\n# ... and {len(found) - len(shown):,} more" * (len(found) > len(shown))
    overview = DataTable("", ["Step", "Kind", "State", "Rows"], steps, wide=True)
    return {
        "kind": "workflow",
        "summary": [],
        "facts": {"steps": len(steps)},
        "notices": [
            *([Notice("bad", "Unfinished", (source.caveat,))] if source.caveat else []),
            _verification(source, source.workflow.digest),
        ],
        "command": recipe(*map(found.__getitem__, shown), names=shown) + more,
        "sections": [Section("The steps", [overview]), *sections],
        "versions": next((reader.manifest.versions for reader in found.values()), {}),
    }


def _members(rows: list[dict[str, Any]]) -> DataTable:
    head = [
        key for key in dict.fromkeys(chain(*rows)) if any(row.get(key) is not None for row in rows)
    ]
    cells = [[row.get(key) for key in head] for row in rows]
    return DataTable("", head, cells, wide=True).cut_to(_LISTED_MEMBERS)


def _of_dataset(reader: DatasetReader) -> dict[str, Any]:
    about, pace, manifest = description(reader), Pace(reader.store), reader.manifest
    summary = reader.job.describe(manifest.totals) if manifest.complete else []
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
    return {
        "kind": reader.kind.replace(".", " "),
        "summary": [without_paths(reader, line) for line in summary],
        "facts": facts,
        "notices": [*_state(reader), _verification(reader, manifest.digest)],
        "command": recipe(reader),
        "sections": [*_contents(reader), *pace.sections(), Section("Tables", columns)],
        "versions": manifest.versions,
    }


def _contents(reader: DatasetReader) -> list[Section]:
    if tour := tour_of(reader):
        return tours.sections(tour, cast(OneTour, reader.contents).steps)
    if not reader.parts.get(DATA):
        return []
    if isinstance(reader.contents, TourRows):
        return tour_rows.sections(reader, reader.contents)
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


def _verification(reader: Source, content: str) -> Notice:
    last, advice = runs.last_verification(reader.store), "`gridwright verify` checks every row."
    if last is None:
        return Notice("unknown", "Not verified", (advice,))
    when = f"{datetime.fromtimestamp(last.time, UTC):%Y-%m-%d at %H:%M} UTC"
    if last.manifest != content or (last.ok and reader.caveat):
        return Notice("unknown", "Not verified", (f"It has changed since {when}. {advice}",))
    if last.ok:
        return Notice("good", "Verified", (f"Every row was checked on {when}: no faults.",))
    return Notice("bad", f"Verification failed on {when}", last.faults[:_LISTED_FAULTS])
