"""A worker's preload script that makes parts go wrong, as the variable SABOTAGE says.

`slow` holds every part back a little; `raise:N` and `crash:N` spoil part N of the main table, and
say so in the worker's log. `restarts:N` lowers a remote driver's fruitless restarts to N.
"""

import os
import time

from gridwright.runtime.dask import graph, remote_driver

perform = graph.perform
orders = os.environ["SABOTAGE"].split()


def obeys(order):
    if order in orders:
        os.write(2, f"Sabotage {order}.\n".encode())
    return order in orders


def sabotaged(task, *rest):
    if task.stage.table and task.stage.table.name == "data":
        if obeys(f"raise:{task.number}"):
            raise RuntimeError("a bad part")
        if obeys(f"crash:{task.number}"):
            os._exit(1)
        time.sleep(0.1 * ("slow" in orders))
    return perform(task, *rest)


def dask_setup(worker):
    graph.perform = sabotaged
    for order in orders:
        if order.startswith("restarts:"):
            remote_driver.MOST_FRUITLESS_RESTARTS = int(order.removeprefix("restarts:"))
