"""The formats of `export`. A new one is a function that writes it, and a row of this table."""

from typing import Literal, NamedTuple


class Format(NamedTuple):
    extensions: tuple[str, ...]
    writer: str
    """A function of this package, imported when it is needed. It takes a `Selection` and an open
    file, and counts the rows; or for a folder, a `Destination`, and counts those of each split."""
    holds: str
    is_folder: bool = False
    for_tours: bool = False
    """Whether it wins its extension for a dataset of tours, and loses it for any other."""
    as_stored: bool = False
    """Whether it gives the table's rows as they are, whatever the layout of a tour."""
    travelling: Literal["all", "split", "none"] = "none"
    """Which it holds of the columns that travel. An export warns of those that it leaves out."""
    corpus_writer: str = ""
    """The function that writes a corpus of tours, where that is another."""
    settings: tuple[str, ...] = ()
    """The settings that only this format takes."""
    checker: str = ""
    """A function that refuses the settings which the format cannot meet, whatever the rows."""


FORMATS = {
    "csv": Format(
        ("csv",),
        "files.write_records",
        "Every column. Text that a spreadsheet would run as a formula gets ' in front.",
        as_stored=True,
        travelling="all",
    ),
    "json": Format(
        ("json",),
        "files.write_records",
        "Every column, as a list of objects.",
        as_stored=True,
        travelling="all",
    ),
    "jsonl": Format(
        ("jsonl", "ndjson"),
        "files.write_records",
        "Every column, as an object on each line.",
        as_stored=True,
        travelling="all",
    ),
    "parquet": Format(
        ("parquet",), "files.write_records", "Every column.", as_stored=True, travelling="all"
    ),
    "lines": Format(
        ("txt",),
        "files.write_lines",
        "One puzzle a line, with . for a blank; or one tour of a corpus, as its path.",
        corpus_writer="tour_rows.write_path_lines",
    ),
    "sdm": Format(("sdm",), "files.write_sdm", "One 9×9 puzzle a line, with 0 for a blank."),
    "opensudoku": Format(
        ("opensudoku", "xml"), "files.write_opensudoku", "9×9 puzzles in OpenSudoku's XML."
    ),
    "npy": Format(
        ("npy",),
        "files.write_npy",
        "Puzzles as uint8 (n, cells), squares as int64 (n, axes), or a corpus of tours as int32 "
        "(n, squares).",
        corpus_writer="tour_rows.write_path_array",
        as_stored=True,
    ),
    "npz": Format(
        ("npz",),
        "files.write_npz",
        "The arrays puzzles and solutions (zeros unless unique), with id, clues, ratings, split "
        "and origin. Of other tables, each column of integers or of paths, with -1 for null.",
        corpus_writer="tour_rows.write_column_arrays",
        as_stored=True,
        travelling="all",
    ),
    "huggingface": Format(
        ("",),
        "hugging_face.write_hugging_face",
        "A folder with a Parquet file for each split and a dataset card, for Hugging Face.",
        is_folder=True,
        as_stored=True,
        travelling="all",
        settings=("flat",),
    ),
    "chat": Format(
        (),
        "chat.write_chat",
        "JSON Lines of messages: the puzzle, any steps in words, and the solution.",
        travelling="all",
    ),
    "hrm": Format(
        (),
        "hrm.write_hrm",
        "A folder of NumPy arrays for each split, on which HRM and TinyRecursiveModels train.",
        is_folder=True,
        travelling="all",
    ),
    "extreme": Format(
        (),
        "extreme.write_extreme",
        "A folder with a CSV file for each split, with the columns of sudoku-extreme.",
        is_folder=True,
        travelling="split",
    ),
    "hive": Format(
        (),
        "hive.write_hive",
        "A folder of Parquet files, with a folder such as level=easy for each value of a column.",
        is_folder=True,
        as_stored=True,
        travelling="all",
        settings=("partition_by",),
    ),
    "pdf": Format(
        ("pdf",),
        "booklet.book.write_booklet",
        "A book of puzzles to print.",
        settings=(
            *("title", "author", "copyright", "how_to_play", "about_author"),
            *("paper", "large_print", "per_page", "per_chapter"),
        ),
        checker="booklet.text.require_printable",
    ),
    **{
        form: Format(
            (),
            "pictures.write_pictures",
            f"A folder with a black {form.upper()} picture of each puzzle.",
            is_folder=True,
            settings=("per_chapter", "side", "solutions"),
        )
        for form in ("svg", "png")
    },
    "board": Format(
        ("txt",),
        "files.write_board",
        "A tour as its board, numbered from 1. An empty line separates the tours of a corpus.",
        for_tours=True,
        corpus_writer="tour_rows.write_boards",
    ),
    "chess": Format(
        ("chess",),
        "files.write_chess",
        "A tour as its squares: a1 b3 ... Each tour of a corpus takes one line.",
        for_tours=True,
        corpus_writer="tour_rows.write_chess_lines",
    ),
}

EXTENSIONS = list(dict.fromkeys(f".{e}" for form in FORMATS.values() for e in form.extensions if e))
