"""Settings are declared once, as the described fields of a record.

    class CorpusSettings(Settings):
        count: Positive = argument("N", "How many puzzles.")
        size: Whole = option("N", "The rows of a grid.", default=9)
        rate: bool = switch("Add each puzzle's rating.")

Flags and their help, the keys of job files, Python's keywords, the command that reproduces a
dataset and the manual's tables of options are all made from such fields.
"""

import difflib
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from gridwright_solvers.errors import BadInput, BadSetting
from gridwright_solvers.numerals import whole_number

Function = TypeVar("Function", bound=Callable[..., Any])

_LARGEST = 2**63 - 1  # pydantic rounds any larger bound in its message

Whole = Annotated[int, BeforeValidator(whole_number), Field(ge=0, le=_LARGEST)]
"""A setting that may be written 1000000, 1_000_000, 1e6 or 1M."""
Positive = Annotated[int, BeforeValidator(whole_number), Field(gt=0, le=_LARGEST)]


class Flag(NamedTuple):
    """How the command line writes a setting."""

    metavar: str = ""
    """What the help calls the value. A switch has none."""
    positional: bool = False
    repeated: bool = False
    once: bool = False
    """Whether a second use is refused, because it would look like an addition to the first."""
    names_files: bool = False
    """Whether the shell may spread the value into several words."""
    takes_dashes: bool = False
    """Whether the value may begin with a dash, and is then no flag."""
    separator: str = ","
    """What stands between the items of a value, unless the flag is repeated."""
    alias: str = ""


def argument(metavar: str, description: str, default: Any = ..., **flag: Any) -> Any:
    """A setting that the command line takes without a flag."""
    return option(metavar, description, default, positional=True, **flag)


def option(metavar: str, description: str, default: Any = None, **flag: Any) -> Any:
    """A setting with a flag. A `default` of `...` makes it required; the rest is `Flag`'s."""
    written = Flag(metavar, **flag)._asdict()
    return Field(default, description=description, json_schema_extra=written)


def switch(description: str, default: bool = False) -> Any:
    """A setting that is true or false. It is described as the choice that is not the default."""
    return option("", description, default)


class Setting(NamedTuple):
    """A declared field, as the front ends see it."""

    name: str
    field: FieldInfo

    @property
    def flag(self) -> Flag | None:
        """None for a setting that only job files and Python can give."""
        written: Any = self.field.json_schema_extra
        return Flag(**written) if written else None

    @property
    def is_positional(self) -> bool:
        return bool(self.flag and self.flag.positional)

    @property
    def flag_name(self) -> str:
        return "--" + self.name.rstrip("_").replace("_", "-")

    @property
    def help(self) -> str:
        """The description, with the choices and the default where the field states them."""
        text, default = str(self.field.description), self.field.default
        if choices := list(_choices(self.field.annotation)):
            text += f" Choices: {', '.join(choices)}."
        if type(default) in (str, int, float) and "Default:" not in text:
            text += f" Default: {default}."
        return text + " Required." * (self.field.is_required() and not self.is_positional)

    def words(self, value: Any) -> list[str]:
        """A value, as a manifest stores it, in the words of a command line."""
        flag = self.flag or Flag()
        if isinstance(value, bool):
            return [self.flag_name if value else f"--no-{self.flag_name[2:]}"]
        if flag.names_files:
            value = [f"./{n}" if n.startswith("-") and n != "-" else n for n in value["names"]]
        items = value if isinstance(value, list) else [value]
        texts = ["=".join(map(str, i)) if isinstance(i, list) else str(i) for i in items]
        if not flag.repeated:
            texts = [flag.separator.join(texts)]
        return texts if flag.positional else [w for text in texts for w in (self.flag_name, text)]


class Settings(BaseModel):
    """A frozen, validated record. Its validator is built on first use, which --help never needs."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        """The settings that users can give, which are the fields that have a description."""
        fields = cls.model_fields.items()
        return {name: Setting(name, field) for name, field in fields if field.description}

    @classmethod
    def parse(cls, given: Mapping[str, Any], other_keys: Iterable[str] = ()) -> Self:
        """The record, or BadInput about the first setting that is wrong. None means not given.

        `other_keys` are suggested too for a misspelt key.
        """
        try:
            return cls.model_validate(
                {key: value for key, value in given.items() if value is not None}
            )
        except ValidationError as failure:
            # A misspelt key is the cause of the missing one that comes with it.
            error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _refusal(cls, error, other_keys)

    def changed(self) -> dict[str, Any]:
        """The settings that are not at their defaults, as JSON."""
        return self.model_dump(mode="json", exclude_defaults=True)


def keywords_of(
    settings: type[Settings], *, without: Iterable[str] = ()
) -> Callable[[Function], Function]:
    """Show the `**settings` of a function as keywords, in its signature and its docstring."""

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        taken = {*signature.parameters, *without}
        others = [setting for name, setting in settings.declared().items() if name not in taken]
        keywords = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=field.default,
                annotation=field.annotation,
            )
            for name, field in others
        ]
        function.__signature__ = signature.replace(parameters=own + keywords)  # type: ignore[attr-defined]
        lines = "".join(f"\n{setting.name}: {setting.help}" for setting in others)
        function.__doc__ = f"{inspect.getdoc(function)}\n{lines}"
        return function

    return describe


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known words, or else all of them."""
    known = sorted(known)
    if close := difflib.get_close_matches(word, known, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Choose from: {', '.join(known)}."


def _refusal(settings: type[Settings], error: Any, other_keys: Iterable[str]) -> BadInput:
    if not error["loc"]:
        return BadInput(str(error.get("ctx", {}).get("error", error["msg"])))
    name, *within = error["loc"]
    key, owner, known = name, "", [*settings.declared(), *other_keys]
    if within and isinstance(within[-1], str):  # a key of a table, or of one in a list
        number = f"entry {within[0] + 1} of " if isinstance(within[0], int) else ""
        key, owner = within[-1], f" in {number}`{name}`"
        known = list(_keys(settings.model_fields[name].annotation))
    subject = f"`{key}`{owner}"
    match error["type"]:
        case "extra_forbidden":
            message = f"There is no setting {subject}. {suggestion(key, known)}"
        case "missing":
            message = f"{subject} needs a value."
        case "value_error":
            reason = str(error["ctx"]["error"])
            message = reason if subject in reason else f"{subject}: {reason}"
        case _:
            message = f"{subject} cannot be {error['input']!r:.80}. {error['msg']}."
    return BadSetting(message, name)


def _choices(annotation: Any) -> Iterator[str]:
    for inner in get_args(annotation):
        yield from [str(inner)] if get_origin(annotation) is Literal else _choices(inner)


def _keys(annotation: Any) -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield from annotation.model_fields
    for inner in get_args(annotation):
        yield from _keys(inner)
