"""Which run owns a folder: the one that has created the record with the highest number."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from psutil import Process

from gridwright.dataset.runs import CANCEL, RunRecord, State, latest_run, this_process
from gridwright.runtime.errors import Cancelled, ClusterLost, Stopped, Superseded
from gridwright.storage import Store
from gridwright_solvers.errors import BadInput


def refuse_if_running(store: Store) -> RunRecord | None:
    """The latest run, unless it certainly still runs. One on another machine is taken over."""
    latest = latest_run(store)
    if latest and latest.process and latest.is_here():
        raise BadInput(
            f"This job is already running in {store.root}, in process {latest.process.pid}. "
            "Follow it with `gridwright status`, or stop it with `gridwright cancel`."
        )
    return latest


def next_run(store: Store, after: RunRecord | None, **fields: Any) -> RunRecord:
    """Take the folder over from the run `after`, by creating the next record."""
    record = RunRecord(number=after.number + 1 if after else 1, **fields)
    try:
        record.save(store, exclusive=True)
    except FileExistsError:
        raise BadInput(
            f"Another run has just started in {store.root}. Follow it with `gridwright status`."
        ) from None
    return record


def begin_run(store: Store, **fields: Any) -> RunRecord:
    """A run that a person asked for, which overrules any earlier request to stop."""
    latest = refuse_if_running(store)
    store.delete(CANCEL)
    return next_run(store, latest, process=this_process(), owner=Process().username(), **fields)


@contextmanager
def failure_recorded(store: Store, record: RunRecord) -> Iterator[None]:
    """Record an error in the steps of a run that come before its heartbeat."""
    try:
        yield
    except BaseException as error:
        with suppress(OSError):
            ended(record, error).save(store)
        raise


def ended(record: RunRecord, error: BaseException | None) -> RunRecord:
    """The record of a run that has ended with this error, or with none."""
    state: State
    match error:
        case None:
            state = "complete"
        case ClusterLost() if record.submission:
            state = "running"  # the cluster restarts this driver if it can; if not, silence tells
        case Cancelled():
            state = "cancelled"
        case Superseded() | Stopped() | KeyboardInterrupt() | SystemExit():
            state = "interrupted"
        case _:
            state = "failed"
    reason = str(error) or repr(error) if state == "failed" else None
    is_news = isinstance(error, Stopped) and state != "cancelled"
    notes = (*record.notes, str(error)) if is_news else record.notes
    return record.model_copy(update={"state": state, "error": reason, "notes": notes})
