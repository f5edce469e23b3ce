"""A worker's preload script that makes parts go wrong, as the variable SABOTAGE says.

`slow` holds every part back a little. `raise:N`, `crash:N` and `hang:N` spoil part N of the main
table, `hang-verifying:N` its verification, and they say so in the worker's log. `restarts:N` lowers
a remote driver's fruitless restarts to N, and `hasty` makes it take a worker for frozen within
seconds. Run as a program, this is the `gridwright` command under the same orders.
"""

import os
import time

from gridwright.runtime.dask import on_worker, remote_driver, stragglers, worker_checks

perform = on_worker.perform
orders = os.environ["SABOTAGE"].split()


def obeys(order):
    if order in orders:
        os.write(2, f"Sabotage {order}.\n".encode())
    return order in orders


def sabotaged(stage, finished, number, *rest):
    if stage.table and stage.table.name == "data":
        if obeys(f"raise:{number}"):
            raise RuntimeError("a bad part")
        if obeys(f"crash:{number}"):
            os._exit(1)
        time.sleep(3600 * obeys(f"hang:{number}") + 0.1 * ("slow" in orders))
    if stage.name == "verify-data" and obeys(f"hang-verifying:{number}"):
        time.sleep(3600)
    return perform(stage, finished, number, *rest)


def dask_setup(worker):
    on_worker.perform = sabotaged
    for order in orders:
        if order.startswith("restarts:"):
            remote_driver.MOST_FRUITLESS_RESTARTS = int(order.removeprefix("restarts:"))
    if "hasty" in orders:
        worker_checks.SILENT_SECONDS = stragglers.LEAST_PATIENCE_SECONDS = 2
        remote_driver.LOOK_SECONDS, remote_driver.STANDBY_SECONDS = 0.5, 4


if __name__ == "__main__":
    from gridwright.cli.main import main

    dask_setup(None)
    main()
