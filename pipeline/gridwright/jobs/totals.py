"""Adding up what the parts of a stage found."""

from typing import Any

from gridwright.jobs.base import Summary


class Totals:
    """Summaries added up as they come, with a result that does not depend on their order."""

    def __init__(self) -> None:
        self._numbers: dict[str, Any] = {}
        self._lists: dict[str, dict[int, list[Any]]] = {}
        self._nested: dict[str, Totals] = {}

    def add(self, number: int, summary: Summary) -> None:
        for key, value in summary.items():
            if isinstance(value, dict):
                self._nested.setdefault(str(key), Totals()).add(number, value)
            elif isinstance(value, list | tuple):
                pieces = self._lists.setdefault(str(key), {})
                if value:
                    pieces[number] = list(value)
            elif isinstance(value, str):
                self._numbers[str(key)] = min(value, self._numbers.get(str(key), value))
            else:
                self._numbers[str(key)] = self._numbers.get(str(key), 0) + value

    def result(self) -> Summary:
        totals = self._numbers | {key: inner.result() for key, inner in self._nested.items()}
        for key, pieces in self._lists.items():
            totals[key] = [item for number in sorted(pieces) for item in pieces[number]]
        return dict(sorted(totals.items()))
