"""`gridwright knight tour` and `at`, which ask for a tour in the same words."""

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gridwright.cli.app import Json, knight
from gridwright.cli.jobs import JobOptions, answers, launch, with_options
from gridwright.cli.options import Text, option
from gridwright.cli.output import show, tell
from gridwright_solvers.errors import BadInput

if TYPE_CHECKING:
    from gridwright.jobs.knight.tour.stages import TourJob
    from gridwright_solvers.knight.tour import Tour


Board = Annotated[str, Argument(metavar="BOARD", help="Such as 8x8 or 4x5x6, rows first.")]
Start = Annotated[Text, option("SQ", "The first square: ROW,COL from 0, or a1 as in chess.")]
End = Annotated[Text, option("SQ", "The last square.")]
Closed = Annotated[bool, Option("--closed", help="End one move from the start.")]
Method = Annotated[
    str, option("M", "auto, king, l-strips, or a search: warnsdorff, pruned, backtrack.")
]
Topology = Annotated[str, option("T", "plane, cylinder (columns wrap) or torus.")]
Symmetry = Annotated[Text, option("S", "half-turn, quarter-turn or mirror. Implies --closed.")]
Ties = Annotated[Text, option("T", "For warnsdorff: order, lookahead, random, squirrel, outward.")]
Seed = Annotated[Text, option("S", "For --ties random. Default: a fresh one.")]
Budget = Annotated[Text, option("NODES", "How long a search may try.")]


@knight.command()
@with_options
def tour(
    board: Board,
    start: Start = None,
    end: End = None,
    closed: Closed = False,
    layout: Annotated[str, option("L", "A row for each of: squares, blocks, plan.")] = "squares",
    steps: Annotated[Text, option("A:B", "Only the steps from A up to, not including, B.")] = None,
    method: Method = "auto",
    topology: Topology = "plane",
    symmetry: Symmetry = None,
    ties: Ties = None,
    seed: Seed = None,
    budget: Budget = None,
    *,
    options: JobOptions,
) -> None:
    """Print a small tour, or write one of any size to --out."""
    ends = {"start": start, "end": end, "closed": closed}
    kind = {"method": method, "topology": topology, "symmetry": symmetry}
    search = {"ties": ties, "seed": seed, "budget": budget}
    rows = {"layout": layout, "steps": steps}
    launch({"kind": "knight.tour", "board": board} | ends | kind | search | rows, options)


@knight.command()
def at(
    board: Board,
    step: Annotated[Text, option("K", "Print the square of this step, counted from 0.")] = None,
    square: Annotated[Text, option("SQ", "Print the step that lands on this square.")] = None,
    start: Start = None,
    end: End = None,
    closed: Closed = False,
    method: Method = "auto",
    topology: Topology = "plane",
    symmetry: Symmetry = None,
    ties: Ties = None,
    seed: Seed = None,
    budget: Budget = None,
    as_json: Json = False,
) -> None:
    """Look up one step or square of a tour, without writing it."""
    from gridwright.api.knight import tour as find
    from gridwright_solvers.knight.board import name
    from gridwright_solvers.numerals import whole_number

    if (step is None) == (square is None):
        raise BadInput("Give either --step K or --square SQ.")
    number = None if step is None else whole_number(step)
    kind: dict[str, Any] = {"method": method, "topology": topology, "symmetry": symmetry}
    search: dict[str, Any] = {"ties": ties, "seed": seed, "budget": budget}
    found = find(board, start, end, closed, **kind, **search)
    number = found.step_at(square or "") if number is None else number
    place = found.square_at(number)
    content = {"step": number, "square": place} | _told_seed(found)
    show(as_json, content, [str(number) if square else name(place)])


@answers("knight.tour")
def _print_tour(job: "TourJob", as_json: bool) -> None:
    from gridwright_solvers.knight.construct.choose import find_tour
    from gridwright_solvers.knight.plan import as_json as stored
    from gridwright_solvers.knight.tour import PlannedTour

    found = find_tour(job.request)
    facts = found.facts() | _told_seed(found)
    for line in () if as_json else job.describe(facts):
        tell(line)
    names, stretch = job.table.schema.names, job.stretch
    if isinstance(found, PlannedTour) and job.layout == "plan":
        text = stored.dumps(found.plan).decode()
        show(as_json, facts | {"plan": json.loads(text)}, [text])
    elif isinstance(found, PlannedTour) and job.layout == "blocks":
        blocks = job.blocks(found)
        rows = blocks.rows(0, len(blocks)).tolist()
        content = {"columns": names, "blocks": rows, "patterns": list(blocks.patterns)}
        show(as_json, facts | content, _aligned([names, *rows]))
    else:
        squares = found.squares(stretch.start, stretch.stop).tolist()
        listed = [names, *([step, *square] for step, square in zip(stretch, squares, strict=True))]
        lines = _aligned(listed if job.steps or found.board.axes > 2 else _numbered(found))
        show(as_json, facts | {"first_step": stretch.start, "squares": squares}, lines)


def _told_seed(found: "Tour") -> dict[str, int]:
    seed = found.request.seed
    if seed is None:
        return {}
    tell(f"Seed: {seed}")
    return {"seed": seed}


def _numbered(found: "Tour") -> list[list[int]]:
    rows, cols = found.board.sides
    numbers = {square: number for number, square in enumerate(found, 1)}
    return [[numbers[row, col] for col in range(cols)] for row in range(rows)]


def _aligned(rows: Sequence[Sequence[object]]) -> Iterable[str]:
    width = max(len(str(cell)) for row in rows for cell in row)
    return (" ".join(f"{cell:>{width}}" for cell in row) for row in rows)
