"""Folders on a disk, in an object store or on a web server, behind one small interface.

A file is published whole or not at all. On a disk that is a rename from `partial/`; an object
store has no rename, and shows nothing of an upload until it is finished. A web server is only read.
"""

from gridwright.storage.disk import temporary_store
from gridwright.storage.locations import (
    filesystem,
    is_url,
    is_web,
    joined,
    locate,
    require_writable,
)
from gridwright.storage.retries import RETRY_PAUSES, is_full
from gridwright.storage.store import DRAFTS, Content, Store

__all__ = [
    "DRAFTS",
    "RETRY_PAUSES",
    "Content",
    "Store",
    "filesystem",
    "is_full",
    "is_url",
    "is_web",
    "joined",
    "locate",
    "require_writable",
    "temporary_store",
]
