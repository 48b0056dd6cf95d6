"""Moves that keep a tensor's shape: activations, arithmetic, comparisons, casts and quantisation."""

from collections.abc import Mapping, Sequence
from typing import Any

from generators.relax.sketch import (
    ANY,
    BOOL,
    FLOAT8,
    FLOATS,
    INTEGERS,
    NUMBERS,
    SIGNED,
    Add,
    Dynamic,
    Move,
    Sketch,
    Value,
    static,
)

_RANKS = (2, 1, 3, 4, 5, 0)


def operand(g: Sketch, x: Value, dtype: str | None = None, may_repeat: bool = True) -> Value:
    """Draw a tensor that broadcasts to `x`: a parameter, a constant, or an earlier value (a residual)."""
    dtype = dtype or x.dtype
    earlier = [y for y in g.values if may_repeat and y.dtype == dtype and _broadcasts(y, x) and y != x]
    form = g.pick({"whole": 3, "part": 3, "scalar": 3, "filled": 1, "earlier": 6 * bool(earlier)})
    if form == "earlier":
        return g.pick(earlier)
    shape = [1 if isinstance(n, Dynamic) and (n.name is None or form == "filled") else n for n in x.shape]
    if form == "part":
        shape = [1 if g.chance(50) else extent for extent in shape][g.between(0, x.rank) :]
    if form in ("whole", "part"):
        return g.tensor(shape, dtype)
    numbers: Sequence[float] = [1] if dtype == "bool" else [2, 1, 3, 6]
    numbers = [*numbers, *[-1, -3] * (dtype in FLOATS | SIGNED), *[0.5, 0.1] * (dtype in FLOATS)]
    return g.tensor(shape if form == "filled" else [], dtype, g.pick(numbers))


def _broadcasts(y: Value, x: Value) -> bool:
    pairs = zip(y.shape[::-1], x.shape[::-1], strict=False)
    return y.rank <= x.rank and all(
        a is b or (type(a) is int and (a == 1 or (type(b) is int and a == b))) for a, b in pairs
    )


def _unary(ops: str, of: str | None = None, **attributes: Sequence[Any]) -> Add:
    """Return the move that applies one of these operators, with one of the values of each attribute."""

    def add(g: Sketch, x: Value) -> Value:
        return g.call(
            g.pick(ops.split()), [x], None, of, **{name: g.pick(each) for name, each in attributes.items()}
        )

    return add


def _binary(ops: str, of: str | None = None) -> Add:
    def add(g: Sketch, x: Value) -> Value:
        return g.call(g.pick(ops.split()), [x, operand(g, x)][:: g.pick({1: 3, -1: 1})], x.shape, of)

    return add


def _by_a_parameter(ops: str) -> Add:
    """A divisor or a shift is never computed, so that the reference can keep it valid."""

    def add(g: Sketch, x: Value) -> Value:
        op = g.pick(ops.split())
        is_constant = g.chance(40)
        by = (
            g.tensor([], x.dtype, g.pick([2, 3, 4]))
            if is_constant
            else g.tensor(x.shape[g.between(0, x.rank) :], x.dtype)
        )
        return g.call(op, [x, by])

    return add


def _of_positive(g: Sketch, x: Value) -> Value:
    if x.number >= 0:
        x = g.call("add", [g.call("abs", [x]), g.tensor([], x.dtype, 1)])
    return g.call(g.pick(["sqrt", "rsqrt", "log", "acosh"]), [x])


def _of_fraction(g: Sketch, x: Value) -> Value:
    return g.call(g.pick(["asin", "acos", "atanh"]), [g.call("sin", [x]) if x.number >= 0 else x])


def _where(g: Sketch, x: Value) -> Value:
    """Choose by a mask or by a comparison. A float may be masked with minus infinity, as before a softmax."""
    if x.dtype in NUMBERS and g.chance(50):
        mask = g.call(g.pick(["greater", "less_equal"]), [x, operand(g, x)], x.shape, "bool")
    else:
        mask = operand(g, x, "bool")
    other = g.tensor([], x.dtype, "-inf") if x.dtype in FLOATS and g.chance(25) else operand(g, x)
    return g.call("where", [mask, x, other], x.shape, x.dtype)


def _select(g: Sketch, mask: Value) -> Value:
    dtype = g.pick(NUMBERS)
    return g.call("where", [mask, operand(g, mask, dtype), operand(g, mask, dtype)], mask.shape, dtype)


