"""`gridwright report`"""

from gridwright.cli.command import command
from gridwright.cli.output import show
from gridwright.cli.reading import Folder, open_source
from gridwright.settings import option
from gridwright.views.settings import FileSettings


class ReportSettings(FileSettings, Folder):
    out: str | None = option("FILE", "The page. Default: DIR/report.html, which is replaced.")


@command
def report(asked: ReportSettings, as_json: bool) -> None:
    from gridwright.views.report.page import write_report

    reader = open_source(asked.folder)
    out = write_report(reader, asked.out, asked.force)
    show(as_json, {"out": out, "complete": not reader.caveat}, [out])
