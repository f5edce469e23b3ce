"""Sudoku of any size: exact cover, SAT and its encodings, random grids and the generator."""
