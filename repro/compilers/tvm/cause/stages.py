"""The handler of ListStages: the program after each step as text, so that two builds can be compared."""

import re

import tvm

from repro.compilers.tvm.cause.schedule_errors import rule_that_gives
from repro.compilers.tvm.cause.snapshots import Snapshot, SnapshotRecorder
from repro.compilers.tvm.ir.nodes import Node, describe, script_of, target_from
from repro.compilers.tvm.lowering.expand import expand
from repro.compilers.tvm.lowering.functions import function_for
from repro.compilers.tvm.messages.lowering import ListStages, Stage, Stages
from repro.isolate.serving import announce
from repro.model.cuda_source import in_fixed_order
from repro.model.primitives import EXPANDED

_PACKED = "def __tvm_ffi_"
_LAUNCH = re.compile(r'T\.call_\w+\("\w+_kernel')


def list_stages(request: ListStages) -> Stages:
    announce("cause")
    target, steps, listing = target_from(request.target), request.steps, _Listing(request)
    is_tvms_choice = len(steps) == 1 and steps[0]["op"] in EXPANDED
    running = Snapshot("workload", "workload")
    try:
        function = function_for(request.workload)
        listing.add(running, {"main": function})
        if is_tvms_choice:
            running = Snapshot("rule", "dlight" if steps[0]["op"] == "apply_dlight" else "meta_schedule")
            steps = expand(function, steps[0], target)
    except Exception as error:
        return listing.ended(running, f"raises {describe(error)}")
    recorder = SnapshotRecorder(function)
    module = recorder.schedule(steps)
    if is_tvms_choice:
        scheduled = recorder.snapshots[-1].function
        name = rule_that_gives(function, scheduled, target) or running.name
        listing.add(Snapshot("rule", name), {"main": scheduled})
    else:
        for snapshot in recorder.snapshots[1:]:
            listing.add(snapshot, {"main": snapshot.function})
    if module is not None:
        recorder.lower(module, target, request.context, listing.save_or_graft, listing.add_pass)
    if recorder.running is not None and recorder.error is not None:
        passes = recorder.running_passes
        raiser = Snapshot("pass", passes[0]) if passes else recorder.running
        return listing.ended(raiser, f"raises {describe(recorder.error)}")
    return listing.ended(Snapshot("codegen", "codegen"), in_fixed_order(recorder.source))


def _script(function: Node) -> str:
    """Print a function. Of a packed host function only the launches are kept: the rest never varies."""
    text: str = script_of(function).partition("\n\n")[2].strip()
    if _PACKED not in text:
        return text
    return "\n".join(line.strip() for line in text.splitlines() if _LAUNCH.search(line))


class _Listing:
    """Collects the stages. Consecutive runs of one pass are one stage."""

    def __init__(self, request: ListStages) -> None:
        self._request = request
        self._stages: list[Stage] = []
        self._printed: dict[str, tuple[Node, str]] = {}  # by name: some passes see only a part of the module
        self._saved: str | None = None

    def add(self, step: Snapshot, functions: dict[str, Node]) -> None:
        for name, function in functions.items():
            if name not in self._printed or not self._printed[name][0].same_as(function):
                self._printed[name] = function, _script(function)
        self._append(step, "\n\n".join(self._printed[name][1] for name in sorted(self._printed)))

    def add_pass(self, name: str, module: Node) -> None:
        self.add(Snapshot("pass", name), {str(it.name_hint): f for it, f in module.functions.items()})

    def save_or_graft(self, name: str, module: Node) -> None:
        """If the pass that is about to run is the requested stage, save its input or replace it."""
        if len(self._stages) != self._request.at or self._stages[-1].name == name:
            return
        if self._request.graft is None:
            self._saved = tvm.ir.save_json(module)
        else:
            for variable, function in tvm.ir.load_json(self._request.graft).functions.items():
                module[str(variable.name_hint)] = function

    def ended(self, step: Snapshot, text: str) -> Stages:
        self._append(step, text)
        return Stages(self._stages, self._saved)

    def _append(self, step: Snapshot, text: str) -> None:
        if step.kind == "pass" and self._stages[-1].name == step.name:
            self._stages.pop()
        last = next((stage.text for stage in reversed(self._stages) if stage.text is not None), None)
        self._stages.append(Stage(step.kind, step.name, step.step, None if text == last else text))
