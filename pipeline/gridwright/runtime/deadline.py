"""When work is to end: `07:00`, `2026-12-26T07:00` or `8h`."""

import datetime as dt
import re
import time
from contextlib import suppress
from typing import NamedTuple

from gridwright_solvers.errors import BadInput

_SECONDS = {"d": 86400, "h": 3600, "min": 60, "m": 60, "s": 1}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(d|h|min|m|s) ?"
_EXAMPLES = "Write a time such as 07:00 or 2026-12-26T07:00, or a duration such as 8h, 30m or 90s."


class Deadline(NamedTuple):
    seconds: float
    """Since the epoch, or if `is_duration`, since the work's start."""
    is_duration: bool = False

    @classmethod
    def read(cls, given: object) -> "Deadline":
        """A time of day is the next such, and like a date it is in this machine's time zone."""
        if isinstance(given, dt.timedelta):
            return cls(given.total_seconds(), True)
        text = str(given).strip()
        if re.fullmatch(f"(?:{_AMOUNT})+", text):
            return cls(
                sum(float(n) * _SECONDS[unit] for n, unit in re.findall(_AMOUNT, text)), True
            )
        with suppress(ValueError, OverflowError):
            if re.match(r"\d\d?:\d\d", text):
                clock = dt.time.fromisoformat(re.sub(r"^\d:", r"0\g<0>", text))
                now = dt.datetime.now(clock.tzinfo)
                today = dt.datetime.combine(now.date(), clock)
                return cls((today + dt.timedelta(days=today <= now)).timestamp())
            if re.match(r"\d{4}-\d\d-\d\d", text):
                return cls(dt.datetime.fromisoformat(text).timestamp())
        raise BadInput(f"{text!r:.60} is not a deadline. {_EXAMPLES}")

    def from_now(self) -> float:
        """The moment, for work that starts now."""
        return self.seconds + time.time() * self.is_duration


def moment(given: object) -> float:
    return Deadline.read(given).from_now()
