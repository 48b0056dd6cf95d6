"""Where a scheduled function came from, as far as anyone saw."""

import re
from dataclasses import dataclass, field
from typing import Any

from repro.lower.ir import Node, kind, walk
from repro.lower.printed_trace import printed_lines, steps_from_printed
from repro.lower.rewiring import rewired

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
    """A Schedule forgets its unscheduled module, and a module the schedule that made it. This keeps both."""

    started_from: dict[Node, dict[str, Node]] = field(default_factory=dict)  # by schedule, then by name
    chosen_by_tvm: dict[Node, int] = field(default_factory=dict)  # the length of a rule's trace
    replaced: dict[Node, Origin] = field(default_factory=dict)  # by the body that a pass of TVM's gave
    tuned: list[Node] = field(default_factory=list)  # functions that were handed to MetaSchedule
    bodies_of_tvm: set[Node] = field(default_factory=set)
    blocks_of_tvm: set[str] = field(default_factory=set)
    blocks_of_user: set[str] = field(default_factory=set)

    def begin(self, schedule: Node, module: Node) -> None:
        # Held here, the functions cannot be rewritten in place.
        self.started_from[schedule] = functions_by_name(module)

    def origins(self) -> dict[Node, tuple[Node, str]]:
        """By a function's body: the schedule that gave it, and its name there."""
        return {
            function.body: (schedule, name)
            for schedule, before in self.started_from.items()
            for name, function in functions_by_name(schedule.mod).items()
            if name in before and not function.body.same_as(before[name].body)
        }

    def origin_in(self, schedule: Node, name: str) -> Origin:
        is_tvms = self.chosen_by_tvm.get(schedule) == len(schedule.trace.insts) if schedule.trace else False
        return Origin(self.started_from[schedule][name], steps_on(schedule.trace, name), is_tvms)

    def is_made_by_tvm(self, function: Node) -> bool:
        """Whether each of its blocks comes from one of TVM's operators."""
        names = {_NUMBERED.sub("", name) for name in block_names(function)} - {"root"}
        of_tvm, of_user = (
            {_NUMBERED.sub("", n) for n in row} for row in (self.blocks_of_tvm, self.blocks_of_user)
        )
        return function.body in self.bodies_of_tvm or (bool(names) and names <= of_tvm - of_user)


def block_names(function: Node) -> set[str]:
    return {str(each.name_hint) for each, _ in walk(function.body) if kind(each) == "SBlock"}


def functions_by_name(module: Node) -> dict[str, Node]:
    return {str(name.name_hint): each for name, each in module.functions.items() if kind(each) == "PrimFunc"}


def steps_on(trace: Node, name: str | None = None) -> Steps | None:
    """Those of a trace that work on one function, or all. None where they cannot be written as steps."""
    owners: dict[Node, str | None] = {}
    lines = []
    try:
        for instruction, line in zip(trace.insts, printed_lines(trace), strict=True):
            if instruction.kind.name == "GetSBlock":
                owner: str | None = str(instruction.attrs[1])
            else:
                handles = (each for each in instruction.inputs if kind(each).endswith("RV"))
                owner = next((owners.get(handle) for handle in handles), None)
            owners |= dict.fromkeys(instruction.outputs, owner)
            if name is None or owner in (None, name):
                lines.append(line)
        return steps_from_printed(lines)
    except Exception:
        return None


def joined(earlier: Origin, later: Origin) -> Origin:
    """Two schedules in a row, each of which numbers its handles from zero."""
    by_tvm = earlier.by_tvm and (later.by_tvm or later.steps == [])
    if earlier.steps is None or later.steps is None:
        return Origin(earlier.function, None, by_tvm)
    names = {handle: f"s{handle}" for step in earlier.steps for handle in step["out"]}
    renamed = [
        {
            "op": step["op"],
            "args": rewired(step["op"], step["args"], names),
            "out": [names[h] for h in step["out"]],
        }
        for step in earlier.steps
    ]
    return Origin(earlier.function, renamed + later.steps, by_tvm)
