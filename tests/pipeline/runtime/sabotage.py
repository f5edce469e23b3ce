"""A worker's preload script that makes parts go wrong, as the variable SABOTAGE says.

`slow` holds every part back a little; `raise:N` and `crash:N` spoil part N of the main table.
"""

import os
import time

from gridwright.runtime.dask import executor

perform = executor.perform


def sabotaged(task, *rest):
    orders = os.environ["SABOTAGE"].split()
    if task.stage.table and task.stage.table.name == "data":
        if f"raise:{task.number}" in orders:
            raise RuntimeError("a bad part")
        if f"crash:{task.number}" in orders:
            os._exit(1)
        time.sleep(0.1 * ("slow" in orders))
    return perform(task, *rest)


def dask_setup(worker):
    executor.perform = sabotaged
