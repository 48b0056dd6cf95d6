"""Passes that shrink a graph. Relax's type inference then turns down the edits that it does not admit."""

import contextlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

from msgspec.structs import replace

from repro.compilers.tvm.edits.candidate import Candidate, Edits, smaller
from repro.model.edit import Edit, Pass
from repro.model.errors import InputError
from repro.model.workloads import Graph, Operation, Tensor

Types = Sequence[Tensor | None]  # of each value, where it is one tensor of a known shape
Proposals = Iterator[tuple[Hashable, Callable[[], Graph]]]
# Where a number is: ("input", its number, axis), ("size", name, 0), or (an operation's number, name, index).
Place = tuple[int | str, int | str, int]

_MOST_PAIRED = 6  # places with one number; each pair of them costs a run
_SIMPLE_DTYPES = ("float32", "int32")


def _over_graphs(propose: Callable[[Graph, Types], Proposals]) -> Pass[Candidate]:
    """Make a pass from a function that proposes graphs. Invalid ones are skipped."""

    def edits(candidate: Candidate) -> Edits:
        if not isinstance(old := candidate.case.workload, Graph):
            return
        for key, make in propose(old, candidate.types):
            with contextlib.suppress(InputError):
                if (new := make()) != old:
                    yield Edit(key, partial(candidate.with_case, workload=new))

    return edits


@_over_graphs
def one_operation(graph: Graph, types: Types) -> Proposals:
    """Keep a single operation, with inputs in place of the values that it reads."""
    for at, _ in _numbered(graph):
        yield _key("alone", graph, at), partial(alone, graph, at, types)


@_over_graphs
def drop_operations(graph: Graph, types: Types) -> Proposals:
    """Cut the graph off after an operation, or before it, or pass one of its operands on in its place."""
    results = graph.results
    for at, operation in _numbered(graph):
        yield _key("up to", graph, at), partial(_rebuilt, graph, [at], {})
        if at in results:
            yield _key("unreturned", graph, at), partial(_rebuilt, graph, sorted({*results} - {at}), {})
            continue
        if at < len(types):
            yield _key("as input", graph, at), partial(_rebuilt, graph, results, {at: types[at]})
        for position, operand in enumerate(operation.operands):
            yield _key(("bypassed", position), graph, at), partial(_rebuilt, graph, results, {at: operand})


@_over_graphs
def plain_inputs(graph: Graph, types: Types) -> Proposals:
    """Make dynamic axes static, dtypes float32 or int32, and constants parameters."""
    for name, extent in graph.sizes.items():
        yield ("static", name), partial(_respelt, graph, name, extent)
    for dtype in dict.fromkeys(each.dtype for each in graph.inputs if each.dtype != _SIMPLE_DTYPES[0]):
        for simple in _SIMPLE_DTYPES:
            yield (dtype, simple), partial(_respelt, graph, dtype, simple)
    for at, tensor in enumerate(graph.inputs):
        yield ("parameter", at), partial(_with_input, graph, at, replace(tensor, constant=None, values=None))


@_over_graphs
def plain_attributes(graph: Graph, types: Types) -> Proposals:
    """Leave attributes to their defaults: all those of an operation, then one by one."""
    for at, operation in _numbered(graph):
        for names in (tuple(operation.attributes), *((name,) for name in operation.attributes)):
            kept = {name: value for name, value in operation.attributes.items() if name not in names}
            yield _key(names, graph, at), partial(_with_attributes, graph, at, kept)


