"""What the builder calls in its workers."""

from typing import Any

import msgspec
import tvm
from tvm.s_tir.transform import RemoveWeightLayoutRewriteBlock
from tvm.support.tar import tar

from repro.isolate.serving import announce
from repro.lower.ir import describe
from repro.lower.pipeline import unbound_blocks
from repro.model.verdict import Evidence, Observation


def build(module: str, target: str, artifact: str) -> Any:
    """An Observation, which passes when the artifact is there."""
    announce("lower")
    return msgspec.to_builtins(_build(tvm.ir.load_json(module), tvm.ir.load_json(target), artifact))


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
