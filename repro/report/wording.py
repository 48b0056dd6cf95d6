"""What a user does to meet a defect and what they then see, in the few words that open a report."""

from repro.model.case import Case
from repro.model.kernel import Data, Kernel
from repro.model.reach import reach_shown_by
from repro.model.record import Reach
from repro.model.verdict import Fault, Verdict
from repro.model.workloads import Graph, Operation, Tensor, TVMScript
from repro.model.workloads.shipped import Shipped

CHANGED_TYPE = "legalisation changes the type of a result"  # the rule of a model that builds all the same
_MOST_OPERATORS = 3  # that a title names after the first
_EFFECTS: dict[Fault, str] = {
    "wrong_result": "silently gives wrong results",
    "illegal_address": "accesses memory out of bounds",
    "misaligned_address": "traps on a misaligned address",
    "data_race": "has a data race",
    "launch_failure": "fails as it runs",
    "missing_thread_binding": "leaves GPU work in host code",
    "compiler_crash": "crashes the compiler",
    "init_after_fork": "cannot start CUDA",
}
_EFFECTS_BY_RULE = {
    CHANGED_TYPE: "returns another type than it declares",
    "out-of-bounds-read": "reads out of bounds",
    "out-of-bounds-write": "writes out of bounds",
    "barrier-divergence": "has a barrier that only some threads reach",
}


class Road(Data, frozen=True):
    """How the case in a report's script shows that users meet the defect, with no schedule of their own."""

    reach: Reach
    subject: str  # such as "R.matmul of (10, 256) by (256,)"
    is_model: bool = False  # a Relax graph
    is_shipped: bool = False  # a kernel from one of TVM's own factories
    rules: str | None = None  # MetaSchedule's name for its stock space
    arch: str | None = None  # where the case names an architecture
    is_own_case: bool = True  # else the cause, the test and the releases come from a smaller case


def road_of(case: Case, is_own_case: bool) -> Road | None:
    """Return how the case shows its reach, or None if it shows only `manual`."""
    if (reach := reach_shown_by(case)) == "manual":
        return None
    rules = case.steps[0].args.get("rules", "cuda") if reach == "tuner" else None
    kinds = isinstance(case.workload, Graph), isinstance(case.workload, Shipped)
    arch = str(case.target.attributes.get("arch", case.target.arch))
    return Road(reach, _subject(case), *kinds, rules, None if arch == "native" else arch, is_own_case)


def effect_of(verdict: Verdict, kernel: Kernel | None = None) -> str:
    """Return what the user sees, as a predicate such as "does not build"."""
    if verdict.fault == "timeout":
        return "hangs" if verdict.stage == "launch" else "hangs the compiler"
    outputs = {buffer.name for buffer in kernel.outputs} if kernel else set()
    is_past_output = any(it.buffer in outputs and (it.offset or 0) > 0 for it in verdict.evidence.accesses)
    if verdict.rule == "out-of-bounds-write" and is_past_output:
        return "writes past its output"
    otherwise = "cannot be launched" if verdict.stage in ("load", "launch") else "does not build"
    return _EFFECTS_BY_RULE.get(verdict.rule or "") or _EFFECTS.get(verdict.fault or "unknown", otherwise)


def _subject(case: Case) -> str:
    workload = case.workload
    assert workload is not None
    if isinstance(workload, Graph):
        return _graph_in_words(workload)
    if isinstance(workload, Shipped):
        return f"TVM's own {workload.dtype} kernel {workload.place}"
    if isinstance(workload, TVMScript):
        return "a function of TVM's own operators" if workload.by_tvm else "a function"
    fields = workload.plain()
    return f"the operator {fields['operator']}" + (f" in {fields['dtype']}" if "dtype" in fields else "")


def _graph_in_words(graph: Graph) -> str:
    """Name the operator that takes most of the graph's parameters, with their shapes, and then the others."""

    def parameters(operation: Operation) -> list[Tensor]:
        values = (it for each in operation.arguments for it in (each if isinstance(each, tuple) else (each,)))
        given = (graph.inputs[value] for value in values if value < len(graph.inputs))
        return [tensor for tensor in given if tensor.constant is None][:2]

    first = max(graph.operations, key=lambda operation: len(parameters(operation)))
    tensors, others = parameters(first), [each for each in graph.operations if each.op != first.op]
    dtype = f"{tensors[0].dtype} " if tensors and tensors[0].dtype != "float32" else ""
    shapes = f" of {dtype}{' by '.join(map(_shape, tensors))}" if tensors else ""
    names = list(dict.fromkeys(f"R.{each.op}" for each in others))
    then = " + ".join(names[:_MOST_OPERATORS] + ["…"] * (len(names) > _MOST_OPERATORS))
    return f"R.{first.op}{shapes}" + (f" with {then}" if then else "")


def _shape(tensor: Tensor) -> str:
    return f"({', '.join(map(str, tensor.shape))}{',' * (len(tensor.shape) == 1)})"
