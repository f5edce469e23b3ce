"""Local search for puzzles of a given rating, which reaches those too rare to meet by chance.

`neighbours` lists the puzzles one change away. `resistance` scores how hard a puzzle is likely to
be, with the help of `matchings`, in a thousandth of the time that rating it takes. `guides` turns
that score, or a rating that is quick to find, into a puzzle's *promise*. `climb` goes on from the
most promising puzzles, and lets the real rating decide what is kept.
"""
