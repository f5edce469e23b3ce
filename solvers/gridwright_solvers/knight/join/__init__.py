"""Tours of any shape for any leaper: cover the board with loops, then join the loops.

    limits    which boards are served, and at what cost
    graph     the squares and their moves, with the ends and the given moves built in
    cover     give every square two moves, so that loops cover the board
    loops     mix the cover, join its loops, and shake those that will not join
    usable    which moves some cover uses
    exact     a SAT search, for what shaking does not settle
    turning   let given stretches run as they were written
    proofs    the reasons why there is no tour, in words
    search    one search, which takes all of these in turn
    joiner    from a board and its ends to a graph, and from a loop to a tour; begin here

Stored tours depend on every random number that is drawn here, and a golden test holds them.
"""