@_over_graphs
def smaller_together(graph: Graph, types: Types) -> Proposals:
    """Shrink a number wherever it occurs, as a channel count does in data, weights, bias and groups."""
    numbers = _numbers(graph)
    for number in sorted({each for each in numbers.values() if each > 1}, reverse=True):
        equal = [place for place, each in numbers.items() if each == number]
        multiples = {place: each // number for place, each in numbers.items() if each > 0 == each % number}
        for new in smaller(number):
            yield (number, new), partial(_renumbered, graph, dict.fromkeys(equal, new))
            scaled = {place: times * new for place, times in multiples.items()}
            yield (number, new, "scaled"), partial(_renumbered, graph, scaled)


@_over_graphs
def smaller_apart(graph: Graph, types: Types) -> Proposals:
    """Shrink each extent and whole attribute alone, and then two that are equal."""
    numbers = _numbers(graph)
    for place, number in numbers.items():
        # With -1 in its shape, a reshape follows whatever happens to its operand.
        least = -1 if place[1] == "shape" else int(place[0] in ("input", "size"))
        for new in smaller(number, least):
            yield (place, new), partial(_renumbered, graph, {place: new})
    for number in sorted(set(numbers.values()), reverse=True):
        equal = [place for place, each in numbers.items() if each == number]
        for pair in combinations(equal[:_MOST_PAIRED], 2):
            for new in smaller(number):
                yield (pair, new), partial(_renumbered, graph, dict.fromkeys(pair, new))


@_over_graphs
def fewer_axes(graph: Graph, types: Types) -> Proposals:
    """Drop axes of one element: the first of every input that has one, then each alone."""
    first = tuple(replace(it, shape=it.shape[1:]) if it.shape[:1] == (1,) else it for it in graph.inputs)
    yield "first axes", partial(replace, graph, inputs=first)
    for at, tensor in enumerate(graph.inputs):
        for axis in (axis for axis, extent in enumerate(tensor.shape) if extent == 1):
            shape = tensor.shape[:axis] + tensor.shape[axis + 1 :]
            yield ("axis", at, axis), partial(_with_input, graph, at, replace(tensor, shape=shape))


def alone(graph: Graph, at: int, types: Types) -> Graph:
    """Return the operation that gives value `at`, with inputs in place of the values whose type is known."""
    operands = graph.operations[at - len(graph.inputs)].operands
    return _rebuilt(graph, [at], {each: types[each] for each in operands if each < len(types)})


def _numbered(graph: Graph) -> list[tuple[int, Operation]]:
    return list(enumerate(graph.operations, len(graph.inputs)))


def _key(idea: Hashable, graph: Graph, at: int) -> Hashable:
    """Return a key for an idea about an operation, which stays the same when other operators are removed."""
    ops = [each.op for number, each in _numbered(graph) if number <= at]
    return idea, ops[-1], ops.count(ops[-1])


def _rebuilt(graph: Graph, results: Sequence[int], replaced: Mapping[int, Tensor | int | None]) -> Graph:
    """Return the part of the graph that the results need, with some operations `replaced`.

    A tensor makes the value a new input, and a number has that earlier value take its place.
    """
    first = len(graph.inputs)
    heirs = {at: new for at, new in replaced.items() if isinstance(new, int)}
    tensors = {at: new for at, new in replaced.items() if isinstance(new, Tensor)} | dict(
        enumerate(graph.inputs)
    )
    needed = set(results)
    for at, operation in reversed(_numbered(graph)):
        if at in needed and at not in tensors:
            needed |= {heirs.get(each, each) for each in operation.operands}
    inputs, operations = sorted(needed & tensors.keys()), sorted(needed - tensors.keys())
    numbers = {old: new for new, old in enumerate([*inputs, *operations])}

    def moved(argument: Any) -> Any:
        return (
            numbers[heirs.get(argument, argument)]
            if isinstance(argument, int)
            else tuple(map(moved, argument))
        )

    kept = (graph.operations[at - first] for at in operations)
    axes = {extent for at in inputs for extent in tensors[at].shape}
    rebuilt = Graph(
        tuple(tensors[at] for at in inputs),
        tuple(replace(each, arguments=moved(each.arguments)) for each in kept),
        graph.sizes,
    )
    for name in graph.sizes.keys() - axes:  # no input defines it any more
        rebuilt = _respelt(rebuilt, name, graph.sizes[name])
    return rebuilt


def _respelt(graph: Graph, old: str, new: int | str) -> Graph:
    """Replace the name of a dynamic axis or of a dtype, in the inputs and in every attribute."""

    def respelt(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(respelt, value))
        return new if value == old else value

    inputs = (replace(each, shape=respelt(each.shape), dtype=respelt(each.dtype)) for each in graph.inputs)
    operations = (
        replace(each, attributes={name: respelt(value) for name, value in each.attributes.items()})
        for each in graph.operations
    )
    return Graph(
        tuple(inputs), tuple(operations), {name: n for name, n in graph.sizes.items() if name != old}
    )


def _with_input(graph: Graph, at: int, tensor: Tensor) -> Graph:
    return replace(graph, inputs=(*graph.inputs[:at], tensor, *graph.inputs[at + 1 :]))


def _with_attributes(graph: Graph, at: int, attributes: dict[str, Any]) -> Graph:
    operations = (replace(it, attributes=attributes) if n == at else it for n, it in _numbered(graph))
    return replace(graph, operations=tuple(operations))


def _numbers(graph: Graph) -> dict[Place, int]:
    """Return every whole number of the graph by its place. An input with packed values keeps its shape."""
    found: dict[Place, Any] = {("size", name, 0): extent for name, extent in graph.sizes.items()}
    for at, tensor in enumerate(graph.inputs):
        if tensor.values is None or tensor.values.data is None:
            found |= {("input", at, axis): extent for axis, extent in enumerate(tensor.shape)}
    for at, operation in _numbered(graph):
        for name, value in operation.attributes.items():
            parts = value if isinstance(value, list | tuple) else [value]
            found |= {(at, name, index): part for index, part in enumerate(parts)}
    return {place: number for place, number in found.items() if type(number) is int}


def _renumbered(graph: Graph, numbers: Mapping[Place, int]) -> Graph:
    def at_its_place(owner: int | str, name: int | str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(numbers.get((owner, name, index), part) for index, part in enumerate(value))
        return numbers.get((owner, name, 0), value)

    inputs = (replace(it, shape=at_its_place("input", at, it.shape)) for at, it in enumerate(graph.inputs))
    operations = (
        replace(it, attributes={name: at_its_place(at, name, value) for name, value in it.attributes.items()})
        for at, it in _numbered(graph)
    )
    sizes = {name: at_its_place("size", name, extent) for name, extent in graph.sizes.items()}
    return Graph(tuple(inputs), tuple(operations), sizes)
