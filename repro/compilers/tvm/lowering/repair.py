"""Repairing edited steps for the reducer, so that they apply to their workload. It is cheaper than lowering.

What TVM refuses is left out, look-ups and factors follow the loops that there are now, and a stage that lost
its binding gets the shortest one. The result is only a candidate: the harness checks it like any other case.
"""

import math
from collections.abc import Iterator
from typing import Any

from tvm import s_tir

from repro.compilers.tvm.ir.nodes import Node, kind, thread_axis
from repro.compilers.tvm.lowering.apply import apply_step, is_refusal
from repro.compilers.tvm.lowering.functions import function_for
from repro.compilers.tvm.lowering.pipeline import unbound_blocks
from repro.compilers.tvm.lowering.rewiring import ATTACHING, fresh_name, rewired
from repro.compilers.tvm.messages.lowering import Fit, Fitted
from repro.compilers.tvm.soundness import broken_rules
from repro.compilers.tvm.soundness.nest import SERIAL
from repro.model.primitives import LOOKUPS, PRIMITIVES, REST, UNUSED

PlainStep = dict[str, Any]


def fit(request: Fit) -> Fitted | None:
    try:
        function = function_for(request.workload)
    except Exception:
        return None
    fitter = Fitter(function, request.steps, set(request.exact_splits), request.bind)
    for step in request.steps:
        if not fitter.apply(step) and request.keep_error and fitter.raised is not None:
            return Fitted([*fitter.steps, fitter.raised], fitter.loops, [])
    if request.bind:
        fitter.bind_what_is_left()
    unsound = broken_rules(fitter.schedule.mod["main"], fitter.steps, function, request.workload.get("sizes"))
    return Fitted(fitter.steps, fitter.loops, unsound)


