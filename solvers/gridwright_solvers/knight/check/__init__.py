"""Checkers of plans, of stored rows and of foreign tours. None uses a construction or a search."""
