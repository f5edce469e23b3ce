"""The names of an input's columns. Settings use this too, so it imports nothing heavy."""

import re


def column_key(name: str) -> str:
    """`Hidden Singles ` and `hidden_singles` are one column."""
    return re.sub(r"\W+", "_", name.casefold()).strip("_")
