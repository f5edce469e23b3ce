"""The least form of a puzzle or a grid. Callers use `equivalence.canonical`.

At 9×9, `search` narrows down the `layouts` that `openings` begins with, and hands solved grids to
`solved`, which looks up their `second_rows`. `small` is for 4×4 and 6×6.
"""
