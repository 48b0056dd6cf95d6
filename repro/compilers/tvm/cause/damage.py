"""Naming the damage that a step did, so that one defect always gets one name."""

from typing import get_args

from repro.compilers.tvm.cause.snapshots import Snapshot
from repro.compilers.tvm.cause.verifier import Violations
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import (
    Node,
    dtype_of,
    is_whole_power,
    kind,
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


def damage_name(culprit: Snapshot, violation: Violation, operator: str) -> str:
    """Return the stored name of what the culprit did."""
    if culprit.kind == "workload":  # each operator has its own code, and so its own defects
        return str(Damage(violation.kind, operator))
    return WRONG_ELEMENTS if violation.kind in _OF_ELEMENTS else violation.kind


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
