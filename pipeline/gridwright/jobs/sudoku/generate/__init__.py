"""`sudoku generate`: a corpus of puzzles."""
