"""Knight's tours.

A `request` names a `board`, as `notation` reads it, and `rules` says which ends are possible.
`construct` answers it with a `plan`, whose pieces come from `small_paths` and which `seeded` can
vary, or hands it to `join` or one of the `searches`. Either way the result is a `tour`. `check`
verifies tours, `measures` measures them, `counting` counts them and `sampling` draws many.
"""
