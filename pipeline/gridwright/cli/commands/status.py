"""`gridwright status` and `cancel`"""

import time
from contextlib import suppress
from dataclasses import asdict

from gridwright.cli.command import command
from gridwright.cli.output import say, show, tell
from gridwright.cli.reading import Folder
from gridwright.settings import Settings, argument, switch
from gridwright_solvers.errors import BadInput, JobFailed

WATCH_SECONDS = 1


class StatusSettings(Settings):
    folders: tuple[str, ...] = argument("DIR", "Jobs' folders.", repeated=True)
    watch: bool = switch("Go on reporting until no job is running.")


@command
def status(asked: StatusSettings, as_json: bool) -> int:
    from gridwright.runtime.status import status
    from gridwright.storage import Store

    found, refused = [], False
    for folder in asked.folders:
        try:
            found.append(status(Store.at(folder)))
        except (BadInput, OSError) as error:
            if len(asked.folders) == 1:
                raise
            tell(f"error: {error}")
            refused = True
    shown = None
    while asked.watch and any(job.state == "running" for job in found):
        if found != shown:
            (tell if as_json else say)("\n".join(line for job in found for line in job.lines()))
        time.sleep(WATCH_SECONDS)
        shown = found
        with suppress(OSError):  # storage may come back
            found = [status(Store.at(job.out)) for job in found]
    jobs = [asdict(job) for job in found]
    lines = (line for job in found for line in job.lines())
    show(as_json, {"jobs": jobs} if len(asked.folders) > 1 else jobs[0], lines)
    return 2 if refused else 0


@command
def cancel(asked: Folder, as_json: bool) -> None:
    from gridwright.runtime.status import cancel
    from gridwright.storage import Store

    found = cancel(Store.at(asked.folder))
    if found.state == "running":
        raise JobFailed("The job has not stopped yet. The request stands: see `gridwright status`.")
    show(as_json, asdict(found), found.lines())
