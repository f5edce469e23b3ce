"""A book of puzzles that a print-on-demand service accepts. Begin with `book.py`."""
