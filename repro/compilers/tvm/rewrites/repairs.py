"""Rewrites that each repair one kind of damage."""

import tvm
from tvm import s_tir, tirx

from repro.compilers.tvm.ir.nodes import Node
from repro.compilers.tvm.rewrites.nodes import changed, edited, find, mapped


def guard_blocks(func: Node) -> Node:
    """Run each innermost block only within its own domain.

    Reductions across threads are lowered first, since that pass makes a write-back with no guard.
    """

    def guard(realize: Node) -> Node:
        block, tests = realize.block, [realize.predicate]
        for axis, value in zip(block.iter_vars, realize.iter_values, strict=True):
            tests += [value >= axis.dom.min, value < axis.dom.min + axis.dom.extent]
        if len(tests) == 1 or block.init is not None or find(block.body, s_tir.SBlock):
            return None
        return s_tir.SBlockRealize(realize.iter_values, tirx.all(*tests), block)

    lowered = s_tir.transform.LowerCrossThreadReduction()(tvm.IRModule({"main": func}))["main"]
    return edited(lowered, s_tir.SBlockRealize, guard)


def guard_loads(func: Node) -> Node:
    """Read zero in place of each element that lies outside its buffer."""

    def guard_value(store: Node) -> Node:
        def guard(load: Node) -> Node:
            if load.source.same_as(store.buffer) or not load.indices:  # a reduction must keep its form
                return None
            axes = zip(load.indices, load.source.shape, strict=True)
            is_inside = tirx.all(*(tirx.all(index >= 0, index < extent) for index, extent in axes))
            return tirx.if_then_else(is_inside, load, tirx.const(0, load.ty.dtype))

        value = mapped(store.value, tvm.ir.TensorLoad, guard)
        return None if value.same_as(store.value) else tirx.BufferStore(store.buffer, value, store.indices)

    return edited(func, tirx.BufferStore, guard_value)


def inline_unit_reductions(func: Node) -> Node:
    """Write each reduction over one term as the elementwise block that it is."""
    spare_loops: list[Node] = []

    def simplify(realize: Node) -> Node:
        block = realize.block
        axes = list(zip(block.iter_vars, realize.iter_values, strict=True))
        reduced = {axis.var: axis.dom for axis, _ in axes if axis.iter_type == tirx.IterVar.CommReduce}
        is_unit = all(isinstance(d.extent, tirx.IntImm) and d.extent.value == 1 for d in reduced.values())
        if not (is_unit and all(isinstance(part, tirx.BufferStore) for part in (block.init, block.body))):
            return None

        def at_the_term(node: Node) -> Node:
            return mapped(node, tirx.Var, lambda var: reduced[var].min if var in reduced else None)

        def from_the_start(load: Node) -> Node:
            return block.init.value if load.source.same_as(block.init.buffer) else None

        spare_loops.extend(value for axis, value in axes if axis.var in reduced)
        kept = [(axis, value) for axis, value in axes if axis.var not in reduced]
        body = mapped(at_the_term(block.body), tvm.ir.TensorLoad, from_the_start)
        reads = [at_the_term(each) for each in block.reads if not each.source.same_as(block.init.buffer)]
        plain = changed(block, iter_vars=[axis for axis, _ in kept], reads=reads, body=body, init=None)
        return s_tir.SBlockRealize([value for _, value in kept], realize.predicate, plain)

    def drop(loop: Node) -> Node:
        is_spare = any(loop.loop_var.same_as(each) for each in spare_loops)
        return loop.body if is_spare and loop.loop_var not in set(find(loop.body, tirx.Var)) else None

    return edited(edited(func, s_tir.SBlockRealize, simplify), tirx.For, drop)


