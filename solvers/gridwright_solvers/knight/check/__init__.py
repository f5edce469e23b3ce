"""Checkers of plans, of stored rows and of foreign tours. None shares logic with a builder."""
