"""`sudoku search`: every unique puzzle with so many clues in a grid."""
