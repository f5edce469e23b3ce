"""Rating 9×9 puzzles by the human techniques that they need, on Sudoku Explainer's scale.

    techniques    the names, their ratings and the levels; needs no Numba
    ladder        the order in which techniques are tried, and `rate`
    explain       the steps in plain words
    effort        the work of finding a step
    trials        the trial-and-error depth, which needs no ladder
    board         pencil marks, and the step that a technique proposes
    patterns      the one kernel for all rungs below the chains
    reach         what plain chains prove from all assumptions at once
    nested        the levels from 9.0, whose chains hold patterns and other chains

Every other module is one family of techniques, or what two families share.
"""
