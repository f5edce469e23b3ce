"""`gridwright export`"""

from gridwright.cli.command import command
from gridwright.cli.output import show
from gridwright.cli.reading import Folder, open_reader
from gridwright.units import counted
from gridwright.views.export.settings import ExportSettings


@command
def export(source: Folder, asked: ExportSettings, as_json: bool) -> None:
    from gridwright.views.export.export import export

    reader = open_reader(source.folder)
    done = export(reader, asked)
    splits = "".join(f", {rows:,} in {name}" for name, rows in done.splits.items())
    line = f"{asked.file}: {counted(done.rows, 'row')} as {done.format}{splits}"
    show(as_json, done._asdict() | {"complete": not reader.caveat}, [line])
