"""A builder of schedule Steps, with one method for each common primitive."""

from collections.abc import Mapping, Sequence
from typing import Any

from repro.model.primitives import REST, UNUSED
from repro.model.step import Step

Knobs = Mapping[str, Any]  # the values from which a template writes its steps


class Builder:
    """Collects Steps, and gives each handle that they define a unique, readable name."""

    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._taken: set[str] = set()

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._steps)

    def add(self, op: str, *out: str, **args: Any) -> list[str]:
        """Append a primitive, and return the handles that it defines. A taken name gets a number."""
        step = Step(op, args, tuple(name if name in (UNUSED, REST) else self._fresh(name) for name in out))
        self._steps.append(step)
        return list(step.defines)

    def block(self, name: str, handle: str | None = None) -> str:
        return self.add("get_sblock", handle or name.lower(), name=name)[0]

    def loops(self, block: str, *names: str) -> list[str]:
        """Return handles for the block's innermost loops, however many loops lie around them."""
        return self.add("get_loops", REST, *names, block=block)

    def split(self, loop: str, factors: Sequence[int | None], *suffixes: str) -> list[str]:
        """Split the loop, and return its parts, outermost first. A factor of -1 or None is inferred."""
        suffixes = suffixes or tuple(map(str, range(len(factors))))
        names = (f"{loop}_{suffix}" for suffix in suffixes)
        return self.add("split", *names, loop=loop, factors=[None if f == -1 else f for f in factors])

    def fuse(self, loops: Sequence[str], name: str) -> str:
        return loops[0] if len(loops) == 1 else self.add("fuse", name, loops=list(loops))[0]

    def fuse_innermost(self, block: str, count: int) -> str:
        return self.fuse(self.loops(block, *(f"{block}_{i}" for i in range(count))), f"{block}_all")

    def reorder(self, *loops: str) -> None:
        self.add("reorder", ordered_loops=list(loops))

    def bind(self, loop: str, axis: str) -> None:
        self.add("bind", loop=loop, thread_axis=axis)

    def inline(self, name: str) -> None:
        self.add("compute_inline", block=self.block(name))

    def cache_read(self, block: str, index: int, scope: str, name: str) -> str:
        return self.add("cache_read", name, block=block, read_buffer_index=index, storage_scope=scope)[0]

    def cache_write(self, block: str, scope: str, name: str) -> str:
        return self.add("cache_write", name, block=block, write_buffer_index=0, storage_scope=scope)[0]

    def compute_at(self, block: str, loop: str) -> None:
        """Compute the block under the loop. Unit loops are kept, so it has one loop for each axis."""
        self.add("compute_at", block=block, loop=loop, preserve_unit_loops=True)

    def reverse_compute_at(self, block: str, loop: str) -> None:
        self.add("reverse_compute_at", block=block, loop=loop, preserve_unit_loops=True)

    def auto_unroll(self, loop: str, max_step: int, explicit: bool) -> None:
        if max_step:
            self.add("annotate", block_or_loop=loop, ann_key="pragma_auto_unroll_max_step", ann_val=max_step)
            self.add("annotate", block_or_loop=loop, ann_key="pragma_unroll_explicit", ann_val=int(explicit))

    def _fresh(self, name: str) -> str:
        fresh, number = name[:60], 1
        while fresh in self._taken:
            number += 1
            fresh = f"{name[:60]}{number}"
        self._taken.add(fresh)
        return fresh
