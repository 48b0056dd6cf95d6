"""Arithmetic on 8 and 16 bits that C carries out in 32, unless the code generator casts it back."""

from repro.lower.ir import Node, dtype_of, kind, op_name, operands, subexpressions, walk

_NARROW = ("int8", "uint8", "int16", "uint16")
_CAN_CARRY = ("Add", "Sub", "Mul", "LShift", "shift_left", "BitwiseNot", "bitwise_not")
_SEE_THE_CARRY = (
    *("RShift", "shift_right", "Div", "Mod", "FloorDiv", "FloorMod", "Min", "Max", "Cast"),
    *("EQ", "NE", "LT", "LE", "GT", "GE"),
)
_PASS_IT_ON = ("Select", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "bitwise_and", "bitwise_or", "bitwise_xor")


def rests_on_wrapping(function: Node) -> bool:
    """Whether a narrow result that may wrap is shifted, divided, compared or widened before it is stored."""
    values = (each.value for each, _ in walk(function.body) if kind(each) in ("BufferStore", "Bind"))
    nodes = (node for value in values for node in subexpressions(value))
    return any(_name(node) in _SEE_THE_CARRY and any(map(_may_carry, operands(node))) for node in nodes)


def _may_carry(node: Node) -> bool:
    if _name(node) in _PASS_IT_ON:
        return any(map(_may_carry, operands(node)))
    return _name(node) in _CAN_CARRY and dtype_of(node) in _NARROW


def _name(node: Node) -> str:
    return op_name(node) or kind(node)
