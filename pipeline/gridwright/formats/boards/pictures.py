"""Pictures of a board, with a character, a pixel or an array's element for each cell.

Which of them are holes is either said by the user, as the `mark`, or follows a rule that the
manual states. Where people's habits differ, the picture is refused until the mark is given.
"""

import io
import re
import warnings
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import MOST_CELLS_WITH_HOLES

BLANK = " "
CROSSES = {"#", "x", "X"}
MOST_MARKS = 4
MOST_GREY = 0.2
"""The share of pixels that may be neither dark nor light, as on a smoothed outline."""

_IMAGE_FORMATS = ["PNG", "GIF", "BMP", "JPEG", "PPM", "TIFF", "WEBP"]


class HolePicture(NamedTuple):
    is_hole: NDArray[np.bool_]
    form: str  # how it was understood, in words


def from_array(array: NDArray[Any], mark: str | None) -> HolePicture:
    if array.dtype == np.bool_ and mark in (None, "true", "false"):
        return HolePicture(array ^ (mark == "false"), f"an array, with {mark or 'true'} for a hole")
    if array.dtype.kind in "iuf" and mark in ("0", "1") and np.isin(array, (0, 1)).all():
        return HolePicture(array == int(mark), f"an array, with {mark} for a hole")
    raise BadInput(
        "An array must be boolean, and true at the holes. After the name of a file, write :false "
        "if it is false at the holes, or :0 or :1 if it holds those numbers."
    )


def load_array(content: bytes) -> NDArray[Any]:
    try:
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except (ValueError, MemoryError, OverflowError) as error:
        raise BadInput(f"It is not a sound array of NumPy's: {error}.") from None


def open_image(content: bytes) -> Any:
    """None unless the content is an image."""
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_IMAGE_FORMATS)
            if image.width * image.height > MOST_CELLS_WITH_HOLES:
                raise ValueError(f"it has more than {MOST_CELLS_WITH_HOLES:,} pixels")
            image.load()
    except UnidentifiedImageError:
        return None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise BadInput(f"The image cannot be read: {error}.") from None
    return image


def from_image(image: Any, mark: str | None) -> HolePicture:
    """The image is read as it looks on white paper."""
    from PIL import Image, ImageOps

    if mark not in (None, "black", "white"):
        raise BadInput(f"The holes of an image are black or white, not {mark!r}.")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # 16 bits
        shades = np.asarray(image) >> 8
    else:
        paper = Image.new("RGBA", image.size, "white")
        shades = np.asarray(Image.alpha_composite(paper, image.convert("RGBA")).convert("L"))
    is_dark = shades < 128
    is_grey = np.mean((shades > 96) & (shades < 160)) > MOST_GREY
    if is_grey or (is_dark.all() == is_dark.any() and np.ptp(shades) > 0):
        raise BadInput("The image is not clearly black and white. Raise its contrast.")
    return HolePicture(is_dark ^ (mark == "white"), f"an image, with {mark or 'black'} for a hole")


def from_text(text: str, mark: str | None, sides: tuple[int, ...] | None) -> HolePicture:
    """Blanks at the edges count as far as they make the picture fit `sides`."""
    lines = text.replace("\xa0", BLANK).splitlines()
    drawn = [line for line in lines if line.strip()]
    parting = next((each for each in ",;\t" if all(each in line for line in drawn)), None)
    if parting:
        lines = [
            "".join(cell.strip(' "') or BLANK for cell in line.split(parting)) for line in lines
        ]
    marks = Counter("".join("".join(lines).split()))
    if len(marks) > MOST_MARKS:
        raise BadInput(f"It has {len(marks)} different characters, too many for a picture.")
    packed = ["".join(line.split()) for line in lines if line.strip()]
    layouts = _layouts(lines, may_be_spaced=not parting)
    has_gaps = bool((layouts[0] == BLANK).any())
    hole = _hole_mark(marks, mark, has_gaps)
    if hole != BLANK and len(marks) > 1:  # then blanks only set the marks apart
        if len(widths := {len(row) for row in packed}) > 1:
            raise BadInput(f"Its rows differ in length, from {min(widths)} to {max(widths)}.")
        layouts = [_grid(packed, widths.pop())]
    cells = next((layout for layout in layouts if layout.shape == sides), layouts[0])
    shown = "a blank" if hole == BLANK else hole
    return HolePicture(cells == hole, f"a picture, with {shown} for a hole")


def _hole_mark(marks: Counter[str], mark: str | None, has_gaps: bool) -> str:
    if mark and (mark in marks or mark == "blank"):
        return BLANK if mark == "blank" else mark
    others = marks.keys() - {"."}
    if mark is None and "." in marks and len(others) <= 1 and others <= CROSSES:
        return min(others, default=BLANK)
    # Beside the character of the squares, only a start or an end may be marked.
    are_ends = all(times == 1 and each != "0" for each, times in marks.most_common()[1:])
    if mark is None and has_gaps and are_ends and not marks.keys() & {*CROSSES, "."}:
        return BLANK
    choices = " or ".join(f":{each}" for each in sorted(marks) + ["blank"] * has_gaps)
    raise BadInput(f"Say which character is a hole, by writing {choices} after the file's name.")


def _layouts(lines: list[str], may_be_spaced: bool) -> list[NDArray[np.str_]]:
    """The grids that lines with significant blanks could be, the likeliest first."""
    full = [at for at, line in enumerate(lines) if line.strip()]
    is_spaced = may_be_spaced and not any(line[1::2].strip() for line in lines)
    layouts = []
    for rows in [[line[::2] for line in lines]] * is_spaced + [lines]:
        widths = max(len(row.rstrip()) for row in rows), max(map(len, rows))
        for part in rows[full[0] : full[-1] + 1], rows[: full[-1] + 1], rows:
            layouts += [_grid(part, width) for width in dict.fromkeys(widths)]
    return layouts


def _grid(rows: list[str], width: int) -> NDArray[np.str_]:
    if len(rows) * width > MOST_CELLS_WITH_HOLES:
        raise BadInput(f"It has more than {MOST_CELLS_WITH_HOLES:,} cells.")
    return np.array([row.ljust(width) for row in rows], f"U{width}").view("U1").reshape(-1, width)


def is_picture(text: str) -> bool:
    """Whether text is drawn and not listed. Squares have digits, and not only lone 0s and 1s."""
    if not re.search(r"\d", text):
        return not re.search(r"[^\W_xXoO]{3}", text)  # a word
    if re.search(r"[2-9a-zA-Z\[(]", text):
        return False
    if re.fullmatch(r"[01\s,;\"]*", text):
        numbers = re.findall(r"\d+", text)
        is_table = len(numbers) > 8 and all(len(number) == 1 for number in numbers)
        return is_table or (numbers == text.split() and any(len(each) > 3 for each in numbers))
    return True
