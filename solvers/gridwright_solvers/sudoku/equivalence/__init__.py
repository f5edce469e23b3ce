"""Equivalent 9×9 puzzles: their canonical form, duplicates among them, and random disguises."""
