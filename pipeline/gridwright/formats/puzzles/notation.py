"""One puzzle as people write it, turned into our notation: one line, `.` for a blank."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from math import isqrt
from typing import Any, NamedTuple

from gridwright_solvers.errors import BadInput
from gridwright_solvers.sudoku.shapes import BLANK, SYMBOLS, alphabets

Sizes = tuple[int, ...]
USUAL_SIZES: Sizes = (4, 6, 9, 16, 25)
"""Any other size must be asked for, or a 9×9 line cut to 64 characters would pass for an 8×8."""

BLANKS = ".0_*xX-"
LONGEST_PUZZLE = 50_000
"""Characters: room for 81×81 numbers with generous separators."""
PENCIL_MARKS = (
    "pencil marks are taken only by the command sudoku solve; "
    "give the clues alone, with . for every other cell"
)

_LOOKALIKES = str.maketrans("–—−·•‘’“”", "---..''\"\"")  # noqa: RUF001
_SEPARATORS = re.compile(r"""[\s,;|/\[\](){}"']+""")
_BRACKETED = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_CLEAN = re.compile(r"[1-9.]{81}|[0-9]{81}")
_SCIENTIFIC = re.compile(r"\d([.,]\d+)?[eE]\+?\d{2,3}")
_NUMBER = re.compile(r"(?:\*\*(?=\d+\*\*))?([0-9]{1,2})(\.0*)?([eE]\+?00?|\*\*)?")  # or bold
_BLANK_WORD = re.compile(
    r"[._*xX-]{0,2}|-1(\.0*)?([eE]\+00)?|"
    r"(?i:(np\.)?nan|<?na>?|none|null|nil|nothing|missing|undefined)"
)
_CANDIDATES = re.compile(r"u?1?2?3?4?5?6?7?8?9?|[.0]")
_GRID_IN_PROSE = re.compile(r"""(?:[\d._*?](?:\\n|[\s,;|+\[\]"'-]){0,60}+){60,}""")


class Malformed(BadInput):
    """Text that is not a puzzle. The message is the reason."""


class NoPuzzle(Malformed):
    """Text that is nothing like a puzzle, and so may have been meant as something else."""


class Puzzle(NamedTuple):
    text: str
    size: int
    alphabet: str
    """The characters in which the digits 1 to `size` were written; empty if in numbers."""


@lru_cache(maxsize=256)
def parse_puzzle(text: str, sizes: Sizes = USUAL_SIZES) -> Puzzle:
    """Read digits, letters or separated numbers, with any of the usual blanks."""
    if 9 in sizes and _CLEAN.fullmatch(text):
        return Puzzle(text.replace("0", BLANK), 9, SYMBOLS[:9])
    text = plain(text).strip().removeprefix("=").strip("\"' ")  # ="0043" is a spreadsheet's text
    if not text:
        raise Malformed("the puzzle is missing")
    if len(text) > LONGEST_PUZZLE:
        raise Malformed(f"{excerpt(text)} is past the limit of {LONGEST_PUZZLE:,} characters")
    if is_scientific(text):
        raise Malformed(
            f"a spreadsheet turned the puzzle into the number {text}, and its digits are lost; "
            "format the column as text and import the original again"
        )
    size = isqrt(len(cells := _cells(text, sizes)))
    if size not in sizes or size * size != len(cells):
        raise _wrong_length(text, len(cells), sizes)
    rows = map(words_of, _BRACKETED.findall(text) or re.split("[\n;]", text))
    lengths = list(map(len, words_of(text) if isinstance(cells, str) else rows))
    if len(lengths := list(filter(None, lengths))) == size and all(cells):
        for row in (row for row in range(size) if lengths[row] != size):  # another makes up for it
            raise Malformed(f"row {row + 1} has {lengths[row]} cells, and a row needs {size}")
    return _from_symbols(cells, size) if isinstance(cells, str) else _from_words(cells, size)


def is_puzzle(text: str | None, sizes: Sizes) -> bool:
    try:
        parse_puzzle(text or "", sizes)
    except Malformed:
        return False
    return True


def is_full(text: str | None, sizes: Sizes) -> bool:
    """Whether the text is a grid with no blanks."""
    return is_puzzle(text, sizes) and BLANK not in parse_puzzle(text, sizes).text


