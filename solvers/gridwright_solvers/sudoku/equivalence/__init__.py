"""Equivalent 9×9 puzzles: their canonical form, and random disguises of them."""
