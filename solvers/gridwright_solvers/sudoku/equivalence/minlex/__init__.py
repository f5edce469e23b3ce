"""The search for a 9×9 puzzle's least form. `sudoku.canonical` is its front door."""
