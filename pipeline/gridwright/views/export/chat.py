"""JSON Lines of conversations, on which a language model can be tuned or tested."""

import json
import logging
from typing import IO, Any

from gridwright.jobs.sudoku.columns import ID, LEVEL, SPLIT, STEPS
from gridwright.views.export.selection import Selection
from gridwright.views.export.steps import has_steps, steps_in_words
from gridwright.views.query import sql
from gridwright_solvers.sudoku.shapes import BLANK, Shape, from_text

log = logging.getLogger("gridwright")


def write_chat(selection: Selection, file: IO[bytes]) -> int:
    """Beside its messages, a line has what is needed to grade a model's answer to it."""
    names = [name for name in (ID.name, LEVEL.name) if name in selection.columns]
    names += selection.travelling + [STEPS.name] * has_steps(selection)
    count = 0
    for batch in selection.proper([*map(sql.identifier, names)]):
        if STEPS.name in names:
            batch = batch.drop_columns(STEPS.name).append_column(STEPS.name, steps_in_words(batch))
        for row in batch.to_pylist():
            messages = _messages(row.pop(STEPS.name, ""), row, selection.shape)
            file.write(json.dumps({"messages": messages} | row).encode() + b"\n")
        count += len(batch)
    if SPLIT.name in names and len(splits := selection.distinct(SPLIT.name)) > 1:
        log.warning(
            f"The file mixes the splits {', '.join(map(str, splits)):.200}, and a trainer would "
            "learn them all. Choose one, as with `where` \"split = 'train'\"."
        )
    return count


def _messages(steps: str, row: dict[str, Any], shape: Shape) -> list[dict[str, str]]:
    size = shape.size
    question = (
        f"Solve this {size}x{size} Sudoku, in which {BLANK} marks an empty cell. Each row, each "
        f"column and each box of {shape.box_rows} rows and {shape.box_cols} columns must hold "
        f"every number from 1 to {size} once.\n\n{_drawn(row['puzzle'], size)}"
    )
    answer = f"{steps}\n\nSolution:\n{_drawn(row['solution'], size)}".lstrip()
    return [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]


def _drawn(grid: str, size: int) -> str:
    """With spaces between, so that each cell is a token of its own."""
    rows = from_text(grid).reshape(size, size).tolist()
    return "\n".join(" ".join(str(digit or BLANK) for digit in row) for row in rows)
