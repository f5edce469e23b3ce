import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright.dataset.folder import Dataset
from gridwright.dataset.scratch import DamagedScratch
from gridwright.jobs.base import Part
from gridwright.jobs.exchange import Exchange
from gridwright.storage import Store

BUCKETS = 5


def sent(folder, senders, sparse):
    dataset = Dataset.at(Store.at(folder))
    exchange = Exchange("exchange", BUCKETS, None if sparse else len(senders))
    for number, values in enumerate(senders):
        records = np.array(values, np.int64)
        exchange.send_records(Part(dataset, number), records, records % BUCKETS)
    return lambda bucket: exchange.receive_records(Part(dataset, bucket), np.dtype(np.int64))


@given(st.lists(st.lists(st.integers(0, 99), max_size=6), min_size=1, max_size=12), st.booleans())
def test_each_bucket_gets_its_records_in_the_senders_order(tmp_path_factory, senders, sparse):
    receive = sent(tmp_path_factory.mktemp("exchange"), senders, sparse)
    for bucket in range(BUCKETS):
        expected = [value for values in senders for value in values if value % BUCKETS == bucket]
        assert receive(bucket).tolist() == expected


def test_a_sparse_exchange_has_no_file_for_an_empty_bucket(tmp_path):
    sent(tmp_path, [[1, 6], [3]], sparse=True)
    assert sorted(file.parent.name for file in tmp_path.glob("stages/exchange/*/*")) == ["1", "3"]


def test_a_lost_file_is_noticed(tmp_path):
    receive = sent(tmp_path, [[1], [2]], sparse=False)
    next(tmp_path.glob("stages/exchange/*/*")).unlink()
    with pytest.raises(DamagedScratch):
        receive(0)
