"""Running a SAT solver of the Glucose family within a budget of propagations.

Propagations take about the same time whatever the formula. They are spent in slices, so that
Python gets its turn and Ctrl-C works.
"""

from pysat.solvers import Glucose4, Gluecard4

PROPAGATIONS_PER_CALL = 1_000_000


def solve_within(solver: Glucose4 | Gluecard4, budget: int) -> bool | None:
    """None if the solver has made `budget` propagations, over all its calls, without an answer."""
    answer = None
    while answer is None and propagations(solver) < budget:
        solver.prop_budget(min(PROPAGATIONS_PER_CALL, budget - propagations(solver)))
        answer = solver.solve_limited(expect_interrupt=True)
    return answer


def propagations(solver: Glucose4 | Gluecard4) -> int:
    return int(solver.accum_stats()["propagations"])