def completes(grid: str, puzzle: str, sizes: Sizes) -> bool:
    """Whether `grid` is full and has every clue of `puzzle`. It may still break the rules."""
    if not (is_full(grid, sizes) and is_puzzle(puzzle, sizes)):
        return False
    digits, clues = (parse_puzzle(text, sizes).text for text in (grid, puzzle))
    pairs = zip(digits, clues, strict=False)
    return len(digits) == len(clues) and all(clue in (digit, BLANK) for digit, clue in pairs)


def without_numbers(text: str) -> str:
    """The same for `Puzzle 9` and `Puzzle 10`."""
    return re.sub(r"\d+", "0", text)


def is_meant_as_puzzle(text: str, sizes: Sizes) -> bool:
    """Whether the text is a puzzle, or what a typing slip or a spreadsheet has left of one."""
    text = text.strip()
    if len(text) < 16:
        return is_scientific(text)
    usual = sum(map(text.count, BLANKS + "123456789+"))
    if usual >= 30 and (usual > 0.8 * len(text) or (len(text) == 81 and " " not in text)):
        return True
    return is_scientific(text) or is_puzzle(text, sizes)


def seems_to_hold_puzzle(text: str) -> bool:
    """Whether some stretch of a text has a puzzle's share of digits and of blanks."""
    text = re.sub(r"(?m)^\D*$|(?<=[^\d.]\d)\.0+\b", "", text)  # rules, and the ends of floats
    stretches = _GRID_IN_PROSE.findall(re.sub(r"\b(null|None)\b|\| (?= +\|)", BLANK, text))
    counts = ([len(re.findall(kind, s)) for kind in ("[0._*?]", "[1-9]")] for s in stretches)
    return any(blanks > 20 and blanks * 4 > digits > 10 for blanks, digits in counts)


def are_pencil_marks(words: Sequence[str]) -> bool:
    """Whether the words are cells of a 9×9 grid, several of which list their candidates."""
    several = sum(len(word.lstrip("u")) > 1 for word in words)
    return several * 9 > len(words) and all(map(_CANDIDATES.fullmatch, words))


def is_one_grid(array: Any, sizes: Sizes = USUAL_SIZES) -> bool:
    """Whether an array is the rows of one puzzle. Sixteen 4×4 puzzles have no digit above 4."""
    may_be_small = array.shape == (16, 16) and 4 in sizes and array.dtype.kind not in "SUO"
    return bool((array > 4).any() if may_be_small else array.shape in [(n, n) for n in sizes])


def is_scientific(text: str) -> bool:
    return _SCIENTIFIC.fullmatch(text) is not None and int(re.split("[eE]", text)[1]) >= 15


def is_cell(word: str) -> bool:
    """Whether a word could stand for one square."""
    return _digit(word) is not None or (len(word) == 1 and (word.isalpha() or word == "?"))


def is_blank(word: str) -> bool:
    return _digit(word) == 0


def bare(cell: str) -> str:
    """The same for `7` and `7.0`: pandas writes floats only in the columns that have gaps."""
    return str(_digit(cell) or cell)


@lru_cache(maxsize=1024)
def _digit(word: str) -> int | None:
    number = _NUMBER.fullmatch(word)
    return int(number[1]) if number else 0 if _BLANK_WORD.fullmatch(word) else None


def plain(text: str) -> str:
    """Undo what word processors do: an ellipsis for three dots, long dashes, wide digits."""
    text = re.sub(r"(?<![eE])\+(?=[1-9])", "", text) if "+" in text else text  # HoDoKu's mark
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)


def words_of(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 100 else text[:97] + "...")


def _cells(text: str, sizes: Sizes) -> str | list[str]:
    """The squares: a string where each is one character, else a list of words."""
    if len(words := words_of(text)) == 81 and are_pencil_marks(words):
        raise Malformed(PENCIL_MARKS)
    for delimiter in ",;\t ":
        if isqrt(count := text.count(delimiter) + 1) in sizes and isqrt(count) ** 2 == count:
            fields = [field.strip(" \n[](){}\"'") for field in text.split(delimiter)]
            if sum(map(is_cell, fields)) > 0.9 * count and (delimiter != " " or all(fields)):
                return fields
    are_cells = sum(map(is_cell, words)) > 0.9 * len(words)
    return words if are_cells and (len(words) > 12 or "-1" in words) else "".join(words)


