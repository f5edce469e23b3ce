"""Seeded tours, in which every sub-board of the king's plan gets a path of its own.

The plan fixes where and when the knight enters and leaves each sub-board, and any path in between
will do. `search` draws one from the seed and the sub-board's place, `graphs` prepares the
sub-boards for it, and `tour` answers questions by searching only the sub-boards that they touch.
"""
