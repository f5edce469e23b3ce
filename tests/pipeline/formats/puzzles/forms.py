"""The ways in which people and programs write one puzzle as text."""

import json
from functools import partial
from pprint import pformat

import numpy as np
import pandas as pd

from tests.oracles.puzzle_files import numbers_of, rows_of
from tests.pipeline.formats.puzzles.samples import block, bordered, nested, sheet, zeros

NUMBERS, LETTERS = "123456789", "ABCDEFGHI"


def listed(outer, row, puzzle, blank="0", comma=", ", between=",\n  "):
    """`outer` and `row` have a % where their content goes."""
    cells = ([blank if cell == "." else cell for cell in line] for line in rows_of(puzzle))
    return outer.replace("%", between.join(row.replace("%", comma.join(line)) for line in cells))


def labelled(top, side, puzzle, pattern="{}  {}", between=" ", foot=False):
    rows = [
        pattern.format(*pair) for pair in zip(side, map(between.join, rows_of(puzzle)), strict=True)
    ]
    heading = [pattern.format(" ", between.join(top))] if top else []
    return "\n".join(rows + heading if foot else heading + rows)


def markdown(header, puzzle, side=None, rule="---"):
    rows = [list(row.replace(".", " ")) for row in rows_of(puzzle)]
    rows = [list(header), *rows] if header else rows
    if side:
        rows = [[label, *row] for label, row in zip([" ", *side], rows, strict=True)]
    rows.insert(1, [rule] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def quoted(puzzle):
    return [list(row) for row in rows_of(puzzle)]


LITERALS = {
    "Python": partial(listed, "board = [\n  %,\n]", "[%]"),
    "Python, on one line": lambda p: f"b = {nested(p)}",
    "Python, with None": lambda p: pformat(sheet(p)),
    "Python, with None on one line": lambda p: str(sheet(p)),
    "Python, with comments": partial(
        listed, "grid = [  # mine\n%\n]", "[%],  # row 1 (a)", between="\n"
    ),
    "Python tuples": partial(listed, "GRID = (\n  %\n)", "(%)", blank="-1"),
    "Python characters": lambda p: "board = " + pformat(quoted(p)),
    "Python, empty characters": lambda p: "board = " + pformat(quoted(p)).replace(".", ""),
    "Python rows": lambda p: f"rows = {rows_of(p)}",
    "Python rows on lines": lambda p: "rows = " + json.dumps(rows_of(zeros(p)), indent=4),
    "Python, flat": lambda p: "cells = " + pformat(numbers_of(p), compact=True),
    "Python, a number a line": lambda p: "board = " + json.dumps(nested(p), indent=1),
    "Python dictionary": lambda p: pformat({"id": 7, "puzzle": nested(p)}),
    "Python string": lambda p: f'puzzle = "{p}"',
    "Python call": partial(listed, "def main():\n  solve([%])\n  print(board[0][0])", "[%]"),
    "Python, row by row": lambda p: "\n".join(f"board.append({row})" for row in nested(p)),
    "Python, by index": lambda p: "\n".join(f"b[{n}] = {row}" for n, row in enumerate(nested(p))),
    "NumPy": lambda p: repr(np.array(nested(p), np.int8)),
    "NumPy, printed": lambda p: str(np.array(nested(p))),
    "NumPy floats": lambda p: str(np.array(sheet(p), float)),
    "NumPy, flat": lambda p: str(np.array(numbers_of(p))),
    "NumPy scalars": lambda p: str([list(row) for row in np.array(nested(p))]),
    "C": partial(
        listed, "#define N 9\nint main() {\n  int g[N][N] = { % };\n  return 0;\n}", "{ % }"
    ),
    "C, flat": partial(listed, "/* mine */\nint g[81] = {\n  %\n};", "%"),
    "Java": partial(listed, "int[][] board = new int[][] {\n  %\n};", "new int[] {%}"),
    "Kotlin": partial(listed, "val grid = arrayOf(\n  %\n)", "intArrayOf(%)"),
    "JavaScript": partial(listed, "const board = [%];", "[%]", blank="null"),
    "Go": partial(listed, "board := [9][9]int{\n  %,\n}", "{%}"),
    "Rust": partial(listed, "let g: Vec<Vec<u8>> = vec![\n  %\n];", "vec![%]"),
    "Ruby": partial(listed, "grid = [%]", "[%]", blank="nil"),
    "Haskell": partial(listed, "grid :: [[Int]]\ngrid =\n  [ %\n  ]", "[%]", between="\n  , "),
    "Lisp": partial(listed, "(defparameter *grid*\n  '(%))", "(%)", comma=" ", between="\n    "),
    "Prolog": partial(listed, "problem(1, [%]).", "[%]", blank="_", comma=","),
    "Mathematica": partial(listed, "{%}", "{%}", between=", "),
    "MATLAB": partial(listed, "A = [%];", "%", blank="NaN", comma=" ", between=";\n  "),
    "MATLAB, on one line": partial(listed, "A = [%];", "%", comma=" ", between="; "),
    "MATLAB, continued": partial(listed, "A = [%];", "%", between="; ...\n  "),
    "MiniZinc": partial(listed, "start = [|\n  % |];", "%", blank="_", between=" |\n  "),
    "R": partial(listed, "m <- matrix(c(\n  %), nrow = 9, byrow = TRUE)", "%", blank="NA"),
    "YAML": partial(listed, "grid:\n  %", "- [%]", between="\n  "),
}
DRAWINGS = {
    "rows": lambda p: "\n".join(rows_of(p)),
    "question marks": lambda p: "\n".join(map(" ".join, rows_of(p.replace(".", "?")))),
    "minus one": partial(listed, "%", "%", blank="-1", comma=",", between="\n"),
    "NaN": partial(listed, "%", "%", blank="NaN", comma="\t", between="\n"),
    "borders": bordered,
    "HoDoKu's rows": lambda p: "\n".join(rows_of(p)).replace("3", "+3"),
    "numbered": partial(labelled, NUMBERS, NUMBERS),
    "numbered from 0": partial(labelled, "012345678", "012345678", pattern="{} | {}"),
    "lettered": partial(labelled, NUMBERS, LETTERS, pattern="{}|{}|", between=""),
    "like a chessboard": partial(labelled, LETTERS.lower(), NUMBERS[::-1], foot=True),
    "named rows": partial(labelled, "", NUMBERS, pattern="Row {}: {}"),
    "listed rows": partial(labelled, "", NUMBERS, pattern="{}. {}", between=""),
    "r and c": partial(labelled, [f"c{n}" for n in NUMBERS], [f"r{n}" for n in NUMBERS]),
    "pandas": lambda p: pd.DataFrame(nested(p)).to_string(),
    "pandas CSV": lambda p: pd.DataFrame(nested(p)).to_csv().strip(),
    "pandas CSV with gaps": lambda p: (
        pd.DataFrame(sheet(p), [*NUMBERS], [*NUMBERS]).to_csv().strip()
    ),
    "pandas CSV, no header": lambda p: pd.DataFrame(sheet(p)).to_csv(header=False).strip(),
    "Markdown": partial(markdown, None),
    "Markdown, empty header": partial(markdown, " " * 9, rule=":-:"),
    "Markdown, numbered": partial(markdown, NUMBERS),
    "Markdown, labelled": partial(markdown, NUMBERS, side=LETTERS),
    "Markdown, in bold": partial(
        markdown, [f"C{n}" for n in NUMBERS], side=[f"**R{n}**" for n in NUMBERS]
    ),
    "LaTeX": partial(
        listed, "\\begin{tabular}{|c|c|}\n%\n\\end{tabular}", "% \\\\", comma=" & ", between="\n"
    ),
    "block": lambda p: block(p).rstrip("\n"),
}
LINES = {
    "line": str,
    "line with question marks": lambda p: p.replace(".", "?"),
    "line with minus one": partial(listed, "%", "%", blank="-1", comma=" ", between=" "),
    "HoDoKu": lambda p: ":0000:x:" + p.replace("3", "+3") + ":::",
    "JSON": lambda p: json.dumps({"puzzle": nested(p)}),
    "JSON with NaN": lambda p: json.dumps(np.array(sheet(p), float).tolist()),
}
FORMS = LITERALS | DRAWINGS | LINES
