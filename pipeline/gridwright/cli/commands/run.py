"""`gridwright run`, `submit` and `resume`: jobs from a file, or from their own folder."""

from typing import TYPE_CHECKING, Annotated

import typer

from gridwright.cli.app import Folder, app
from gridwright.cli.commands.status import show_statuses
from gridwright.cli.jobs import (
    ClusterOptions,
    JobOptions,
    file_settings,
    launch,
    run_and_show,
    show_estimate,
    with_options,
)
from gridwright.cli.output import tell

if TYPE_CHECKING:
    from gridwright.runtime.request import Request

JobFile = Annotated[str, typer.Argument(metavar="JOB.toml", help="The job's kind and settings.")]

_ANY_FLAG = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.command(context_settings=_ANY_FLAG)
@with_options
def run(context: typer.Context, file: JobFile, options: JobOptions) -> None:
    """Run a job file, or resume it. Any key may be overruled by its flag."""
    launch(file_settings(file, context.args), options)


@app.command(context_settings=_ANY_FLAG)
@with_options
def submit(context: typer.Context, file: JobFile, options: JobOptions) -> None:
    """Start a job file that goes on without this terminal."""
    from gridwright.runtime.request import parse_request

    request = parse_request(file_settings(file, context.args), **options.settings())
    (show_estimate if options.dry_run else _submit)(request, options.as_json)


@app.command()
@with_options
def resume(
    folder: Folder,
    detach: Annotated[bool, typer.Option("--detach", help="Return, as submit does.")] = False,
    *,
    options: ClusterOptions,
) -> None:
    """Finish the job that a folder holds."""
    from gridwright.runtime.request import stored_request

    request = stored_request(folder, **options.settings())
    (_submit if detach else run_and_show)(request, options.as_json)


def _submit(request: "Request", as_json: bool) -> None:
    from gridwright.runtime.submit import submit

    status = submit(request.job, request.folder(), request.place)
    if status.state == "running":
        tell("Submitted. Follow it with `gridwright status`, stop it with `gridwright cancel`.")
    show_statuses([status], as_json)
