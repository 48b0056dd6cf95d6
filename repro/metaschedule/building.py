"""The worker side of the builder."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import tvm
from tvm.s_tir.transform import RemoveWeightLayoutRewriteBlock
from tvm.support import nvcc
from tvm.support.tar import tar

from repro.compilers.tvm.ir.nodes import describe
from repro.compilers.tvm.lowering.pipeline import unbound_blocks
from repro.devices.messages import ModelRequest
from repro.isolate.serving import announce
from repro.model.verdict import Evidence, Observation


@dataclass(frozen=True)
class Build(ModelRequest[Observation]):
    """Build `module` for `target`, both in TVM's JSON. On a pass, `artifact` has been written."""

    handler = f"{__name__}:build"

    module: str
    target: str
    artifact: str
    arch: str | None = None


def build(request: Build) -> Observation:
    announce("lower")
    if request.arch:
        compile_for_it = partial(nvcc.compile_cuda, target_format="cubin", arch=request.arch)
        tvm.register_global_func("tvm_callback_cuda_compile", compile_for_it, override=True)
    return _build(tvm.ir.load_json(request.module), tvm.ir.load_json(request.target), request.artifact)


def _build(module: Any, target: Any, artifact: str) -> Observation:
    module = RemoveWeightLayoutRewriteBlock(skip_tensor_rewrite=True)(module)
    try:
        built = tvm.tirx.build(module, target=target)
    except Exception as error:
        stage: Any = "compile" if "compilation failed" in str(error).lower() else "lower"
        return Observation("fault", stage, evidence=Evidence(describe(error)))
    unbound = [name for function in module.functions.values() for name in unbound_blocks(function)]
    if unbound and target.kind.name == "cuda":
        # From 0.26 TVM builds such a schedule, and the host code then segfaults on device memory.
        rule = "unbound-stage" if built.imports else "unbound-no-kernel"
        evidence = Evidence(f"blocks with no thread binding: {', '.join(unbound)}")
        return Observation("fault", "lower", rule, evidence)
    built.export_library(artifact, fcompile=tar)
    return Observation("pass")
