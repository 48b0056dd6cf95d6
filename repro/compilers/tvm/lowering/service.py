"""The handlers of a lowering worker: from a workload and steps to a kernel, or to why there is none."""

import contextlib
import importlib.metadata
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import tvm
from tvm import s_tir

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.launches import exceeded_launch_limit
from repro.compilers.tvm.ir.nodes import Node, describe, kind, target_from
from repro.compilers.tvm.lowering.apply import apply_steps, is_refusal
from repro.compilers.tvm.lowering.expand import expand
from repro.compilers.tvm.lowering.functions import (
    arguments_of,
    calls_another_function,
    function_for,
    named_variables,
)
from repro.compilers.tvm.lowering.graph_plan import GraphProgram
from repro.compilers.tvm.lowering.intrinsics import missing_tensor_cores
from repro.compilers.tvm.lowering.launch_plan import HostProgram, UndefinedShape
from repro.compilers.tvm.lowering.pipeline import PassRecorder, lower_module, pass_context, unbound_blocks
from repro.compilers.tvm.lowering.relax_build import RelaxBuild
from repro.compilers.tvm.lowering.shipped import is_refused, is_shipped
from repro.compilers.tvm.messages.lowering import (
    Lower,
    LowerReply,
    PackageVersions,
    Stop,
    TvmFolder,
    TvmVersions,
)
from repro.compilers.tvm.rewrites import rewritten
from repro.compilers.tvm.soundness import broken_rules
from repro.compilers.tvm.soundness.nest import Access, Loop, Program
from repro.isolate.serving import announce, leave_note
from repro.model.errors import HarnessError, InputError
from repro.model.primitives import EXPANDED
from repro.model.soundness import UNDEFINED_SHAPE, BrokenRule

_WORTH_ALLOCATING = 1 << 22  # elements; no more are allocated for a launch that any device would refuse


