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
            use.rewrite(
                tirx.For,
                lambda it: (
                    replace(it, extent=it.extent - 1) if it.loop_var.same_as(innermost.loop_var) else None
                ),
            )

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
