"""The CUDA text of a module of kernels, with no GPU, driver or nvcc."""

from __future__ import annotations

import ctypes
import functools
from typing import Any, Callable

import tvm

from .errors import Refused

_GENERATOR, _BASE = "_ZN3tvm7codegen11CodeGenCUDA", "_ZN3tvm7codegen8CodeGenC"
_NAMED_FUNCTION = "ERKNS_9GlobalVarERKNS_3tir8PrimFuncE"
_OBJECT_BYTES = 1 << 16  # the class takes about 2 KiB


@functools.lru_cache(maxsize=None)
def generator() -> Callable[[Any, Any], str]:
    """Return a function from (module, target) to source. Call this before overriding `target.build.cuda`."""
    build = tvm.get_global_func("target.build.cuda", allow_missing=True)
    if build is None:
        if not hasattr(tvm._ffi.base._LIB, f"{_GENERATOR}C1Ev"):
            raise Refused("it was built with neither USE_CUDA nor visible symbols, so it cannot write CUDA")
        return _through_the_library
    # A slash marks the result as PTX, which nothing reads until a launch.
    tvm.register_func("tvm_callback_cuda_compile", lambda *arguments: "//", override=True)
    return lambda module, target: str(build(module, target).get_source("cu"))


def _through_the_library(module: Any, target: Any) -> str:
    """Generate the source by calling CodeGenCUDA through ctypes. TVM has that class even without USE_CUDA."""
    library = tvm._ffi.base._LIB
    this = ctypes.create_string_buffer(_OBJECT_BYTES)
    library[f"{_GENERATOR}C1Ev"](this)
    library[f"{_GENERATOR}4InitEb"](this, False)
    functions = module.functions.items()
    if hasattr(library, f"{_BASE}11AddFunction{_NAMED_FUNCTION}"):  # from 0.14
        for method in ("15DeclareFunction", "11AddFunction"):
            for name, function in functions:
                library[f"{_BASE}{method}{_NAMED_FUNCTION}"](this, _reference(name), _reference(function))
    else:
        for _, function in functions:
            library[f"{_BASE}11AddFunctionERKNS_3tir8PrimFuncE"](this, _reference(function))
    # Under both of libstdc++'s ABIs, a std::string begins with the address of its text.
    text = (ctypes.c_char_p * 4)()
    tagged = f"{_GENERATOR}6FinishB5cxx11Ev"
    library[tagged if hasattr(library, tagged) else f"{_GENERATOR}6FinishEv"](text, this)
    return (text[0] or b"").decode()


def _reference(node: Any) -> Any:
    """Return a C++ reference to a TVM object, which is the address of a pointer to it."""
    return ctypes.byref(ctypes.c_void_p(node.handle.value))
