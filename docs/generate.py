"""Writes docs/columns.md from the declarations of the columns: python docs/write_columns.py"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from gridwright.dataset.columns import DATA, Column
from gridwright.jobs.knight.compare import stages as compare
from gridwright.jobs.knight.count import listing as count_listing
from gridwright.jobs.knight.count import stages as knight_count
from gridwright.jobs.knight.tour import tables as tour_tables
from gridwright.jobs.registry import parse_job
from gridwright.jobs.sudoku.augment import stages as augment
from gridwright.jobs.sudoku.count import stages as sudoku_count
from gridwright.jobs.sudoku.dedupe import stages as dedupe
from gridwright.jobs.sudoku.search import stages as search

PAGE = Path(__file__).with_name("columns.md")
HEAD = """\
# Columns

`gridwright query DIR` prints the columns of one dataset. The same words are in its manifest and in
the Parquet field metadata; `python docs/write_columns.py` writes this page from the same source.

A type with `?` may be null. Columns carried from an input with `--keep` come last. On a board with
more than two sides, `axis2`, `axis3`, ... follow `col`.
"""

Rows = list[tuple[Column, str]]
"""Each column, with the options that bring it."""


def always(columns: Iterable[Column]) -> Rows:
    return [(column, "") for column in columns]


def by_option(settings: dict[str, object], **options: object) -> Rows:
    """The main table's columns, and those that each option adds."""

    def columns(more: dict[str, object]) -> tuple[Column, ...]:
        return parse_job(settings | more).table.columns

    found = dict(always(columns({})))
    for option, value in options.items():
        implied = {"rate": True} if option == "explain" else {}
        for column in columns({option: value} | implied):
            found.setdefault(column, f"`--{option}`")
    return list(found.items())


def tables() -> Iterator[tuple[str, str, Rows]]:
    yield "knight tour", DATA, always(tour_tables.squares_table(2).columns)
    yield "knight tour --layout blocks", DATA, always(tour_tables.blocks_table(2).columns)
    yield "knight tour --layout blocks", "patterns", always(tour_tables.patterns_table(2).columns)
    plan = always(tour_tables.plan_table(DATA).columns)
    yield "knight tour --layout plan", "data (in the other layouts, plan)", plan
    yield "knight compare", DATA, always(compare.TRIALS.columns)
    yield "knight count", DATA, always(knight_count.PARTIAL_COUNTS.columns)
    yield "knight count --list", DATA, always(count_listing.TOURS.columns)
    asked = {"rate": True, "explain": True, "canonical": True}
    corpus = by_option(
        {"kind": "sudoku.generate", "count": 1}, clues=30, symmetry="mirror", **asked
    )
    other_cases = "`--clues`, `--symmetry` or another `--size`"
    yield (
        "sudoku generate",
        DATA,
        [(c, other_cases if c.name == "minimal" else o) for c, o in corpus],
    )
    files = {"inputs": ["puzzles.txt"]}
    checked = by_option({"kind": "sudoku.check"} | files, limit=2, minimise=True, **asked)
    yield "sudoku check", DATA, checked
    yield "sudoku dedupe", DATA, by_option({"kind": "sudoku.dedupe"} | files, split="all=1")
    yield "sudoku dedupe", "dropped", always(dedupe.DROPPED_TABLE.columns)
    yield "sudoku augment", DATA, by_option({"kind": "sudoku.augment", "copies": 1} | files)
    yield "sudoku augment", "dropped", always(augment.DROPPED_TABLE.columns)
    yield "sudoku count", DATA, always(sudoku_count.BAND_CLASSES.columns)
    classes = sudoku_count.CONJUGACY_CLASSES
    yield "sudoku count --distinct", classes.name, always(classes.columns)
    yield "sudoku search", DATA, always(search.PUZZLES.columns)
    yield "sudoku search", search.UNAVOIDABLE.name, always(search.UNAVOIDABLE.columns)


def page() -> str:
    lines = [HEAD]
    for command, table, rows in tables():
        lines += [f"## `{command}`: {table}", "", "| Column | Type | Meaning |", "|---|---|---|"]
        for column, option in rows:
            kind = str(column.type).partition("<")[0] + "?" * column.nullable
            meaning = f"With {option}. {column.meaning}" if option else column.meaning
            lines.append(f"| `{column.name}` | {kind} | {meaning} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
