"""How often a part is tried before it is given up, and how many parts before its stage is."""

import logging
from collections import Counter
from concurrent.futures import CancelledError

from distributed import KilledWorker

from gridwright.dataset.scratch import DamagedScratch
from gridwright.runtime.dask.on_worker import Crashes
from gridwright.runtime.errors import OutOfTime
from gridwright.storage import is_full
from gridwright.units import first_few
from gridwright_solvers.errors import BadInput, Impossible, JobFailed, Undecided

log = logging.getLogger("gridwright")

MOST_TRIES = 4
"""How often a part may raise an error."""
MOST_LOSSES = 20
"""How often a part may be lost with its worker, through no fault of its own."""
MOST_FAILED_PARTS = 32
"""Past this many, the fault is not in the parts, and the job stops."""

_STOP_THE_STAGE = (BadInput, Impossible, Undecided, DamagedScratch, OutOfTime, PermissionError)


class Tries:
    """Dask's own `retries` cannot tell an answer, such as "undecided", from an accident."""

    def __init__(self, stage: str) -> None:
        self._stage = stage
        self._errors, self._losses = Counter[int](), Counter[int]()
        self._failures: dict[int, str] = {}

    def allow_another(self, number: int, error: Exception | None, is_excused: bool) -> bool:
        """Count a try that raised `error`, or whose result was lost. An excused one is a loss."""
        if error and (isinstance(error, _STOP_THE_STAGE) or is_full(error)):
            raise error
        if is_excused or isinstance(error, KilledWorker | CancelledError | None):
            self._losses[number] += 1
            is_over = self._losses[number] > MOST_LOSSES
            reason = "it was lost with its worker again and again"
        else:
            self._errors[number] += 1
            is_over = self._errors[number] == MOST_TRIES or isinstance(error, Crashes)
            reason = f"{type(error).__name__}: " * (not isinstance(error, JobFailed)) + str(error)
        if is_over:
            self._failures[number] = f"Part {number} of the stage `{self._stage}` failed: {reason}"
            log.warning(self._failures[number])
            if len(self._failures) == MOST_FAILED_PARTS:
                self.raise_failures()
        return not is_over

    def raise_failures(self) -> None:
        if named := [self._failures[number] for number in sorted(self._failures)]:
            raise JobFailed("\n".join([*first_few(named), "Finished parts are kept for a resume."]))
