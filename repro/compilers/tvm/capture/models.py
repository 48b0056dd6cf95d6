"""Running a Relax model's default pipeline up to where it schedules, and naming the passes that fail."""

import contextlib

import tvm
from tvm import relax

from repro.compilers.tvm.capture.settings import Settings
from repro.compilers.tvm.ir.nodes import Node, describe, kind
from repro.compilers.tvm.lowering.pipeline import PassRecorder, current_context_with
from repro.compilers.tvm.messages.capture import Failure
from repro.model.errors import InputError

_CALLS = "relax.call_"
# All that TVM's code generator for the virtual machine has an instruction for.
_EXECUTABLE = ("relax.vm.", "relax.call_builtin_with_ctx", "relax.null_value")


def is_model(module: Node) -> bool:
    return any(isinstance(each, relax.Function) for each in module.functions.values())


def legalized(model: Node, settings: Settings) -> tuple[Node, list[Failure]]:
    """Return the model with its TIR functions, and TVM's errors on the way.

    A pass that raises is left out, so that the functions are still checked.
    """
    from tvm.relax.backend.cuda import pipeline

    target, failures = settings.for_rules(), []
    *legalizing, _ = pipeline.legalize_passes(target)

    def through(passes: list[Node], module: Node) -> Node:
        for each in passes:
            try:
                module = tvm.transform.Sequential([each])(module)
            except Exception as error:
                if not relax.analysis.check_well_formed(model):
                    why = "the model is not well formed: `relax.analysis.well_formed` says why"
                    raise InputError(why) from None
                failures.append(failure_of(each, module, error))
        return module

    with target, settings.context or contextlib.nullcontext():
        module = through([*pipeline.library_dispatch_passes(target), *legalizing], model)
        # Later passes lower some operators by themselves. Most models have none left, and are spared them.
        if not failures and any(not name.startswith(_CALLS) for name in _operators_in(module)):
            later = [*pipeline.dataflow_lower_passes(target), *pipeline.finalize_passes(target)]
            lowered = through(later, module)
            failures = failures or never_legalized(lowered)
    return module, failures


def never_legalized(lowered: Node) -> list[Failure]:
    """Return a failure for each operator that is left in a model after its whole pipeline."""
    return [
        Failure(
            name,
            f"TVM's pipeline never turns {name} into a function, so the model does not build: {call}",
            "LegalizeOps",
            f"leaves {name}",
        )
        for name, call in _operators_in(lowered).items()
        if not name.startswith(_EXECUTABLE)
    ]


def _operators_in(module: Node) -> dict[str, Node]:
    """Return the first call of each Relax operator, by name."""
    found: dict[str, Node] = {}

    def visit(node: Node) -> None:
        if kind(node) == "Call" and kind(node.op) == "Op" and str(node.op.name).startswith("relax."):
            found.setdefault(str(node.op.name), node)

    for function in module.functions.values():
        if isinstance(function, relax.Function) and "Codegen" not in function.attrs:
            relax.analysis.post_order_visit(function, visit)
    return found


def failure_of(outermost: Node, module: Node, error: BaseException) -> Failure:
    """Return the failure of a pass that raised. It is run again, to find the culprit inside a sequence."""
    recorder = PassRecorder()
    with contextlib.suppress(Exception), current_context_with(recorder):
        outermost(module)
    name = recorder.running[-1] if recorder.running else str(outermost.info.name)
    return Failure(name, describe(error), name)
