"""Equivalent puzzles up to 9×9: their canonical form, duplicates, and random disguises."""