class _Stopped(Exception):
    """Carries the Stop with which lowering ends."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


def versions(request: TvmVersions) -> dict[str, str]:
    try:
        ffi = importlib.metadata.version("apache-tvm-ffi")
    except importlib.metadata.PackageNotFoundError:
        ffi = "unknown"
    return {"tvm": str(tvm.__version__), "tvm_ffi": ffi}


def package_versions(request: PackageVersions) -> dict[str, str]:
    own = versions(TvmVersions())
    found = {"apache-tvm": own["tvm"], "apache-tvm-ffi": own["tvm_ffi"]}
    for name in sorted(sys.modules.keys() & {"numpy", "ml_dtypes"}):
        found[name] = sys.modules[name].__version__
    return found


def folder(request: TvmFolder) -> str:
    return str(tvm.__path__[0])


def touch_cuda() -> None:
    """Initialise CUDA in this process, as a tuning script does before it forks its builders."""
    if not tvm.cuda(0).exist:
        raise HarnessError("this TVM sees no GPU, so a builder's parent cannot initialise CUDA")
    _ = tvm.cuda(0).compute_version


def lower(request: Lower) -> LowerReply:
    """Schedule and lower a case. The reply so far is left as a note, so that it survives a crash of TVM."""
    reply = LowerReply()
    recorder = None if request.skip_passes is None else _recorder_for(reply, request.skip_passes)
    try:
        announce("schedule")
        lower_workload = _lower_graph if request.workload["operator"] == "graph" else _lower_function
        reply.kernel = lower_workload(request, reply, pass_context(request.context, recorder))
    except _Stopped as stopped:
        reply.stopped = stopped.stop
    except Unsupported as error:
        rule = UNDEFINED_SHAPE if isinstance(error, UndefinedShape) else None
        reply.stopped = Stop("not_checked", "lower", str(error), rule)
    return reply


def _lower_function(request: Lower, reply: LowerReply, context: Node) -> dict[str, Any]:
    steps, target = request.steps, target_from(request.target)
    if why := missing_tensor_cores(request.target, steps):
        raise Unsupported(why)
    with _fault_if_it_raises(
        "TVM could not build the operator", InputError, may_refuse=is_shipped(request.workload)
    ):
        function = function_for(request.workload)
    if request.workload["operator"] == "saved" and calls_another_function(function):
        raise Unsupported("it calls another function of its module")
    sizes = request.workload.get("sizes", {})
    arguments = arguments_of(function, sizes)
    function = _rewritten(function, request.before)
    if len(steps) == 1 and steps[0]["op"] in EXPANDED:
        with _fault_if_it_raises(f"raised by {steps[0]['op']}", Unsupported, InputError):
            reply.steps = steps = expand(function, steps[0], target)
    module = tvm.IRModule({"main": function})
    if steps:
        module = apply_steps(s_tir.Schedule(function), steps, _stop_if_it_raises)
    reply.unsound = broken_rules(module["main"], steps, function, sizes)
    if "source" in request.workload:
        reply.shared_read = most_shared_read(module["main"])
    if request.after:
        module = tvm.IRModule({"main": _rewritten(module["main"], request.after)})
    leave_note(reply)
    is_large = sizes and sum(math.prod(each["shape"]) for each in arguments if each) > _WORTH_ALLOCATING
    if is_large and (message := exceeded_launch_limit(module["main"], sizes)):
        notes = ("it was not launched, since no device would take it",)
        raise _Stopped(Stop("fault", "launch", message, "launch-over-limit", notes))

    def plan(lowered: Node) -> HostProgram:
        return HostProgram(lowered, arguments, named_variables(module["main"], sizes))

    return _lower(module, target, plan, context, reply.unsound, request.workload.get("built"))


def _lower_graph(request: Lower, reply: LowerReply, context: Node) -> dict[str, Any]:
    reply.steps, target = [], target_from(request.target)  # no steps, and all of them TVM's choice
    leave_note(reply)
    build = RelaxBuild(request.workload, target, request.context, request.skip_passes or ())
    if build.error is not None:
        outcome: Literal["rejected", "fault"] = "rejected" if build.is_refused else "fault"
        notes = (f"raised by {build.raised_by}",)
        raise _Stopped(Stop(outcome, "schedule", build.message, notes=notes))

    def plan(lowered: Node) -> GraphProgram:
        return GraphProgram(lowered, build.calls())

    return _lower(build.functions, target, plan, context, reply.unsound)


@contextlib.contextmanager
def _fault_if_it_raises(note: str, *ours: type[Exception], may_refuse: bool = False) -> Iterator[None]:
    """Turn any error but `ours` into a fault of the schedule stage, or a refusal if it `may_refuse`."""
    try:
        yield
    except ours:
        raise
    except Exception as error:
        outcome: Literal["rejected", "fault"] = "rejected" if may_refuse and is_refused(error) else "fault"
        raise _Stopped(Stop(outcome, "schedule", describe(error), notes=(note,))) from None


def _rewritten(function: Node, names: list[str]) -> Node:
    try:
        return rewritten(function, names)
    except Exception as error:  # ours, so it is no fault of TVM's
        raise Unsupported(f"the rewrite does not apply: {describe(error)}") from None


@contextlib.contextmanager
def _stop_if_it_raises(number: int, op: str) -> Iterator[None]:
    if op in EXPANDED:
        raise InputError(f"{op} must be a case's only step")
    try:
        yield
    except Exception as error:
        outcome: Literal["rejected", "fault"] = "rejected" if is_refusal(error) else "fault"
        notes = (f"step {number}: {op}",)
        raise _Stopped(Stop(outcome, "schedule", describe(error), None, notes, op)) from None


def _recorder_for(reply: LowerReply, skipped: list[str]) -> PassRecorder:
    """Return a recorder that keeps the passes in `reply`, and leaves that as a note in case TVM dies."""

    def note(name: str, module: Node) -> None:
        reply.running_pass = recorder.running[-1] if recorder.running else None
        leave_note(reply)

    recorder = PassRecorder(note, note, skipped, started=reply.passes)
    return recorder


def _lower(
    module: Node,
    target: Node,
    plan: Callable[[Node], HostProgram | GraphProgram],
    context: Node,
    unsound: list[BrokenRule],
    built: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Run TIR's pipeline, unless the module is `built` already, and return the Kernel that `plan` reads."""

    def left_unbound() -> list[str]:
        functions = (each for each in module.functions.values() if not each.attrs.get("tirx.is_host_func"))
        return [block for function in functions for block in unbound_blocks(function)]

    def unbound(rule: str, message: str, note: str) -> _Stopped:
        blocks = ", ".join(left_unbound()) or "none in the schedule itself"
        notes = f"blocks with no thread binding: {blocks}", note
        return _Stopped(Stop("fault", "lower", message, rule, notes))

    announce("lower")
    try:
        with context:
            lowered, generate = _as_built(*built) if built else lower_module(module, target)
            program = plan(lowered)
            source = generate() if program.launches and not program.stores_in_host_code else ""
    except Unsupported:
        raise
    except Exception as error:
        if left_unbound():
            raise unbound("unbound-refused", describe(error), "TVM refused to build it") from None
        raise _Stopped(Stop("fault", "lower", describe(error))) from None
    note = f"TVM {tvm.__version__} lowered it without complaint"
    if program.stores_in_host_code and program.launches:
        raise unbound("unbound-stage", "part of the work is left in host code, on device memory", note)
    if program.stores_in_host_code:
        raise unbound("unbound-no-kernel", "all of the work is left in host code: there is no kernel", note)
    unsound.extend(
        BrokenRule("a shared or local buffer must live inside a kernel", f"{name} is allocated in host code")
        for name in dict.fromkeys(program.device_scopes_in_host_code)
    )
    if not program.launches:
        raise Unsupported("the function launches nothing")
    return {"source": source, "buffers": program.buffers, "launches": program.launches}


def _as_built(module: str, source: str) -> tuple[Node, Callable[[], str]]:
    return tvm.ir.load_json(module), lambda: source


def most_shared_read(function: Node) -> int | None:
    """Return an upper bound on the elements that a block reads from one filling of a shared tile, if any."""
    counts = [
        sum(_elements_read(read, use.writes[0].stage.loops) for read in use.reads)
        for use in Program(function, [], None).buffers
        if use.writes and use.buffer.scope().startswith("shared")
    ]
    return int(max(counts)) if counts and math.isfinite(max(counts)) else None


def _elements_read(read: Access, around_filling: tuple[Loop, ...]) -> float:
    loops = [
        loop for loop in read.stage.loops if loop not in around_filling or loop.on("threadIdx", "vthread")
    ]
    spans = [extent for _, extent in read.spans if extent is not None]
    return math.prod(loop.extent or math.inf for loop in loops) * math.prod(
        int(extent) if kind(extent) == "IntImm" else math.inf for extent in spans
    )
