"""Sudoku: solving, generating, rating, comparing and counting puzzles and grids.

`solving` and `corpus` pick the solver or generator that suits a size, from `nine` or `any_size`.
"""
