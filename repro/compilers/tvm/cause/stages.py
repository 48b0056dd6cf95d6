"""The handler of ListStages: the program after each step as text, so that two builds can be compared."""

import re

import tvm

from repro.compilers.tvm.cause.rules import rule_that_gives
from repro.compilers.tvm.cause.snapshots import History, Snapshot
from repro.compilers.tvm.ir.nodes import Node, describe, script_of, target_from
from repro.compilers.tvm.lowering.expand import expand
from repro.compilers.tvm.lowering.functions import function_for
from repro.compilers.tvm.messages.lowering import ListStages, Stage, Stages
from repro.isolate.serving import announce
from repro.model.cuda_source import in_fixed_order
from repro.model.passes import is_single_pass
from repro.model.primitives import EXPANDED

_PACKED = "def __tvm_ffi_"
_LAUNCH = re.compile(r'T\.call_\w+\("\w+_kernel')


def list_stages(request: ListStages) -> Stages:
    announce("cause")
    target, steps, listing = target_from(request.target), request.steps, _Listing(request)
    is_tvms_choice = len(steps) == 1 and steps[0]["op"] in EXPANDED
    running = Snapshot("workload", "workload", None)
    try:
        function = function_for(request.workload)
        listing.add(running, {"main": function})
        if is_tvms_choice:
            running = Snapshot(
                "rule", "dlight" if steps[0]["op"] == "apply_dlight" else "meta_schedule", None
            )
            steps = expand(function, steps[0], target)
    except Exception as error:
        return listing.ended(running, f"raises {describe(error)}")
    history = History(function)
    module = history.schedule_or_none(steps)
    if is_tvms_choice:
        scheduled = history.snapshots[-1].function
        name = rule_that_gives(function, scheduled, target) or running.name
        listing.add(Snapshot("rule", name, None), {"main": scheduled})
    else:
        for snapshot in history.snapshots[1:]:
            listing.add(snapshot, {"main": snapshot.function})
    if module is not None:
        history.lower(module, target, request.context, [listing.instrument()])
    if history.running is not None and history.error is not None:
        return listing.ended(listing.outermost or history.running, f"raises {describe(history.error)}")
    return listing.ended(Snapshot("codegen", "codegen", None), in_fixed_order(history.source))


def _script(function: Node) -> str:
    """Of a host function that unpacks its arguments, only the launches: the rest is the same for any case."""
    text: str = script_of(function).partition("\n\n")[2].strip()
    if _PACKED not in text:
        return text
    return "\n".join(line.strip() for line in text.splitlines() if _LAUNCH.search(line))


class _Listing:
    """A pass that runs inside another, or again right after itself, is part of the same stage."""

    def __init__(self, request: ListStages) -> None:
        self.outermost: Snapshot | None = None
        self._request = request
        self._stages: list[Stage] = []
        self._printed: dict[str, tuple[Node, str]] = {}  # by name: some passes see only a part of the module
        self._saved: str | None = None
        self._depth = 0

    def add(self, step: Snapshot, functions: dict[str, Node]) -> None:
        for name, function in functions.items():
            if name not in self._printed or not self._printed[name][0].same_as(function):
                self._printed[name] = function, _script(function)
        self._append(step, "\n\n".join(self._printed[name][1] for name in sorted(self._printed)))

    def ended(self, step: Snapshot, text: str) -> Stages:
        self._append(step, text)
        return Stages(self._stages, self._saved)

    def _append(self, step: Snapshot, text: str) -> None:
        if step.kind == "pass" and self._stages[-1].name == step.name:
            self._stages.pop()
        last = next((stage.text for stage in reversed(self._stages) if stage.text is not None), None)
        self._stages.append(Stage(step.kind, step.name, step.step, None if text == last else text))

    def instrument(self) -> Node:
        listing = self

        class Instrument:
            def run_before_pass(self, module: Node, info: Node) -> None:
                listing._before(str(info.name), module)

            def run_after_pass(self, module: Node, info: Node) -> None:
                listing._after(str(info.name), module)

        return tvm.ir.instrument.pass_instrument(Instrument)()

    def _before(self, name: str, module: Node) -> None:
        if not is_single_pass(name):
            return
        self._depth += 1
        if self._depth > 1:
            return
        self.outermost = Snapshot("pass", name, None)
        request = self._request
        if len(self._stages) == request.at and self._stages[-1].name != name:
            if request.graft is None:
                self._saved = tvm.ir.save_json(module)
            else:
                for variable, function in tvm.ir.load_json(request.graft).functions.items():
                    module[str(variable.name_hint)] = function

    def _after(self, name: str, module: Node) -> None:
        if not is_single_pass(name):
            return
        self._depth -= 1
        if self._depth == 0 and self.outermost is not None:
            self.add(self.outermost, {str(it.name_hint): f for it, f in module.functions.items()})
            self.outermost = None
