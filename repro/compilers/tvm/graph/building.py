"""Building a Relax model, for the GPU or through LLVM, and calling it."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import tvm
import tvm_ffi
from tvm import relax, tirx

from repro.compilers.tvm.capture.settings import Settings
from repro.compilers.tvm.ir.nodes import Node, dtype_of, kind
from repro.compilers.tvm.lowering.sealing import sealed
from repro.compilers.tvm.rewrites.nodes import edited
from repro.isolate.serving import announce
from repro.model.arrays import Array

Model = Callable[[Sequence[Array]], list[Array]]

# Without these no model builds. Every other pass only makes it faster.
_NEEDED = (
    *("DispatchSampling", "DispatchSortScan", "LegalizeOps", "ToNonDataflow", "RemovePurityChecking"),
    *("CallTIRRewrite", "LowerAllocTensor", "LowerRuntimeBuiltin", "ComputePrimValue", "VMShapeLower"),
    "AttachGlobalSymbol",
)


def optimisations() -> list[str]:
    """Return the names of the optional passes of TVM's CUDA pipeline, in order."""
    return [name for each in _passes() if (name := str(each.info.name)) not in _NEEDED]


def through_llvm(module: Node, optimised: int | None = None) -> Model:
    """Build for the CPU with the CUDA pipeline's Relax passes; of the optional, the first `optimised`."""
    announce("lower")  # each build has the whole deadline
    host, count = tvm.target.Target("llvm"), 0
    with host:
        for each in _passes():
            is_needed = str(each.info.name) in _NEEDED
            count += not is_needed
            if is_needed or optimised is None or count <= optimised:
                module = tvm.transform.Sequential([each])(module)
    module = tirx.transform.prim_func_pass(lambda f, mod, context: _with_wide_booleans(f), 0, "widen")(module)
    return _callable(tvm.compile(module, host, relax_pipeline=None), tvm.cpu())


def unfused(module: Node) -> Node:
    """Return the module legalised for LLVM with nothing fused, and sealed as a cured module is."""
    with tvm.target.Target("llvm"):
        needed = [each for each in _passes() if each.info.name in _NEEDED[: _NEEDED.index("LegalizeOps") + 1]]
        return sealed(tvm.transform.Sequential(needed)(module), {})


def on_the_gpu(module: Node, target: Node) -> Model:
    """Build the model as plain `tvm.compile` does. This starts CUDA."""
    os.environ.pop("TVM_COMPILE_FORCE_FALLBACK", None)
    return _callable(tvm.compile(module, target), tvm.cuda())


def _with_wide_booleans(function: Node) -> Node:
    """Do boolean arithmetic in int32. TVM's LLVM backend compares booleans as floats, and fails on masks."""

    def widen(node: Node) -> Node:
        if dtype_of(node.a) != "bool":
            return None
        wide = type(node)(tirx.Cast("int32", node.a), tirx.Cast("int32", node.b))
        return wide if dtype_of(wide) == "bool" else tirx.Cast("bool", wide)

    if not hasattr(tvm_ffi, "structural_map"):  # as with TVM 0.25
        return function
    comparisons = (tirx.EQ, tirx.NE, tirx.LT, tirx.LE, tirx.GT, tirx.GE)
    return edited(function, (*comparisons, tirx.Add, tirx.Mul, tirx.Min, tirx.Max), widen)


def _passes() -> list[Node]:
    from tvm.relax.backend.cuda import pipeline as cuda

    parts = [cuda.library_dispatch_passes, cuda.legalize_passes]
    parts += [cuda.dataflow_lower_passes, cuda.finalize_passes]
    target = Settings().for_rules()  # the choice of Relax passes does not depend on its details
    return [each for part in parts for each in part(target) if each.info.name != "ApplyDefaultSchedule"]


def _callable(executable: Node, device: Node) -> Model:
    machine = relax.VirtualMachine(executable, device)

    def call(inputs: Sequence[Array]) -> list[Array]:
        return list(_arrays_in(machine["main"](*(tvm.runtime.tensor(each, device) for each in inputs))))

    return call


def _arrays_in(result: Any) -> Iterator[Array]:
    if hasattr(result, "numpy"):
        yield result.numpy()
    elif kind(result) in ("Array", "list", "tuple"):
        for each in result:
            yield from _arrays_in(each)
    elif result is not None:
        yield np.asarray(result)
