"""The tree of commands. A command is built only when it is called, so --help imports nothing."""

import importlib
from typing import Any

import click

from gridwright.jobs.registry import KINDS

GROUPS = {
    "": "Giant knight's tours and Sudoku corpora, computed on Dask and stored as Parquet.",
    "knight": "Build, look up, check and count knight's tours.",
    "sudoku": "Generate, solve, check, deduplicate and count Sudoku.",
}

COMMANDS = {
    "knight.at": ("one_tour", "Look up one step or square of a tour, without writing it."),
    "knight.check": ("one_tour", "Judge a tour that was made elsewhere."),
    "sudoku.solve": ("one_puzzle", "Solve one puzzle, or say why it is unsound."),
    "sudoku.encode": ("one_puzzle", "Write a puzzle for a SAT, colouring or exact-cover solver."),
    "run": ("run", "Run a job file or a workflow, or resume it."),
    "submit": ("run", "Start a job file that goes on without this terminal."),
    "resume": ("run", "Finish the jobs that folders hold, or their verifications."),
    "finish": ("run", "Close a stopped corpus off at the rows that it has."),
    "wait": ("status", "Wait for jobs to end, and exit 0 only if all are complete."),
    "status": ("status", "Tell the state, progress and last error of jobs."),
    "cancel": ("status", "Stop running jobs, and keep their finished parts."),
    "verify": ("verify", "Check every row of a dataset, and name what is wrong."),
    "query": ("query", "Ask a dataset a question in SQL, or describe its tables."),
    "report": ("report", "Write one self-contained HTML page about a dataset."),
    "draw": ("draw", "Draw a tour, any window of a giant one, or a puzzle."),
    "export": ("export", "Write a dataset's rows for other programs, for training, or to print."),
    "certificates": ("set_up", "Make the credentials and settings of a cluster with mutual TLS."),
    "compile": ("set_up", "Compile every kernel now, as for a container's image."),
}
"""The commands that are not kinds of job: the module in `commands` of each, and what it does."""

SUMMARIES = GROUPS | KINDS | {path: summary for path, (_, summary) in COMMANDS.items()}
"""Every group and command, in the order in which --help lists them."""


def build(path: str) -> click.Command:
    """The group or the command with a path such as `knight.tour`."""
    name = path.rpartition(".")[2]
    command: click.Command
    if path in GROUPS:
        command = _Group(path)
    elif path in KINDS:
        command = importlib.import_module("gridwright.cli.jobs").job_command(path)
    else:
        command = getattr(
            importlib.import_module(f"gridwright.cli.commands.{COMMANDS[path][0]}"), name
        )
    command.name, command.help = name, SUMMARIES[path]
    return command


class _Group(click.Group):
    def __init__(self, path: str) -> None:
        settings = {"help_option_names": ["--help", "-h"], "max_content_width": 100}
        super().__init__(context_settings=settings)
        self._paths = {
            p.rpartition(".")[2]: p for p in SUMMARIES if p and p.rpartition(".")[0] == path
        }
        if not path:
            summary = "Show the version, and all that a cluster's machines must agree on."
            flag: dict[str, Any] = {"is_flag": True, "is_eager": True}
            click.option("--version", callback=_version, help=summary, **flag)(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._paths)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in self._paths:
            from gridwright.settings import suggestion

            ctx.fail(f"No such command {name!r}. {suggestion(name, self._paths)}")
        return build(self._paths[name])

    def format_commands(self, ctx: click.Context, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, SUMMARIES[path]) for name, path in self._paths.items()])


def _version(ctx: click.Context, option: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        from gridwright.runtime.software import software

        click.echo(f"gridwright {version('gridwright')}\nEvery worker needs the same:")
        for name, found in software().items():
            click.echo(f"  {name} {found}")
        ctx.exit()
