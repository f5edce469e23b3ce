"""From the `steps` of a job file to a checked workflow. No file is read here."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import Any

from gridwright.dataset.runs import LOG
from gridwright.dataset.workflow import REFERENCE, STEP_NAME, Workflow, WorkflowStep
from gridwright.jobs.contents import PuzzleRows
from gridwright.jobs.registry import KINDS, parse_settings, settings_class
from gridwright.jobs.sudoku.inputs.memory import IN_MEMORY
from gridwright.runtime.deadline import Deadline
from gridwright.settings import suggestion
from gridwright.storage import DRAFTS, locate
from gridwright.workflows.sweeps import members
from gridwright.workflows.view_steps import VIEW_SETTINGS
from gridwright_solvers.errors import BadInput, GridwrightError

_OWN_KEYS = ("kind", "each", "until")


def parse_workflow(steps: Mapping[str, Any]) -> Workflow:
    if not steps:
        raise BadInput("`steps` is empty. Give each step a table, such as [steps.corpus].")
    parsed: dict[str, list[WorkflowStep]] = {}
    for name, table in steps.items():
        with named_errors(name):
            _check_name(name, parsed)
            parsed[name] = list(_members(name, table))
    for name, found in parsed.items():
        with named_errors(name):
            _check_needs(found, parsed)
    needs = {
        name: {need for step in found for need in step.needs} for name, found in parsed.items()
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = " > ".join(error.args[1])
        raise BadInput(f"These steps read each other in a cycle: {circle}. Break it.") from None
    return Workflow(steps=tuple(step for name in order for step in parsed[name]))


@contextmanager
def named_errors(name: str) -> Iterator[None]:
    """Say which step an error is about. Its settings are keys, whatever flags the command has."""
    try:
        yield
    except GridwrightError as error:
        kind = BadInput if isinstance(error, BadInput) else type(error)
        message = re.sub(r"`(\w+)`", r"'\1'", str(error))
        raise kind(f"The step {name!s:.170}: {message}") from None


def file_settings(kind: str) -> list[str]:
    """The settings of a job that name files, and so may name steps."""
    declared = settings_class(kind).declared().values()
    return [setting.name for setting in declared if setting.flag and setting.flag.names_files]


def _check_name(name: str, earlier: Mapping[str, Any]) -> None:
    if not isinstance(name, str) or not re.fullmatch(STEP_NAME, name):
        raise BadInput("Its name must be a letter, and then up to 63 letters, digits, _ or -.")
    if name.lower() in (LOG, DRAFTS, *map(str.lower, earlier)):
        raise BadInput("Its folder would have the name of another. Rename the step.")


def _members(name: str, table: object) -> Iterator[WorkflowStep]:
    if not isinstance(table, Mapping):
        raise BadInput(f"It must be a table of settings, which begins with [steps.{name}].")
    given = {str(key).replace("-", "_"): value for key, value in table.items()}
    kind, each, until = (given.pop(key, None) for key in _OWN_KEYS)
    if not isinstance(kind, str) or kind not in (*KINDS, *VIEW_SETTINGS):
        problem = "It has no `kind`" if kind is None else f"{kind!r:.60} is not a kind of step"
        raise BadInput(f"{problem}. {suggestion(str(kind), [*KINDS, *VIEW_SETTINGS])}")
    if until is not None:
        Deadline.read(until := str(until))
    for member, varied in members(each).items() if each is not None else [(None, {})]:
        if both := varied.keys() & given.keys():
            raise BadInput(f"`{min(both)}` is given both in `each` and beside it. Keep one.")
        settings, names = _settings(kind, given | varied)
        if "-" in names:
            raise BadInput("A workflow cannot read standard input. Save it to a file.")
        needs = (each.removeprefix(REFERENCE) for each in names if each.startswith(REFERENCE))
        yield WorkflowStep(
            name=name,
            member=member,
            settings=settings,
            each=varied,
            needs=tuple(dict.fromkeys(needs)),
            locations={each: _locate(each) for each in names if not each.startswith(REFERENCE)},
            until=until,
        )


def _locate(name: str) -> str:
    return name if name.startswith(IN_MEMORY) else locate(name)


def _settings(kind: str, given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """In one spelling, and the names of all that they read."""
    if kind in VIEW_SETTINGS:
        view = VIEW_SETTINGS[kind].parse(given, _OWN_KEYS)
        return {"kind": kind} | view.changed(), [view.dataset]
    stored = settings_class(kind).parse(given, _OWN_KEYS).stored()
    return stored, [
        name for key in file_settings(kind) for name in stored.get(key, {}).get("names", ())
    ]


def _check_needs(found: list[WorkflowStep], parsed: Mapping[str, list[WorkflowStep]]) -> None:
    for step in found:
        for name in step.needs:
            if name not in parsed:
                raise BadInput(f"There is no step @{name:.64}. {suggestion(name, parsed)}")
            if not (other := parsed[name][0]).is_job:
                raise BadInput(
                    f"@{name} is of the kind {other.kind}, which makes no dataset to read."
                )
            if step.is_job and not isinstance(parse_settings(other.settings).contents, PuzzleRows):
                raise BadInput(f"@{name} is {other.kind}, which holds no puzzles to read.")
