"""Making the module that a cured build starts from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tvm

from repro.compilers.tvm.capture.lineage import functions_by_name
from repro.compilers.tvm.capture.models import is_model
from repro.compilers.tvm.ir.nodes import Node
from repro.compilers.tvm.lowering.functions import function_for
from repro.compilers.tvm.messages.capture import SealModule

_OPAQUE = 8  # Relax's OpPatternKind for a function that fuses with nothing
_OF_THE_MODULE = ("global_symbol", "target")


def sealed(module: Node, workloads: Mapping[str, dict[str, Any]]) -> Node:
    """Return a copy in which each named function is its workload again, ready for its steps.

    A model is fused already, and `tvm.compile` will run FuseOps again. So its functions are marked opaque.
    """
    result, functions = module.clone(), functions_by_name(module)
    for name, workload in workloads.items():
        own = functions[name].attrs if name in functions else {"global_symbol": name}
        function = function_for(workload).without_attr("global_symbol")
        kept = {key: own[key] for key in _OF_THE_MODULE if key in own}
        result[name] = functions[name] = function.with_attr(kept)
    for name, function in functions.items() if is_model(module) else ():
        result[name] = function.with_attr("op_pattern", _OPAQUE)
    return result


def seal(request: SealModule) -> None:
    module = tvm.ir.load_json(Path(request.source).read_text()) if request.source else tvm.IRModule()
    Path(request.destination).write_text(tvm.ir.save_json(sealed(module, request.workloads)))
