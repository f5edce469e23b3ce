"""Lines in the notation of one particular program."""

import re

from gridwright.formats.puzzles.notation import PENCIL_MARKS, is_puzzle, is_scientific, parse_puzzle
from gridwright.formats.puzzles.rows import Entry
from gridwright_solvers.sudoku.shapes import CLASSIC, from_text

_HODOKU = re.compile(r"\s*:[\w-]+:\w*:([\d.+]+):([\d ]*)(:.*)?")
_TATHAM = re.compile(r"\s*\d+(x\d+|j)[a-z\d]*[:#][a-z\d_,]{12,}\s*")


def from_program(number: int, line: str) -> Entry | None:
    if is_scientific(number_only := line.strip(' ";')):  # a spreadsheet's, with a decimal comma
        return Entry(number, number_only)
    if _TATHAM.fullmatch(line):
        return Entry(number, None, error="it is a game ID of Simon Tatham's Solo; copy it as text")
    puzzle, deleted = hodoku_position(line)
    if not puzzle:
        return None
    if deleted and is_puzzle(puzzle, (9,)) and (effect := _effect(puzzle, deleted)):
        return Entry(number, None, error=f"its deleted candidates {effect}, and {PENCIL_MARKS}")
    return Entry(number, puzzle)


def hodoku_position(line: str) -> tuple[str, list[str]]:
    """The puzzle and the deleted candidates of a line of HoDoKu's library. Empty for any other."""
    library = _HODOKU.fullmatch(line)
    return (library[1], re.findall(r"[1-9]{3}", library[2])) if library else ("", [])


def _effect(puzzle: str, deleted: list[str]) -> str | None:
    """Deleted candidates, each as digit, row and column, may be left out if no solution has one."""
    from gridwright_solvers.sudoku.solving import solve  # loads Numba

    found = solve(from_text(parse_puzzle(puzzle).text)[None], CLASSIC)
    if found.counts[0] > 1:
        return "may rule out some of its solutions"
    for digit, row, col in (map(int, candidate) for candidate in deleted):
        if found.counts[0] and found.first[0, 9 * row + col - 10] == digit:
            return f"leave r{row}c{col} with none that fits"
    return None
