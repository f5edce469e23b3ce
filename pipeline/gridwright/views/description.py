"""What a dataset is, told from its manifest alone."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from gridwright.jobs.registry import settings_class
from gridwright.jobs.sudoku.inputs.memory import IN_MEMORY
from gridwright.views.reader import DatasetReader

LONGEST_WORD = 100_000
"""Linux passes no argument of more than 128 KiB to a command."""
_FROM_MEMORY = re.compile(IN_MEMORY + r"(\w{8})[\w-]*")


def description(reader: DatasetReader) -> dict[str, Any]:
    manifest = reader.manifest
    tables = {
        table: {
            "parts": len(parts),
            "rows": reader.rows(table),
            "columns": [column.model_dump() for column in reader.described_columns(table)],
        }
        for table, parts in reader.parts.items()
    }
    return {
        "job": manifest.job,
        "command": command(reader),
        "complete": reader.caveat is None,
        "rows": tables.get("data", {}).get("rows", 0),
        "tables": tables,
        "totals": manifest.totals,
    }


def command(reader: DatasetReader) -> str:
    """Shell text that makes the same dataset again."""
    return _command(reader.manifest.job, reader.name)


def recipe(*readers: DatasetReader, names: Sequence[str] = ()) -> str:
    """The commands that made these datasets and those that they read, for others to see.

    It gives no path of the author's machine, but only the last name of each.
    """
    named = zip(readers, names or [reader.name for reader in readers], strict=True)
    lines = (line for reader, name in named for line in _commands(reader.manifest.job, name))
    return "\n".join(dict.fromkeys(lines))


def _commands(job: dict[str, Any], name: str) -> Iterator[str]:
    inputs = _inputs(job)
    for found in inputs.values():
        for earlier, its_job in found.get("made_by", {}).items():
            yield from _commands(its_job, _public(earlier))
    public = {key: {"names": list(map(_public, found["names"]))} for key, found in inputs.items()}
    yield _command(job | public, name)


def without_paths(reader: DatasetReader, text: str) -> str:
    """Text about a job, with its inputs named as in `recipe`."""
    names = {name for found in _inputs(reader.manifest.job).values() for name in found["names"]}
    for name in sorted(names, key=len, reverse=True):
        text = text.replace(name.rstrip("/"), _public(name))
    return text


def _inputs(job: dict[str, Any]) -> dict[str, Any]:
    return {
        key: found for key, found in job.items() if isinstance(found, dict) and "names" in found
    }


def _public(name: str) -> str:
    path = PurePosixPath(name.removeprefix("file://"))
    return path.name if path.is_absolute() or name.startswith(("~", "..")) else name


def _command(stored: dict[str, Any], name: str) -> str:
    """A job's command. A file stands for rows that were given in Python, which have no name."""
    text = _shell_text(stored, name)
    files = dict.fromkeys(f"rows-{digits}.parquet" for digits in _FROM_MEMORY.findall(text))
    notes = (f"# First save the rows that were given in Python as {file}.\n" for file in files)
    return "".join(notes) + _FROM_MEMORY.sub(r"rows-\1.parquet", text)


def _shell_text(stored: dict[str, Any], name: str) -> str:
    declared, out = settings_class(stored["kind"]).declared(), ["--out", name]
    given = [setting for key, setting in declared.items() if key in stored]
    is_long = any(len(str(value)) > LONGEST_WORD for value in stored.values())
    if is_long or not all(setting.flag for setting in given):
        lines = "".join(f"{key} = {_toml(value)}\n" for key, value in stored.items())
        return f"cat > job.toml <<'END'\n{lines}END\ngridwright run job.toml {shlex.join(out)}"
    given.sort(key=lambda setting: (not setting.is_positional, setting.name == "part_rows"))
    words = (word for setting in given for word in setting.words(stored[setting.name]))
    return shlex.join(["gridwright", *stored["kind"].split("."), *words, *out])


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value)
