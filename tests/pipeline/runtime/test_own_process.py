import gc
import subprocess
import sys

from gridwright.runtime.own_process import ALLOCATIONS_BETWEEN_COLLECTIONS

NANOSECONDS = """
import sys
from gridwright.runtime import own_process
own_process.tune()
own_process.put_off_pandas()
import pyarrow as pa
moments = pa.array([1], pa.timestamp("ns"))
print("pandas" in sys.modules, moments[0].as_py().isoformat())
"""
ANOTHER_PYARROW = """
import sys
import pyarrow as pa
from gridwright.runtime import own_process
own_process.tune()
importer, pa.lib._pandas_api = pa.lib._pandas_api, None
own_process.put_off_pandas()
print(pa.lib._pandas_api, importer.have_pandas)
"""


def test_the_embedded_workers_collect_cycles_seldom(client):
    thresholds = client.run(gc.get_threshold).values()
    assert [first for first, *_ in thresholds] == [ALLOCATIONS_BETWEEN_COLLECTIONS] * 2


def test_pandas_is_put_off_until_a_value_needs_it():
    said = subprocess.check_output([sys.executable, "-c", NANOSECONDS], text=True)
    assert said.split() == ["False", "1970-01-01T00:00:00.000000001"]


def test_a_pyarrow_without_the_private_name_is_left_alone():
    said = subprocess.check_output([sys.executable, "-c", ANOTHER_PYARROW], text=True)
    assert said.split() == ["None", "True"]
