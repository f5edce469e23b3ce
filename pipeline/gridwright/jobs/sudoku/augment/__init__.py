"""`sudoku augment`: several equivalent forms of each puzzle."""