def compute_in_float32(func: Node) -> Node:
    """Do in float32 the mathematical functions of 16-bit floats, and all arithmetic on 8-bit ones."""

    def widen(node: Node) -> Node:
        dtype, is_call = str(getattr(node.ty, "dtype", "")), isinstance(node, tvm.ir.Call)
        operands = list(node.args) if is_call else [node.a, node.b]
        is_narrow = dtype.startswith("float8") or (is_call and dtype in ("float16", "bfloat16"))
        if not is_narrow or {str(getattr(each.ty, "dtype", "")) for each in operands} != {dtype}:
            return None
        wide = [tirx.Cast("float32", each) for each in operands]
        return tirx.Cast(dtype, tirx.call_intrin("float32", node.op, *wide) if is_call else type(node)(*wide))

    def widen_cast(cast: Node) -> Node:
        ends = (str(cast.ty.dtype), str(cast.value.ty.dtype))
        is_missing = any(each.startswith("float8") for each in ends) and "float32" not in ends
        return tirx.Cast(ends[0], tirx.Cast("float32", cast.value)) if is_missing else None

    func = edited(func, tirx.Cast, widen_cast)
    return edited(func, (tvm.ir.Call, tirx.Add, tirx.Sub, tirx.Mul, tirx.Div, tirx.Min, tirx.Max), widen)


def multiply_out_powers(func: Node) -> Node:
    """Write each power to a constant whole exponent as a product.

    TVM compiles with fast math, whose `powf` takes a logarithm, and so is NaN for any negative base.
    """

    def product(base: Node, times: int) -> Node:
        if times <= 1:
            return base if times else tirx.const(1, base.ty.dtype)
        return product(base, times // 2) * product(base, times - times // 2)

    def multiply(call: Node) -> Node:
        exponent = call.args[1] if getattr(call.op, "name", "") == "tirx.pow" else None
        if not isinstance(exponent, tirx.FloatImm) or exponent.value not in range(-64, 65):
            return None
        whole = product(call.args[0], abs(int(exponent.value)))
        return whole if exponent.value >= 0 else tirx.const(1, call.ty.dtype) / whole

    return edited(func, tvm.ir.Call, multiply)


def wrap_narrow_integers(func: Node) -> Node:
    """Truncate each 8-bit or 16-bit sum, difference and product, which C would promote to 32 bits."""

    def wrap(node: Node) -> Node:
        dtype = str(node.ty.dtype)
        if dtype not in ("int8", "uint8", "int16", "uint16"):
            return None
        return tirx.Cast(dtype, type(node)(tirx.Cast("int32", node.a), tirx.Cast("int32", node.b)))

    return edited(func, (tirx.Add, tirx.Sub, tirx.Mul), wrap)


def separate_shared_updates(func: Node) -> Node:
    """Put a barrier between the read and the write of `if …: shared[i] += shared[j]`.

    ThreadSync looks only between statements, so such an update is right only if a warp runs in lock step.
    """
    barriers = []

    def barrier(scope: str) -> Node:
        barriers.append(tirx.Evaluate(tirx.call_intrin("int32", "tirx.tvm_storage_sync", scope)))
        return barriers[-1]

    def separate(branch: Node) -> Node:
        *binds, store = tirx.stmt_list(branch.then_case)
        if branch.else_case is not None or not isinstance(store, tirx.BufferStore):
            return None
        loads = [load for load in find(store.value, tvm.ir.TensorLoad) if load.source.same_as(store.buffer)]
        is_pure = all(isinstance(each, tirx.Bind) and not find(each, tvm.ir.TensorLoad) for each in binds)
        if not (is_pure and len(loads) > 1 and (scope := store.buffer.scope()).startswith("shared")):
            return None
        held = tirx.Var("updated", store.value.ty)
        value = tirx.if_then_else(branch.condition, store.value, tirx.const(0, store.value.ty.dtype))
        write = tirx.IfThenElse(branch.condition, tirx.BufferStore(store.buffer, held, store.indices), None)
        return tirx.stmt_seq(*binds, tirx.Bind(held, value), barrier(scope), write, barrier(scope))

    def unvectorize(loop: Node) -> Node:
        waits = any(each.same_as(made) for each in find(loop.body, tirx.Evaluate) for made in barriers)
        is_vectorized = loop.kind == tirx.ForKind.VECTORIZED
        return changed(loop, kind=tirx.ForKind.SERIAL) if waits and is_vectorized else None

    return edited(edited(func, tirx.IfThenElse, separate), tirx.For, unvectorize)
