"""The command of every kind of job: from its settings to a printed result."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from gridwright.cli.command import Command
from gridwright.cli.endings import ending
from gridwright.cli.output import Outcome, progress_display, show, tell
from gridwright.jobs.registry import KINDS, parse_job, settings_class
from gridwright.jobs.settings import JobSettings
from gridwright.runtime.settings import Backend, Output
from gridwright.settings import Setting, Settings, switch
from gridwright.units import counted, duration_text, size_text
from gridwright.workflows.settings import WorkflowSettings
from gridwright_solvers.errors import Undecided

if TYPE_CHECKING:
    from gridwright.runtime.request import JobRequest
    from gridwright.runtime.run import Result
    from gridwright.runtime.status import Status
    from gridwright.workflows.run import StepForecast, WorkflowRequest


class Detach(Settings):
    detach: bool = switch("Return at once, and let the work go on without this terminal.")


class Launch(Detach):
    dry_run: bool = switch(
        "Give the rows, the parts, the size and a rough time, and write nothing."
    )


COMMON = Output.declared() | JobSettings.declared() | Backend.declared() | Launch.declared()
"""The settings that every job's command has."""


def job_settings(kind: object) -> list[Setting]:
    """A job's own settings, and then the common ones."""
    declared = settings_class(kind).declared()
    return [
        *(setting for name, setting in declared.items() if name not in COMMON),
        *(declared.get(name, setting) for name, setting in COMMON.items()),
    ]


def job_command(kind: str) -> Command:
    return Command(
        job_settings(kind), lambda flags, as_json: launch({"kind": kind}, flags, as_json)
    )


def workflow_settings() -> list[Setting]:
    common = (setting for name, setting in COMMON.items() if name not in JobSettings.declared())
    return [*common, *WorkflowSettings.declared().values()]


def flags_of(kind: str) -> dict[str, str]:
    """How to spell a stored job's settings, for the commands that do not take them."""
    if kind not in KINDS:
        return {"redo": "`gridwright run --redo`"}
    return {s.name: s.flag_name for s in job_settings(kind) if s.flag and not s.is_positional}


def launch(
    settings: Mapping[str, Any], flags: dict[str, Any], as_json: bool, detach: bool = False
) -> int:
    """Estimate, answer, run or submit a job or a workflow. The flags win over the settings."""
    from gridwright.runtime.request import JobRequest
    from gridwright.workflows.requests import parse_work

    is_dry, detach = flags.pop("dry_run", False), flags.pop("detach", False) or detach
    request = parse_work(settings, **flags)
    if is_dry:
        return _estimate(request, as_json)
    if isinstance(request, JobRequest) and not (request.store or detach):
        return _answer(request, as_json)
    return start(request, detach).show(as_json)


def start(request: "JobRequest | WorkflowRequest", detach: bool) -> Outcome:
    """Run a job or a workflow into its folder, or if `detach`, submit it."""
    from gridwright.runtime.run import Result
    from gridwright.runtime.status import step_lines
    from gridwright.storage import require_writable

    if request.store:
        require_writable(request.store.root)
    if detach:
        return submitted(request.submit())
    with progress_display() as on_progress:
        result = request.run(on_progress)
    if isinstance(result, Result):
        return finished(result)
    headline = (
        f"{result.out}: {counted(len(result.steps), 'step')}, {duration_text(result.seconds)}"
    )
    return Outcome(asdict(result), [headline, *step_lines(result.steps)])


def submitted(status: "Status") -> Outcome:
    if status.is_busy:
        tell("Submitted. Follow it with `gridwright status`, stop it with `gridwright cancel`.")
    return Outcome(asdict(status), list(status.lines()))


def finished(result: "Result") -> Outcome:
    job, totals = parse_job(result.job), dict(result.totals)
    kept = result.parts - result.parts_computed
    seed = {"seed": result.job["seed"]} if "seed" in result.job else {}
    headline = (
        f"{result.out}: {counted(result.rows, 'row')} in {counted(result.parts, 'part')}, "
        f"{duration_text(result.seconds)}" + (f" ({kept:,} already there)" if kept else "")
    )
    lines = [headline, *job.describe(totals)]
    return Outcome(totals | seed | asdict(result), lines, 0 if job.passed(totals) else 1)


def _answer(request: "JobRequest", as_json: bool) -> int:
    from gridwright.runtime.run import answer

    found, passed = answer(request.job)
    shortfall = {"undecided": found.undecided} if found.undecided else {}
    show(as_json, found.content | shortfall, found.lines)
    for note in found.notes:
        tell(note)
    if found.undecided:
        code, word, message = ending(Undecided(found.undecided), click.get_current_context().obj)
        tell(f"{word}: {message}")
        return code
    return 0 if passed else 1


def _estimate(request: "JobRequest | WorkflowRequest", as_json: bool) -> int:
    found = request.forecast()
    lines = [
        *_step_estimates(getattr(found, "steps", ())),
        f"rows   {found.rows:,}",
        f"parts  {found.parts:,}",
        f"size   about {size_text(found.bytes)}",
        f"time   about {duration_text(found.seconds)} on {counted(found.workers, 'worker')}",
    ]
    show(as_json, asdict(found) | {"parts_computed": 0, "dry_run": True}, lines)
    return 0


def _step_estimates(steps: Sequence["StepForecast"]) -> Iterator[str]:
    for name, group in groupby(steps, lambda step: step.name.partition("/")[0]):
        members = list(group)
        states = Counter(member.state for member in members)
        facts = [
            members[0].kind,
            *(f"{n:,} {s}" if "/" in members[0].name else s for s, n in states.items()),
        ]
        if any(member.parts for member in members):
            rows, size, seconds = (
                sum(getattr(m, n) for m in members) for n in ("rows", "bytes", "cpu_seconds")
            )
            facts += [counted(rows, "row"), size_text(size), f"{duration_text(seconds)} of CPU"]
        reasons = [member.reason for member in members if member.state == "stale"]
        yield f"{name}: {', '.join(facts)}" + "".join(f" ({reason})" for reason in reasons[:1])
