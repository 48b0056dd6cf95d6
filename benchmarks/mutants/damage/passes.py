"""Lowering passes that go wrong. An instrument sees each as one pass, under TVM's own name."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import tvm
from tvm import s_tir, tirx

from .rewriting import Node, constant, find, is_call, is_odd_from, replace, rewrite, terms, uses

Stock = Callable[[Node], Node]


def _wrap(name: str, mutated: Callable[[Node, Stock], Node]) -> None:
    """`mutated` is given each function, and TVM's own pass to call on it."""
    dialect, _, factory_name = name.partition(".")
    namespace = getattr(tvm, dialect).transform
    factory = getattr(namespace, factory_name)

    @functools.wraps(factory)
    def make(*positional: Any, **named: Any) -> Node:
        stock = factory(*positional, **named)

        def run(function: Node, module: Node, context: Node) -> Node:
            def run_stock(given: Node) -> Node:
                # A context with no instruments, which would otherwise see the pass inside itself.
                with tvm.transform.PassContext(context.opt_level, config=dict(context.config)):
                    return stock(tvm.IRModule({"main": given}, attrs=module.attrs))["main"]

            return mutated(function, run_stock)

        return tirx.transform.prim_func_pass(run, stock.info.opt_level, stock.info.name)

    setattr(namespace, factory_name, make)


def _after(name: str, node_type: type, change: Callable[[Node], Node]) -> None:
    _wrap(name, lambda function, stock: _edited(stock(function), node_type, change))


def _edited(function: Node, node_type: type, change: Callable[[Node], Node]) -> Node:
    body = rewrite(function.body, node_type, change)
    return function if body.same_as(function.body) else function.with_body(body)


def no_thread_sync() -> None:
    stock = s_tir.transform.ThreadSync

    def unless_shared(storage_scope: str) -> Node:
        return tvm.transform.Sequential([]) if storage_scope == "shared" else stock(storage_scope)

    s_tir.transform.ThreadSync = unless_shared


def no_loop_carried_barrier() -> None:
    def is_barrier(statement: Node) -> bool:
        return isinstance(statement, tirx.Evaluate) and is_call(statement.value, "tvm_storage_sync")

    def drop_first(loop: Node) -> Node:
        parts = tirx.stmt_list(loop.body)
        for at, part in enumerate(parts):
            if is_barrier(part):
                return replace(loop, body=tirx.stmt_seq(*parts[:at], *parts[at + 1 :]))
            if find(part, tirx.BufferStore):
                break
        return None

    _after("s_tir.ThreadSync", tirx.For, drop_first)


def allreduce_skips_last_step() -> None:
    def is_last_shuffle(statement: Node) -> bool:
        calls = find(statement.value, tvm.ir.Call) if isinstance(statement, tirx.BufferStore) else []
        return any(is_call(it, "tvm_warp_shuffle_down") and constant(it.args[2]) == 1 for it in calls)

    def skip(sequence: Node) -> Node:
        parts = list(sequence.seq)
        # A step is the shuffle, and the statement after it that combines what was fetched.
        dropped = {at + offset for at, part in enumerate(parts) if is_last_shuffle(part) for offset in (0, 1)}
        return (
            tirx.stmt_seq(*(part for at, part in enumerate(parts) if at not in dropped)) if dropped else None
        )

    _after("s_tir.LowerThreadAllreduce", tirx.SeqStmt, skip)


def init_ignores_last_axis() -> None:
    def shorten(branch: Node) -> Node:
        tests = terms(branch.condition)
        if len(tests) == 3 and all(isinstance(test, tirx.EQ) for test in tests):
            return replace(branch, condition=tirx.And(*tests[:2]))
        return None

    _after("s_tir.LowerInitBlock", tirx.IfThenElse, shorten)


