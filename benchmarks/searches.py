"""How fast the searches run, and how often Warnsdorff's rule needs no step back."""

import time
from itertools import product

from benchmarks.harness import Bench, benchmark, cpu_seconds
from gridwright_solvers.knight.board import Board
from gridwright_solvers.knight.construct.choose import make_plan
from gridwright_solvers.knight.request import Request
from gridwright_solvers.knight.searches.comparison import Comparison
from gridwright_solvers.knight.searches.guides import Strategy
from gridwright_solvers.knight.searches.tour import search_tour

SEARCHES = [
    Request(Board((8, 8)), method="backtrack"),
    Request(Board((2000, 2000)), method="pruned"),
    Request(Board((2000, 2000)), method="warnsdorff"),
    Request(Board((2000, 2000)), method="warnsdorff", ties="outward"),
    Request(Board((1000, 1000)), method="warnsdorff", closed=True),
]
TIES = "order", "lookahead", "random", "outward"


def first_tries(side: int, ties: str, starts: int = 200) -> float:
    board = Board((side, side))
    comparison = Comparison(
        [board], [Strategy("warnsdorff", ties)], starts, budget=board.square_count
    )
    results = [trial.run(lambda: None) for trial in comparison.trials(range(len(comparison)))]
    return sum(result.steps_back == 0 for result in results) / len(results)


@benchmark("searches")
def searches(bench: Bench) -> None:
    """The classic searches and the L-method, and how often Warnsdorff's rule needs no step back."""
    search_tour(Request(Board((5, 5)), method="pruned"))  # loads the kernel
    for request in SEARCHES:
        began = time.process_time()
        found = search_tour(request)
        seconds = time.process_time() - began
        what = " ".join(filter(None, [request.method, request.ties, "closed" * request.closed]))
        work = f"{found.nodes:,} nodes, {found.steps_back:,} steps back"
        bench.report(f"{request.board}, {what}", seconds, f"CPU s ({work})")
    giant = Request(Board((10**9 + 4,) * 2), method="l-strips")
    bench.report("l-strips plan, side 10^9 + 4", cpu_seconds(lambda: make_plan(giant)), "CPU s")
    for side, ties in product((8, 76, 300), TIES):
        share = first_tries(side, ties)
        bench.report(f"first tries that succeed, {side}x{side}, {ties} ties", 100 * share, "%")
