"""Compiled kernels on disk, one file each, named by everything that went into the machine code.

Numba's own cache serves stale code after an edit to a callee in another file, and its shared
index can hand one process another's code in a race. A name that is a hash of the sources, the
compiler, the processor and the argument types has neither fault.
"""

import ast
import hashlib
import importlib.util
import logging
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import compiler, serialize
from numba.core.runtime import rtsys

from gridwright_solvers.accelerate.folders import cache_folder, save_entry
from gridwright_solvers.accelerate.processor import lane_width

PACKAGES = ("gridwright", "gridwright_solvers")
SEAL_BYTES = hashlib.sha256().digest_size
LONGEST_COMPILE_SECONDS = 600

_OUR_IMPORT = re.compile(rb"^(?:from|import) gridwright[^(#\n]*(?:\([^)]*\))?", re.MULTILINE)
"""A statement at a module's top level. Parsing whole modules takes as long as loading kernels."""

log = logging.getLogger("gridwright.compile")


class KernelCache:
    """Stands in for Numba's cache of one function; the method names are Numba's."""

    cache_path = None

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        self._name = function.__qualname__

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # `context.refresh` would import the whole compiler too
        path = self._path(signature, context.codegen())
        with suppress(OSError):
            entry = path.read_bytes() if path else b""
            seal, payload = entry[:SEAL_BYTES], entry[SEAL_BYTES:]
            if seal == hashlib.sha256(payload).digest():
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        log.info("Compiling %s.%s", self._module, self._name)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(signature, result.codegen)
        if path and not result.library.has_dynamic_globals:
            payload = serialize.dumps(result._reduce())
            save_entry(path, hashlib.sha256(payload).digest() + payload)

    @contextmanager
    def turn(self, signature: Any, context: Any) -> Iterator[None]:
        """Let one process compile while the others wait for its result, where locks work."""
        with ExitStack() as stack:
            path = self._path(signature, context.codegen())
            if path and not path.exists():
                from filelock import FileLock

                with suppress(OSError, NotImplementedError):
                    lock = FileLock(f"{path}.lock", LONGEST_COMPILE_SECONDS, is_singleton=True)
                    stack.enter_context(lock)
            yield

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        folder = cache_folder("kernels")
        if folder is None or self._module.partition(".")[0] not in PACKAGES:
            return None
        ingredients = (
            _sources_digest(self._module),
            [repr(argument) for argument in signature],
            sys.version_info[:2],
            (numba.__version__, llvmlite.__version__, np.__version__),
            (numba.config.BOUNDSCHECK, int(numba.config.OPT), numba.config.DEBUGINFO_DEFAULT),
            codegen.magic_tuple(),
            lane_width(),
        )
        key = hashlib.sha256(repr(ingredients).encode()).hexdigest()[:32]
        return folder / f"{self._module}.{self._name}-{key}"


@cache
def _sources_digest(module: str) -> str:
    """A hash of a module's source and of all of ours that it imports, however indirectly."""
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources:
            sources[name], imported = _read(name)
            waiting += imported
    digest = hashlib.sha256()
    for name in sorted(sources):
        digest.update(sources[name])
    return digest.hexdigest()


@cache
def _read(name: str) -> tuple[bytes, list[str]]:
    """The source of one of our modules and what it imports of ours; nothing for other names."""
    package, *below = name.split(".")
    spec = importlib.util.find_spec(package) if package in PACKAGES else None
    if spec is None or spec.origin is None:
        return b"", []
    stem = Path(spec.origin).parent.joinpath(*below)
    path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    if not path.is_file():
        return b"", []
    source, imported = path.read_bytes(), []
    # A kernel sees its module's globals only, so imports inside functions do not count.
    for statement in ast.parse(b"\n".join(_OUR_IMPORT.findall(source))).body:
        if isinstance(statement, ast.Import):
            imported += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            imported.append(statement.module)
            imported += [f"{statement.module}.{alias.name}" for alias in statement.names]
    return source, imported
