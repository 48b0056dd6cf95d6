"""Which function each scheduled function was made from, and by which steps."""

import contextlib
import copy
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import tvm

from repro.compilers.tvm.capture.calls import Call
from repro.compilers.tvm.ir.nodes import Node, can_change_in_place, kind, walk
from repro.compilers.tvm.lowering.printed_trace import printed_lines, steps_from_printed
from repro.compilers.tvm.lowering.rewiring import rewired
from repro.model.errors import InputError

Steps = list[dict[str, Any]]
_NUMBERED = re.compile(r"(_?\d+)+$")  # as TVM makes the names of blocks unique


@dataclass(frozen=True)
class Origin:
    """An earlier form of a function, with the steps that lead from it, where those are known."""

    function: Node
    steps: Steps | None
    by_tvm: bool = False  # TVM's rules chose every step


@dataclass
class Lineage:
    """Links modules to the schedules that made them, and schedules to their inputs, as TVM does not."""

    started_from: dict[Node, dict[str, Node]] = field(default_factory=dict)  # by schedule, then by name
    chosen_by_tvm: dict[Node, int] = field(default_factory=dict)  # the length of a rule's trace
    replaced: dict[Node, Origin] = field(default_factory=dict)  # by the body that a pass of TVM's gave
    tuned: list[Node] = field(default_factory=list)  # functions that were handed to MetaSchedule
    bodies_of_tvm: set[Node] = field(default_factory=set)
    blocks_of_tvm: set[str] = field(default_factory=set)  # as `stem_of` gives them
    blocks_of_user: set[str] = field(default_factory=set)
    calls: dict[str, list[Call]] = field(default_factory=dict)  # of models that have since been lowered
    layers: dict[str, list[str]] = field(default_factory=dict)  # that each function of a model computes
    _copies: dict[Node, Node] = field(default_factory=dict)  # by body
    _origins_in: dict[Node, dict[str, Origin]] = field(default_factory=dict)  # by schedule, then by name

    def begin(self, schedule: Node, module: Node) -> None:
        # Held here, most functions cannot be rewritten in place.
        self.started_from[schedule] = functions_by_name(module)
        for function in self.started_from[schedule].values():
            if function.body not in self._copies and can_change_in_place(function):
                self._copies[function.body] = copy.deepcopy(function)

    def original(self, function: Node) -> Node:
        """Return the function as it was before any schedule changed it in place."""
        return self._copies.get(function.body, function)

    def origins(self) -> dict[Node, tuple[Node, str]]:
        """Map the body of each scheduled function to the schedule that made it, and its name there."""
        return {
            function.body: (schedule, name)
            for schedule, before in self.started_from.items()
            for name, function in functions_by_name(schedule.mod).items()
            if name in before and not function.body.same_as(before[name].body)
        }

    def ancestors(self, body: Node, made_by: dict[Node, tuple[Node, str]]) -> list[Node]:
        """Return a function's body, and then those that it was made from. `made_by` is from `origins`."""
        found = [body]
        while (last := found[-1]) in made_by or last in self.replaced:
            schedule, name = made_by.get(last, (None, ""))
            earlier = self.replaced[last].function if schedule is None else self.started_from[schedule][name]
            if any(earlier.body.same_as(each) for each in found):
                break
            found.append(earlier.body)
        return found

    def origin_in(self, schedule: Node, name: str) -> Origin:
        """Return how a finished schedule made one of its functions. Its trace is read once for them all."""
        if schedule not in self._origins_in:
            trace, before = schedule.trace, self.started_from[schedule]
            is_tvms = self.chosen_by_tvm.get(schedule) == len(trace.insts) if trace else False
            self._origins_in[schedule] = {
                each: Origin(before[each], steps, is_tvms)
                for each, steps in steps_by_function(trace, before).items()
            }
        return self._origins_in[schedule][name]

    def is_made_by_tvm(self, function: Node) -> bool:
        """Whether each of its blocks comes from one of TVM's operators."""
        stems = set(map(stem_of, block_names(function))) - {"root"}
        are_tvms = stems <= self.blocks_of_tvm and stems.isdisjoint(self.blocks_of_user)
        return function.body in self.bodies_of_tvm or (bool(stems) and are_tvms)


def block_names(function: Node) -> set[str]:
    return {str(each.name_hint) for each, _ in walk(function.body) if kind(each) == "SBlock"}


def functions_by_name(module: Node) -> dict[str, Node]:
    return {str(name.name_hint): each for name, each in module.functions.items() if kind(each) == "PrimFunc"}


def module_of(left: Node) -> Node:
    """Return the IRModule of a Schedule, an IRModule or a PrimFunc."""
    if kind(left) == "PrimFunc":
        return tvm.IRModule({str(left.attrs.get("global_symbol", "main")): left})
    return left if kind(left) == "IRModule" else left.mod


def stem_of(block: str) -> str:
    """Return a block's name without the number by which TVM makes it unique."""
    return _NUMBERED.sub("", block)


def steps_on(trace: Node) -> Steps | None:
    """Return all the steps of a trace, or None if it cannot be written as steps."""
    try:
        return steps_from_printed(printed_lines(trace))
    except Exception:
        return None


def steps_by_function(trace: Node, names: Iterable[str]) -> dict[str, Steps | None]:
    """Return the steps that work on each named function, or None where they cannot be written down."""
    found: dict[str, Steps | None] = dict.fromkeys(names)
    try:
        lines = _lines_by_function(trace)
    except Exception:
        return found
    for name in found:
        with contextlib.suppress(InputError):
            found[name] = steps_from_printed(lines.get(name, []))
    return found


def _lines_by_function(trace: Node) -> dict[str, list[str]]:
    """Group a trace's lines by the function of their first handle. A sample goes where it is used."""
    owners: dict[Node, str | None] = {}
    draws: dict[str, str] = {}
    lines: dict[str, list[str]] = defaultdict(list)
    for instruction, line in zip(trace.insts, printed_lines(trace), strict=True):
        if instruction.kind.name == "GetSBlock":
            owner: str | None = str(instruction.attrs[1])
        else:
            handles = (each for each in instruction.inputs if kind(each).endswith("RV"))
            owner = next((owners[handle] for handle in handles), None)
        owners |= dict.fromkeys(instruction.outputs, owner)
        if owner is not None:
            lines[owner] += [*(draws[word] for word in re.findall(r"\w+", line) if word in draws), line]
        elif instruction.outputs:
            draws[line.partition(" = ")[0]] = line
    return lines


def joined(earlier: Origin, later: Origin) -> Origin:
    """Concatenate two origins. The first one's handles are renamed, since each numbers its own from zero."""
    by_tvm = earlier.by_tvm and (later.by_tvm or later.steps == [])
    if earlier.steps is None or later.steps is None:
        return Origin(earlier.function, None, by_tvm)
    names = {handle: f"s{handle}" for step in earlier.steps for handle in step["out"]}
    renamed = [
        step | {"args": rewired(step["op"], step["args"], names), "out": [names[h] for h in step["out"]]}
        for step in earlier.steps
    ]
    return Origin(earlier.function, renamed + later.steps, by_tvm)
