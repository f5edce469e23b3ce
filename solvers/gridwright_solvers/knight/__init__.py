"""Knight's tours.

A `request` names a `board`, as `notation` reads it, and `rules` says which ends are possible.
`construct` answers it with a `plan`, whose pieces come from `small_paths`, or hands it to one of
the `searches`. Either way the result is a `tour`. `check` verifies tours; `counting` counts them.
"""
