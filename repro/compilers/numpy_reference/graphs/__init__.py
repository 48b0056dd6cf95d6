"""What a Relax graph means, in NumPy, with inputs on which a wrong kernel would show.

Each operator is written from its documentation, and takes the keyword arguments of `relax.op`. An operator
that is undefined on some inputs mends those, so a graph needs to say nothing about its indices or divisors.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import astuple, replace

from repro.compilers.numpy_reference.graphs import detection, elementwise, images, indexing, reductions
from repro.compilers.numpy_reference.graphs.bounded import Bounded, Mended, Undefined, exact, format_of
from repro.model.arrays import Array, input_array, pack
from repro.model.errors import InputError
from repro.model.kernel import Buffer, InputSet, Kernel, Values
from repro.model.workloads import Graph, Tensor

OPERATORS: dict[str, Callable[..., Any]] = (
    elementwise.OPERATORS | reductions.OPERATORS | images.OPERATORS | indexing.OPERATORS | detection.OPERATORS
)
_MARGIN = 2  # an element may be off by this many times its bound, which leaves out errors of second order
_SHARP = 16  # an element tells if its bound is this many times below the size of its output's elements
_ENOUGH = 0.9  # the share of telling elements at which no smaller inputs are tried
_EXACT = "whole numbers"  # the set in which one lost term of a sum must show
_PRIME = 2_097_143  # as a divisor, it makes fractions that use every bit


class _Rung(NamedTuple):
    """The size of a set's inputs. Floats are multiples of 1 / `divisor`."""

    floats: int
    integers: int
    one_in: int = 1
    divisor: int = 1


# For each purpose, ever smaller inputs, down to those with which a long sum in a narrow type is exact.
_LADDERS = {
    _EXACT: (_Rung(9, 9), _Rung(3, 3), _Rung(1, 1), _Rung(1, 1, 3), _Rung(1, 1, 8)),
    "halves and zeros": (_Rung(7, 4, 2, 2), _Rung(2, 2, 2, 2), _Rung(1, 1, 4, 2)),
    "fractions": (_Rung(2 * _PRIME, 100, 1, _PRIME), _Rung(_PRIME, 11, 4, _PRIME)),
    "large numbers": (_Rung(120, 2**31 - 1), _Rung(24, 30_000), _Rung(14, 127)),
}


class _Trial(NamedTuple):
    values: list[Values]  # of the graph's parameters
    computed: list[Bounded]  # all of its values
    telling: float  # the share of the results' elements in which a fault would show


def input_sets(kernel: Kernel, graph: Graph) -> tuple[InputSet, ...]:
    """Return the input sets with their references, or none if the graph is undefined on all that were tried.

    The kernel's inputs are the graph's parameters, and its outputs are the graph's results. If no element of
    the results is ever decided, one set is returned that has valid inputs and no reference.
    """
    with _evaluating():
        best = {
            purpose: _best(_trials(graph, ladder, kernel.seed), purpose == _EXACT)
            for purpose, ladder in _LADDERS.items()
        }
        valid = {purpose: trial for purpose, trial in best.items() if trial is not None}
        chosen = [each for each in valid.items() if each[1].telling] or list(valid.items())[:1]
        return tuple(InputSet(purpose, _buffers(kernel, graph, trial)) for purpose, trial in chosen)


def values_in(graph: Graph) -> list[Array]:
    """Return each of the graph's values, with 0 for an undecided element. An invalid graph is an InputError.

    Inputs that declare no values get some on which the graph is defined. NumPy accepts some graphs that Relax
    refuses, such as a sum of two dtypes.
    """
    with _evaluating():
        trial = next((t for ladder in _LADDERS.values() for t in _trials(graph, ladder, 0)), None)
        if trial is not None:
            return [np.nan_to_num(each.value).astype(each.dtype) for each in trial.computed]
    raise InputError("the graph is undefined on all inputs that were tried")


@contextlib.contextmanager
def _evaluating() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise InputError(f"the graph has no NumPy reference: {error}") from error


