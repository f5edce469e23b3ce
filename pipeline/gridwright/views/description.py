"""What a dataset is, told from its manifest alone."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from gridwright.views.reader import DatasetReader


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
    stored, out = reader.manifest.job, ["--out", reader.name]
    given = [setting for name, setting in reader.settings.declared().items() if name in stored]
    if not all(setting.flag for setting in given):
        lines = "".join(f"{key} = {_toml(value)}\n" for key, value in stored.items())
        return f"cat > job.toml <<'END'\n{lines}END\ngridwright run job.toml {shlex.join(out)}"
    given.sort(key=lambda setting: (not setting.is_positional, setting.name == "part_rows"))
    words = (word for setting in given for word in setting.words(stored[setting.name]))
    return shlex.join(["gridwright", *reader.kind.split("."), *words, *out])


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value)
