"""Each GPU function of a schedule or a module, as a case that compiles to the same kernel."""

import contextlib
import dataclasses
from typing import Any

import tvm
import tvm_ffi
from tvm import relax, s_tir

from repro.isolate.serving import announce
from repro.lower.apply import apply_step
from repro.lower.capture.lineage import Lineage, Origin, Steps, functions_by_name, joined, steps_on
from repro.lower.capture.recording import Attempt
from repro.lower.capture.settings import Settings, is_cuda, is_opencl
from repro.lower.capture.sizes import sizes_to_try
from repro.lower.expand import apply_dlight, is_same
from repro.lower.functions import function_for, size_variables
from repro.lower.ir import (
    Node,
    describe,
    dtype_of,
    has_threads,
    is_hand_threaded,
    kind,
    parameter_buffers,
    script_of,
)
from repro.lower.pipeline import unbound_blocks
from repro.lower.plan import buffer_description
from repro.lower.printed_trace import lambda_text
from repro.model.errors import InputError
from repro.model.messages.capture import Function
from repro.model.primitives import PRIMITIVES

Plain = dict[str, Any]
_DEFAULT_SCHEDULE: Steps = [{"op": "apply_dlight", "args": {"rule": "default"}}]


class Describer:
    """A case is the unscheduled function with its steps, wherever those give the scheduled function again.

    Otherwise it is the scheduled function itself, with the unscheduled one beside it if that is known.
    """

    def __init__(self, lineage: Lineage, settings: Settings) -> None:
        self._lineage, self._settings = lineage, settings
        self._made_by, self._tuned = lineage.origins(), set(lineage.tuned)

    def functions_of(self, left: Node) -> list[Function]:
        """`left` is a Schedule, an IRModule or a PrimFunc."""
        schedule = left if isinstance(left, s_tir.Schedule) else None
        module = left.mod if schedule else left
        if kind(module) == "PrimFunc":
            module = tvm.IRModule({str(module.attrs.get("global_symbol", "main")): module})
        is_model = any(isinstance(each, relax.Function) for each in module.functions.values())
        if is_model:
            given, module = functions_by_name(module), self._legalized(module)
            if not given:
                self._lineage.bodies_of_tvm |= {each.body for each in functions_by_name(module).values()}
        functions = {name: each for name, each in functions_by_name(module).items() if _is_for_gpu(each)}
        if not functions:
            raise InputError("the module has no function for a GPU")
        # Beside scheduled functions, and in a Schedule, one with no threads is a binding that was forgotten.
        is_untouched = not schedule and not any(
            has_threads(f) or f.body in self._made_by for f in functions.values()
        )
        described = []
        for name, function in sorted(functions.items()):
            announce("schedule")  # each has the whole deadline
            if (is_model or is_untouched) and not has_threads(function) and not _is_marked(function):
                described.append(self._left_to_dlight(name, function))
            else:
                described.append(self._scheduled(name, function, self._origins(function, schedule, name)))
        return described

    def attempted(self, attempt: Attempt) -> Function:
        """The case that ends in a call which did not return."""
        if attempt.rule is not None:
            name = str(attempt.subject.attrs.get("global_symbol", "main"))
            steps = [{"op": attempt.op, "args": attempt.arguments}]
            return self._function(name, attempt.subject, self._workload(attempt.subject), steps, True)
        schedule = attempt.subject
        name = str(schedule.func_working_on.name_hint)
        origin = self._first(self._lineage.origin_in(schedule, name))
        assert origin.steps is not None
        steps = origin.steps + _as_steps(attempt)
        return self._function(name, origin.function, self._workload(origin.function), steps, False)

    def _legalized(self, module: Node) -> Node:
        """TVM's default pipeline, up to where it schedules. Scheduled functions are not fused again."""
        from tvm.relax.backend.cuda import pipeline

        target = self._settings.for_rules()
        legalize, *fuse, _ = pipeline.legalize_passes(target)
        is_scheduled = any(map(has_threads, functions_by_name(module).values()))
        passes = [*pipeline.library_dispatch_passes(target), legalize, *([] if is_scheduled else fuse)]
        try:
            with target, self._settings.context or contextlib.nullcontext():
                return tvm.transform.Sequential(passes)(module)
        except Exception as error:
            raise InputError(
                f"TVM's default CUDA pipeline fails on the model: {describe(error)[:1000]}"
            ) from None

    def _origins(self, function: Node, schedule: Node | None, name: str) -> list[Origin]:
        """Those to try, the likeliest first."""
        if schedule is not None and schedule in self._lineage.started_from:
            return [self._first(self._lineage.origin_in(schedule, name))]
        if found := self._origin_of(function):
            return [found]
        steps = steps_on(schedule.trace) if schedule is not None and self._tuned else None
        return [Origin(each, steps, True) for each in reversed(self._lineage.tuned) if steps]

    def _origin_of(self, function: Node) -> Origin | None:
        if function.body in self._made_by:
            return self._first(self._lineage.origin_in(*self._made_by[function.body]))
        return self._lineage.replaced.get(function.body)

    def _first(self, origin: Origin) -> Origin:
        earlier = self._origin_of(origin.function)
        return origin if earlier is None else joined(earlier, origin)

    def _scheduled(self, name: str, function: Node, origins: list[Origin]) -> Function:
        known = next((origin for origin in origins if origin.function not in self._tuned), None)
        for origin in origins:
            workload = self._workload(origin.function)
            if (replayed := _replayed(workload, origin.steps, function)) is not None:
                described = self._function(
                    name, function, workload, origin.steps or [], origin.by_tvm, replayed
                )
                whole = _saved(function, origin.function) | {"by_tvm": workload["by_tvm"]}
                return dataclasses.replace(described, whole=whole)
        if known is not None and known.function.body.same_as(function.body):
            known = None
        # A rewritten layout leaves the two with different parameters.
        earlier = known.function if known and _signature(known.function) == _signature(function) else None
        workload = self._workload(function, earlier)
        return self._function(
            name, function, workload, [], bool(known and known.by_tvm), function_for(workload)
        )

    def _left_to_dlight(self, name: str, function: Node) -> Function:
        """The rules run in the workers that check, side by side. Only a tile's edges are needed here."""
        workload = self._workload(function)
        scheduled = function_for(workload)
        if size_variables(scheduled):
            with contextlib.suppress(Exception), self._settings.for_rules() as target:
                scheduled = apply_dlight(scheduled, "default", target).mod["main"]
        return self._function(name, function, workload, _DEFAULT_SCHEDULE, True, scheduled)

    def _workload(self, function: Node, unscheduled: Node = None) -> Plain:
        source, earlier = _script(function), unscheduled and _script(unscheduled)
        workload = {"operator": "tvmscript", "source": source, "unscheduled": earlier}
        if source is None or (unscheduled and earlier is None):
            workload = _saved(function, unscheduled)
        return workload | {"by_tvm": self._lineage.is_made_by_tvm(unscheduled or function)}

    def _function(
        self, name: str, original: Node, workload: Plain, steps: Steps, by_tvm: bool, scheduled: Node = None
    ) -> Function:
        own_target, parsed = original.attrs.get("target"), scheduled or function_for(workload)
        settings = dataclasses.replace(self._settings, target=own_target) if own_target else self._settings
        # An operator such as a sort comes with its threads.
        has_own_threads = is_hand_threaded(original) or original.body in self._lineage.bodies_of_tvm
        by_tvm |= workload["by_tvm"] and not steps and has_own_threads and not unbound_blocks(original)
        case = {"workload": workload, "steps": steps, "target": settings.plain(), "scheduled_by_tvm": by_tvm}
        taken: set[str] = set()
        buffers = [buffer for buffer in parameter_buffers(parsed) if buffer is not None]
        trials = sizes_to_try(parsed)
        return Function(
            name,
            case,
            {buffer_description(b, "input", taken, lambda _: 1)["name"]: str(b.dtype) for b in buffers},
            {variable: dtype_of(node) for variable, node in size_variables(parsed).items()},
            [sizes for sizes, _ in trials],
            [is_guess for _, is_guess in trials],
        )


