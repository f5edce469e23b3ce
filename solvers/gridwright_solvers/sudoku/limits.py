"""The limits on what may be asked of Sudoku. This loads neither NumPy nor Numba."""

from gridwright_solvers.errors import BadInput

GENERATED_SIZES = (4, 6, 9, 16, 25)

LISTABLE_SIZES = (4, 6)
"""The sizes whose essentially different grids can all be listed."""

CANONICAL_SIZES = (4, 6, 9)
"""The sizes that have canonical forms and disguises."""

LARGEST_LIMIT = 10**12
"""The most solutions of one puzzle that may be counted."""

LONGEST_ROUND = 2**31
"""The most that the shares of a mix may add up to, so that a product of two fits in 64 bits."""

MAX_ID = 2**63 - 1


def require_classic(size: int, what: str) -> None:
    """Refuse `what` for puzzles of any size but 9×9."""
    if size != 9:
        raise BadInput(f"{what} is for 9×9 puzzles only, not {size}×{size}.")


def require_canonical(size: int, what: str) -> None:
    """Refuse `what` for puzzles of a size that has no canonical form."""
    if size not in CANONICAL_SIZES:
        raise BadInput(f"{what} is for 4×4, 6×6 and 9×9 puzzles only, not {size}×{size}.")
