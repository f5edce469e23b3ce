"""Inputs that a Python program holds in memory. A job treats each as a file that was piped in."""

import hashlib
from dataclasses import dataclass
from weakref import WeakValueDictionary

IN_MEMORY = "pipe:memory-"
"""Leads both the name and the location of such an input. Its content's hash and size follow."""


@dataclass(frozen=True, eq=False)
class HeldFile:
    name: str
    content: bytes


held_files = WeakValueDictionary[str, HeldFile]()
"""By name. Each can be read for as long as somebody keeps what `hold` returned."""


def hold(content: bytes) -> HeldFile:
    name = f"{IN_MEMORY}{hashlib.sha256(content).hexdigest()[:32]}-{len(content)}"
    return held_files.setdefault(name, HeldFile(name, content))


def shown_name(name: str) -> str:
    """What messages and the column `source` call an input."""
    return "<memory>" if name.startswith(IN_MEMORY) else name
