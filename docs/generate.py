"""Writes the manual's pages of options, columns, formats and Python names: python docs/generate.py

Every word in those pages is declared in the code, so that is the place to change one.
"""

import dataclasses
import importlib
import inspect
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import gridwright
from gridwright.api import jobs, knight, sudoku
from gridwright.api.datasets import OpenDataset
from gridwright.api.grading import Grades
from gridwright.cli.app import GROUPS, SUMMARIES, build
from gridwright.cli.jobs import COMMON, Launch
from gridwright.dataset.columns import DATA, Column, Table
from gridwright.jobs.knight.count.listing import TOURS
from gridwright.jobs.knight.count.stages import PARTIAL_COUNTS
from gridwright.jobs.knight.tour import tables as tour
from gridwright.jobs.registry import KINDS, parse_job, settings_class
from gridwright.jobs.sudoku.count.stages import BAND_CLASSES, CONJUGACY_CLASSES
from gridwright.jobs.sudoku.hunt.harvest import CLIMBS, HUNTED
from gridwright.jobs.sudoku.hunt.starts import STARTS
from gridwright.jobs.sudoku.settings import LADDER
from gridwright.runtime.request import Forecast
from gridwright.runtime.run import Result
from gridwright.runtime.status import Status
from gridwright.runtime.verify import VerifyResult
from gridwright.settings import Setting
from gridwright.views.export.export import Exported
from gridwright.views.export.formats import FORMATS
from gridwright.workflows.run import WorkflowForecast, WorkflowResult
from gridwright.workflows.settings import WorkflowSettings

REFERENCE = Path(__file__).with_name("reference")
NOTICE = "<!-- Written by `python docs/generate.py` from the code. Do not edit. -->"

OPTIONS = """\
# Options

These are the arguments and flags of every command, as its `--help` gives them. Each also takes
`--json`. [Commands](commands.md) explains that flag, exit codes, job files and numbers.

A job's *key* is the name of the same setting in a job file and in Python. A flag that is followed
by `...` may be repeated, and its key takes a list.
"""

COLUMNS = """\
# Columns

These are the tables that each kind of job writes. `data` is the main table of a
[dataset](datasets.md), and any other is a side table. `gridwright query DIR` prints the columns of
one dataset. The same words are in its manifest and in the Parquet field metadata.

A type with `?` may be null. Columns carried from an input with `--keep` come last. On a board with
more than two axes, `axis2`, `axis3`, ... follow `col`.
"""

EXPORT_FORMATS = """\
# Export formats

[`gridwright export`](reading.md#export) picks the format by the file's extension, unless `--format`
names one.
"""

PYTHON = """\
# Python names

This page lists every public name, in the words that `help` shows.
[From Python](../guides/from-python.md) has examples. All other modules, and `gridwright_solvers`,
may change in any release.
"""

TOUR = """\
## A tour

These are the members of a `knight.Tour`. Its `method` says how it was made. One that a classic
search found also has `nodes` and `steps_back`, which tell what that cost.
"""


