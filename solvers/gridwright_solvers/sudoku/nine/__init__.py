"""The 9×9 kernel: thousands of puzzles at a time, one search in each SIMD lane.

From the bottom up: `boards` is the bit layout, `sweep` deduces in all lanes at once, `guess`
picks a branch and `search` keeps the lanes busy. `solve`, `minimal` (with its `clues` and
`shortcuts`) and `generate` (with its `grids`) are what the rest of the package calls. They take and
give uint8 arrays of shape (n, 81), with 0 for a blank.
"""
