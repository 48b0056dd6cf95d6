"""The program after each primitive and each pass."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import tvm
from tvm import s_tir, tirx
from tvm.tirx.build import codegen_build, split_host_device_mods

from repro.compilers.tvm.evaluator.machine import Threads
from repro.compilers.tvm.ir.nodes import Node, is_hand_threaded, is_tirx
from repro.compilers.tvm.lowering.apply import apply_step
from repro.compilers.tvm.lowering.pipeline import pipeline_for
from repro.model.cause import CauseKind
from repro.model.passes import is_single_pass
from repro.model.primitives import LOOKUPS

# A pass can fail by leaving something out. So each guarantee is demanded from the pass that owes it on.
OWES_LOCK_STEP, BARRIER_INSERTION_PASS = "s_tir.LowerCrossThreadReduction", "s_tir.ThreadSync"
_EDITS_ITS_INPUT = "s_tir.LoopPartition"  # up to 0.26, and with it the snapshots that share its statements
_PACKS_ARGUMENTS = "MakePackedAPI"  # after it the host function only unpacks them and launches


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A step, and the program that it left: the host's `function`, and any `kernels` split off from it."""

    kind: CauseKind
    name: str
    function: Node
    kernels: dict[str, Node] = field(default_factory=dict)
    threads: Threads = Threads.SERIAL
    step: int | None = None  # for a primitive, among the case's steps from 1

    def is_program_of(self, other: "Snapshot") -> bool:
        mine, theirs = ([each.function, *each.kernels.values()] for each in (self, other))
        return len(mine) == len(theirs) and all(a.same_as(b) for a, b in zip(mine, theirs, strict=True))


class History:
    """Schedules and lowers a function as `tvm.compile` does, up to the end or to the step that raises.

    `running` is that step, with the program that it was given, and `error` what it raised. `on_step` hears of
    each step before it runs, since TVM may not survive it.
    """

    def __init__(self, function: Node, on_step: Callable[[Snapshot], None] = lambda step: None) -> None:
        threads = Threads.LOCK_STEP if is_hand_threaded(function) else Threads.SERIAL
        self.snapshots = [Snapshot("workload", "workload", function, threads=threads)]
        self.running: Snapshot | None = None
        self.error: Exception | None = None
        self.source = ""
        self._on_step = on_step
        self._open: list[Snapshot] = []
        self._is_packed = False

    @property
    def scheduling(self) -> list[Snapshot]:
        return [each for each in self.snapshots if each.kind != "pass"]

    def record(self, steps: Sequence[dict[str, Any]], target: Node, context: Mapping[str, Any]) -> None:
        if (module := self.schedule_or_none(steps)) is not None:
            self.lower(module, target, context)

    def schedule_or_none(self, steps: Sequence[dict[str, Any]]) -> Node | None:
        try:
            return self._schedule(steps)
        except Exception as error:
            self.error = error
            return None

    def lower(
        self, module: Node, target: Node, context: Mapping[str, Any], watchers: Sequence[Node] = ()
    ) -> None:
        """`watchers` are further pass instruments."""
        try:
            self._lower(module, target, context, watchers)
            self.running = None
        except Exception as error:
            self.error = error

    def _begin(self, kind: CauseKind, name: str, step: int | None = None) -> Snapshot:
        self.running = replace(self.snapshots[-1], kind=kind, name=name, step=step)
        self._on_step(self.running)
        return self.running

    def _schedule(self, steps: Sequence[dict[str, Any]]) -> Node:
        if not steps and is_tirx(self.snapshots[0].function):
            return tvm.IRModule({"main": self.snapshots[0].function})
        schedule = s_tir.Schedule(self.snapshots[0].function)
        handles: dict[str, Node] = {}
        for number, step in enumerate(steps, 1):
            begun = self._begin("primitive", step["op"], number)
            apply_step(schedule, step, handles)
            if step["op"] not in LOOKUPS:
                self.snapshots.append(replace(begun, function=schedule.mod["main"]))
        return schedule.mod

    def _lower(
        self, module: Node, target: Node, context: Mapping[str, Any], watchers: Sequence[Node]
    ) -> None:
        history = self

        class Instrument:
            def run_before_pass(self, module: Node, info: Node) -> None:
                if info.name == _EDITS_ITS_INPUT:
                    module["main"] = copy.deepcopy(module["main"])
                history._before_pass(str(info.name))

            def run_after_pass(self, module: Node, info: Node) -> None:
                history._after_pass(str(info.name), dict(module.functions.items()))

        instruments = [tvm.ir.instrument.pass_instrument(Instrument)(), *watchers]
        with tvm.transform.PassContext(**context, instruments=instruments):
            pipeline, _, finalize_device = tirx.get_tir_pipeline(pipeline_for(module))
            _, devices = split_host_device_mods(pipeline(tirx.transform.BindTarget(target)(module)))
            for device_target, device in devices.items():
                finalized = finalize_device()(device)
                self._begin("codegen", "codegen")
                self.source = str(codegen_build(finalized, device_target).inspect_source())

    def _before_pass(self, name: str) -> None:
        if is_single_pass(name):
            self._open.append(self._begin("pass", name))

    def _after_pass(self, name: str, functions: dict[Node, Node]) -> None:
        if not is_single_pass(name):
            return
        begun, last, short = self._open.pop(), self.snapshots[-1], name.rpartition(".")[2]
        self.running = self._open[-1] if self._open else None
        if short in ("Filter", "ConvertSSA"):  # run inside other passes, on a part of the module
            return
        by_name = {str(variable.name_hint): function for variable, function in functions.items()}
        host = by_name.pop("main", None)
        self._is_packed |= short == _PACKS_ARGUMENTS
        function = last.function if self._is_packed else host
        threads = {OWES_LOCK_STEP: Threads.LOCK_STEP, BARRIER_INSERTION_PASS: Threads.BARRIERS}.get(
            name, last.threads
        )
        if (
            name == last.name == BARRIER_INSERTION_PASS
        ):  # it runs once for each memory scope, and counts as one step
            begun = self.snapshots.pop()
        self.snapshots.append(replace(begun, function=function, kernels=by_name, threads=threads))
