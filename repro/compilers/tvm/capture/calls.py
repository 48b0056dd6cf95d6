"""The sizes at which a Relax model calls its TIR functions."""

from collections import defaultdict
from dataclasses import dataclass, field

from tvm import relax

from repro.compilers.tvm.graph.relax_functions import type_of
from repro.compilers.tvm.ir.nodes import VARIABLES, Node, kind, parameter_buffers

_CALLS = ("relax.call_tir", "relax.call_tir_inplace", "relax.call_tir_with_grad")


@dataclass(frozen=True)
class Call:
    """One call: the callee's variables, `given` as expressions in the model's, which are bounded."""

    given: dict[str, Node] = field(default_factory=dict)
    least: dict[str, int] = field(default_factory=dict)
    most: dict[str, int] = field(default_factory=dict)


def calls_in(module: Node) -> dict[str, list[Call]]:
    """Return each distinct call in a model, by the name of the function that is called."""
    found: defaultdict[str, dict[str, Call]] = defaultdict(dict)
    for caller in (each for each in module.functions.values() if isinstance(each, relax.Function)):
        least, most = (bounds_of(caller, side) for side in ("lower", "upper"))

        def visit(node: Node, least: dict[str, int] = least, most: dict[str, int] = most) -> None:
            if kind(node) == "Call" and str(getattr(node.op, "name", "")) in _CALLS:
                callee = node.args[0]
                if kind(callee) == "GlobalVar":
                    given = _given(node, module[callee.name_hint])
                    found[str(callee.name_hint)][f"{given}{least}{most}"] = Call(given, least, most)

        relax.analysis.post_order_visit(caller, visit)
    return {name: list(calls.values()) for name, calls in found.items()}


def bounds_of(function: Node, side: str) -> dict[str, int]:
    """Return the bounds that a function declares for its variables. `side` is `lower` or `upper`."""
    return {str(name): int(bound) for name, bound in function.attrs.get(f"tir_var_{side}_bound", {}).items()}


def _given(call: Node, function: Node) -> dict[str, Node]:
    """Match the callee's variables with the call's values: tensors in order, and scalars in order."""
    inputs = list(getattr(call.args[1], "fields", ()))
    results = getattr(type_of(call), "fields", [type_of(call)])
    in_place = getattr(call.attrs, "inplace_indices", None)
    fresh = [each for at, each in enumerate(results) if in_place is None or int(in_place[at]) < 0]
    tensors = [each for each in map(type_of, inputs) if hasattr(each, "shape")] + fresh
    scalars = [getattr(each, "value", each) if kind(each) == "PrimValue" else each for each in inputs]
    scalars = [each for each in scalars if not hasattr(type_of(each), "shape")]
    scalars += [value for listed in call.args[2:] for value in getattr(listed, "values", ())]
    buffers = parameter_buffers(function)
    scalar_parameters = (p for p, b in zip(function.params, buffers, strict=True) if b is None)
    pairs = list(zip(scalar_parameters, scalars, strict=False))
    for buffer, tensor in zip((each for each in buffers if each is not None), tensors, strict=False):
        pairs += zip(buffer.shape, getattr(getattr(tensor, "shape", None), "values", ()), strict=False)
    return {str(variable.name): value for variable, value in pairs if kind(variable) in VARIABLES}
