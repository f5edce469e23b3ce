"""A folder with a black picture of each puzzle, for those who lay out their own pages."""

import logging
import re
from collections import Counter

from gridwright.storage import Store
from gridwright.views.destination import Destination
from gridwright.views.draw.puzzle_picture import BLACK, bare_picture, type_size
from gridwright.views.export.booklet.chapters import chapters_of, with_progress
from gridwright.views.export.paper import DOTS_PER_INCH, SMALLEST_TYPE, UNITS, picture_side
from gridwright.views.export.selection import Selection
from gridwright_solvers.errors import BadInput

log = logging.getLogger("gridwright")

_OURS = re.compile(r"[0-9]{4}-[0-9]+x[0-9]+(-[a-z]+){0,2}\.[a-z]+")


def write_pictures(selection: Selection, folder: Destination) -> dict[str, int]:
    """Write pictures, numbered as in a book of the same selection, in place of any earlier ones."""
    asked, form = selection.asked, str(selection.asked.format)
    side = picture_side(asked.side)
    if form == "png":
        side = round(side / UNITS["px"]) * UNITS["px"] + 1e-6  # matplotlib rounds pixels down
    (folder / f"0001.{form}").require_free()  # refuses a file in the folder's place
    earlier = [name for name in folder.holding(form) if _OURS.fullmatch(name)]
    if earlier and not folder.force:
        raise BadInput(f"{folder.location} has pictures already. Add `force` to replace them.")
    chapters, counts = chapters_of(selection), Counter[str]()
    if min(type_size(chapter.shape, side, BLACK) for chapter in chapters) < SMALLEST_TYPE:
        log.warning(f"Some digits are under {SMALLEST_TYPE} points. To print them, raise `side`.")
    for name in earlier:
        Store.at(folder.location).delete(name)
    entries = [(chapter.level, *entry) for chapter in chapters for entry in chapter.entries]
    for level, number, puzzle in with_progress(entries, "puzzle"):
        kind = f"{puzzle.shape.size}x{puzzle.shape.size}-{level}".rstrip("-")
        counts[kind] += 1
        pictures = {"": puzzle._replace(solution=None), "-solution": puzzle}
        for ending in pictures if asked.solutions else [""]:
            content = bare_picture(pictures[ending], side).render(form, DOTS_PER_INCH)
            (folder / f"{number:04}-{kind}{ending}.{form}").write(content)
    return dict(counts)
