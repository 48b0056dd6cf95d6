"""The handler of Complete, which gives each unbound stage a plain schedule with a thread for each element."""

import math
from typing import Any

from repro.compilers.tvm.ir.nodes import REDUCTION_AXIS, Node, launched_axis, variables_in, walk
from repro.compilers.tvm.lowering.functions import function_for
from repro.compilers.tvm.lowering.repair import Fitter
from repro.compilers.tvm.lowering.rewiring import fresh_name
from repro.compilers.tvm.messages.lowering import Complete, Style
from repro.model.limits import THREADS_PER_BLOCK

_THREADS = 128
_WARP = 32


def complete(request: Complete) -> list[dict[str, Any]]:
    fitter = Fitter(function_for(request.workload), request.steps, set(), bind=False)
    for step in request.steps:
        fitter.apply(step)
    stages = _Stages(fitter)
    for block in stages.unbound() if request.style == "fused" else ():
        stages.step("compute_inline", block=block)
    for block in stages.unbound():
        if block in stages.unbound():  # it may since have joined its producer's kernel
            stages.bind(block, request.style)
    return fitter.steps


class _Stages:
    """Schedules unbound stages. Blocks and loops are the fitter's handles, and refused steps are left out."""

    def __init__(self, fitter: Fitter) -> None:
        self._fitter, self._schedule = fitter, fitter.schedule

    def step(self, op: str, results: int = 0, **arguments: Any) -> list[str] | None:
        """Apply a primitive. Return the handles of its results, or None if it was refused."""
        out = [fresh_name(op.rpartition("_")[2], self._fitter.taken) for _ in range(results)]
        return out if self._fitter.apply({"op": op, "args": arguments, "out": out}) else None

    def unbound(self) -> list[str]:
        """Return the outermost blocks that have no threads around them or in them, in program order."""
        schedule, found = self._schedule, []
        for block in schedule.get_child_blocks(schedule.get_sblock("root")):
            outermost = schedule.get([*schedule.get_loops(block), block][0])
            if not any("Idx" in (launched_axis(each) or "") for each, _ in walk(outermost)):
                found.append(self._fitter.block_handle(str(schedule.get(block).name_hint)))
        return list(filter(None, found))

    def bind(self, block: str, style: Style) -> None:
        """Bind a stage's spatial loops to threads. If they cannot run in parallel, it gets one thread."""
        loops = list(self._schedule.get_loops(self._fitter.handles[block]))
        handles = self.step("get_loops", len(loops), block=block) or []
        reducing = self._reducing_variables(block)
        is_spatial = [self._schedule.get(loop).loop_var not in reducing for loop in loops]
        spatial = [handle for handle, flag in zip(handles, is_spatial, strict=True) if flag]
        reduced = [handle for handle in handles if handle not in spatial]
        if spatial + reduced != handles:
            self.step("reorder", ordered_loops=spatial + reduced)
        if style == "unsplit" and spatial:
            self._bind_as_they_are(spatial)
            return
        fused = spatial and (self.step("fuse", 1, loops=spatial) or spatial)
        extent = self._fitter.loops.get(fused[0], {}).get("extent") if fused else None
        threads = _threads_for(extent)
        parts = fused and self.step("split", 2, loop=fused[0], factors=[None, threads])
        if not parts or self.step("bind", loop=parts[0], thread_axis="blockIdx.x") is None:
            self._give_one_thread(block)
            return
        self.step("bind", loop=parts[1], thread_axis="threadIdx.x")
        if style == "fused" and reduced:
            if extent and extent % threads == 0:  # `reverse_compute_at` can lose the guard of an uneven split
                self._keep_in_a_register(block, parts[1])
            self.step("decompose_reduction", 1, block=block, loop=reduced[0])

    def _bind_as_they_are(self, loops: list[str]) -> None:
        """Bind unsplit loops: the last that fits a block to threads, and the longest others to the grid."""
        extents = {loop: self._fitter.loops[loop]["extent"] or math.inf for loop in loops}
        threads = [loop for loop in loops[1:] if 1 < extents[loop] <= THREADS_PER_BLOCK][-1:]
        blocks = sorted((loop for loop in loops if loop not in threads), key=lambda loop: -extents[loop])
        self.step("reorder", ordered_loops=[*blocks[:3], *threads, *blocks[3:]])
        axes = zip(blocks, ("blockIdx.x", "blockIdx.y", "blockIdx.z"), strict=False)
        for loop, axis in [*axes, *((loop, "threadIdx.x") for loop in threads)]:
            self.step("bind", loop=loop, thread_axis=axis)

    def _give_one_thread(self, block: str) -> None:
        loops = self._schedule.get_loops(self._fitter.handles[block])
        around = self.step("get_loops", len(loops), block=block) or [block]
        if unit := self.step("add_unit_loop", 1, block_or_loop=around[0]):
            self.step("bind", loop=unit[0], thread_axis="blockIdx.x")

    def _keep_in_a_register(self, block: str, threads: str) -> None:
        """Keep each thread's sum in local memory, and compute an elementwise epilogue in the same thread."""
        schedule, sums = self._schedule, self._fitter.handles[block]
        consumers = [schedule.get(each) for each in schedule.get_consumers(sums)]
        if not consumers:
            follower = self.step("cache_write", 1, block=block, write_buffer_index=0, storage_scope="local")
        elif len(consumers) == 1 and _domain(consumers[0]) == _domain(schedule.get(sums), is_output=True):
            follower = list(filter(None, [self._fitter.block_handle(str(consumers[0].name_hint))]))
        else:
            return
        is_moved = follower and self.step("reverse_compute_at", block=follower[0], loop=threads) is not None
        if is_moved and consumers:
            self.step("set_scope", block=block, buffer_index=0, storage_scope="local")

    def _reducing_variables(self, block: str) -> set[Node]:
        node = self._schedule.get(self._fitter.handles[block])
        statements = walk(self._schedule.mod["main"].body)
        realize = next(ancestors[-1] for each, ancestors in statements if each.same_as(node))
        axes = zip(node.iter_vars, realize.iter_values, strict=True)
        reduced = (value for axis, value in axes if axis.iter_type == REDUCTION_AXIS)
        return {variable for value in reduced for variable in variables_in(value)}


def _threads_for(extent: int | None) -> int:
    """Return a block size that divides the extent, if one of a useful size does."""
    if extent is None:
        return _THREADS
    dividing = (each for each in range(_THREADS, _WARP - 1, -1) if extent % each == 0)
    return next(dividing, min(extent, _THREADS))


def _domain(block: Node, is_output: bool = False) -> list[str]:
    """Return the extents of a block's axes. With `is_output`, omit its reduction axes."""
    return [str(axis.dom.extent) for axis in block.iter_vars if not (is_output and axis.iter_type)]