class Fitter:
    """Applies steps to a schedule, and keeps in `steps` those that TVM accepts, as they were repaired."""

    def __init__(self, function: Node, steps: list[PlainStep], exact_splits: set[str], bind: bool) -> None:
        self.schedule = s_tir.Schedule(function, error_render_level="none")
        self.steps: list[PlainStep] = []
        self.loops: dict[str, dict[str, Any]] = {}
        self.raised: PlainStep | None = None
        self._exact_splits = exact_splits
        self.handles: dict[str, Node] = {}
        self._names: dict[str, str] = {}
        self._references: dict[str, Node] = {}  # these stay comparable after their statement is gone
        self.taken = {name for step in steps for name in step.get("out", ())}
        bindings = (step["args"] for step in steps if bind and step["op"] == "bind")
        self._axes = {each["loop"]: each["thread_axis"] for each in bindings}

    def apply(self, step: PlainStep) -> bool:
        """Repair and apply one step, and return whether TVM accepted it."""
        op, out = step["op"], list(step.get("out", ()))
        arguments = rewired(op, step.get("args", {}), self._names)
        if arguments is None:
            return False
        if op == "fuse" and len(arguments["loops"]) == 1:
            self._names |= dict.fromkeys(out, arguments["loops"][0])
            return True
        try:
            if op == "split":
                arguments["factors"] = self._factors(arguments["loop"], arguments["factors"], out)
            elif op in ATTACHING:
                self._note_surroundings(arguments[ATTACHING[op]])
            results = self._call(op, arguments)
        except Exception as error:
            self.raised = None if is_refusal(error) else {"op": op, "args": arguments}
            return False
        self.steps.append({"op": op, "args": arguments, "out": self._define(op, out, results)})
        return True

    def bind_what_is_left(self) -> None:
        if not unbound_blocks(self.schedule.mod["main"]):
            return
        root = self.schedule.get_sblock("root")
        for name in [str(self.schedule.get(b).name_hint) for b in self.schedule.get_child_blocks(root)]:
            block = self.block_handle(name)
            loops = [] if block is None else list(self.schedule.get_loops(self.handles[block]))
            if block is None or any("Idx" in (thread_axis(self.schedule.get(loop)) or "") for loop in loops):
                continue
            alone = not loops or len(self.schedule.get_child_blocks(loops[0])) == 1
            if not (alone and self.apply({"op": "compute_inline", "args": {"block": block}})):
                self._bind_outermost(block, loops)

    def _bind_outermost(self, block: str, loops: list[Node]) -> None:
        def bound(loop: str) -> bool:
            return self.apply({"op": "bind", "args": {"loop": loop, "thread_axis": "blockIdx.x"}})

        first, unit = fresh_name("first", self.taken), fresh_name("unit", self.taken)
        if loops:
            self.apply({"op": "get_loops", "args": {"block": block}, "out": [first, REST]})
            if int(self.schedule.get(loops[0]).kind) == SERIAL and bound(first):
                return
        outermost = first if loops else block
        self.apply({"op": "add_unit_loop", "args": {"block_or_loop": outermost}, "out": [unit]})
        bound(unit)

    def block_handle(self, name: str) -> str | None:
        """Return a handle for a block. One is reused if possible: a cache stage's name varies by operator."""
        for handle, reference in self._references.items():
            if kind(reference.stmt) == "SBlock" and reference.stmt.name_hint == name:
                return handle
        handle = fresh_name("stage", self.taken)
        return handle if self.apply({"op": "get_sblock", "args": {"name": name}, "out": [handle]}) else None

    def _call(self, op: str, arguments: dict[str, Any]) -> list[Node]:
        apply_step(self.schedule, {"op": op, "args": arguments}, self.handles)
        return list(self.schedule.trace.insts[-1].outputs) if PRIMITIVES[op].returns else []

    def _define(self, op: str, out: list[str], results: list[Node]) -> list[str]:
        """Name the results of a step. If there are too few results, the names next to `*_` are dropped."""
        at = out.index(REST) if REST in out else len(out)
        before, after = out[:at][: len(results)], out[at + 1 :]
        after = after[max(0, len(before) + len(after) - len(results)) :]
        out = [*before, *[UNUSED] * (len(results) - len(before) - len(after)), *after]
        if op not in LOOKUPS:
            out = [fresh_name("part", self.taken) if name == UNUSED else name for name in out]
        for position, (name, result) in enumerate(zip(out, results, strict=True)):
            if name == UNUSED:
                continue
            reference = self.schedule.get_sref(result)
            if op in LOOKUPS and (known := self._handle_of(reference)) is not None:
                self._names[name], out[position] = known, UNUSED
                continue
            self.handles[name], self._names[name], self._references[name] = result, name, reference
            if kind(statement := reference.stmt) == "For":
                place = (position, len(results)) if op == "get_loops" else None
                self.loops[name] = {"extent": _extent(statement), "place": place}
        return out

    def _factors(self, loop: str, factors: list[int | None], out: list[str]) -> list[int | None]:
        extent, fitted = self.loops[loop]["extent"], list(factors)
        if extent is not None and out and out[0] in self._exact_splits:
            for position in reversed(range(len(fitted))):
                if (factor := fitted[position]) is not None:
                    fitted[position] = common = math.gcd(factor, extent)
                    extent //= common
            fitted[0] = fitted[0] if None in fitted else None
        # A cooperative fetch must be as wide as the threads around it.
        threads = {thread_axis(each.stmt): _extent(each.stmt) for each in self._enclosing(loop)}
        for position, name in enumerate(out[: len(fitted)]):
            axis = self._axes.get(name, "")
            if axis.startswith("threadIdx") and fitted[position] is not None and threads.get(axis):
                fitted[position] = threads[axis]
        return fitted

    def _note_surroundings(self, loop: str) -> None:
        if loop in self.loops:
            self.loops[loop]["around"] = list(filter(None, map(self._handle_of, self._enclosing(loop))))

    def _handle_of(self, reference: Node) -> str | None:
        return next((name for name, known in self._references.items() if known.same_as(reference)), None)

    def _enclosing(self, loop: str) -> Iterator[Node]:
        reference = self._references[loop].parent
        while reference is not None and kind(reference.stmt) == "For":
            yield reference
            reference = reference.parent


def _extent(loop: Node) -> int | None:
    return int(loop.extent) if kind(loop.extent) == "IntImm" else None
