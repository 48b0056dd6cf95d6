"""Each GPU function of a schedule or a module, as a case that compiles to the same kernel."""

import contextlib
import dataclasses
import re
from typing import Any

import tvm
import tvm_ffi
from tvm import s_tir

from repro.compilers.tvm.capture.builds import Build
from repro.compilers.tvm.capture.calls import calls_in
from repro.compilers.tvm.capture.lineage import (
    Lineage,
    Origin,
    Steps,
    functions_by_name,
    joined,
    module_of,
    steps_on,
)
from repro.compilers.tvm.capture.models import is_model, legalized
from repro.compilers.tvm.capture.recording import FailedCall
from repro.compilers.tvm.capture.settings import Settings, is_for_gpu
from repro.compilers.tvm.capture.sizes import sizes_to_try
from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import (
    VARIABLES,
    Node,
    buffers_of,
    dtype_of,
    has_threads,
    is_hand_threaded,
    kind,
    parameter_buffers,
    script_of,
    walk,
)
from repro.compilers.tvm.lowering.apply import apply_steps
from repro.compilers.tvm.lowering.expand import apply_dlight, is_same
from repro.compilers.tvm.lowering.functions import function_for, size_variables
from repro.compilers.tvm.lowering.launch_plan import buffer_description
from repro.compilers.tvm.lowering.pipeline import unbound_blocks
from repro.compilers.tvm.lowering.printed_trace import lambda_text
from repro.compilers.tvm.messages.capture import Captured, Failure, Function
from repro.compilers.tvm.messages.lowering import Plain
from repro.isolate.serving import announce
from repro.model.errors import InputError
from repro.model.primitives import PRIMITIVES

_DEFAULT_SCHEDULE: Steps = [{"op": "apply_dlight", "args": {"rule": "default"}}]


