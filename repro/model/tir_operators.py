"""TIR's binary operators, for all code that prints or evaluates them. It needs only the standard library."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple


def truncdiv(a: Any, b: Any) -> Any:
    """Return the quotient rounded towards zero, as in C."""
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def truncmod(a: Any, b: Any) -> Any:
    """Return the remainder with the sign of `a`, as in C."""
    return a - truncdiv(a, b) * b


def _div(a: Any, b: Any) -> Any:
    return a / b if isinstance(a, float) or isinstance(b, float) else truncdiv(a, b)


class BinaryOperator(NamedTuple):
    node: str  # the name of its class
    evaluate: Callable[[Any, Any], Any]  # on Python numbers
    symbol: str | None = None  # the Python operator that gives the same result
    function: str | None = None  # for one that TVMScript spells `T.function(a, b)`
    ufunc: str | None = None  # NumPy's function, for one that the soundness rules follow in an index
    compares: bool = False


_OPERATORS = (
    BinaryOperator("Add", operator.add, "+", ufunc="add"),
    BinaryOperator("Sub", operator.sub, "-", ufunc="subtract"),
    BinaryOperator("Mul", operator.mul, "*", ufunc="multiply"),
    BinaryOperator("Div", _div, function="Div"),
    BinaryOperator("Mod", truncmod, function="truncmod"),
    BinaryOperator("FloorDiv", operator.floordiv, "//", ufunc="floor_divide"),
    BinaryOperator("FloorMod", operator.mod, "%", ufunc="mod"),
    BinaryOperator("Min", min, function="min", ufunc="minimum"),
    BinaryOperator("Max", max, function="max", ufunc="maximum"),
    BinaryOperator("And", lambda a, b: a and b, "and", ufunc="logical_and"),
    BinaryOperator("Or", lambda a, b: a or b, "or", ufunc="logical_or"),
    BinaryOperator("EQ", operator.eq, "==", ufunc="equal", compares=True),
    BinaryOperator("NE", operator.ne, "!=", ufunc="not_equal", compares=True),
    BinaryOperator("LT", operator.lt, "<", ufunc="less", compares=True),
    BinaryOperator("LE", operator.le, "<=", ufunc="less_equal", compares=True),
    BinaryOperator("GT", operator.gt, ">", ufunc="greater", compares=True),
    BinaryOperator("GE", operator.ge, ">=", ufunc="greater_equal", compares=True),
    BinaryOperator("LShift", operator.lshift, "<<", "shift_left"),
    BinaryOperator("RShift", operator.rshift, ">>", "shift_right"),
    BinaryOperator("BitwiseAnd", operator.and_, "&", "bitwise_and", "bitwise_and"),
    BinaryOperator("BitwiseOr", operator.or_, "|", "bitwise_or"),
    BinaryOperator("BitwiseXor", operator.xor, "^", "bitwise_xor", "bitwise_xor"),
)
BINARY_NODES = {each.node: each for each in _OPERATORS}
# Up to TVM 0.26 the shifts and bitwise operators are no nodes, but calls of these intrinsics.
BINARY_CALLS = {each.function: each for each in _OPERATORS if each.function and each.symbol}
COMPARISONS = tuple(each.node for each in _OPERATORS if each.compares)
