import gc

from gridwright.runtime.own_process import ALLOCATIONS_BETWEEN_COLLECTIONS


def test_the_embedded_workers_collect_cycles_seldom(client):
    thresholds = client.run(gc.get_threshold).values()
    assert [first for first, *_ in thresholds] == [ALLOCATIONS_BETWEEN_COLLECTIONS] * 2
