"""Local search for puzzles of a given rating, which reaches those too rare to meet by chance.

`neighbours` lists the puzzles one change away. `resistance` scores how hard a puzzle is likely to
be, with the help of `matchings`, in a thousandth of the time that rating it takes. `climb` follows
that score, and lets the real rating decide what is kept.
"""
