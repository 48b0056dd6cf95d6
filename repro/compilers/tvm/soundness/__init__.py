"""The soundness rules, which tell an invalid schedule from one that TVM miscompiles.

They judge only what a schedule's author chose: threads, memory scopes and unchecked preconditions. It is
TVM's job that a primitive preserves the loops' semantics, and that barriers are in place.
"""

from collections.abc import Mapping
from typing import Any

from repro.compilers.tvm.ir.constants import Number
from repro.compilers.tvm.ir.nodes import Node
from repro.compilers.tvm.soundness import dataflow, pipelines, preconditions, threads
from repro.compilers.tvm.soundness.nest import Program, Undecidable
from repro.model.soundness import BrokenRule

_RULES = (*threads.RULES, *dataflow.RULES, *pipelines.RULES, *preconditions.RULES)


def broken_rules(
    function: Node,
    steps: list[dict[str, Any]],
    unscheduled: Node = None,
    sizes: Mapping[str, Number] | None = None,
) -> list[BrokenRule]:
    """Return each rule that the scheduled `function` breaks, the undecided ones last."""
    program = Program(function, steps, unscheduled, sizes)
    broken: list[BrokenRule] = []
    for rule in _RULES:
        try:
            broken.extend(rule(program))
        except Undecidable as reason:
            broken.append(BrokenRule(str(reason), undecided=True))
    return sorted(dict.fromkeys(broken), key=lambda each: each.undecided)
