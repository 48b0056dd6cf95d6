"""Naming the damage that a step did, so that one defect always gets one name."""

from typing import get_args

from repro.compilers.tvm.cause.snapshots import BARRIER_INSERTION_PASS, Snapshot
from repro.compilers.tvm.cause.verifier import Violations, is_pipelined
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import (
    Node,
    dtype_of,
    is_whole_power,
    kind,
    launched_axis,
    op_name,
    operands,
    subexpressions,
    walk,
)
from repro.model.cause import NEGATIVE_BASE, NOT_WRAPPED, WRONG_ELEMENTS, Damage, ViolationKind

# A lost guard or a wrong bound gives any of these, depending on the shapes and the operator.
_OF_ELEMENTS = ("write-outside", "read-outside", "global-race", "unset-output", "wrong-output")


def gravest(violations: Violations) -> Violation:
    """Return the violation that explains the others, as a race or an overrun explains a wrong value."""
    return next(violations[each] for each in get_args(ViolationKind) if each in violations)


def damage_name(culprit: Snapshot, violation: Violation, operator: str, given: Snapshot) -> str:
    """Return the stored name of what the culprit did. `given` is the program that it was handed."""
    if culprit.kind == "workload":  # each operator has its own code, and so its own defects
        return str(Damage(violation.kind, operator))
    if violation.kind in _OF_ELEMENTS:
        return "fragment-not-copied" if _must_copy_fragments(culprit, given) else WRONG_ELEMENTS
    if (culprit.name, violation.kind) == (BARRIER_INSERTION_PASS, "shared-race"):
        # Each kind of conflict is found, or missed, by its own part of the pass.
        earlier, later = violation.sites
        if earlier.writes and later.writes:
            return "write-write-race"
        if str(earlier) == str(later):
            return "same-index-race"
    return violation.kind


def _must_copy_fragments(culprit: Snapshot, given: Snapshot) -> bool:
    """Whether the culprit is a pass that duplicates buffers, and had to duplicate a wmma fragment."""

    def is_copied(statement: Node) -> bool:
        if culprit.name == "s_tir.InjectVirtualThread":
            return str(launched_axis(statement)).startswith("vthread")
        return is_pipelined(statement) and culprit.name == "s_tir.InjectSoftwarePipeline"

    calls = ((each.value, around) for each, around in walk(given.function.body) if kind(each) == "Evaluate")
    return any(op_name(call) == "tvm_fill_fragment" and any(map(is_copied, around)) for call, around in calls)


_NARROW = ("int8", "uint8", "int16", "uint16")
_CAN_CARRY = ("Add", "Sub", "Mul", "LShift", "shift_left", "BitwiseNot", "bitwise_not")
_SEE_THE_CARRY = (
    *("RShift", "shift_right", "Div", "Mod", "FloorDiv", "FloorMod", "Min", "Max", "Cast"),
    *("EQ", "NE", "LT", "LE", "GT", "GE"),
)
_PASS_IT_ON = ("Select", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "bitwise_and", "bitwise_or", "bitwise_xor")


def misprinted_form(function: Node) -> str | None:
    """Return the damage if the function has a form that means one thing in TIR and another in CUDA.

    One form is a result of 8 or 16 bits that may wrap, which C carries on in 32, and that is shifted,
    divided, compared or widened before it is stored. The other is a whole power, whose base may be negative.
    """
    values = (each.value for each, _ in walk(function.body) if kind(each) in ("BufferStore", "Bind"))
    nodes = [node for value in values for node in subexpressions(value)]
    if any(_name(node) in _SEE_THE_CARRY and any(map(_may_carry, operands(node))) for node in nodes):
        return NOT_WRAPPED
    return NEGATIVE_BASE if any(map(is_whole_power, nodes)) else None


def _may_carry(node: Node) -> bool:
    if _name(node) in _PASS_IT_ON:
        return any(map(_may_carry, operands(node)))
    return _name(node) in _CAN_CARRY and dtype_of(node) in _NARROW


def _name(node: Node) -> str:
    return op_name(node) or kind(node)
