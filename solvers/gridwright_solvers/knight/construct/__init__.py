"""Constructions, which turn a request into a plan. `choose` picks the one that serves."""