class Describer:
    """Turns functions into cases: the unscheduled function with its steps, if those reproduce it.

    Otherwise the case is the scheduled function itself, with the unscheduled one beside it if that is known.
    Afterwards, `module` is the one that has the described functions under their names, if there is one.
    """

    def __init__(self, lineage: Lineage, settings: Settings) -> None:
        self._lineage, self._settings = lineage, settings
        self._made_by, self._tuned = lineage.origins(), set(lineage.tuned)
        self.module: Node = None

    def functions_of(self, left: Node, may_be_empty: bool = False) -> Captured:
        """Describe the GPU functions of a Schedule, an IRModule or a PrimFunc that has not been built."""
        schedule, module = left if isinstance(left, s_tir.Schedule) else None, module_of(left)
        failures: list[Failure] = []
        if is_a_model := is_model(module):
            given, (module, failures) = functions_by_name(module), legalized(module, self._settings)
            self._lineage.calls |= calls_in(module)
            if not given:
                self._lineage.bodies_of_tvm |= {each.body for each in functions_by_name(module).values()}
        functions, self.module = _for_gpu(module), module
        if not (functions or failures or may_be_empty):
            raise InputError("the module has no function for a GPU")
        # Beside scheduled functions, and in a Schedule, one with no threads is a binding that was forgotten.
        touched = (has_threads(each) or each.body in self._made_by for each in functions.values())
        is_untouched = not schedule and not any(touched)
        described = []
        for name, function in functions.items():
            announce("schedule")  # each has the whole deadline
            is_open = is_a_model or is_untouched
            describe = self.left_to_the_pipeline if is_open else self._scheduled
            described.append(describe(name, function, schedule))
        return Captured(described, failures)

    def left_to_the_pipeline(self, name: str, function: Node, schedule: Node | None = None) -> Function:
        """Describe a function as Relax's pipeline treats it: dlight has it, unless it is scheduled."""
        is_open = not function.attrs.get("tirx.is_scheduled")
        by_dlight = self._left_to_dlight(name, function) if is_open else None
        return by_dlight or self._scheduled(name, function, schedule)

    def built(self, build: Build) -> list[Function]:
        """Describe the functions exactly as they were handed to `tirx.build`."""
        described, self.module = [], build.model if build.is_of_model else build.module
        for name, function in _for_gpu(build.module).items():
            announce("schedule")
            if name in build.own:
                earlier = _comparable(function, *self._origins(function, None, name))
                by_tvm = self._lineage.is_made_by_tvm(earlier or function)
                workload = _saved(function, earlier and self._lineage.original(earlier), by_tvm)
                workload["built"] = build.own[name]
                described.append(self._function(name, function, workload, [], False, function))
            elif build.is_of_model and not has_threads(function) and self._lineage.is_made_by_tvm(function):
                # TVM made it and left it on the host.
                described.append(self._function(name, function, self._workload(function), [], True))
            else:
                described.append(self._scheduled(name, function, None))
        return described

    def attempted(self, attempt: FailedCall) -> Function:
        """Return the case that ends in a call which did not return."""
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

    def _origins(self, function: Node, schedule: Node | None, name: str) -> list[Origin]:
        """Return the possible origins of a function, the likeliest first."""
        if schedule is not None and schedule in self._lineage.started_from:
            return [self._first(self._lineage.origin_in(schedule, name))]
        if found := self._origin_of(function):
            return [found]
        steps = steps_on(schedule.trace) if schedule is not None and self._tuned else None
        return [Origin(each, steps, True) for each in reversed(self._lineage.tuned) if steps]

    def _origin_of(self, function: Node) -> Origin | None:
        if function.body in self._made_by:
            return self._first(self._lineage.origin_in(*self._made_by[function.body]))
        replaced = self._lineage.replaced.get(function.body)
        return replaced and self._first(replaced)

    def _first(self, origin: Origin) -> Origin:
        earlier = self._origin_of(origin.function)
        return origin if earlier is None else joined(earlier, origin)

    def _scheduled(self, name: str, function: Node, schedule: Node | None) -> Function:
        origins = self._origins(function, schedule, name)
        known = next((origin for origin in origins if origin.function not in self._tuned), None)
        for origin in origins:
            workload = self._workload(origin.function)
            if (replayed := _replayed(workload, origin.steps, function)) is not None:
                steps = origin.steps or []
                described = self._function(name, function, workload, steps, origin.by_tvm, replayed)
                whole = _saved(function, self._lineage.original(origin.function), workload["by_tvm"])
                return dataclasses.replace(described, whole=whole)
        if known is not None and known.function.body.same_as(function.body):
            known = None
        workload = self._workload(function, _comparable(function, known))
        return self._function(name, function, workload, [], bool(known and known.by_tvm))

    def _left_to_dlight(self, name: str, function: Node) -> Function | None:
        """Describe a function for dlight to schedule. Return None if it has threads that dlight keeps.

        The rules run in parallel in the workers that check. They run here too only where they may not
        apply, or where the tile sizes are needed to choose sizes.
        """
        earlier = _comparable(function, self._origin_of(function))
        workload, is_bound = self._workload(function, earlier), has_threads(function)
        given = scheduled = function_for(workload)
        if size_variables(given) or is_bound or not _has_plain_stages(given):
            try:
                with self._settings.for_rules() as target:
                    schedule = apply_dlight(function_for(workload), "default", target)
                scheduled = schedule.mod["main"]
                # No step can hold an index map that names a dynamic extent.
                if _replayed(workload, steps_on(schedule.trace), scheduled) is None:
                    whole = self._workload(scheduled, earlier or function)
                    return self._function(name, function, whole, [], True, scheduled)
            except Unsupported:
                pass
            except Exception:  # the worker will meet it too, and say so
                return self._function(name, function, workload, _DEFAULT_SCHEDULE, True)
            if tvm_ffi.structural_equal(scheduled.body, given.body, map_free_vars=True):
                return None if is_bound else self._function(name, function, workload, [], workload["by_tvm"])
        return self._function(name, function, workload, _DEFAULT_SCHEDULE, True, scheduled)

    def _workload(self, function: Node, unscheduled: Node = None) -> Plain:
        by_tvm = self._lineage.is_made_by_tvm(unscheduled or function)
        function, unscheduled = (each and self._lineage.original(each) for each in (function, unscheduled))
        source, earlier = _script(function), unscheduled and _script(unscheduled)
        if source is None or (unscheduled and earlier is None):
            return _saved(function, unscheduled, by_tvm)
        return {"operator": "tvmscript", "source": source, "unscheduled": earlier, "by_tvm": by_tvm}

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
        buffers = {buffer_description(b, "input", taken, lambda _: 1)["name"]: b for b in buffers_of(parsed)}
        return Function(
            name,
            case,
            {name: str(buffer.dtype) for name, buffer in buffers.items()},
            {name: list(map(_extent_text, buffer.shape)) for name, buffer in buffers.items()},
            {variable: dtype_of(node) for variable, node in _variables(parsed).items()},
            sizes_to_try(parsed, self._lineage.calls.get(name, []), workload["by_tvm"]),
            layers=self._lineage.layers.get(name, []),
        )


