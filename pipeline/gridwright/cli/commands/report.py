"""`gridwright report`"""

from gridwright.cli.command import command
from gridwright.cli.output import show
from gridwright.cli.reading import Folder, open_source
from gridwright.settings import option
from gridwright.views.settings import FileSettings
from gridwright_solvers.errors import BadSetting


class ReportSettings(FileSettings, Folder):
    out: str | None = option("FILE", "The page. Default: DIR/report.html, which is replaced.")


@command
def report(asked: ReportSettings, as_json: bool) -> None:
    from gridwright.dataset.folder import REPORT
    from gridwright.storage import is_web
    from gridwright.views.destination import Destination
    from gridwright.views.report.page import report

    reader = open_source(asked.folder)
    if not asked.out and is_web(reader.store.root):
        raise BadSetting("A web server cannot take the report. Add `out`, a file.", "out")
    # The dataset's own report is there to be kept up to date.
    out, force = asked.out or reader.store.location(REPORT), asked.force or not asked.out
    destination = Destination.at(out, force, reader)
    with destination.open() as file:
        file.write(report(reader).encode(errors="replace"))
    content = {"out": destination.location, "complete": not reader.caveat}
    show(as_json, content, [destination.location])
