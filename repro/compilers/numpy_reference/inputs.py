"""Inputs and tolerances under which rounding is never a fault, and a lost term always is.

The first inputs are integers whose sums are exact in any order, so a result is compared exactly unless the
operator divides, takes a root or an exponential, or has fractions among its constants. The errors allowed for
those are CUDA's under fast math, which TVM always asks for. Further sets show what these inputs cannot.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from repro.compilers.numpy_reference.definitions import along_axis, lowest, reference
from repro.model import workloads as w
from repro.model.arrays import Array, exact_magnitude, input_array, largest_exact, pack
from repro.model.kernel import Tolerance, Values
from repro.model.workloads.base import SumOfProducts

Plan = tuple[list[Values], Tolerance]

# Errors are counted in roundings. One is relative 1 / largest_exact(dtype) at most, and an ulp is up to two.
# Fast division is within 2 ulp in float32 and 1 in the narrow types; the reference rounds too.
_DIVISION = {"float32": 8, "float16": 4, "bfloat16": 4}
# A softmax's error beyond that of its sum: a division and two exponentials. In float32 the fast exponential
# is within 2 + 1.2 |x| ulp.
_EXPONENTIALS = {"float32": 56, "float16": 8, "bfloat16": 8}
# The norms work in float32: a division, a root and two products. A narrow result is then off by 1 ulp.
_ROOT = {"float32": 16, "float16": 2.5, "bfloat16": 2.5}
_SOFTMAX_LEVELS = 8
_FAR = 128  # its exponential overflows every dtype, and that of its negative is zero
_MOST_PARTS = 8
_FEW_TERMS = 6
_FRACTIONS = Values(-4_194_286, 4_194_286, divisor=2_097_143)  # within 2, over a prime: all bits are used
_ROUNDINGS = 12  # beside those of a sum: the products, a division, the bias and the output


def inputs_and_tolerance(op: w.Named) -> Plan:
    if isinstance(op, w.WinogradWeightTransform):
        # The smallest term is 1/225; the sums stay below 40, so float32 rounds them by less than 1e-4.
        return [Values(-9, 9)], Tolerance(absolute=0.0 if op.tile == 2 else 2e-4)
    if isinstance(op, w.Pooling):
        return _pool(op)
    if isinstance(op, w.Normalisation):
        return _softmax(op) if isinstance(op, w.Softmax) else _norm(op)
    has_bias = getattr(op, "bias", False)
    if isinstance(op, w.WinogradConv2d):
        largest, one_in, tolerance = _winograd_range(op)
    else:
        (largest, one_in), tolerance = exact_magnitude(op.output_dtype, op.terms + has_bias, 2), Tolerance()
    bias = [Values(-(largest**2), largest**2)] * has_bias
    return [Values(-largest, largest, one_in), Values(-largest, largest), *bias], tolerance


def slack(op: w.Named, inputs: Sequence[Array], expected: Array) -> Array | None:
    """Return each element's absolute tolerance, for an operator where no single tolerance fits, else None."""
    if isinstance(op, w.LayerNorm):
        return _layer_norm_slack(op, inputs, expected)
    if isinstance(op, w.Pool2d) and op.dtype == "bfloat16":
        # A window that misses the input gives TVM's lowest bfloat16, a number that the type does not hold.
        is_empty = expected == lowest(op.dtype)
        return np.where(is_empty, np.inf, 0.0) if is_empty.any() else None
    return None


def _pool(op: w.Pooling) -> Plan:
    if op.kind == "max":  # negative, so that padding with zeros or starting from zero shows
        return [Values(-127 if op.dtype == "int8" else -largest_exact(op.dtype), -1)], Tolerance()
    largest, one_in, tolerance = _quotient_range(op.dtype, op.terms)
    return [Values(-largest, largest, one_in)], tolerance


def _quotient_range(dtype: str, terms: int) -> tuple[int, int, Tolerance]:
    """Return a magnitude, sparsity and tolerance at which a sum off by one is twice a division's error."""
    roundings = _DIVISION[dtype]
    return *exact_magnitude(dtype, 2 * roundings * terms, 1), _relative(dtype, roundings)


def _softmax(op: w.Softmax) -> Plan:
    """Choose as many consecutive integers as keep the smallest term's share at twice the tolerance."""
    roundings = op.terms + _EXPONENTIALS[op.dtype]
    ratio = largest_exact(op.dtype) / (2 * roundings * op.terms)  # of the largest term to the smallest
    if (levels := min(1 + math.floor(math.log(ratio)), _SOFTMAX_LEVELS)) > 1:
        # Far below zero, so that a maximum that starts from zero leaves nothing to divide by.
        return [Values(1 - _FAR - levels, -_FAR)], _relative(op.dtype, roundings)
    # Too long for that. With two levels far apart each term is exactly 0 or 1, and the sum is a count.
    _, one_in, tolerance = _quotient_range(op.dtype, op.terms)
    return [Values(_FAR, _FAR, max(one_in, 2))], tolerance


