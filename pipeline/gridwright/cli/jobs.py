"""The command of every kind of job: from its settings to a printed result."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from gridwright.cli.command import Command
from gridwright.cli.output import Outcome, progress_display, show, tell
from gridwright.jobs.registry import parse_job, settings_class
from gridwright.jobs.settings import JobSettings
from gridwright.runtime.settings import Backend, Output
from gridwright.settings import Setting, Settings, switch
from gridwright.units import counted, duration_text, size_text

if TYPE_CHECKING:
    from gridwright.runtime.request import JobRequest
    from gridwright.runtime.status import Status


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

    is_dry, detach = flags.pop("dry_run", False), flags.pop("detach", False) or detach
    request = parse_request(settings, **flags)
    if is_dry:
        return _estimate(request, as_json)
    if request.store or detach:
        return start(request, detach).show(as_json)
    return _answer(request, as_json)


def start(request: "JobRequest", detach: bool) -> Outcome:
    """Run a job into its folder, or if `detach`, submit it."""
    from gridwright.storage import require_writable

    require_writable(request.folder().root)
    if not detach:
        return _run(request)
    from gridwright.runtime.submit import submit

    return submitted(submit(request.job, request.folder(), request.backend))


def submitted(status: "Status") -> Outcome:
    if status.is_busy:
        tell("Submitted. Follow it with `gridwright status`, stop it with `gridwright cancel`.")
    return Outcome(asdict(status), list(status.lines()))


def _run(request: "JobRequest") -> Outcome:
    from gridwright.runtime.run import run

    with progress_display() as on_progress:
        result = run(request.job, request.folder(), request.backend, on_progress)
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
