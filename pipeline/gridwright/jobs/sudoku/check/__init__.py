"""`sudoku check`: a verdict on every puzzle of other people's files."""
