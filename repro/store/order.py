"""Which of two cases is simpler. The reducer searches by this key, and a merge keeps the lesser."""

import math
from typing import Any

from msgspec.structs import asdict, fields

from repro.diagnose.signature import SCAFFOLDING, feature
from repro.model import workloads as w
from repro.model.case import Case, Target
from repro.model.kernel import Data
from repro.model.step import transformations

# Simplest first.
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
_PLAIN_NAMES = {
    "blockIdx.x": 0,
    "threadIdx.x": 1,
    "vthread.x": 1,
    "shared": 0,
    "local": 0,
    "global": 0,
    "max": 0,
}


def complexity(case: Case) -> tuple[int, ...]:
    """Fewer steps; then fewer kinds of step, a plainer workload, a smaller one, and smaller arguments."""
    steps = transformations(case.steps)
    features = set(map(feature, steps)) - SCAFFOLDING
    arguments = sum(_weight(step.args) + len(step.uses) for step in steps)
    return len(steps), len(features), *_workload(case.workload), arguments, _target(case.target)


def largest_tensor(case: Case) -> int | None:
    """In elements; None for TVMScript and ready kernels."""
    if case.workload is None or isinstance(case.workload, w.TVMScript):
        return None
    return max(map(math.prod, (*case.workload.input_shapes, case.workload.output_shape)))


def _workload(workload: w.Workload | None) -> tuple[int, ...]:
    if workload is None or isinstance(workload, w.TVMScript):
        return ()
    elements = sum(map(math.prod, (*workload.input_shapes, workload.output_shape)))
    return _OPERATORS.index(type(workload)), _options(workload), elements, _weight(asdict(workload))


def _target(target: Target) -> int:
    return _options(target) + len(target.pass_options)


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
