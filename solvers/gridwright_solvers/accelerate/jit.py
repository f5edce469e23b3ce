"""The one place that holds Numba's settings.

    @kernel     called from Python. Releases the GIL, and is cached on disk.
    @routine    called from compiled code, and compiled as part of its kernel.
    @inline     a routine that is always inlined, and so is every routine that it calls.
    @primitive  an operation that is written in LLVM's instructions.

Called from Python, a routine runs as the plain function that it is.

Compiled code does no reference counting, which would cost more than the work of most routines.
So it cannot allocate: callers hand in the arrays for results and scratch space. Array indices
are checked only under `NUMBA_BOUNDSCHECK=1`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic, register_jitable

from gridwright_solvers.accelerate.cache import KernelCache
from gridwright_solvers.accelerate.routines import RoutineCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_SETTINGS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_ROUTINE_SETTINGS = _SETTINGS | {"pipeline_class": RoutineCompiler}


def kernel(function: Function) -> Function:
    dispatcher = numba.njit(function, nogil=True, **_SETTINGS)
    if numba.config.DISABLE_JIT:
        return function
    cache = dispatcher._cache = KernelCache(function)
    load_or_compile = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        with cache.turn(signature, dispatcher.targetctx):
            return load_or_compile(signature)

    dispatcher.compile = compile_in_turn
    return cast(Function, dispatcher)


def routine(function: Function) -> Function:
    return cast(Function, register_jitable(**_ROUTINE_SETTINGS)(function))


def inline(function: Function) -> Function:
    return cast(Function, register_jitable(forceinline=True, **_ROUTINE_SETTINGS)(function))


def primitive(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's `intrinsic`: the definition sees types, and returns a signature and an emitter."""
    return cast(Callable[..., Any], intrinsic(definition))
