"""Solving and generating Sudoku of any size, by exact cover and by SAT."""
