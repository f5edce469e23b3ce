"""`gridwright export`"""

from typing import Annotated

from typer import Argument, Option

from gridwright.cli.app import Folder, Json, app
from gridwright.cli.options import Text
from gridwright.cli.output import show
from gridwright.cli.reading import Force, open_results
from gridwright.units import counted


@app.command()
def export(
    folder: Folder,
    file: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="Ends in .csv, .jsonl, .json, .parquet, .txt, .sdm, .opensudoku, .npy, .npz, "
            ".chess or .pdf. With no extension, a folder for Hugging Face.",
        ),
    ],
    where: Annotated[Text, Option(metavar="SQL", help="Such as: level = 'hard'")] = None,
    limit: Annotated[Text, Option(metavar="N", help="Only the first N such rows.")] = None,
    table: Annotated[Text, Option(metavar="NAME", help="A side table, or squares.")] = None,
    form: Annotated[
        Text,
        Option(
            "--format",
            metavar="F",
            help="In place of the extension; also lines, board, huggingface, and extreme: a "
            "folder of source,question,answer,rating files.",
        ),
    ] = None,
    title: Annotated[Text, Option(metavar="TEXT", help="The booklet's. Default: Sudoku.")] = None,
    paper: Annotated[Text, Option(metavar="a4|letter", help="Default: a4.")] = None,
    per_page: Annotated[int | None, Option(metavar="1|2|4|6", help="Default: 4.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write a dataset's rows for other programs, for training, or as a booklet to print."""
    from gridwright.views.destination import Destination
    from gridwright.views.export.formats import Order, export
    from gridwright_solvers.numerals import whole_number

    results = open_results(folder)
    destination = Destination.at(file, force, results)
    design = {"title": title, "paper": paper, "per_page": per_page}
    given = {key: value for key, value in design.items() if value is not None}
    most = None if limit is None else whole_number(limit)
    done = export(results, destination, Order(form, table, where, most, given))
    splits = "".join(f", {rows:,} in {name}" for name, rows in done.splits.items())
    content = {"out": destination.location, "complete": not results.caveat, **done._asdict()}
    show(as_json, content, [f"{file}: {counted(done.rows, 'row')} as {done.format}{splits}"])
