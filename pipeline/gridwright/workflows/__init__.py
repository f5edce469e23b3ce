"""Workflows: named steps that refer to each other, run as one. Begin reading at `run.py`."""