def compact_rounds_down() -> None:
    def mutated(function: Node, stock: Stock) -> Node:
        function = stock(function)
        smaller = {
            buffer: tirx.decl_buffer(
                [*buffer.shape[:-1], buffer.shape[-1] - 1], buffer.dtype, buffer.name, scope="local"
            )
            for block in find(function.body, s_tir.SBlock)
            for buffer in block.alloc_buffers
            if buffer.scope() == "local" and buffer.shape and is_odd_from(buffer.shape[-1], 3)
        }
        return _edited(function, tirx.Var, smaller.get)

    _wrap("s_tir.CompactBufferAllocation", mutated)


def pipeline_lacks_a_version() -> None:
    def allocated(function: Node) -> list[Node]:
        return [buffer for block in find(function.body, s_tir.SBlock) for buffer in block.alloc_buffers]

    def mutated(function: Node, stock: Stock) -> Node:
        ranks = {(buffer.name, len(buffer.shape)) for buffer in allocated(function)}
        function = stock(function)
        versioned = {it for it in allocated(function) if (it.name, len(it.shape)) not in ranks}

        def wrapped(buffer: Node, indices: Node) -> list[Node]:
            return [tirx.floormod(indices[0], buffer.shape[0] - 1), *indices[1:]]

        def load(it: Node) -> Node:
            return (
                tirx.BufferLoad(it.source, wrapped(it.source, it.indices)) if it.source in versioned else None
            )

        def store(it: Node) -> Node:
            return replace(it, indices=wrapped(it.buffer, it.indices)) if it.buffer in versioned else None

        return _edited(_edited(function, tvm.ir.TensorLoad, load), tirx.BufferStore, store)

    _wrap("s_tir.InjectSoftwarePipeline", mutated)


def strided_load_is_contiguous() -> None:
    def straighten(load: Node) -> Node:
        *outer, last = load.indices
        if isinstance(last, tirx.Ramp) and (constant(last.stride) or 0) > 1:
            one = tirx.IntImm(last.stride.ty, 1)
            return tirx.BufferLoad(load.source, [*outer, tirx.Ramp(last.base, one, last.lanes)])
        return None

    _after("tirx.VectorizeLoop", tvm.ir.TensorLoad, straighten)


def three_vthreads_crash() -> None:
    def depth(root: Node) -> int:
        inner = [it for it in find(root, tirx.AttrStmt) if it.attr_key == "virtual_thread"]
        return 1 + max(depth(it.body) for it in inner) if inner else 0

    def mutated(function: Node, stock: Stock) -> Node:
        if depth(function.body) >= 3:
            ctypes.string_at(0)
        return stock(function)

    _wrap("s_tir.InjectVirtualThread", mutated)


def unroll_drops_remainder() -> None:
    def shorten(loop: Node) -> Node:
        if loop.kind == tirx.ForKind.UNROLLED and is_odd_from(loop.extent, 3):
            return replace(loop, extent=loop.extent - 1)
        return None

    _wrap("tirx.UnrollLoop", lambda function, stock: stock(_edited(function, tirx.For, shorten)))


def division_forgets_carry() -> None:
    def distribute(division: Node) -> Node:
        total, divisor = division.a, constant(division.b)
        if not (divisor and isinstance(total, tirx.Add) and isinstance(total.a, tirx.Mul)):
            return None
        if (constant(total.a.b) or 0) <= divisor:
            return None
        return tirx.Add(tirx.FloorDiv(total.a, division.b), tirx.FloorDiv(total.b, division.b))

    _after("s_tir.RenormalizeSplitPattern", tirx.FloorDiv, distribute)


def cse_hoists_too_far() -> None:
    def hoist(loop: Node) -> Node:
        first, *rest = tirx.stmt_list(loop.body)
        is_remainder = isinstance(first, tirx.Bind) and isinstance(first.value, tirx.FloorMod)
        if is_remainder and rest and uses(first.value, loop.loop_var):
            return tirx.stmt_seq(first, replace(loop, body=tirx.stmt_seq(*rest)))
        return None

    _after("tirx.CommonSubexprElim", tirx.For, hoist)
