"""The order of cases by simplicity, which the reducer minimises and a merge of stores chooses by."""

import math
import operator
from typing import Any

from msgspec.structs import asdict, astuple, fields

from repro.model import workloads as w
from repro.model.case import Case, Target
from repro.model.features import SCAFFOLDING, feature
from repro.model.kernel import Data
from repro.model.script_text import buffer_shapes
from repro.model.step import transformations

# Simplest first. Any other operator comes after these, by the number of its axes.
_OPERATORS = (
    w.Conv2d,
    w.Pool2d,
    w.DepthwiseConv2d,
    w.GlobalPool2d,
    w.AdaptivePool2d,
    w.TransposedConv2d,
    w.WinogradWeightTransform,
    w.WinogradConv2d,
)
# Any other name weighs 2.
_PLAIN_NAMES = {"blockIdx.x": 0, "threadIdx.x": 1, "vthread.x": 1}
_PLAIN_NAMES |= dict.fromkeys(("shared", "local", "global", "max"), 0)
_PLAIN_DTYPES = {"float32": 0, "int32": 1}


def complexity(case: Case) -> tuple[int, ...]:
    """Return a sort key: steps, then distinct features, the workload's kind and size, and arguments."""
    steps = transformations(case.steps)
    features = set(map(feature, steps)) - SCAFFOLDING
    arguments = sum(_weight(step.args) + len(step.uses) for step in steps)
    return len(steps), len(features), *_workload(case.workload), arguments, _target(case.target)


def largest_tensor(case: Case) -> int | None:
    """Return the number of elements in the largest tensor, or None for a raw kernel."""
    if case.workload is None:
        return None
    if isinstance(case.workload, w.TVMScript):
        return max(_elements(case.workload), default=None)
    if isinstance(case.workload, w.Graph):  # of its inputs: only Relax knows the other shapes
        return max(_input_elements(case.workload), default=None)
    return max(map(math.prod, (*case.workload.input_shapes, case.workload.output_shape)))


def _workload(workload: w.Workload | None) -> tuple[int, ...]:
    if workload is None:
        return ()
    if isinstance(workload, w.TVMScript):
        return 0, 0, sum(_elements(workload)), _weight(workload.sizes)
    if isinstance(workload, w.Graph):
        return _graph(workload)
    elements = sum(map(math.prod, (*workload.input_shapes, workload.output_shape)))
    kind = type(workload)
    rank = _OPERATORS.index(kind) if kind in _OPERATORS else len(_OPERATORS) + len(workload.output_shape)
    return rank, _options(workload), elements, _weight(asdict(workload))


def _graph(graph: w.Graph) -> tuple[int, ...]:
    """Return a graph's operations, then its departures from plain float32 parameters, and its size."""
    attributes = [each.attributes for each in graph.operations]
    dtypes = sum(_PLAIN_DTYPES.get(each.dtype, 2) for each in graph.inputs)
    special = sum(each.constant is not None or each.values is not None for each in graph.inputs)
    options = dtypes + special + len(graph.sizes) + sum(map(len, attributes))
    weight = _weight([attributes, [graph.shape_of(each) for each in graph.inputs]])
    return len(graph.operations), options, sum(_input_elements(graph)), weight


def _input_elements(graph: w.Graph) -> list[int]:
    return [math.prod(graph.shape_of(each)) for each in graph.inputs]


def _elements(workload: w.TVMScript) -> list[int]:
    """Return the number of elements in each buffer. An extent that is an expression counts as 1."""
    shapes = () if isinstance(workload, w.SavedFunction) else buffer_shapes(workload.source)
    sizes = workload.sizes
    return [int(math.prod(sizes.get(e, 1) if isinstance(e, str) else e for e in shape)) for shape in shapes]


def _target(target: Target) -> int:
    return sum(map(operator.ne, astuple(target), astuple(Target()))) + len(target.pass_options)


def _options(data: Data) -> int:
    """How many fields differ from their defaults."""
    return sum(not f.required and getattr(data, f.name) != f.default for f in fields(data))


def _weight(value: Any) -> int:
    if isinstance(value, dict):
        return sum(1 + _weight(item) for item in value.values())
    if isinstance(value, list | tuple):
        return sum(1 + _weight(item) for item in value)
    if isinstance(value, str):
        return _PLAIN_NAMES.get(value, 2)
    return math.ceil(abs(value or 0))
