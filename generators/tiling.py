"""The parts that GPU templates are made of: binding, tiles, write-back and cooperative fetch.

Used in this order they are sound: threads are bound before a shared stage is placed, so that its region
covers the whole block, and reads go from global to shared to local memory.
"""

from collections.abc import Mapping, Sequence

from generators.builder import Builder
from repro.model.stages import Stage

Factors = Sequence[int]  # outer to inner; the first is derived from the rest, whatever it says
SPATIAL_LEVELS = ("block", "vthread", "thread", "serial")


def bind_flat(b: Builder, loops: Sequence[str], threads: int) -> tuple[str, str]:
    """Bind one thread to each iteration of `loops`. Return the block loop and the thread loop."""
    block, thread = b.split(b.fuse(loops, "flat"), [None, threads], "block", "thread")
    b.bind(block, "blockIdx.x")
    b.bind(thread, "threadIdx.x")
    return block, thread


def bind_elementwise(b: Builder, stage: Stage, threads: int) -> None:
    """Make a stage with no reduction a kernel of its own."""
    bind_flat(b, b.loops(b.block(stage.name), *(f"i{i}" for i in range(len(stage.spatial)))), threads)


def split_levels(
    b: Builder, loops: Sequence[str], factors: Sequence[Factors], levels: Sequence[str]
) -> list[list[str]]:
    """Split each loop into the same levels. Returns the new loops level by level, outermost first."""
    parts = [b.split(loop, [None, *f[1:]], *levels) for loop, f in zip(loops, factors, strict=True)]
    return [[part[level] for part in parts] for level in range(len(levels))]


def bind_zyx(b: Builder, blocks: Sequence[str], vthreads: Sequence[str], threads: Sequence[str]) -> None:
    """Bind each level's last loop to x, the one before it to y, and a third to z."""
    for prefix, loops in (("blockIdx", blocks), ("vthread", vthreads), ("threadIdx", threads)):
        for loop, axis in zip(loops, "zyx"[-len(loops) :], strict=True):
            b.bind(loop, f"{prefix}.{axis}")


def merge_epilogue(b: Builder, epilogue: Sequence[Stage]) -> Stage | None:
    """Inline the elementwise stages after the reduction into the last of them, and return that."""
    for stage in epilogue[:-1]:
        b.inline(stage.name)
    return epilogue[-1] if epilogue else None


def accumulate_locally(b: Builder, block: str, thread_loop: str, epilogue: Sequence[Stage]) -> str:
    """Accumulate in registers. Return the write-back block, which also applies the epilogue."""
    write_back = b.cache_write(block, "local", "write_back")
    for stage in epilogue:
        b.add("reverse_compute_inline", block=b.block(stage.name))
    b.reverse_compute_at(write_back, thread_loop)
    return write_back


def stage_read(
    b: Builder, block: str, index: int, name: str, shared_at: str, local_at: str | None = None
) -> str:
    """Read an operand through shared memory, and then through registers. Returns the shared stage."""
    shared = b.cache_read(block, index, "shared", f"{name}_shared")
    if local_at:
        b.compute_at(b.cache_read(block, index, "local", f"{name}_local"), local_at)
    b.compute_at(shared, shared_at)
    return shared


def fetch_interleaved(b: Builder, loop: str, threads: Mapping[str, int], lanes: int = 1) -> None:
    """Bind a copy so that adjacent threads fetch adjacent elements, or vectors of `lanes`."""
    vector = {"lanes": lanes} if lanes > 1 else {}
    _, *parts = b.split(loop, [None, *threads.values(), *vector.values()], "serial", *threads, *vector)
    for part, axis in zip(parts, threads, strict=False):
        b.bind(part, f"threadIdx.{axis}")
    if vector:
        b.add("vectorize", loop=parts[-1])


def fetch_contiguous(b: Builder, loop: str, threads: Mapping[str, int]) -> None:
    """Bind a copy so that each thread fetches one contiguous run of elements."""
    *parts, _ = b.split(loop, [*threads.values(), None], *threads, "serial")
    for part, axis in zip(parts, threads, strict=True):
        b.bind(part, f"threadIdx.{axis}")


def align_rows(b: Builder, shared: str, factor: int, offset: int) -> None:
    """Pad the innermost axis until its length is `offset` modulo `factor`."""
    b.add("storage_align", block=shared, buffer_index=0, axis=-2, factor=factor, offset=offset)


def initialise_before(b: Builder, block: str, loop: str) -> None:
    b.add("decompose_reduction", block=block, loop=loop)
