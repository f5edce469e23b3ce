"""Which failures of storage may pass, and how often an operation is then tried again."""

import errno
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from gridwright_solvers.errors import BadInput

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

RETRY_PAUSES = (0.25, 0.5, 1, 2, 4, 8)
"""Seconds before each new try of an operation that failed in a way that may pass."""

_LASTING_ERRORS = (
    BadInput,
    FileExistsError,
    FileNotFoundError,
    InterruptedError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)
_LASTING_CODES = (errno.EROFS, errno.ENAMETOOLONG, errno.EMFILE)
_REFUSALS = {*range(300, 500), 501} - {408, 409, 429}
"""The HTTP statuses with which a server says no, rather than not now."""


def is_full(error: BaseException) -> bool:
    """Whether `error` says that there is no room left."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def http_status(error: BaseException | None) -> int | None:
    """The status of the answer that caused `error`, wherever its library keeps that."""
    if error is None:
        return None
    if isinstance(answer := getattr(error, "response", None), dict):
        status = answer.get("ResponseMetadata", {}).get("HTTPStatusCode")  # botocore
    else:
        status = getattr(error, "status_code", getattr(error, "code", None))  # Azure; the others
    return status if isinstance(status, int) else http_status(error.__cause__)


def _may_pass(error: Exception) -> bool:
    return not (
        isinstance(error, _LASTING_ERRORS)
        or is_full(error)
        or (isinstance(error, OSError) and error.errno in _LASTING_CODES)
        or http_status(error) in _REFUSALS
        or "Credential" in type(error).__name__
        or str(error).startswith("Forbidden: ")  # gcsfs keeps no more than this of a 403
    )


def patient(operation: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Retry a bounded number of times. Whatever a storage library raises leaves as OSError."""

    @wraps(operation)
    def retrying(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                return operation(*args, **kwargs)
            except Exception as error:
                if _may_pass(error) and (pause := next(pauses, None)):
                    time.sleep(pause)
                elif isinstance(error, OSError | BadInput):
                    raise
                else:
                    raise OSError(f"{type(error).__name__}: {error}") from error

    return retrying
