"""Rules that tell a schedule that is wrong by itself from one that TVM mishandles.

They judge only what the author of a schedule chose: threads, memory scopes and promises. That a primitive
keeps the meaning of the loops, and that barriers are in place, is TVM's part.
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
    """Each rule that the scheduled `function` breaks. Those that are only doubts come last."""
    program = Program(function, steps, unscheduled, sizes)
    broken: list[BrokenRule] = []
    for rule in _RULES:
        try:
            broken.extend(rule(program))
        except Undecidable as reason:
            broken.append(BrokenRule(str(reason), undecided=True))
    return sorted(dict.fromkeys(broken), key=lambda each: each.undecided)
