"""What every job's command shares: its options, and the way from settings to a printed result.

@sudoku.command()
@with_options
def generate(count: ..., seed: ..., options: JobOptions) -> None:
    launch({"kind": "sudoku.generate", "count": count, "seed": seed}, options)

@answers("sudoku.generate")
def _print_puzzles(job: "GenerateJob", as_json: bool) -> None: ...
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer import Option

from gridwright.cli.app import Json
from gridwright.cli.output import progress_display, show
from gridwright.units import counted, duration_text, size_text
from gridwright_solvers.errors import BadInput

if TYPE_CHECKING:
    from gridwright.jobs.base import Job
    from gridwright.runtime.request import Request
    from gridwright.runtime.run import Result

Answer = TypeVar("Answer", bound=Callable[[Any, bool], None])

_ANSWERS: dict[str, Callable[[Any, bool], None]] = {}


@dataclass(frozen=True)
class ClusterOptions:
    workers: Annotated[
        str | None, Option(metavar="N", help="Workers of the embedded cluster. Default: all cores.")
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use the cluster of this Dask scheduler.")
    ] = None
    wait: Annotated[
        float | None, Option(metavar="SECONDS", help="How long to wait for workers. Default: 60.")
    ] = None
    as_json: Json = False

    def settings(self) -> dict[str, Any]:
        """The options that were given and that a job file can hold too."""
        given = {key: value for key, value in asdict(self).items() if value is not None}
        return {key: value for key, value in given.items() if key not in ("as_json", "dry_run")}


@dataclass(frozen=True)
class JobOptions(ClusterOptions):
    out: Annotated[
        str | None, Option(metavar="DIR", help="The dataset's folder: a path or a URL.")
    ] = None
    part_rows: Annotated[
        str | None, Option(metavar="N", help="Rows in a part. Default: a few seconds' work.")
    ] = None
    dry_run: Annotated[
        bool, Option("--dry-run", help="Give parts, rows, size and time, and write nothing.")
    ] = False


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the fields of a command's `options` parameter as options of their own."""
    parameters = dict(inspect.signature(command).parameters)
    group: Any = parameters.pop("options").annotation
    shared = [
        inspect.Parameter(
            f.name, inspect.Parameter.KEYWORD_ONLY, default=f.default, annotation=f.type
        )
        for f in sorted(fields(group), key=lambda f: (f.name != "out", f.name == "as_json"))
    ]

    @wraps(command)
    def spread(**arguments: Any) -> None:
        options = group(**{parameter.name: arguments.pop(parameter.name) for parameter in shared})
        command(**arguments, options=options)

    every = [*parameters.values(), *shared]
    spread.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
    return spread


def answers(kind: str) -> Callable[[Answer], Answer]:
    """Name the function that prints a small, settled job of this kind when it has no --out."""

    def register(answer: Answer) -> Answer:
        _ANSWERS[kind] = answer
        return answer

    return register


def run_small(job: "Job") -> tuple[dict[str, Any], dict[str, list[dict[str, Any]]]]:
    """Run a job in this process, and return its totals and the rows of each of its tables."""
    from gridwright.runtime.run import run_here

    with run_here(job) as dataset:
        manifest = dataset.manifest()
        return manifest.totals, {
            name: dataset.read(name).to_pylist(maps_as_pydicts="strict") for name in manifest.tables
        }


def launch(settings: Mapping[str, Any], options: JobOptions) -> None:
    """Estimate, answer or run a job. A setting of None was not given."""
    from gridwright.runtime.folder.prepare import prepare
    from gridwright.runtime.request import parse_request

    request = parse_request(settings, **options.settings())
    if options.dry_run:
        show_estimate(request, options.as_json)
    elif request.store:
        run_and_show(request, options.as_json)
    else:
        job = prepare(request.job, None).job
        if not job.is_small() or job.kind not in _ANSWERS:
            raise BadInput("This is too large to answer on the terminal. Add --out DIR.")
        _ANSWERS[job.kind](job, options.as_json)


def run_and_show(request: "Request", as_json: bool) -> None:
    from gridwright.jobs.registry import parse_job
    from gridwright.runtime.run import run

    with progress_display() as on_progress:
        result = run(request.job, request.folder(), request.place, on_progress)
    job, totals = parse_job(result.job), dict(result.totals)
    seed = {"seed": result.job["seed"]} if "seed" in result.job else {}
    show(as_json, totals | seed | asdict(result), [_headline(result), *job.describe(totals)])
    if not job.passed(totals):
        raise typer.Exit(1)


def _headline(result: "Result") -> str:
    kept = result.parts - result.parts_computed
    return (
        f"{result.out}: {counted(result.rows, 'row')} in {counted(result.parts, 'part')}, "
        f"{duration_text(result.seconds)}" + (f" ({kept:,} already there)" if kept else "")
    )


def show_estimate(request: "Request", as_json: bool) -> None:
    from gridwright.runtime.request import forecast

    found = forecast(request)
    lines = [
        f"rows   {found.rows:,}",
        f"parts  {found.parts:,}",
        f"size   about {size_text(found.bytes)}",
        f"time   about {duration_text(found.seconds)} on {counted(found.workers, 'worker')}",
    ]
    show(as_json, asdict(found) | {"parts_computed": 0, "dry_run": True}, lines)


def file_settings(path: str, flags: Sequence[str]) -> dict[str, Any]:
    """A job file's settings, overruled by flags: `--seed 3`, `--closed`, `--no-minimal`."""
    from gridwright.jobs.registry import read_job_file

    words = [path, *flags]
    if path.startswith("--"):  # the parser does not know which flags take a value
        path = next((word for word in words if word.endswith(".toml")), path)
    words.remove(path)
    settings = read_job_file(path)
    while words:
        flag, equals, value = words.pop(0).partition("=")
        if not flag.startswith("--"):
            raise BadInput(f"Unexpected {flag!r}. Give one job file, then flags such as --seed 3.")
        key = flag[2:].replace("-", "_")
        if equals or (words and not words[0].startswith("--")):
            settings[key] = value if equals else words.pop(0)
        else:
            settings[key.removeprefix("no_")] = not key.startswith("no_")
    return settings
