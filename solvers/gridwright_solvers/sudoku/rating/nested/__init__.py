"""The levels from 9.0: dynamic chains in which more than singles may follow from an assumption.

When singles stall, a *rule* is tried on what the assumption has left of the pencil marks. What it
proves there is a *lemma*, whose removals let the singles go on. The rules are patterns, plain
chains, multiple chains, and at last a whole dynamic search of its own.

    records     the tables of a position, and the searches, trails and lemmas
    trails      what follows from an assumption by singles
    patterns    the rule of pointing, claiming, pairs and X-wings
    plain       the rules of plain and multiple chains
    proofs      the length of a proof, and the conclusions that a search's trails allow
    search      the dynamic search, which puts those together
    levels      the rungs of the ladder
    reasons     a proof in words

Facts, numbers and constraints are those of `implications`.
"""