def _norm(op: w.LayerNorm | w.RMSNorm) -> Plan:
    """Choose inputs so small that a sum of squares off by one moves the result by twice the tolerance."""
    roundings = _ROOT[op.dtype]
    if isinstance(op, w.LayerNorm):  # its variance is no exact sum, and it rounds twice more in the dtype
        roundings += 2 + op.terms / 2 * largest_exact(op.dtype) / largest_exact("float32")
    largest, one_in = exact_magnitude(op.dtype, math.ceil(4 * roundings * op.terms), 2)
    if isinstance(op, w.RMSNorm):
        return [Values(-largest, largest, one_in), Values(-9, 9)], _relative(op.dtype, roundings)
    # Past 3, rounding could take a constant line's variance below -EPSILON. A large bias would hide the rest.
    largest = min(largest, 3)
    return [Values(-largest, largest, one_in), Values(-9, 9), Values(-2, 2)], Tolerance()


def _layer_norm_slack(op: w.LayerNorm, inputs: Sequence[Array], expected: Array) -> Array:
    """Return each element's slack. The mean and the bias cause cancellation, so it cannot be relative."""
    data, weight, bias = inputs[0].astype(np.float64), *(along_axis(op, each) for each in inputs[1:])
    mean, spread = data.mean(op.axis, keepdims=True), data.var(op.axis, keepdims=True) + w.EPSILON
    scaled = np.abs(expected - bias)
    of_mean = _DIVISION["float32"] * np.abs(mean * weight) / np.sqrt(spread)
    # The last part allows for a variance that is taken as the mean square less the squared mean.
    of_root = scaled * (_ROOT["float32"] + op.terms / 2 + _DIVISION["float32"] * mean**2 / spread)
    # The cast, the product, the sum and the reference. Below 2⁻¹⁴, float16's error stops shrinking.
    in_dtype = 2.25 * (scaled + np.abs(expected) + 2.0**-14 * np.abs(weight))
    return np.asarray((of_mean + of_root) / largest_exact("float32") + in_dtype / largest_exact(op.dtype))


def _winograd_range(op: w.WinogradConv2d) -> tuple[int, int, Tolerance]:
    if op.tile == 2:
        # Every value is a multiple of 1/4, and the transforms scale a product by at most 4 * 9/4 * 9.
        return *exact_magnitude("float32", 4 * (81 * op.in_channels + op.bias), 2), Tolerance()
    # Thirds and fifteenths round. One wrong input or weight is off by 1 or more.
    largest = 3 if op.in_channels <= 128 else 1
    return largest, 1, Tolerance(absolute=min(1e-4 * largest**2 * (op.in_channels + 4), 0.25))


def _relative(dtype: str, roundings: float) -> Tolerance:
    return Tolerance(relative=roundings / largest_exact(dtype))


def parts_of_the_terms(values: Values, seed: int, shape: tuple[int, ...], dtype: str) -> Iterator[Values]:
    """For an input that was thinned to keep sums exact, yield sparse inputs that hold each element once."""
    if 1 < values.one_in <= _MOST_PARTS:
        dense = input_array(seed, 0, shape, dtype, values.low, values.high)
        part = input_array(seed + 1, 0, shape, "int32", 0, values.one_in - 1)
        for at in range(values.one_in):
            yield Values(0, 0, data=pack(np.where(part == at, dense, 0).astype(dtype)))


def whole_range(op: w.Named, first: list[Values]) -> list[Values] | None:
    """Return inputs over the whole range of int8, or None for another dtype or if a sum could overflow."""
    if getattr(op, "dtype", None) != "int8" or op.terms >= 1 << 16:
        return None
    return [Values(-128, 127)] * min(len(first), 2) + first[2:]


def fractions(op: w.Named, count: int) -> list[Values] | None:
    """Return fractional inputs for a pooling or a plain sum of products, else None.

    Most terms are zero, since a long sum's rounding error would hide a narrowed type.
    """
    is_plain = isinstance(op, SumOfProducts | w.Pooling) and not isinstance(op, w.WinogradConv2d)
    if not is_plain or "int" in op.output_dtype:
        return None
    one_in = 1 if getattr(op, "kind", None) == "max" else max(op.terms // _FEW_TERMS, 1)
    return [replace(_FRACTIONS, one_in=one_in), *[_FRACTIONS] * (count - 1)]


def slack_of_fractions(op: w.Named, inputs: list[Array]) -> Array | None:
    """Return the slack for `fractions`: two roundings for each nonzero term, as tensor cores truncate."""
    if getattr(op, "kind", None) == "max":
        return None
    mass = reference(op, [np.abs(each) for each in inputs])
    # Terms are nonzero at random, and in practice no sum has more than this many.
    terms = min(op.terms, 8 * _FEW_TERMS)
    # Below its smallest normal number, float16's rounding error stops shrinking.
    smallest = 2.0**-14 if op.output_dtype == "float16" else 0.0
    return np.asarray((2 * terms + _ROUNDINGS) * (mass + smallest) / largest_exact(op.output_dtype))
