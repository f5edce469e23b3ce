"""`gridwright status`, `wait` and `cancel`"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, TypeVar

from gridwright.cli.command import command
from gridwright.cli.jobs import flags_of
from gridwright.cli.output import say, show, tell
from gridwright.cli.reading import FolderName, Folders
from gridwright.settings import Settings, argument, switch
from gridwright_solvers.errors import BadInput, JobFailed, respell

if TYPE_CHECKING:
    from gridwright.runtime.status import Status
    from gridwright.storage import Store

Found = TypeVar("Found")

WATCH_SECONDS = 1


class StatusSettings(Settings):
    folders: tuple[FolderName, ...] = argument(
        "DIR", "Jobs' folders, or ones above them.", repeated=True
    )
    watch: bool = switch("Go on reporting until no job or verification is running.")


@command
def status(asked: StatusSettings, as_json: bool) -> int:
    from gridwright.runtime.status import jobs_below
    from gridwright.storage import Store
    from gridwright.workflows.folders import status

    folders, is_list = list[str](), len(asked.folders) > 1
    for folder in asked.folders:
        below = []
        with suppress(OSError, BadInput):  # the folder's own status says why
            below = [store.root for store in jobs_below(Store.at(folder))]
        folders, is_list = folders + (below or [folder]), is_list or bool(below)
    found = _each_job(folders, status, is_list)
    is_refused, shown = len(found) < len(folders), None
    while asked.watch and any(job.is_busy for job in found):
        if found != shown:
            (tell if as_json else say)("\n".join(line for job in found for line in job.lines()))
        time.sleep(WATCH_SECONDS)
        shown = found
        with suppress(OSError):  # storage may come back
            found = [status(Store.at(job.out)) for job in found]
    _show(found, is_list, as_json)
    return 2 if is_refused else 0


@command
def wait(asked: Folders, as_json: bool) -> int:
    from gridwright.storage import Store
    from gridwright.workflows.folders import status, wait

    for folder in asked.folders:
        status(Store.at(folder))  # refuse a misspelt one before any waiting
    ended = [wait(Store.at(folder)) for folder in asked.folders]
    _show([found for found, _ in ended], len(ended) > 1, as_json)
    return min((getattr(failure, "exit_code", 1) for _, failure in ended if failure), default=0)


@command
def cancel(asked: Folders, as_json: bool) -> int:
    from gridwright.workflows.folders import ask_to_stop, await_stop

    is_list = len(asked.folders) > 1
    stores = _each_job(asked.folders, ask_to_stop, is_list)
    found = [await_stop(store) for store in stores]
    if busy := [job.out for job in found if job.is_busy]:
        raise JobFailed(
            f"{', '.join(busy)} has not stopped yet. The request stands: see `gridwright status`."
        )
    _show(found, is_list, as_json)
    return 2 if len(found) < len(asked.folders) else 0


def _each_job(
    folders: Sequence[str], action: Callable[["Store"], Found], is_list: bool
) -> list[Found]:
    """In a list, a folder that holds no job gets a message and is left out."""
    from gridwright.storage import Store

    found = []
    for folder in folders:
        try:
            found.append(action(Store.at(folder)))
        except (BadInput, OSError) as error:
            if not is_list:
                raise
            tell(f"error: {error}")
    return found


def _show(found: Sequence["Status"], is_list: bool, as_json: bool) -> None:
    jobs = [asdict(job) for job in found]
    lines = (respell("\n".join(job.lines(is_list)), flags_of(job.kind)) for job in found)
    show(as_json, {"jobs": jobs} if is_list else jobs[0], lines)
