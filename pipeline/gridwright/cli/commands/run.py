"""`gridwright run`, `submit`, `resume` and `finish`: jobs from a file, or from their own folder."""

from functools import partial
from typing import Any

import click

from gridwright.cli.command import Command, command
from gridwright.cli.commands.verify import verify_folder
from gridwright.cli.endings import for_each
from gridwright.cli.jobs import (
    COMMON,
    Detach,
    finished,
    flags_of,
    job_settings,
    launch,
    start,
    workflow_settings,
)
from gridwright.cli.output import Outcome, printable, progress_display
from gridwright.cli.reading import Folder, Folders
from gridwright.runtime.settings import Backend
from gridwright.settings import Setting, Settings, argument, option
from gridwright.workflows.files import settings_of
from gridwright.workflows.settings import has_steps
from gridwright_solvers.errors import BadInput, BadSetting


class JobFile(Settings):
    file: str = argument(
        "JOB.toml",
        "A job's settings, or a workflow's steps or folder. With one, --help lists its flags.",
    )
    kind: str | None = option("KIND", "The kind of job, in place of the file's.")


class _JobFileCommand(Command):
    """The flags depend on the file, so this finds it and hands over to its job's command."""

    def __init__(self, detach: bool) -> None:
        super().__init__([*JobFile.declared().values(), *COMMON.values()], lambda *_: None)
        self._detach = detach

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        probe = click.Context(self, parent, resilient_parsing=True, ignore_unknown_options=True)
        known, others, _ = self.make_parser(probe).parse_args(list(args))
        words = [word for word in (known.get("file"), *others) if isinstance(word, str)]
        # Until the kind is known, a flag's value cannot be told from the file by its place.
        files = [
            w for at, w in enumerate(words) if w[:1] != "-" and (not at or w.endswith(".toml"))
        ]
        if not files:
            return super().make_context(info_name, args, parent, **extra)
        try:
            settings = settings_of(files[0])
            kind = known["kind"] if isinstance(known.get("kind"), str) else settings.get("kind")
            if kind is None and has_steps(settings):
                flags = workflow_settings()
            else:
                flags = [*job_settings(kind), JobFile.declared()["kind"]]
        except BadInput:
            if {*probe.help_option_names}.isdisjoint(args):
                raise
            return super().make_context(info_name, args, parent, **extra)
        job = Command(flags, partial(_launch, files[0], settings, self._detach), overruling=True)
        job.help, job.when_extra = self.help, " Give one job file, then flags such as --seed 3."
        args.remove(files[0])
        extra["token_normalize_func"] = _hyphenated
        return job.make_context(
            f"{info_name} {printable(files[0])}", _folded(args, job.settings), parent, **extra
        )


def _folded(words: list[str], settings: list[Setting]) -> list[str]:
    """A switch may be written as its key is, with a value: `--rate false` is `--no-rate`."""
    switches = {s.flag_name: s for s in settings if s.flag and not s.flag.metavar}
    folded: list[str] = []
    for word in words:
        flag, equals, value = word.partition("=")
        for piece in [flag, value] if equals and _hyphenated(flag) in switches else [word]:
            named = switches.get(_hyphenated(folded[-1])) if folded else None
            if named and (truth := click.BOOL.str_to_bool(piece)) is not None:
                folded[-1:] = named.words(truth)
            else:
                folded.append(piece)
    return folded


def _hyphenated(flag: str) -> str:
    return flag.replace("_", "-")


def _launch(
    file: str, settings: dict[str, Any], detach: bool, flags: dict[str, Any], as_json: bool
) -> int:
    """An error names what the file gave as its key, and all else as a flag."""
    spellings, keys = click.get_current_context().obj, settings.keys() - flags.keys()
    for key in keys:
        spellings.pop(key, None)
    try:
        return launch(settings, flags, as_json, detach)
    except BadSetting as error:
        if error.setting not in keys:
            raise
        spellings.clear()
        raise BadSetting(f"{file}: {error}", error.setting) from None


run, submit = _JobFileCommand(detach=False), _JobFileCommand(detach=True)


@command
def resume(asked: Folders, how: Detach, backend: Backend, as_json: bool) -> int:
    from gridwright.runtime.request import JobRequest
    from gridwright.storage import Store
    from gridwright.workflows.requests import stopped_verifying, stored_work

    def go_on(folder: str) -> Outcome:
        work = stored_work(store := Store.at(folder), backend)
        kind = work.job.kind if isinstance(work, JobRequest) else "workflow"
        click.get_current_context().obj.update(flags_of(kind))
        if verification := stopped_verifying(store):
            return verify_folder(folder, verification, backend, how.detach)
        return start(work, how.detach)

    return for_each(asked.folders, go_on, as_json)


@command
def finish(asked: Folder, backend: Backend, as_json: bool) -> int:
    from gridwright.runtime.run import finish
    from gridwright.storage import Store

    with progress_display() as on_progress:
        result = finish(Store.at(asked.folder), backend, on_progress)
    return finished(result).show(as_json)
