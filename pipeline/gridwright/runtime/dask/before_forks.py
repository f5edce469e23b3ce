"""The fork server's first import, and nobody else's.

All that the server imports lives for good, so it collects no cycles. Frozen before a fork, those
objects are never walked by a worker either, and their pages stay shared.
"""

import gc
import os

from gridwright.runtime.software import software

gc.disable()
os.register_at_fork(before=gc.freeze, after_in_child=gc.enable)
software()  # each worker is asked for it, and inherits the answer