def _from_words(words: Sequence[str], size: int) -> Puzzle:
    digits, symbols = [_digit(word) or 0 for word in words], ""
    for position, word in enumerate(words):
        is_symbol = len(word) == 1 and size <= len(SYMBOLS)
        if digits[position] > size or (_digit(word) is None and not is_symbol):
            raise Malformed(_stranger(word, position, size))
        blank = "0" if word[:1] == "0" else BLANK
        symbols += word if is_symbol else (blank + SYMBOLS)[digits[position] :][:1]
    if size > len(SYMBOLS):
        return Puzzle(" ".join(str(digit or BLANK) for digit in digits), size, "")
    puzzle = _from_symbols(symbols, size)
    return puzzle._replace(alphabet="") if max(digits) > 9 else puzzle


def _from_symbols(symbols: str, size: int) -> Puzzle:
    if size > len(SYMBOLS):
        raise Malformed(f"a {size}×{size} puzzle must be written as separated numbers")
    if re.search("[A-Z]", symbols):
        symbols = symbols.replace("x", BLANK)  # among capitals, where X may be a digit
    if not set(symbols) & set(BLANKS if size <= 9 else "._*-"):  # else it is a lost character
        symbols = symbols.replace("?", BLANK)
    has_both = 0 < symbols.count("0") <= size <= 9 and set(symbols) & set(BLANKS) != {"0"}
    if has_both and str(size) not in symbols:
        raise Malformed(f"it has 0, blanks and no {size}; if its digits run from 0, add 1 to each")
    capitals = symbols.upper() if symbols.isascii() else symbols
    alphabet = _alphabet(capitals, size)
    ours = dict.fromkeys(BLANKS, BLANK) | dict(zip(alphabet, SYMBOLS, strict=False))
    if strangers := set(capitals) - ours.keys():
        if len(strangers) > 2 and re.fullmatch(r"([^\W\d]|[.0*-])+", capitals):
            raise Malformed("it is written in the letters of a word; put a digit for each letter")
        position = min(map(capitals.index, strangers))
        raise Malformed(_stranger(symbols[position], position, size))
    return Puzzle(capitals.translate(str.maketrans(ours)), size, alphabet)


def _alphabet(symbols: str, size: int) -> str:
    """The alphabet that explains most of the symbols."""
    ours, *others = alphabets(size)
    has_blanks = symbols.count("0") <= size or any(blank in symbols for blank in "._*-")
    zero_is_a_digit = size > 9 and "0" in symbols and ours[-1] not in symbols and has_blanks
    # Zero stands in for the last digit, so that the others mean the same with or without it.
    candidates = [ours[:-1] + "0" if zero_is_a_digit else ours]
    candidates += [alphabet for alphabet in others if alphabet[0] == "A"]
    return max(candidates, key=lambda alphabet: sum(map(symbols.count, set(alphabet) - {"X"})))


def _stranger(word: str, position: int, size: int) -> str:
    row, col = divmod(position, size)
    return f"{excerpt(word)} at r{row + 1}c{col + 1} is not a digit of a {size}×{size} puzzle"


def _wrong_length(text: str, cells: int, sizes: Sizes) -> Malformed:
    if cells == 9**3 or (cells > 90 and len(_BRACKETED.findall(text)) in range(30, 82)):
        return Malformed(f"it has several digits for a cell, and {PENCIL_MARKS}")
    if cells > 81 and re.search("[a-z]{2}", text) and seems_to_hold_puzzle(text):
        return Malformed(f"in {excerpt(text)}, a puzzle lies within other text; give it alone")
    if sum(map(text.count, BLANKS + "123456789")) * 3 < cells < 200 or cells < 12:
        return NoPuzzle(f"{excerpt(text)} is not a puzzle")
    size = min(sizes, key=lambda size: abs(size - cells**0.5) * (1 if size == 9 else 2))
    reason = f"{excerpt(text)} has {cells} cells, and a {size}×{size} puzzle has {size * size}"
    if text.isdigit() and text[0] != "0" and size * size * 0.6 < cells < size * size:
        reason += "; a spreadsheet may have dropped its leading zeros"
    elif (side := cells**0.5) in (8, 10, 12, 14, 15, 20, 36, 49) and sizes == USUAL_SIZES:
        reason += f"; if it is {side:.0f}×{side:.0f}, give the shape of its boxes with --box"
    return Malformed(reason)
