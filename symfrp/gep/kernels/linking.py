"""Compiling a kernel and all that it calls as one program.

Left to itself, Numba optimises and assembles every function together with its callees, so one that lies six calls deep
is compiled seven times. Here an inner kernel is only translated, and the kernel that Python calls optimises them all
once. That reaches into Numba's code libraries, so a release that this has not been tested on compiles in its own way.
"""

from typing import Any

import numba
from llvmlite import binding, ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_NEWEST_TESTED = (0, 68)


class _Part(JITCodeLibrary):
    """An inner kernel, kept as LLVM's text until a whole program takes it in."""

    def add_ir_module(self, ir_module: ir.Module) -> None:
        self.module = binding.parse_assembly(str(ir_module))
        # Numba must find somewhere to note the function's environment.
        shell = self.create_ir_module(self.name)
        for variable in ir_module.global_values:
            if variable.linkage == "common":
                ir.GlobalVariable(shell, variable.value_type, variable.name).linkage = "common"
                shell.globals[variable.name].initializer = variable.value_type(None)
        self._final_module.link_in(binding.parse_assembly(str(shell)))

    def finalize(self) -> None:
        self._finalize_final_module()


class _Program(JITCodeLibrary):
    """A kernel that Python calls."""

    def finalize(self) -> None:
        libraries = _with_their_callees(self._linking_libraries, {})
        parts = [each for each in libraries if isinstance(each, _Part)]
        own = {function.name for function in self._final_module.functions if not function.is_declaration}
        for part in parts:
            self._final_module.link_in(part.module, preserve=True)
        # LLVM may then drop the arguments that a function never reads, which are most of a Workspace's arrays.
        for function in self._final_module.functions:
            if not function.is_declaration and function.name not in own:
                function.linkage = "internal"
        self._linking_libraries = [each for each in libraries if each not in parts]
        super().finalize()


def _with_their_callees(libraries: list[Any], found: dict[Any, None]) -> dict[Any, None]:
    for library in libraries:
        if library not in found:
            found[library] = None
            if isinstance(library, _Part):
                _with_their_callees(library._linking_libraries, found)
    return found


def _pipeline(kind: type[JITCodeLibrary]) -> type[Compiler]:
    class Pipeline(Compiler):
        def compile_extra(self, func: Any) -> Any:
            self.state.library = kind(self.state.targetctx.codegen(), func.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(func)

    return Pipeline if numba.version_info.short <= _NEWEST_TESTED else Compiler


AS_PART, AS_PROGRAM = _pipeline(_Part), _pipeline(_Program)
"""For Numba's `pipeline_class`."""
