"""The ways in which a run ends before its job is complete."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gridwright.dataset.manifest import MANIFEST, SPARE, WORKFLOW
from gridwright.storage import Store, is_full
from gridwright_solvers.errors import JobFailed


class Stopped(JobFailed):
    """Work that was stopped, through no fault. The same command, or `resume`, goes on with it."""

    exit_code = 130


class Cancelled(Stopped):
    """Someone asked the job to stop."""


class OutOfTime(Stopped):
    def __str__(self) -> str:
        return "The deadline has passed. Finished parts are kept for a resume."


class Superseded(JobFailed):
    """A later run has taken over the folder."""


class FolderGone(JobFailed):
    """The folder was moved or deleted under a run. The argument is where it was."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} was moved or deleted while its job ran. If it was moved, resume it "
            "where it is now: finished parts are kept."
        )


def require_folder(store: Store) -> None:
    if not (any(map(store.exists, (MANIFEST, SPARE, WORKFLOW)))):
        raise FolderGone(store.root)


class ClusterLost(JobFailed):
    """The driver can no longer reach the scheduler."""

    def __str__(self) -> str:
        return "The scheduler was lost. Start it again and resume: finished parts are kept."


@contextmanager
def storage_errors(store: Store) -> Iterator[None]:
    """Say what a failure of the storage means for the job. A folder that is gone explains all."""
    try:
        yield
    except Exception as error:
        with suppress(OSError):
            require_folder(store)
        if not isinstance(error, OSError):
            raise
        cause = "is full" if is_full(error) else f"failed ({error})"
        fix = "Make room" if is_full(error) else "Mend it"
        raise JobFailed(
            f"The storage of {store.root} {cause}. {fix}, then resume: finished parts are kept."
        ) from error
