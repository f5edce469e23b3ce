"""`sudoku count`: how many full grids there are."""
