"""Finding the grid in what a model wrote."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridwright import sudoku
from gridwright.formats.puzzles.answers import find_answer
from gridwright_solvers.sudoku.shapes import from_text, shape_of_size, shifted_grid, to_text

PUZZLE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
RIGHT = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"
WRONG = RIGHT[:2] + "1" + RIGHT[3:]


def rows(grid):
    size = round(len(grid) ** 0.5)
    return [[cell or "." for cell in row] for row in from_text(grid).reshape(size, -1).tolist()]


def drawn(grid, line="{cells}", between=" ", rule=""):
    texts = (between.join(map(str, row)) for row in rows(grid))
    return f"\n{rule}".join(line.format(n=n, cells=cells) for n, cells in enumerate(texts, 1))


def boxed(grid):
    lines = [" │ ".join(" ".join(map(str, r[at : at + 3])) for at in (0, 3, 6)) for r in rows(grid)]
    return "\n------+-------+------\n".join("\n".join(lines[at : at + 3]) for at in (0, 3, 6))


def numbered(grid):
    numbers = " | ".join(map(str, range(1, len(rows(grid)) + 1)))
    return f"| | {numbers} |\n|:-:|---|\n" + drawn(grid, "| **{n}** | {cells} |", " | ")


LAYOUTS = {
    "line": lambda grid: grid,
    "sentence": lambda grid: f"The solution of puzzle 3 (9x9) is {grid}.",
    "chinese": lambda grid: f"答案是{grid}。",
    "bold": lambda grid: f"**Answer:** `{grid}`",
    "rows": drawn,
    "fenced": lambda grid: f"Here are all 81 cells:\n```text\n{drawn(grid)}\n```\n1. Done.",
    "windows": lambda grid: f"So:\r\n{drawn(grid, between=', ')}.".replace("\n", "\r\n"),
    "labelled": lambda grid: drawn(grid, "- **Row {n}:** {cells} (checked)"),
    "listed": lambda grid: drawn(grid, "{n}. {cells}"),
    "labels in a line": lambda grid: drawn(grid, "R{n}: {cells};").replace("\n", " "),
    "markdown": numbered,
    "remarked": lambda grid: f"{numbered(grid)}\n\nIts top is {drawn(grid).splitlines()[0]}, say.",
    "from zero": lambda grid: (
        "So:\n" + "\n".join(f"{n} | {row}" for n, row in enumerate(drawn(grid).splitlines()))
    ),
    "tagged": lambda grid: f"<answer>{grid}</answer> is in <answer></answer> or <answer> tags.",
    "spaced latex": lambda grid: "So $" + drawn(grid, r"{cells} \\[2pt]", r"\,") + "$",
    "ruled": lambda grid: drawn(grid, "| {cells} |", " | ", "+---+---+\n"),
    "json": lambda grid: json.dumps({"size": 9, "solution": rows(grid)}, indent=2),
    "escaped": lambda grid: json.dumps({"answer": drawn(grid)}),
    "numpy": lambda grid: f"I get {np.array(rows(grid), np.uint8)!r}",
    "floats": lambda grid: f"I get {np.array(rows(grid), float)}",
    "latex": lambda grid: (
        r"\[\boxed{\begin{array}{|*9c|}\hline "
        + drawn(grid, r"{cells} \\ \hline", " & ")
        + r"\end{array}}\]"
    ),
    "html": lambda grid: drawn(grid, '<tr><td width="20">{cells}</td></tr>', "</td><td>"),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("size", [4, 6, 9, 16])
def test_layouts(layout, size):
    grid = shifted_grid(shape_of_size(size))[::-1]
    text, puzzle = to_text(grid), to_text(grid * (np.arange(size * size) % 3 == 0))
    assert find_answer(layout(text), puzzle, size) == text
    assert find_answer(f"Given:\n{drawn(puzzle)}\nwe get:\n{layout(text)}", puzzle, size) == text


TRANSPOSED = to_text(from_text(RIGHT).reshape(9, 9).T)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"{boxed(PUZZLE)}\n\n{boxed(RIGHT)}", RIGHT),
        (f"{boxed(RIGHT)}\n\n{boxed(WRONG)}", WRONG),
        (f"{RIGHT}\nNo, wait:\n{drawn(WRONG)}", WRONG),
        (f"{drawn(WRONG)}\nNo, wait: {RIGHT}", RIGHT),
        (f"{RIGHT} solves {PUZZLE}", RIGHT),
        (f"{RIGHT}\nCheck:\n{drawn(TRANSPOSED, 'Column {n}: {cells}')}", RIGHT),
        (f"<answer>{WRONG}</answer> or {RIGHT}", WRONG),
        (f"<think>{RIGHT}</think> I give up.", None),
        (f"<think>Perhaps {RIGHT}, or", None),
        (f"I got as far as\n{boxed(PUZZLE)}", PUZZLE),
        (f"I got as far as {PUZZLE.replace('.', '0')}.", PUZZLE),
        (f"From {PUZZLE.replace('.', '0')} I got\n{drawn('.' + RIGHT[1:])}", "." + RIGHT[1:]),
        (f"{drawn(TRANSPOSED)}\nNo, wait: {RIGHT}", RIGHT),
        (f"{RIGHT}\nNo, wait: 1{RIGHT[1:]}", "1" + RIGHT[1:]),
        (f"{RIGHT} <answer>{RIGHT[:40]}", None),
        ("", None),
        ("I cannot solve this.", None),
        (RIGHT[:-1], None),
        (f"It is {RIGHT}1", None),
        (f"It is x{RIGHT}", None),
        (drawn(RIGHT)[:-18], None),
        (drawn(RIGHT) + "\n" + drawn(RIGHT)[:17], None),
        (drawn(RIGHT, "{cells} 1"), None),
    ],
)
def test_which_grid_counts(text, found):
    assert find_answer(text, PUZZLE, 9) == found


@pytest.mark.parametrize("size", [4, 6, 9])
def test_a_model_s_check_of_its_answer_is_not_graded(size):
    shape = shape_of_size(size)
    for puzzle, solution in zip(*sudoku.generate(20, seed=1, size=size), strict=True):
        grid = solution.reshape(size, size)
        boxes = [
            grid[row : row + shape.box_rows, col : col + shape.box_cols].ravel()
            for row in range(0, size, shape.box_rows)
            for col in range(0, size, shape.box_cols)
        ]
        for units in grid.T, np.array(boxes), np.sort(grid):
            check = drawn(to_text(units.ravel()), "Unit {n}: {cells} ✓", ", ")
            text = f"{drawn(to_text(solution))}\nLet me check.\n{check}"
            assert find_answer(text, to_text(puzzle), size) == to_text(solution)


@settings(max_examples=100, derandomize=True)
@given(st.text("0123456789.\n |<>\\r{}[]²é", max_size=200))
def test_any_text_may_come_before_the_answer(noise):
    assert find_answer(f"{noise}\nSo it is:\n{drawn(RIGHT)}", PUZZLE, 9) == RIGHT
