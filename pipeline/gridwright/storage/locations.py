"""Paths and URLs: which are accepted, which can be written to, and who serves them."""

import os
import re
from pathlib import Path
from typing import Any, cast
from urllib.parse import parse_qsl, urlsplit

from gridwright_solvers.errors import BadInput

WRITABLE = {
    **dict.fromkeys(["s3", "s3a"], "Install Gridwright's s3 extra: pip install '.[s3]'."),
    **dict.fromkeys(["gs", "gcs"], "Install gcsfs."),
    **dict.fromkeys(["az", "abfs", "abfss"], "Install adlfs."),
}
"""The schemes whose stores show a file whole or not at all, each with the way to get its driver."""

PLAIN_OPTIONS = ("alt", "dl", "download", "format", "inline", "raw", "ref", "rev", "v", "version")
"""What may follow the `?` of a web address. Any other key could be a signature or a token."""

_AZURE_CONTAINER = re.compile(r"^(az|abfss?)://[a-z0-9$-]+@(?=[\w.-]+(/|$))")


def locate(location: str | os.PathLike[str]) -> str:
    """A path or URL in the form that means the same on every machine: absolute, and no secrets."""
    text = os.fspath(location).removeprefix("file://")
    if not text or "\0" in text:
        raise BadInput(f"{text!r} is not a path. Give a path, or a URL such as s3://bucket/name.")
    if not is_url(text):
        try:
            return os.path.abspath(Path(text).expanduser())  # noqa: PTH100 - links stay as they are
        except RuntimeError:
            raise BadInput(
                f"There is no home folder {text.partition('/')[0]}. Check the user's name, or "
                f"write ./{text} if the ~ is part of the name."
            ) from None
    _check_url(_AZURE_CONTAINER.sub(r"\1://", text))
    return joined(text, "")


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise BadInput("The URL's host or bucket is malformed. Check its brackets.") from None
    if "::" in url.replace("[::", "["):
        raise BadInput("Chained URLs (with '::') are not supported. Give the plain URL.")
    if not url.partition("://")[2].strip("/"):
        raise BadInput(f"{url!r} names no bucket or folder. Is a variable unset?")
    options = parse_qsl(parts.query.replace(";", "&"), keep_blank_values=True)
    is_plain = is_web(url) and all(key.lower() in PLAIN_OPTIONS for key, _ in options)
    has_options = not is_plain and (is_web(url) or "=" in parts.query)
    # A slash in a password ends the host's part of a URL early.
    if "@" in parts.netloc or (":" in parts.netloc and "@" in url) or has_options:
        allowed = f" After the ?, only these may stand: {', '.join(PLAIN_OPTIONS)}."
        raise BadInput(
            "A URL must not hold credentials or options, because it is stored and logged. Put "
            "them in the environment (AWS_ACCESS_KEY_ID, ...) or in fsspec's configuration."
            + allowed
            * (has_options and is_web(url))
        )


def is_url(location: str) -> bool:
    return "://" in location


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def joined(folder: str, name: str) -> str:
    """The location of `name` in `folder`. The options of a web address stay at its end."""
    folder, mark, options = folder.partition("?") if is_web(folder) else (folder, "", "")
    return (f"{folder.rstrip('/')}/{name}".rstrip("/") or "/") + mark + options


def require_writable(location: str) -> None:
    """Refuse a kind of storage in which a file cannot be published whole, and stay."""
    if is_url(location) and (scheme := location.partition("://")[0]) not in WRITABLE:
        raise BadInput(
            f"Cannot write to {location}: {scheme}:// can only be read. Write to a path, or to a "
            f"URL that begins with one of {', '.join(f'{known}://' for known in WRITABLE)}."
        )


def filesystem(location: str) -> tuple[Any, str]:
    """The fsspec file system that holds `location`, and the path within it. Not for the web."""
    import fsspec

    location = locate(location)
    if not is_url(location):
        return fsspec.filesystem("file"), location
    scheme = location.partition("://")[0]
    try:
        # Other machines write to the same folders, so a remembered listing would be wrong.
        return cast(tuple[Any, str], fsspec.url_to_fs(location, use_listings_cache=False))
    except (ImportError, ValueError, TypeError) as error:
        is_unknown = scheme in WRITABLE and scheme not in fsspec.available_protocols()
        if isinstance(error, ImportError) or is_unknown:
            fix = WRITABLE.get(scheme, error)
            raise BadInput(f"{scheme}:// needs a package that is not installed. {fix}") from None
        raise BadInput(f"Cannot open {location}: {error}.") from None
