"""Recording the program after each primitive and each pass."""

import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import tvm
from tvm import s_tir

from repro.compilers.tvm.evaluator.machine import ThreadModel
from repro.compilers.tvm.ir.nodes import Node, is_hand_threaded, is_tirx, kind, walk
from repro.compilers.tvm.lowering.apply import apply_steps
from repro.compilers.tvm.lowering.pipeline import (
    PassHook,
    PassRecorder,
    do_nothing,
    lower_module,
    pass_context,
)
from repro.model.cause import CauseKind
from repro.model.passes import is_single_pass
from repro.model.primitives import LOOKUPS

CROSS_THREAD_REDUCTION_PASS, BARRIER_INSERTION_PASS = "s_tir.LowerCrossThreadReduction", "s_tir.ThreadSync"
# A pass can fail by omission, so evaluation grows stricter at the pass that must establish each guarantee.
_THREADS_FROM = {
    CROSS_THREAD_REDUCTION_PASS: ThreadModel.LOCK_STEP,
    BARRIER_INSERTION_PASS: ThreadModel.BARRIERS,
}
_EDITS_ITS_INPUT = "s_tir.LoopPartition"  # up to 0.26, and with it the snapshots that share its statements
_PACKS_ARGUMENTS = "MakePackedAPI"  # after it the host function only unpacks them and launches


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A step, and the program that it left: the host's `function`, and any `kernels` split off from it."""

    kind: CauseKind
    name: str
    function: Node = None
    kernels: dict[str, Node] = field(default_factory=dict)
    threads: ThreadModel = ThreadModel.SERIAL
    step: int | None = None  # for a primitive, among the case's steps from 1

    @property
    def functions(self) -> list[Node]:
        return [self.function, *self.kernels.values()]

    def statements(self, of_kind: str) -> list[Node]:
        """Return the statements of that class in all its functions, in program order."""
        return [each for it in self.functions for each, _ in walk(it.body) if kind(each) == of_kind]

    def is_same_as(self, other: "Snapshot") -> bool:
        """Whether both hold the very same IR nodes, and are evaluated with the same barriers assumed."""
        mine, theirs = (list(map(hash, each.functions)) for each in (self, other))  # nodes hash by identity
        return self.threads is other.threads and mine == theirs


class SnapshotRecorder:
    """Schedules and lowers a function as `tvm.compile` does, and takes a snapshot after each step.

    If a step raises, recording ends with that step in `running` and its exception in `error`. `on_step` is
    called before each step, since TVM may not survive it. It is given the step with that step's input.
    """

    def __init__(self, function: Node, on_step: Callable[[Snapshot], None] = do_nothing) -> None:
        threads = ThreadModel.LOCK_STEP if is_hand_threaded(function) else ThreadModel.SERIAL
        self.snapshots = [Snapshot("workload", "workload", function, threads=threads)]
        self.running: Snapshot | None = None
        self.error: Exception | None = None
        self.source = ""
        self._on_step = on_step
        self._passes = PassRecorder()
        self._is_packed = False

    @property
    def scheduling(self) -> list[Snapshot]:
        """The snapshots of the workload and of the primitives."""
        return [each for each in self.snapshots if each.kind != "pass"]

    @property
    def running_passes(self) -> list[str]:
        """The single passes that have begun and not ended, outermost first."""
        return list(filter(is_single_pass, self._passes.running))

    def record(self, steps: Sequence[dict[str, Any]], target: Node, context: Mapping[str, Any]) -> None:
        if (module := self.schedule(steps)) is not None:
            self.lower(module, target, context)

    def schedule(self, steps: Sequence[dict[str, Any]]) -> Node | None:
        """Apply the steps. Return the scheduled module, or None if one raised."""

        @contextlib.contextmanager
        def recorded(number: int, op: str) -> Iterator[None]:
            begun = self._begin("primitive", op, number)
            yield
            if op not in LOOKUPS:
                self.snapshots.append(replace(begun, function=schedule.mod["main"]))

        function = self.snapshots[0].function
        if not steps and is_tirx(function):
            return tvm.IRModule({"main": function})
        try:
            schedule = s_tir.Schedule(function)
            return apply_steps(schedule, steps, recorded)
        except Exception as error:
            self.error = error
            return None

    def lower(
        self,
        module: Node,
        target: Node,
        context: Mapping[str, Any],
        before: PassHook = do_nothing,
        after: PassHook = do_nothing,
    ) -> None:
        """Lower the module to `source`. The hooks are called around each pass that runs inside no other."""
        self._passes = PassRecorder(partial(self._before_pass, before), partial(self._after_pass, after))
        try:
            with pass_context(context, self._passes):
                _, generate = lower_module(module, target, None, lambda: self._begin("codegen", "codegen"))
                self.source = generate()
            self.running = None
        except Exception as error:
            self.error = error

    def _begin(self, of_kind: CauseKind, name: str, step: int | None = None) -> Snapshot:
        self.running = replace(self.snapshots[-1], kind=of_kind, name=name, step=step)
        self._on_step(self.running)
        return self.running

    def _before_pass(self, hook: PassHook, name: str, module: Node) -> None:
        if name == _EDITS_ITS_INPUT:
            module["main"] = copy.deepcopy(module["main"])
        if is_single_pass(name):
            self._begin("pass", name)
            if self.running_passes == [name]:
                hook(name, module)

    def _after_pass(self, hook: PassHook, name: str, module: Node) -> None:
        if not is_single_pass(name):
            return
        last, short, outer = self.snapshots[-1], name.rpartition(".")[2], self.running_passes
        self.running = replace(last, kind="pass", name=outer[-1], step=None) if outer else None
        if not outer:
            hook(name, module)
        if short in ("Filter", "ConvertSSA"):  # run inside other passes, on a part of the module
            return
        kernels = {str(variable.name_hint): function for variable, function in module.functions.items()}
        host = kernels.pop("main", None)
        self._is_packed |= short == _PACKS_ARGUMENTS
        if name == last.name == BARRIER_INSERTION_PASS:  # its runs, one for each memory scope, are one step
            self.snapshots.pop()
        function = last.function if self._is_packed else host
        self.snapshots.append(
            Snapshot("pass", name, function, kernels, _THREADS_FROM.get(name, last.threads))
        )
