"""Whether a scheduled function's launches keep within CUDA's limits."""

import contextlib
import math
from collections.abc import Mapping

from repro.compilers.tvm.ir.constants import Number, Unsupported, value_at
from repro.compilers.tvm.ir.nodes import Node, extent_of, launched_axis, walk
from repro.model.limits import LONGEST_AXES, THREADS_PER_BLOCK


def exceeded_launch_limit(function: Node, sizes: Mapping[str, Number]) -> str | None:
    """Describe the first grid or block limit that the function exceeds at these sizes, if any."""
    for statement, ancestors in walk(function.body):
        if launched_axis(statement):
            extents: dict[str, int] = {}
            for loop in filter(launched_axis, (*ancestors, statement)):
                with contextlib.suppress(Unsupported):
                    extents[str(launched_axis(loop))] = int(value_at(extent_of(loop), sizes))
            for axis, limit in LONGEST_AXES.items():
                if extents.get(axis, 1) > limit:
                    return f"{axis} has the extent {extents[axis]:,}, and the limit is {limit:,}"
            threads = math.prod(extent for axis, extent in extents.items() if axis.startswith("threadIdx"))
            if threads > THREADS_PER_BLOCK:
                return f"a block has {threads:,} threads, and the limit is {THREADS_PER_BLOCK:,}"
    return None
