"""Puzzles made to order: by clue count, symmetry and level, and at 9×9 by rating and technique."""