def evaluate(graph: Graph, inputs: Sequence[Bounded]) -> list[Bounded]:
    """Return the graph's values. Free inputs are mended in place; raise Undefined if that is not enough."""
    for _ in range(3 * len(inputs) + 1):
        values = list(inputs)
        try:
            for operation in graph.operations:
                operands = [
                    values[at] if isinstance(at, int) else [values[each] for each in at]
                    for at in operation.arguments
                ]
                attributes = {name: _sized(each, graph) for name, each in operation.attributes.items()}
                result = OPERATORS[operation.op](*operands, **attributes)
                values.append(result if operation.item is None else result[operation.item])
        except Mended:
            continue
        return values
    raise Undefined


def _sized(attribute: Any, graph: Graph) -> Any:
    if isinstance(attribute, list):
        return [_sized(each, graph) for each in attribute]
    return graph.sizes.get(attribute, attribute) if isinstance(attribute, str) else attribute


def _best(trials: Iterator[_Trial], exactly: bool) -> _Trial | None:
    """Return the first trial that tells enough, with exact sums if `exactly`, or else the most telling."""
    best = None
    for trial in trials:
        if trial.telling >= _ENOUGH and not (exactly and any(each.is_too_long for each in trial.computed)):
            return trial
        best = trial if best is None or trial.telling > best.telling else best
    return best


def _trials(graph: Graph, ladder: Sequence[_Rung], seed: int) -> Iterator[_Trial]:
    for rung in ladder:
        inputs = [
            exact(np.full(graph.shape_of(t), t.fill or 0).astype(t.dtype), t.dtype) for t in graph.inputs
        ]
        drawn: list[tuple[Bounded, Array, Values]] = []
        for x, tensor in zip(inputs, graph.inputs, strict=True):
            x.is_constant = tensor.constant is not None
            if not x.is_constant:
                values = tensor.values or _values(tensor, rung)
                x.value = input_array(seed, len(drawn), x.shape, x.dtype, *astuple(values)).astype(np.float64)
                x.is_free = tensor.values is None
                drawn.append((x, x.value, values))
        try:
            computed = evaluate(graph, inputs)
        except Undefined:
            continue
        final = [
            values if x.value is first else Values(0, 0, data=pack(x.value.astype(x.dtype)))
            for x, first, values in drawn
        ]
        yield _Trial(final, computed, float(np.mean([_telling(computed[at]) for at in graph.results])))


def _values(tensor: Tensor, rung: _Rung) -> Values:
    if tensor.dtype == "bool":
        return Values(0, 1)
    if "float" in tensor.dtype:
        return Values(-rung.floats, rung.floats, rung.one_in, rung.divisor)
    info = np.iinfo(tensor.dtype)
    return Values(max(info.min, -rung.integers), min(info.max, rung.integers), rung.one_in)


def _telling(output: Bounded) -> float:
    is_finite = np.isfinite(output.value)
    usual = np.abs(output.value[is_finite]).mean() if is_finite.any() else 0.0
    is_sharp = _SHARP * output.error <= np.maximum(np.abs(output.value), max(usual, 1 / _SHARP))
    return float(is_sharp.mean()) if is_sharp.size else 0.0


def _buffers(kernel: Kernel, graph: Graph, trial: _Trial) -> tuple[Buffer, ...]:
    """Return the kernel's parameters with the trial's inputs, and its outputs with what they should hold."""
    buffers = [replace(buffer, values=v) for buffer, v in zip(kernel.buffers, trial.values, strict=False)]
    for buffer, at in zip(kernel.outputs, graph.results, strict=True):
        if trial.telling:
            expected, slack = _expectation(trial.computed[at], buffer)
            buffer = replace(buffer, expected=pack(expected), slack=pack(slack) if slack.any() else None)
        buffers.append(buffer)
    return tuple(buffers)


def _expectation(output: Bounded, buffer: Buffer) -> tuple[Array, Array]:
    """Return the expected array, and how far off each element may be."""
    if (output.shape, output.dtype) != (buffer.shape, buffer.dtype):
        raise ValueError(
            f"the reference gives {output.dtype}{output.shape}, and TVM {buffer.dtype}{buffer.shape}"
        )
    is_undecided = np.isnan(output.value)
    value = np.where(is_undecided, 0, output.value)
    expected = value.astype(buffer.dtype)
    slack = _MARGIN * output.error
    if output.is_float:
        own = np.abs(expected.astype(np.float64) - value) + format_of("float32").underflow
        slack = np.where(output.error > 0, slack + own, 0)
    return expected, np.where(is_undecided, np.inf, slack).astype(np.float32)
