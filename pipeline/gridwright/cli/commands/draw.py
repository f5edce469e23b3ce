"""`gridwright draw`"""

from typing import Annotated, Any

from typer import Argument, Option

from gridwright.cli.app import Json, app
from gridwright.cli.commands import one_tour as tours
from gridwright.cli.options import Box, Text
from gridwright.cli.output import show
from gridwright.cli.reading import Force, open_results
from gridwright_solvers.errors import BadInput


def _flag(name: str, help: str) -> Any:
    return Option(f"--{name}", help=help)


@app.command()
def draw(
    subject: Annotated[
        str, Argument(metavar="DIR|BOARD|PUZZLE", help="A dataset, a board, or one puzzle.")
    ],
    out: Annotated[str, Option(metavar="FILE", help="The picture: .png, .svg or .pdf.")],
    window: Annotated[
        Text,
        Option(metavar="A:B,C:D", help="These rows and columns; or around a square, start or end."),
    ] = None,
    numbers: Annotated[bool, _flag("numbers", "Number the squares from 1.")] = False,
    borders: Annotated[bool, _flag("borders", "Outline the sub-boards.")] = False,
    kings_path: Annotated[bool, _flag("kings-path", "Join the sub-boards in order.")] = False,
    number: Annotated[
        Text, Option("--id", metavar="N", help="Which puzzle or listed tour. Default: the first.")
    ] = None,
    solution: Annotated[bool, _flag("solution", "Fill in the puzzle.")] = False,
    unavoidable: Annotated[bool, _flag("unavoidable", "Mark where two solutions differ.")] = False,
    box: Box = None,
    start: tours.Start = None,
    end: tours.End = None,
    closed: tours.Closed = False,
    method: tours.Method = "auto",
    topology: tours.Topology = "plane",
    symmetry: tours.Symmetry = None,
    ties: tours.Ties = None,
    seed: tours.Seed = None,
    budget: tours.Budget = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Draw a tour, any window of a giant one, or a puzzle."""
    from gridwright.views.destination import Destination
    from gridwright.views.draw import subjects as drawing
    from gridwright.views.draw.sheet import FORMATS
    from gridwright_solvers.numerals import whole_number

    results = open_results(subject) if drawing.is_folder(subject) else None
    destination = Destination.at(out, force, results)
    if destination.extension not in FORMATS:
        raise BadInput(f"End --out with one of .{', .'.join(FORMATS)}.")
    destination.require_free()
    ends = {"start": start, "end": end, "closed": closed}
    kind = {"method": method, "topology": topology, "symmetry": symmetry}
    given = ends | kind | {"ties": ties, "seed": seed, "budget": budget}
    request = {k: v for k, v in given.items() if v not in (None, False, "auto", "plane")}
    which = None if number is None else whole_number(number)
    wishes = drawing.Wishes(
        window, numbers, borders, kings_path, which, solution, unavoidable, box, request
    )
    sheet = drawing.draw_dataset(results, wishes) if results else drawing.draw_text(subject, wishes)
    destination.write(sheet.render(destination.extension))
    show(as_json, {"out": destination.location}, [out])
