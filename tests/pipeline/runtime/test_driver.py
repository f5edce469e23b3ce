import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridwright.dataset.folder import Dataset
from gridwright.jobs.base import Stage
from gridwright.jobs.totals import Totals
from gridwright.runtime.driver import Driver, InProcess
from gridwright.runtime.folder.finished import FinishedParts
from gridwright.storage import Store


@given(st.permutations(range(5)))
def test_totals_do_not_depend_on_the_order_of_parts(order):
    totals = Totals()
    for n in order:
        totals.add(n, {"sum": 10**30 + n, "list": [n] * (n % 2), "by": {"odd" * (n % 2): 1}})
    assert totals.result() == {"sum": 5 * 10**30 + 10, "list": [1, 3], "by": {"": 3, "odd": 2}}


@pytest.mark.parametrize("fatal", range(9))
def test_rounds_resume_after_any_part_and_repeat_none(tmp_path, fatal):
    dataset, ran = Dataset.at(Store.at(tmp_path)), []

    def rounds():
        for round_ in range(3):

            def double(part, round_=round_):
                ran.append((round_, part.number))
                if len(ran) == fatal + 1:
                    raise KeyboardInterrupt
                value = dataset.scratch.load(f"{round_ - 1}/{part.number}") if round_ else b"x"
                dataset.scratch.save(f"{round_}/{part.number}", value * 2)
                return {"length": 2 * len(value)}

            totals = yield Stage(f"round-{round_}", 3, double, drops=(str(round_ - 1),))
        return totals

    driver = Driver(FinishedParts(dataset, "job", dataset.store), InProcess(), [])
    with pytest.raises(KeyboardInterrupt):
        driver.drive(rounds())
    assert driver.drive(rounds()) == {"length": 24}
    assert len(ran) == 10
    assert dataset.scratch.store.list() == ["2", "done"]