def _for_gpu(module: Node) -> dict[str, Node]:
    return {name: each for name, each in sorted(functions_by_name(module).items()) if is_for_gpu(each)}


def _variables(function: Node) -> dict[str, Node]:
    """Return the size variables, and those of strides and offsets, which a user may give too."""
    buffers = buffers_of(function)
    in_layouts = (each for buffer in buffers for each in (buffer.elem_offset, *buffer.strides))
    return size_variables(function) | {str(each.name): each for each in in_layouts if kind(each) in VARIABLES}


def _extent_text(extent: Node) -> str:
    if kind(extent) == "IntImm":
        return str(int(extent))
    if kind(extent) in VARIABLES:
        return str(extent.name)
    return re.sub(r"T\.int\d+\((\d+)\)| ", r"\1", str(extent))


def _has_plain_stages(function: Node) -> bool:
    """Whether it has blocks with axes and none is inside another, so that dlight's last rule applies."""
    stages = [around for each, around in walk(function.body) if _is_stage(each)]
    return bool(stages) and not any(_is_stage(each) for around in stages for each in around)


def _is_stage(statement: Node) -> bool:
    return kind(statement) == "SBlock" and len(statement.iter_vars) > 0


def _bare(function: Node) -> Node:
    """Return the function without the attributes that depend on its module."""
    bare = function.without_attr("tirx.is_scheduled").without_attr("target")
    return bare.with_attr("global_symbol", "main")


def _script(function: Node) -> str | None:
    """Return its TVMScript, if the allow-list admits that and it parses back to the same function."""
    text = script_of(_bare(function))
    with contextlib.suppress(InputError):
        parsed = function_for({"operator": "tvmscript", "source": text})
        if tvm_ffi.structural_equal(parsed, _bare(function)) or _printed(parsed) == _printed(_bare(function)):
            return text
    return None


def _printed(function: Node) -> str:
    return str(function.script(syntax_sugar=False))


def _saved(function: Node, unscheduled: Node | None, by_tvm: bool) -> Plain:
    source, earlier = (each and str(tvm.ir.save_json(_bare(each))) for each in (function, unscheduled))
    return {"operator": "saved", "source": source, "unscheduled": earlier, "by_tvm": by_tvm}


def _comparable(function: Node, *origins: Origin | None) -> Node | None:
    """Return the first earlier form with the same parameters. After a rewritten layout there is none."""
    forms = (origin.function for origin in origins if origin)
    return next((each for each in forms if _signature(each) == _signature(function)), None)


def _signature(function: Node) -> list[str]:
    return [f"{b.dtype}{list(b.shape)}" if b is not None else "" for b in parameter_buffers(function)]


def _replayed(workload: Plain, steps: Steps | None, scheduled: Node) -> Node | None:
    """Apply the steps to the workload. Return the result if it equals `scheduled`, and otherwise None."""
    if not steps:
        return None if steps is None else function_for(workload)
    with contextlib.suppress(Exception):
        replayed = apply_steps(s_tir.Schedule(function_for(workload)), steps)["main"]
        # Relax's passes annotate a function after it is scheduled too.
        both = (_bare(each).without_attr("op_pattern") for each in (replayed, scheduled))
        if is_same(*both):
            return replayed
    return None


def _as_steps(attempt: FailedCall) -> Steps:
    """Return the failed call as a step, after a look-up for each block that it names."""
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
            index_map = value if kind(value) == "IndexMap" else tvm.tirx.IndexMap.from_func(value)
            return lambda_text(str(index_map))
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
