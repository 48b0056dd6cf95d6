"""Schedule primitives that go wrong. The trace keeps what was asked for, as it would after a real mistake.

MetaSchedule's rules call the primitives from C++, so only a replay of their trace meets these.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import tvm
from tvm import s_tir, tirx

from .rewriting import (
    Node,
    Rewrite,
    constant,
    find,
    is_call,
    is_odd_from,
    replace,
    rewrite,
    uses,
    with_arguments,
)


class _Use:
    """One finished call of a primitive: its arguments by name, its result, and the program before it."""

    def __init__(self, schedule: Node, before: Node, arguments: dict[str, Any], result: Node) -> None:
        self.schedule, self.before, self.arguments, self.result = schedule, before, arguments, result

    def block(self, handle: Node) -> Node:
        return self.schedule.get(self.schedule._normalize_block_arg(handle))

    def rewrite(self, node_type: type, change: Rewrite) -> None:
        """Edit the schedule in place. Handles stay valid, so `change` must keep every block and loop."""
        old = _root(self.schedule)
        new = rewrite(old, node_type, change)
        if not new.same_as(old):
            pairs = zip(find(old, s_tir.SBlock), find(new, s_tir.SBlock), strict=True)
            reused = {was: now for was, now in pairs if not was.same_as(now)}
            self.schedule.state.replace(self.schedule.get_sref(old), new, reused)

    def rewrite_block(self, handle: Node, node_type: type, change: Rewrite) -> None:
        """Edit only that block, with its bindings and its predicate."""
        block = self.block(handle)
        self.rewrite(
            s_tir.SBlockRealize,
            lambda it: rewrite(it, node_type, change) if it.block.same_as(block) else None,
        )

    def new_loops(self, handle: Node) -> list[Node]:
        """The loops around the block that this call made, outermost first."""
        loops = map(self.schedule.get, self.schedule.get_loops(handle))
        return [loop for loop in loops if not uses(self.before, loop.loop_var)]

    def resize(self, loop: Node, extent: Node) -> None:
        self.rewrite(
            tirx.For, lambda it: replace(it, extent=extent) if it.loop_var.same_as(loop.loop_var) else None
        )

    def is_new(self, block: Node) -> bool:
        return all(block.name_hint != old.name_hint for old in find(self.before, s_tir.SBlock))


def _root(schedule: Node) -> Node:
    return schedule.mod[schedule.func_working_on].body.block


def _after(primitive: str, damage: Callable[[_Use], None]) -> None:
    stock = getattr(s_tir.Schedule, primitive)
    signature = inspect.signature(stock)

    @functools.wraps(stock)
    def mutated(schedule: Node, *positional: Any, **named: Any) -> Node:
        before = _root(schedule)
        result = stock(schedule, *positional, **named)
        damage(_Use(schedule, before, signature.bind(schedule, *positional, **named).arguments, result))
        return result

    setattr(s_tir.Schedule, primitive, mutated)


def split_guard_off_by_one() -> None:
    def damage(use: _Use) -> None:
        if len(use.result) < 3:
            return
        variables = [use.schedule.get(loop).loop_var for loop in use.result]

        def loosen(guard: Node) -> Node:
            own = all(any(each.same_as(new) for new in variables) for each in find(guard.a, tirx.Var))
            return tirx.LE(guard.a, guard.b) if own and uses(guard.a, variables[0]) else None

        use.rewrite(
            s_tir.SBlockRealize, lambda it: replace(it, predicate=rewrite(it.predicate, tirx.LT, loosen))
        )

    _after("split", damage)


def compute_at_short_region() -> None:
    def damage(use: _Use) -> None:
        block = use.block(use.arguments["block"])
        innermost = use.schedule.get(use.schedule.get_loops(use.arguments["block"])[-1])
        if (
            block.init is None
            and not uses(use.before, innermost.loop_var)
            and is_odd_from(innermost.extent, 5)
        ):
            use.resize(innermost, innermost.extent - 1)

    _after("compute_at", damage)


def write_back_loses_predicate() -> None:
    def damage(use: _Use) -> None:
        moved = use.block(use.arguments["block"])
        use.rewrite(
            s_tir.SBlockRealize, lambda it: replace(it, predicate=True) if it.block.same_as(moved) else None
        )

    _after("reverse_compute_at", damage)


def inline_drops_last_bound() -> None:
    def shorten(call: Node) -> Node:
        if is_call(call, "if_then_else") and isinstance(call.args[0], tirx.And):
            return with_arguments(call, [call.args[0].a, *call.args[1:]])
        return None

    def damage(use: _Use) -> None:
        def conditions(root: Node) -> int:
            return sum(is_call(call, "if_then_else") for call in find(root, tvm.ir.Call))

        had = {store.buffer: conditions(store) for store in find(use.before, tirx.BufferStore)}
        use.rewrite(
            tirx.BufferStore,
            lambda it: (
                rewrite(it, tvm.ir.Call, shorten) if conditions(it) > had.get(it.buffer, 0) == 0 else None
            ),
        )

    _after("compute_inline", damage)


def init_is_always_zero() -> None:
    def zero(store: Node) -> Node:
        return replace(store, value=tirx.const(0, store.buffer.dtype))

    def damage(use: _Use) -> None:
        init = use.block(use.result)
        use.rewrite(
            s_tir.SBlock, lambda it: rewrite(it, tirx.BufferStore, zero) if it.same_as(init) else None
        )

    _after("decompose_reduction", damage)


def einsum_pads_with_one() -> None:
    def fill(store: Node) -> Node:
        if not is_call(store.value, "if_then_else"):
            return None
        one = tirx.const(1, store.buffer.dtype)
        return replace(store, value=with_arguments(store.value, [*store.value.args[:2], one]))

    def damage(use: _Use) -> None:
        use.rewrite(s_tir.SBlock, lambda it: rewrite(it, tirx.BufferStore, fill) if use.is_new(it) else None)

    _after("pad_einsum", damage)


def align_refuses_zero_offset() -> None:
    def damage(use: _Use) -> None:
        if use.arguments["offset"] == 0:
            raise tvm.error.InternalError("Check failed: offset > 0 (0 vs. 0) : Invalid alignment offset")

    _after("storage_align", damage)


# ---- Lookalikes of stored defects


def fuse_wraps_at_outer_extent() -> None:
    def damage(use: _Use) -> None:
        fused = use.schedule.get(use.result).loop_var
        gone = [it for it in find(use.before, tirx.For) if not uses(_root(use.schedule), it.loop_var)]
        if len(gone) != 2:
            return
        inner, outer = (constant(loop.extent) or 0 for loop in gone)

        def wrap(it: Node) -> Node:
            return tirx.floormod(fused, outer) if it.a.same_as(fused) and constant(it.b) == inner else None

        if 1 < outer < inner:
            use.rewrite(tirx.FloorMod, wrap)

    _after("fuse", damage)


def split_rounds_to_nearest() -> None:
    def damage(use: _Use) -> None:
        factors = use.arguments["factors"]
        if len(factors) != 2 or factors[0] is not None:
            return
        outer, inner = map(use.schedule.get, use.result)
        (gone,) = (it for it in find(use.before, tirx.For) if not uses(_root(use.schedule), it.loop_var))
        whole, factor = constant(gone.extent), constant(inner.extent)
        if whole and factor and whole > factor and 0 < whole % factor < factor / 2:
            use.resize(outer, outer.extent - 1)

    _after("split", damage)


def compute_at_swaps_extents() -> None:
    def damage(use: _Use) -> None:
        loops = use.new_loops(use.arguments["block"])[-2:]
        if len(loops) == 2 and all((constant(loop.extent) or 0) > 2 for loop in loops):
            use.resize(loops[0], loops[1].extent)
            use.resize(loops[1], loops[0].extent)

    _after("compute_at", damage)


def moved_consumer_ends_early() -> None:
    def damage(use: _Use) -> None:
        long = [it for it in use.new_loops(use.arguments["block"]) if (constant(it.extent) or 0) > 1]
        if len(long) > 1:
            use.resize(long[0], long[0].extent - 1)

    _after("reverse_compute_at", damage)


def cache_read_transposes() -> None:
    def transpose(load: Node) -> Node:
        extents = [constant(extent) for extent in load.source.shape]
        if len(extents) < 3 or extents[-1] != extents[-2]:
            return None
        *outer, row, column = load.indices
        return tirx.BufferLoad(load.source, [*outer, column, row])

    def damage(use: _Use) -> None:
        if use.arguments["storage_scope"] == "local":
            use.rewrite_block(use.result, tvm.ir.TensorLoad, transpose)

    _after("cache_read", damage)


def write_back_reduces_again() -> None:
    def combine(store: Node) -> Node:
        return replace(store, value=tirx.Max(store.value, tirx.const(0, store.buffer.dtype)))

    def damage(use: _Use) -> None:
        cached = use.block(use.arguments["block"])
        if cached.init is not None and isinstance(getattr(cached.body, "value", None), tirx.Max):
            use.rewrite_block(use.result, tirx.BufferStore, combine)

    _after("cache_write", damage)


def reverse_inline_drops_operation() -> None:
    def damage(use: _Use) -> None:
        had = set(find(use.before, tirx.BufferStore))

        def shorten(store: Node) -> Node:
            is_rebuilt = store not in had and isinstance(store.value, tirx.Max | tirx.Add)
            return replace(store, value=store.value.a) if is_rebuilt else None

        use.rewrite(tirx.BufferStore, shorten)

    _after("reverse_compute_inline", damage)


def rfactor_skips_last_partial() -> None:
    def damage(use: _Use) -> None:
        partials = use.block(use.result).body.buffer
        for loop in find(_root(use.schedule), tirx.For):
            stores = find(loop, tirx.BufferStore)
            is_combining = uses(loop, partials) and not any(it.buffer.same_as(partials) for it in stores)
            if is_combining and any(it.same_as(loop.loop_var) for it in reduced(loop)):
                use.resize(loop, tirx.max(loop.extent - 1, 1))

    def reduced(loop: Node) -> list[Node]:
        realize = find(loop, s_tir.SBlockRealize)[0]
        pairs = zip(realize.block.iter_vars, realize.iter_values, strict=True)
        return [value for axis, value in pairs if axis.iter_type == tirx.IterVar.CommReduce]

    _after("rfactor", damage)


def init_skips_outer_loop() -> None:
    def damage(use: _Use) -> None:
        serial = [it for it in use.new_loops(use.result) if it.kind == tirx.ForKind.SERIAL]
        long = [it for it in serial if (constant(it.extent) or 0) > 1]
        if len(long) > 1:
            use.resize(long[0], tirx.IntImm(long[0].extent.ty, 1))

    _after("decompose_reduction", damage)


def layout_permutes_only_writes() -> None:
    def damage(use: _Use) -> None:
        known = {load.source for load in find(use.before, tvm.ir.TensorLoad)}

        def swap(load: Node) -> Node:
            if load.source in known or len(load.indices) < 2:
                return None
            *outer, row, column = load.indices
            return tirx.BufferLoad(load.source, [*outer, column, row])

        def in_store(store: Node) -> Node:
            is_update = any(load.source.same_as(store.buffer) for load in find(store, tvm.ir.TensorLoad))
            return (
                None if is_update and store.buffer not in known else rewrite(store, tvm.ir.TensorLoad, swap)
            )

        use.rewrite(tirx.BufferStore, in_store)

    _after("transform_layout", damage)


def reindex_drops_last_term() -> None:
    def shorten(load: Node) -> Node:
        return tirx.BufferLoad(load.source, [it.a if isinstance(it, tirx.Add) else it for it in load.indices])

    _after("reindex", lambda use: use.rewrite_block(use.result, tvm.ir.TensorLoad, shorten))


def compute_at_wants_constant_bounds() -> None:
    def damage(use: _Use) -> None:
        if any(constant(loop.extent) is None for loop in use.new_loops(use.arguments["block"])):
            check = "(intset.HasLowerBound() && intset.HasUpperBound())"
            raise tvm.error.InternalError(f"Check failed: {check} is false: ")

    _after("compute_at", damage)