def table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = list(head)
    lines = [head, ["---"] * len(head), *([c.replace("|", r"\|") for c in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def code(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def heading(path: str) -> str:
    return f"## `{path.replace('.', ' ')}`\n"


# Options


def flag_of(setting: Setting) -> str:
    if (flag := setting.flag) is None:
        return "none"
    if not flag.metavar:
        return code(setting.words(not setting.field.default))
    value = flag.metavar + "..." * flag.repeated
    names = filter(None, [setting.flag_name, flag.alias])
    return code([value] if flag.positional else (f"{name} {value}" for name in names))


def key_of(setting: Setting) -> str:
    if setting.name in Launch.declared():
        return "none"
    if isinstance(default := setting.field.default, bool):
        return f"`{setting.name} = {str(not default).lower()}`"
    return f"`{setting.name}`"


def option_table(settings: Iterable[Setting], with_keys: bool) -> str:
    ordered = sorted(settings, key=lambda setting: not setting.is_positional)
    if with_keys:
        rows = ([flag_of(setting), key_of(setting), setting.help] for setting in ordered)
        return table(["Command line", "Key", "Meaning"], rows)
    return table(["Command line", "Meaning"], ([flag_of(s), s.help] for s in ordered))


def options() -> Iterator[str]:
    yield from (OPTIONS, "## Every job\n", option_table(COMMON.values(), with_keys=True))
    for path, summary in SUMMARIES.items():
        if path in GROUPS:
            continue
        settings = {setting.name: setting for setting in build(path).settings}
        if path in KINDS:
            settings |= settings_class(path).declared()  # with those that have no flag
            summary += f' In a job file, it is `kind = "{path}"`.'
        if path in ("run", "submit"):
            settings["redo"] = WorkflowSettings.declared()["redo"]
        if COMMON.keys() <= settings.keys():
            settings = {name: setting for name, setting in settings.items() if name not in COMMON}
            summary += " It also takes the options of [every job](#every-job)."
        yield from (heading(path), f"{summary}\n", option_table(settings.values(), path in KINDS))


# Columns


class Shown(NamedTuple):
    """A table, when it is written, and when each of its optional columns is."""

    table: Table
    when: str = ""
    optional: tuple[tuple[Column, str], ...] = ()


def main_table(job: dict[str, object], additions: dict[str, dict[str, object]]) -> Shown:
    """A job's main table. `additions` are settings that add columns, under the words for them."""
    plain = parse_job(job).table
    found = dict.fromkeys(plain.columns, "")
    for words, settings in additions.items():
        for column in parse_job(job | settings).table.columns:
            found.setdefault(column, words)
    return Shown(plain, optional=tuple((c, words) for c, words in found.items() if words))


def constant_tables(kind: str) -> list[Shown]:
    """The tables that a job's module `stages` has as constants."""
    stages = importlib.import_module(f"gridwright.jobs.{kind}.stages")
    return [Shown(found) for found in vars(stages).values() if isinstance(found, Table)]


def tables_of(kind: str) -> list[Shown]:
    """Only a kind whose tables depend on its settings needs a case of its own."""
    reading = {"kind": kind, "inputs": ["puzzles.txt"]}
    rated = {"rate": True, "ladder": LADDER}
    steps = {"`--explain`": rated | {"explain": True}}
    match kind:
        case "knight.tour":
            return [
                Shown(tour.squares_table(2), "`--layout squares`"),
                Shown(tour.blocks_table(2), "`--layout blocks`"),
                Shown(tour.patterns_table(2), "`--layout blocks`"),
                Shown(
                    tour.plan_table(DATA, True), "`--layout plan` (in the other layouts, `plan`)"
                ),
            ]
        case "sudoku.count":
            return [Shown(BAND_CLASSES), Shown(CONJUGACY_CLASSES, "`--distinct`")]
        case "knight.generate":
            corpus = {"kind": kind, "count": 1, "board": "8x8"}
            return [main_table(corpus, {"`--canonical`": {"canonical": True}})]
        case "knight.count":
            return [Shown(PARTIAL_COUNTS), Shown(TOURS, "`--list`")]
        case "sudoku.generate":
            additions = {
                "`--clues`, `--symmetry` or a size other than 9": {"clues": 30},
                "`--symmetry`": {"symmetry": "mirror"},
                "`--rate`, `--rate-to`, `--explain` or a condition on difficulty": rated,
                **steps,
                "`--canonical`, or `--clues` of 21 or fewer": {"canonical": True},
            }
            return [main_table({"kind": kind, "count": 1}, additions)]
        case "sudoku.hunt":
            return [Shown(HUNTED), Shown(CLIMBS), Shown(STARTS, "`--near`")]
        case "sudoku.check":
            additions = {
                "`--limit`": {"limit": 2},
                "`--minimise`": {"minimise": True},
                "`--rate`, `--rate-to` or `--explain`": rated,
                **steps,
                "`--canonical`": {"canonical": True},
                "`--answer`": {"answer": "prediction"},
            }
            return [main_table(reading, additions)]
        case "sudoku.dedupe":
            return [main_table(reading, {"`--split`": {"split": "all=1"}}), *constant_tables(kind)]
        case "sudoku.augment":
            originals = {"`--keep-originals` or `--split`": {"keep_originals": True}}
            return [main_table(reading | {"copies": 1}, originals), *constant_tables(kind)]
    return constant_tables(kind)


def column_row(column: Column, when: str = "") -> list[str]:
    kind = str(column.type).partition("<")[0] + "?" * column.nullable
    return [f"`{column.name}`", kind, column.meaning + f". Only with {when}" * bool(when)]


def columns() -> Iterator[str]:
    yield COLUMNS
    for kind in KINDS:
        tables = tables_of(kind)
        if all(shown.table.name != DATA for shown in tables):
            raise LookupError(f"No main table of {kind} was found. Give it a case in `tables_of`.")
        yield heading(kind)
        for shown in tables:
            rows = [
                *map(column_row, shown.table.columns),
                *(column_row(*o) for o in shown.optional),
            ]
            yield f"The table `{shown.table.name}`{f', with {shown.when}' * bool(shown.when)}:\n"
            yield table(["Column", "Type", "Meaning"], rows)


# Export formats


def export_formats() -> Iterator[str]:
    rows = []
    for name, form in FORMATS.items():
        chosen = ", ".join(f"`.{e}`" if e else "no extension" for e in form.extensions)
        chosen += " (for a tour)" * form.for_tours
        kept = {"all": "Both", "split": "`split` only", "none": "Neither"}[form.travelling]
        rows.append([f"`{name}`", chosen or "`--format` only", form.holds, kept])
    yield from (
        EXPORT_FORMATS,
        table(["Format", "Chosen by", "Holds", "Keeps `split` and `origin`"], rows),
    )


# Python names

RETURNED = (
    Result,
    WorkflowResult,
    Forecast,
    WorkflowForecast,
    Status,
    VerifyResult,
    Exported,
    Grades,
)
"""The records that functions return, and that nobody needs to import."""


def call_of(name: str, function: Any) -> str:
    """The signature without its types. Settings that the docstring lists stand as `**settings`."""
    words, doc = [], inspect.getdoc(function) or ""
    for parameter in inspect.signature(function).parameters.values():
        if f"\n{parameter.name}: " in doc:
            parameter = inspect.Parameter("settings", parameter.VAR_KEYWORD)
        if parameter.kind == parameter.KEYWORD_ONLY:
            words.append("*")
        if parameter.name != "self":
            words.append(str(parameter.replace(annotation=parameter.empty)))
    return f"{name}({', '.join(dict.fromkeys(words))})"


def described(title: str, thing: Any) -> Iterator[str]:
    """A docstring, with the settings that `keywords_of` has added to it as a table."""
    if not (doc := inspect.getdoc(thing)):
        raise LookupError(f"{title} is public, and needs a docstring.")
    text, *pairs = re.split(r"\n(\w+): ", doc)
    yield from (f"### `{title}`\n", f"{text.strip()}\n")
    if settings := dict(zip(pairs[::2], pairs[1::2], strict=True)):
        rows = []
        for name, meaning in settings.items():
            default = inspect.signature(thing).parameters[name].default
            keyword = f"{name}={not default}" if isinstance(default, bool) else name
            rows.append([code([keyword]), meaning])
        yield table(["Setting", "Meaning"], rows)


def members(prefix: str, owner: type) -> Iterator[str]:
    for name, member in vars(owner).items():
        if not name.startswith("_"):
            is_value = isinstance(member, property | cached_property)
            title = f"{prefix}.{name}"
            yield from described(title if is_value else call_of(title, member), member)


def fields_of(record: type) -> str:
    is_dataclass = dataclasses.is_dataclass(record)
    fields = [f.name for f in dataclasses.fields(record)] if is_dataclass else record._fields
    computed = [name for name, member in vars(record).items() if isinstance(member, property)]
    return code(name for name in (*fields, *computed) if not name.startswith("_"))


def names_in(prefix: str, module: Any, introduction: Any) -> Iterator[str]:
    """Functions first, and then classes."""
    yield from (f"## `{prefix}`\n", f"{inspect.getdoc(introduction)}\n")
    for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
        thing, title = getattr(module, name), f"{prefix}.{name}"
        if not inspect.ismodule(thing):
            yield from described(title if inspect.isclass(thing) else call_of(title, thing), thing)


def python_names() -> Iterator[str]:
    yield PYTHON
    yield from names_in("gridwright", gridwright, jobs)
    yield from names_in("knight", knight, knight)
    yield from names_in("sudoku", sudoku, sudoku)
    yield from ("### `sudoku.LEVELS`\n", f"The levels in order: {code(sudoku.LEVELS)}.\n")
    yield from (TOUR, *members("tour", knight.Tour))
    yield from ("## A dataset\n", f"{OpenDataset.__doc__}\n", *members("dataset", OpenDataset))
    rows = ([code([record.__name__]), fields_of(record)] for record in (*RETURNED, knight.Verdict))
    yield from ("## What functions return\n", table(["Record", "Fields"], rows))


def pages() -> dict[Path, str]:
    """The text of each generated page."""
    writers = {"options.md": options, "columns.md": columns, "export-formats.md": export_formats}
    writers["python.md"] = python_names
    return {REFERENCE / name: "\n".join([NOTICE, "", *write()]) for name, write in writers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
