"""What a dataset is, told from its manifest alone."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from gridwright.views.reader import Results

_ARGUMENTS = ("board", "boards", "count", "inputs", "grid")
"""The settings that a command takes without a flag."""
_SEPARATORS = {"steps": ":", "clues": ":", "rating": ":"}
_REPEATED = ("keep", "against")
_FILE_ONLY = ("mix",)


def description(results: Results) -> dict[str, Any]:
    manifest = results.manifest
    tables = {
        table: manifest.tables[table].model_dump(mode="json")
        | {"rows": results.rows(table), "parts": len(parts)}
        for table, parts in results.parts.items()
    }
    return {
        "job": manifest.job,
        "command": command(results),
        "complete": results.caveat is None,
        "rows": tables.get("data", {}).get("rows", 0),
        "tables": tables,
        "totals": manifest.totals,
    }


def command(results: Results) -> str:
    """Shell text that makes the same dataset again."""
    settings = dict(results.manifest.job)
    out = ["--out", results.name]
    if any(key in settings for key in _FILE_ONLY):
        lines = "".join(f"{key} = {_toml(value)}\n" for key, value in settings.items())
        return f"cat > job.toml <<'END'\n{lines}END\ngridwright run job.toml {shlex.join(out)}"
    words = ["gridwright", *str(settings.pop("kind")).split(".")]
    for key in sorted(settings, key=lambda key: (key not in _ARGUMENTS, key == "part_rows")):
        words += _words(key, settings[key])
    return shlex.join(words + out)


def _words(key: str, value: Any) -> Iterator[str]:
    flag = key.replace("_", "-")
    if isinstance(value, Mapping):  # input files
        value = value.get("names", [])
    items = value if isinstance(value, list) else [value]
    texts = ["=".join(map(str, item)) if isinstance(item, list) else str(item) for item in items]
    if isinstance(value, bool):
        yield f"--{flag}" if value else f"--no-{flag}"
    elif key in _ARGUMENTS:
        yield from (f"./{text}" if text.startswith("-") and text != "-" else text for text in texts)
    elif key in _REPEATED:
        yield from (word for text in texts for word in (f"--{flag}", text))
    elif value is not None:
        yield from (f"--{flag}", _SEPARATORS.get(key, ",").join(texts))


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value)
