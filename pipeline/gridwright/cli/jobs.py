"""The command of every kind of job: from its settings to a printed result."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from gridwright.cli.command import Command
from gridwright.cli.output import progress_display, show, tell
from gridwright.jobs.registry import parse_job, settings_class
from gridwright.jobs.settings import JobSettings
from gridwright.runtime.settings import Backend, Output
from gridwright.settings import Setting, Settings, switch
from gridwright.units import counted, duration_text, size_text

if TYPE_CHECKING:
    from gridwright.runtime.request import JobRequest


class DryRun(Settings):
    dry_run: bool = switch(
        "Give the rows, the parts, the size and a rough time, and write nothing."
    )


COMMON = Output.declared() | JobSettings.declared() | Backend.declared() | DryRun.declared()
"""The settings that every job's command has."""


def job_settings(kind: object) -> list[Setting]:
    """A job's own settings, and then the common ones."""
    declared = settings_class(kind).declared()
    return [
        *(setting for name, setting in declared.items() if name not in COMMON),
        *COMMON.values(),
    ]


def job_command(kind: str) -> Command:
    return Command(
        job_settings(kind), lambda flags, as_json: launch({"kind": kind}, flags, as_json)
    )


def launch(
    settings: Mapping[str, Any], flags: dict[str, Any], as_json: bool, detach: bool = False
) -> int:
    """Estimate, answer, run or submit a job. The flags win over the settings."""
    from gridwright.runtime.request import parse_request

    is_dry = flags.pop("dry_run", False)
    request = parse_request(settings, **flags)
    if is_dry:
        return _estimate(request, as_json)
    if request.store or detach:
        return start(request, as_json, detach)
    return _answer(request, as_json)


def start(request: "JobRequest", as_json: bool, detach: bool) -> int:
    """Run a job into its folder, or if `detach`, submit it."""
    from gridwright.storage import require_writable

    require_writable(request.folder().root)
    return (_submit if detach else _run)(request, as_json)


def _run(request: "JobRequest", as_json: bool) -> int:
    from gridwright.runtime.run import run

    with progress_display() as on_progress:
        result = run(request.job, request.folder(), request.backend, on_progress)
    job, totals, kept = (
        parse_job(result.job),
        dict(result.totals),
        result.parts - result.parts_computed,
    )
    seed = {"seed": result.job["seed"]} if "seed" in result.job else {}
    headline = (
        f"{result.out}: {counted(result.rows, 'row')} in {counted(result.parts, 'part')}, "
        f"{duration_text(result.seconds)}" + (f" ({kept:,} already there)" if kept else "")
    )
    show(as_json, totals | seed | asdict(result), [headline, *job.describe(totals)])
    return 0 if job.passed(totals) else 1


def _submit(request: "JobRequest", as_json: bool) -> int:
    from gridwright.runtime.submit import submit

    status = submit(request.job, request.folder(), request.backend)
    if status.state == "running":
        tell("Submitted. Follow it with `gridwright status`, stop it with `gridwright cancel`.")
    show(as_json, asdict(status), status.lines())
    return 0


def _answer(request: "JobRequest", as_json: bool) -> int:
    from gridwright.runtime.run import answer

    found, passed = answer(request.job)
    show(as_json, found.content, found.lines)
    for note in found.notes:
        tell(note)
    return 0 if passed else 1


def _estimate(request: "JobRequest", as_json: bool) -> int:
    from gridwright.runtime.request import forecast

    found = forecast(request)
    lines = [
        f"rows   {found.rows:,}",
        f"parts  {found.parts:,}",
        f"size   about {size_text(found.bytes)}",
        f"time   about {duration_text(found.seconds)} on {counted(found.workers, 'worker')}",
    ]
    show(as_json, asdict(found) | {"parts_computed": 0, "dry_run": True}, lines)
    return 0
