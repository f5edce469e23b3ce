"""What must be the same on two machines for a part to come out the same on both."""

import ast
import hashlib
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata, resources
from pathlib import Path

from gridwright_solvers.accelerate.folders import cache_folder, save_entry

_LIBRARIES = {
    "distributed": 2,
    "numba": 2,
    "numpy": 1,
    "pyarrow": 1,
    "pydantic": 1,
    "python-sat": 3,
}
"""For each library, how many leading numbers of its version count."""
_NOT_ON_WORKERS = ("api", "cli")


@cache
def software() -> dict[str, str]:
    return {
        "Python": "{}.{}".format(*sys.version_info),
        "Gridwright": f"{metadata.version('gridwright')} (code {_code_digest()})",
    } | {name: ".".join(metadata.version(name).split(".")[:n]) for name, n in _LIBRARIES.items()}


def _code_digest() -> str:
    """A hash of the code that workers run. Parsing it takes a second, so the hash is cached."""
    roots = [Path(str(resources.files(name))) for name in ("gridwright", "gridwright_solvers")]
    sources = [
        path.read_bytes()
        for root in roots
        for path in sorted(root.rglob("*.py"), key=lambda path: path.parts)
        if path.relative_to(root).parts[0] not in _NOT_ON_WORKERS
    ]
    name = hashlib.sha256(b"".join([sys.version.encode(), *sources])).hexdigest()
    entry = (folder := cache_folder("code")) and folder / name
    with suppress(OSError):
        if entry:
            return entry.read_text()
    digest = hashlib.sha256("".join(map(_meaning, sources)).encode()).hexdigest()[:8]
    if entry:
        save_entry(entry, digest.encode())
    return digest


def _meaning(source: bytes) -> str:
    """A module without its comments, its docstrings and its layout."""
    return ast.dump(_WithoutDocstrings().visit(ast.parse(source)))


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
