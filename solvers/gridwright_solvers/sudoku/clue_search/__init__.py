"""Every unique puzzle with a given number of clues in one grid (McGuire, Tugemann and Civario).

An unavoidable set is cells whose digits can be rearranged into another grid, so a unique puzzle
has a clue in each. `unavoidable` finds the small ones, `hitting` lists the sets of clues that hit
them all, and `puzzles` keeps those that have one solution. `refuting` spares `hitting` the parts
of its search that hold nothing, and works on a `batch` of branches at a time.
"""