def _cast(g: Sketch, x: Value) -> Value:
    dtype = g.pick({name: min(weight, 5) for name, weight in ANY.items() if name != x.dtype})
    return g.call("astype", [x], None, dtype, dtype=dtype)


def _scale_and_zero(g: Sketch, x: Value, dtype: str, zeros: Mapping[str, int]) -> tuple[list[Value], int]:
    axis, zero = g.axis(x), g.pick(zeros)
    if g.chance(50):
        return [x, g.tensor([], dtype, g.pick([0.5, 2, 0.1])), g.tensor([], zero, g.pick([0, 3]))], axis
    static(x.shape[axis])
    return [x, g.tensor([x.shape[axis]], dtype), g.tensor([x.shape[axis]], zero)], axis


def _quantize(g: Sketch, x: Value) -> Value:
    dtype = g.pick({"int8": 4, "uint8": 3, "int16": 1, "uint16": 1} | FLOAT8)
    operands, axis = _scale_and_zero(g, x, x.dtype, {"float16": 1} if dtype in FLOAT8 else {"int8": 1})
    return g.call("quantize", operands, None, dtype, axis=axis, out_dtype=dtype)


def _dequantize(g: Sketch, x: Value) -> Value:
    dtype = g.pick({"float32": 2, "float16": 1})
    operands, axis = _scale_and_zero(g, x, dtype, {"float16": 1} if x.dtype in FLOAT8 else {"int8": 1})
    return g.call("dequantize", operands, None, dtype, axis=axis, out_dtype=dtype)


_QUANTISED = {"int8": 4, "uint8": 3, "int16": 1, "uint16": 1, "int32": 2} | FLOAT8
MOVES = tuple(
    Move(add, first, later, dtypes, _RANKS)
    for add, first, later, dtypes in (
        (_unary("nn.relu"), 1, 22, NUMBERS),
        (_binary("add subtract multiply"), 4, 30, NUMBERS),
        (_unary("sigmoid tanh nn.silu nn.gelu nn.gelu_tanh nn.selu"), 3, 14, FLOATS),
        (_unary("clip", min=[0, 1], max=[6, 3]), 1, 6, NUMBERS),
        (_unary("nn.leakyrelu", alpha=[None, 0.25]), 1, 3, FLOATS),
        (_unary("nn.softplus", beta=[None, 2.0], threshold=[None, 5.0]), 1, 1, FLOATS),
        (_unary("nn.dropout", item=[0]), 0, 1, FLOATS),
        (_binary("maximum minimum"), 1, 5, NUMBERS),
        (_binary("divide"), 1, 4, FLOATS),
        (_binary("atan2 floor_divide floor_mod"), 3, 4, FLOATS),
        (_binary("power log_add_exp"), 2, 2, {"float32": 3, "float16": 2, "float64": 1}),
        (_binary("mod"), 1, 1, {"float32": 3, "float64": 1}),  # TVM refuses the narrow types
        (_by_a_parameter("divide floor_divide mod floor_mod left_shift right_shift"), 3, 14, INTEGERS),
        (_binary("bitwise_and bitwise_or bitwise_xor"), 1, 6, INTEGERS | BOOL),
        (_binary("logical_and logical_or logical_xor"), 1, 20, BOOL),
        (_unary("bitwise_not"), 1, 2, INTEGERS | BOOL),
        (_unary("logical_not"), 1, 10, BOOL),
        (_binary("equal not_equal less less_equal greater greater_equal", "bool"), 2, 5, NUMBERS | BOOL),
        (_unary("isnan isinf isfinite", "bool"), 1, 1, {"float32": 3, "float16": 2, "float64": 1}),
        (_unary("abs negative square sign"), 2, 5, FLOATS | SIGNED),
        (_unary("floor ceil round trunc"), 2, 3, FLOATS),
        (_unary("exp erf sin cos tan atan sinh cosh asinh"), 4, 6, FLOATS),
        (_of_positive, 2, 3, FLOATS),
        (_of_fraction, 1, 1, FLOATS),
        (_where, 2, 6, ANY),
        (_select, 1, 30, BOOL),
        (_cast, 6, 14, ANY),
        (_quantize, 3, 4, {"float32": 2, "float16": 1}),
        (_dequantize, 5, 20, _QUANTISED),
    )
)
