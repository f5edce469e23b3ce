"""`gridwright draw`"""

from gridwright.cli.command import command
from gridwright.cli.output import show
from gridwright.cli.reading import open_reader
from gridwright.views.draw.settings import DrawSettings


@command
def draw(asked: DrawSettings, as_json: bool) -> None:
    from gridwright.views.draw.subjects import draw, is_folder

    reader = open_reader(asked.subject) if is_folder(asked.subject) else None
    show(as_json, {"out": draw(asked, reader).location}, [asked.out])
