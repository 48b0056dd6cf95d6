"""How much shared memory a schedule needs, to compare with what TVM allocates for it."""

import math

from repro.compilers.tvm.ir.nodes import Node, kind
from repro.compilers.tvm.soundness.nest import Access, Loop, Program


def most_shared_read(function: Node) -> int | None:
    """Return an upper bound on the elements that a block reads from one filling of a shared tile, if any."""
    counts = [
        sum(_elements(read, use.writes[0].stage.loops) for read in use.reads)
        for use in Program(function, [], None).buffers
        if use.writes and use.buffer.scope().startswith("shared")
    ]
    return int(max(counts)) if counts and math.isfinite(max(counts)) else None


def _elements(read: Access, around_filling: tuple[Loop, ...]) -> float:
    loops = [
        loop for loop in read.stage.loops if loop not in around_filling or loop.on("threadIdx", "vthread")
    ]
    spans = [extent for _, extent in read.spans if extent is not None]
    return math.prod(loop.extent or math.inf for loop in loops) * math.prod(
        int(extent) if kind(extent) == "IntImm" else math.inf for extent in spans
    )
