"""`sudoku dedupe`: the first of each set of equivalent puzzles."""
