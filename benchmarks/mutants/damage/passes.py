"""Lowering passes that go wrong. An instrument sees each as one pass, under TVM's own name."""

import ctypes
import functools
import itertools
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


def _is_barrier(statement: Node) -> bool:
    return isinstance(statement, tirx.Evaluate) and is_call(statement.value, "tvm_storage_sync")


def _allocated(function: Node) -> list[Node]:
    return [buffer for block in find(function.body, s_tir.SBlock) for buffer in block.alloc_buffers]


def no_thread_sync() -> None:
    stock = s_tir.transform.ThreadSync

    def unless_shared(storage_scope: str) -> Node:
        return tvm.transform.Sequential([]) if storage_scope == "shared" else stock(storage_scope)

    s_tir.transform.ThreadSync = unless_shared


def no_loop_carried_barrier() -> None:
    def drop_first(loop: Node) -> Node:
        parts = tirx.stmt_list(loop.body)
        for at, part in enumerate(parts):
            if _is_barrier(part):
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
            for buffer in _allocated(function)
            if buffer.scope() == "local" and buffer.shape and is_odd_from(buffer.shape[-1], 3)
        }
        return _edited(function, tirx.Var, smaller.get)

    _wrap("s_tir.CompactBufferAllocation", mutated)


def pipeline_lacks_a_version() -> None:
    def mutated(function: Node, stock: Stock) -> Node:
        ranks = {(buffer.name, len(buffer.shape)) for buffer in _allocated(function)}
        function = stock(function)
        versioned = {it for it in _allocated(function) if (it.name, len(it.shape)) not in ranks}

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


# ---- Lookalikes of stored defects


def vthread_subtracts() -> None:
    def subtract(total: Node) -> Node:
        return tirx.Sub(total.a, total.b) if "float" in str(total.ty) else None

    _after("s_tir.InjectVirtualThread", tirx.Add, subtract)


def simplify_tightens_bound() -> None:
    def tighten(test: Node) -> Node:
        return tirx.LT(test.a, test.b) if (constant(test.a) or 0) > 1 else None

    _after("s_tir.StmtSimplify", tirx.LE, tighten)


def compact_swaps_extents() -> None:
    def mutated(function: Node, stock: Stock) -> Node:
        function = stock(function)
        swapped = {
            it: tirx.decl_buffer(
                [*it.shape[:-2], it.shape[-1], it.shape[-2]], it.dtype, it.name, scope="shared"
            )
            for it in _allocated(function)
            if it.scope() == "shared" and len(it.shape) > 1 and not it.strides
            if 1 < (constant(it.shape[-2]) or 0) < (constant(it.shape[-1]) or 0)
        }
        return _edited(function, tirx.Var, swapped.get)

    _wrap("s_tir.CompactBufferAllocation", mutated)


def storage_rounds_size_down() -> None:
    def mutated(function: Node, stock: Stock) -> Node:
        function = stock(function)
        buffers = (allocation.buffer for allocation in find(function.body, tirx.AllocBuffer))
        smaller = {
            it: tirx.decl_buffer([it.shape[0] - 1], it.dtype, it.name, scope="shared")
            for it in buffers
            if it.scope() == "shared" and len(it.shape) == 1 and is_odd_from(it.shape[0], 9)
        }
        return _edited(function, tirx.Var, smaller.get)

    _wrap("tirx.StorageRewrite", mutated)


def thread_partial_restarts() -> None:
    def overwrite(store: Node) -> Node:
        is_update = store.buffer.name.startswith("in_thread") and isinstance(store.value, tirx.Add | tirx.Max)
        return replace(store, value=store.value.b) if is_update else None

    _after("s_tir.LowerCrossThreadReduction", tirx.BufferStore, overwrite)


def partition_drops_guards() -> None:
    def take_then(call: Node) -> Node:
        return call.args[1] if is_call(call, "if_then_else") else None

    def unguard(hint: Node) -> Node:
        if hint.attr_key != "pragma_loop_partition_hint":
            return None
        bare = rewrite(hint, tirx.IfThenElse, lambda it: it.then_case if it.else_case is None else None)
        return rewrite(bare, tvm.ir.Call, take_then)

    _wrap("s_tir.LoopPartition", lambda function, stock: stock(_edited(function, tirx.AttrStmt, unguard)))


def _without_barrier(name: str, after: Callable[[Node], bool]) -> None:
    """In each sequence, drop the first barrier that follows a statement of which `after` holds."""

    def edit(sequence: Node) -> Node:
        parts = list(sequence.seq)
        for at, (before, barrier) in enumerate(itertools.pairwise(parts), 1):
            if _is_barrier(barrier) and after(before):
                return tirx.stmt_seq(*parts[:at], *parts[at + 1 :])
        return None

    _after(name, tirx.SeqStmt, edit)


def sync_ignores_vector_writes() -> None:
    def shares_a_vector(statement: Node) -> bool:
        shared = [it for it in find(statement, tirx.BufferStore) if it.buffer.scope() == "shared"]
        return any(isinstance(it.indices[-1], tirx.Ramp) for it in shared)

    _without_barrier("s_tir.ThreadSync", shares_a_vector)


def allreduce_reads_too_early() -> None:
    def writes_scratch(statement: Node) -> bool:
        buffers = [store.buffer for store in find(statement, tirx.BufferStore)]
        return len(buffers) == 1 and buffers[0].name.startswith("red_") and buffers[0].scope() == "shared"

    _without_barrier("s_tir.LowerThreadAllreduce", writes_scratch)


def storage_forgets_a_scalar() -> None:
    def is_scalar(statement: Node) -> bool:
        buffer = statement.buffer if isinstance(statement, tirx.AllocBuffer) else None
        return buffer is not None and buffer.scope() == "shared" and constant(buffer.shape[0]) == 1

    def drop(sequence: Node) -> Node:
        kept = [part for part in sequence.seq if not is_scalar(part)]
        return tirx.stmt_seq(*kept) if len(kept) < len(sequence.seq) else None

    _after("tirx.StorageRewrite", tirx.SeqStmt, drop)


def broadcast_lacks_a_lane() -> None:
    def narrow(vector: Node) -> Node:
        return tirx.Broadcast(vector.value, 1) if constant(vector.lanes) == 2 else None

    _after("tirx.VectorizeLoop", tirx.Broadcast, narrow)


def flatten_divides_by_offset() -> None:
    def mutated(function: Node, stock: Stock) -> Node:
        for allocation in find(function.body, tirx.AllocBuffer):
            strides = allocation.buffer.strides
            if any(is_odd_from(stride, 3) for stride in strides):
                tirx.truncdiv(strides[0], allocation.buffer.elem_offset)
        return stock(function)

    _wrap("tirx.FlattenBuffer", mutated)
