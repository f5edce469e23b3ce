"""Canonical forms on their way to the buckets in which equivalent puzzles meet."""

from gridwright.jobs.base import Part, count_parts
from gridwright.jobs.exchange import Exchange
from gridwright_solvers.sudoku.equivalence.packed_forms import PLACED_FORM, PlacedForms, bucket_of

BUCKET_ROWS = 500_000


def form_exchange(folder: str, senders: int, forms: int) -> Exchange:
    """An exchange with enough buckets for so many forms."""
    return Exchange(folder, count_parts(forms, BUCKET_ROWS), senders)


def send_forms(exchange: Exchange, part: Part, forms: PlacedForms) -> None:
    exchange.send_records(part, forms, bucket_of(forms, exchange.buckets))


def receive_forms(exchange: Exchange, part: Part) -> PlacedForms:
    return exchange.receive_records(part, PLACED_FORM)