def _is_for_gpu(function: Node) -> bool:
    target = function.attrs.get("target")
    return not function.attrs.get("tirx.is_host_func") and (
        target is None or is_cuda(target) or is_opencl(target)
    )


def _is_marked(function: Node) -> bool:
    return bool(function.attrs.get("tirx.is_scheduled"))


def _bare(function: Node) -> Node:
    """Without what the module around it decides."""
    return (
        function.without_attr("tirx.is_scheduled").without_attr("target").with_attr("global_symbol", "main")
    )


def _script(function: Node) -> str | None:
    """None unless the allow-list admits it, and parsing gives a function that is or prints the same."""
    text = script_of(_bare(function))
    with contextlib.suppress(InputError):
        parsed = function_for({"operator": "tvmscript", "source": text})
        if tvm_ffi.structural_equal(parsed, _bare(function)) or _printed(parsed) == _printed(_bare(function)):
            return text
    return None


def _printed(function: Node) -> str:
    return str(function.script(syntax_sugar=False))


def _saved(function: Node, unscheduled: Node | None) -> Plain:
    source, earlier = (each and str(tvm.ir.save_json(_bare(each))) for each in (function, unscheduled))
    return {"operator": "saved", "source": source, "unscheduled": earlier}


def _signature(function: Node) -> list[str]:
    return [f"{b.dtype}{list(b.shape)}" if b is not None else "" for b in parameter_buffers(function)]


def _replayed(workload: Plain, steps: Steps | None, scheduled: Node) -> Node | None:
    """What the steps make of the workload, if that is the scheduled function."""
    if steps is None:
        return None
    with contextlib.suppress(Exception):
        schedule, handles = s_tir.Schedule(function_for(workload)), dict[str, Node]()
        for step in steps:
            apply_step(schedule, step, handles)
        if not steps or is_same(schedule.mod, tvm.IRModule({"main": _bare(scheduled)})):
            return schedule.mod["main"]
    return None


def _as_steps(attempt: Attempt) -> Steps:
    """The call itself, after a look-up for each block that it names."""
    schedule = attempt.subject
    # TVM's printer numbers every output of the trace in order.
    outputs = (output for instruction in schedule.trace.insts for output in instruction.outputs)
    numbers = {hash(output): number for number, output in enumerate(outputs)}

    def plain(value: Any) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if kind(value) in ("SBlockRV", "LoopRV"):
            return f"{'l' if kind(value) == 'LoopRV' else 'b'}{numbers[hash(value)]}"
        if kind(value) in ("list", "tuple", "Array"):
            return list(map(plain, value))
        if kind(value) in ("function", "IndexMap"):
            return lambda_text(
                str(value if kind(value) == "IndexMap" else tvm.tirx.IndexMap.from_func(value))
            )
        return int(schedule.get(value) if kind(value) == "Var" else value)

    steps, arguments = [], {}
    for name, of_kind, _ in PRIMITIVES[attempt.op].parameters:
        given = attempt.arguments.get(name)
        if isinstance(given, str) and of_kind in ("block", "handle"):
            arguments[name] = f"named_{name}"
            steps.append({"op": "get_sblock", "args": {"name": given}, "out": [f"named_{name}"]})
        elif name in attempt.arguments:
            arguments[name] = plain(given)
    return [*steps, {"op": attempt.op, "args": arguments}]
