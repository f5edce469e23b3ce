"""Commands whose arguments, flags and help are made from declared settings.

Values stay text here. They are validated with the settings, as those of a job file are.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click
from click.core import ParameterSource

from gridwright.runtime.own_process import put_off_pandas
from gridwright.settings import Setting, Settings
from gridwright_solvers.errors import BadSetting

Action = Callable[[dict[str, Any], bool], int | None]
"""Takes the settings that were given, and whether JSON is wanted. It may return an exit code."""


def command(function: Callable[..., int | None]) -> "Command":
    """The command for a function of some `Settings`, and lastly of `as_json`."""
    *parameters, _ = inspect.signature(function).parameters.values()
    classes: list[type[Settings]] = [parameter.annotation for parameter in parameters]

    def action(given: dict[str, Any], as_json: bool) -> int | None:
        parsed = (each.parse({key: given.get(key) for key in each.declared()}) for each in classes)
        return function(*parsed, as_json)

    return Command([setting for each in classes for setting in each.declared().values()], action)


class Command(click.Command):
    when_extra = ""
    """Advice for one who gives an argument too many."""
    uses_arrow = True

    def __init__(
        self, settings: Iterable[Setting], action: Action, overruling: bool = False
    ) -> None:
        """When `overruling` a job file, every setting has a flag, arguments too."""
        self.settings, self._action = [setting for setting in settings if setting.flag], action
        parameters = [_parameter(setting, overruling) for setting in self.settings]
        as_json = click.Option(
            ["--json"], is_flag=True, help="Print one JSON object and nothing else."
        )
        super().__init__(None, params=[*parameters, as_json])
        self.allow_extra_args = True  # `parse_args` refuses them in its own words
        self.ignore_unknown_options = any(s.flag and s.flag.takes_dashes for s in self.settings)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [word for arg in args for word in (arg.split("=", 1) if arg[:2] == "--" else [arg])]
        if extra := super().parse_args(ctx, args):
            self._refuse_extra(ctx, extra)
        self._refuse_spread_names(ctx, words)
        for setting in self.settings:
            if setting.flag and setting.flag.once and words.count(setting.flag_name) > 1:
                ctx.fail(f"Give {setting.flag_name} once, with everything in one list or file.")
        return []

    def invoke(self, ctx: click.Context) -> int | None:
        source = ctx.get_parameter_source
        given = {k: v for k, v in ctx.params.items() if source(k) == ParameterSource.COMMANDLINE}
        for parameter in self.params:
            ctx.obj[parameter.name] = _spelling(parameter)
        if self.uses_arrow:
            put_off_pandas()
        return self._action(given, given.pop("json", False))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        names = {
            parameter.name for parameter in self.params if isinstance(parameter, click.Argument)
        }
        if arguments := [
            (s.flag.metavar, s.help) for s in self.settings if s.flag and s.name in names
        ]:
            with formatter.section("Arguments"):
                formatter.write_dl(arguments)
        super().format_options(ctx, formatter)

    def _refuse_extra(self, ctx: click.Context, extra: Sequence[str]) -> None:
        """Where an argument may begin with a dash, an unknown flag passes for it."""
        arguments = [ctx.params[str(p.name)] for p in self.params if isinstance(p, click.Argument)]
        for word in [*arguments, *extra] if self.ignore_unknown_options else ():
            if flag := re.fullmatch(r"(--?[a-zA-Z][\w-]*)(=.*)?", word):
                known = [name for parameter in self.params for name in parameter.opts]
                raise click.NoSuchOption(flag[1], possibilities=known, ctx=ctx)
        ctx.fail(f"Unexpected argument {extra[0]!r}.{self.when_extra}")

    def _refuse_spread_names(self, ctx: click.Context, words: Sequence[str]) -> None:
        """The shell spreads `--against *.txt`, and all but the first would pass for inputs."""
        files = [setting for setting in self.settings if setting.flag and setting.flag.names_files]
        if not any(s.is_positional and len(ctx.params[s.name] or ()) > 1 for s in files):
            return
        for setting in (setting for setting in files if not setting.is_positional):
            for flag, after in zip(words, words[2:], strict=False):
                if flag == setting.flag_name and not after.startswith("-"):
                    raise BadSetting(
                        f"{flag} takes one name, so it is unclear where {after} belongs. Put the "
                        "inputs first. Then repeat it, or give it a folder or a quoted pattern.",
                        setting.name,
                    )


def _parameter(setting: Setting, overruling: bool) -> click.Parameter:
    name, flag, field = setting.name, setting.flag, setting.field
    assert flag is not None
    if flag.positional and not overruling:
        count = -1 if flag.repeated else 1
        return _Argument([name], metavar=flag.metavar, nargs=count, required=field.is_required())
    if not flag.metavar:
        both = "/".join(setting.words(True) + setting.words(False))
        return _Switch([both, name], default=field.default, help=setting.help)
    names = list(filter(None, [setting.flag_name, flag.alias, name]))
    return click.Option(names, metavar=flag.metavar, multiple=flag.repeated, help=setting.help)


def _spelling(parameter: click.Parameter) -> str:
    if not isinstance(parameter, click.Argument):
        return parameter.opts[0]
    word, name = str(parameter.metavar), parameter.name
    return word if word.lower() == name else f"{word} ({name})"


class _Switch(click.Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str]:
        """Only the flag that departs from the default."""
        return (self.secondary_opts if self.default else self.opts)[0], str(self.help)


class _Argument(click.Argument):
    def get_usage_pieces(self, ctx: click.Context) -> list[str]:
        word = f"{self.metavar}{'...' * (self.nargs < 0)}"
        return [word if self.required else f"[{word}]"]
