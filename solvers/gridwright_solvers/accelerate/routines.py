"""Compiles a routine only far enough to be linked into its kernel, which optimises it.

Left to itself, Numba optimises each function together with all that it calls, and makes machine
code of that. A routine five calls below its kernel would be compiled six times over.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedOnly(JITCodeLibrary):  # type: ignore[misc]
    """Code that is linked into other code, and never run. The method names are Numba's."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = Linkage.available_externally  # which gets no machine code
        super()._finalize_final_module()


class RoutineCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), "routine")
        return super().define_pipelines()
