"""`sudoku hunt`: puzzles in a range of ratings, found by local search."""
