"""Rewrites that change how a function's work is launched."""

from tvm import s_tir, tirx

from repro.compilers.tvm.ir.nodes import Node
from repro.compilers.tvm.rewrites.nodes import changed, edited, find, mapped


def bound_to(axis: str, variable: Node, extent: Node, body: Node) -> Node:
    """Return a loop that is bound to a thread axis."""
    binding = tirx.IterVar(None, tirx.Var(axis, variable.ty), tirx.IterVar.ThreadIndex, axis)
    return tirx.For(variable, tirx.IntImm(variable.ty, 0), extent, tirx.ForKind.THREAD_BINDING, body, binding)


def is_launch(statement: Node) -> bool:
    if isinstance(statement, tirx.For):
        return statement.thread_binding is not None
    return isinstance(statement, tirx.AttrStmt) and statement.attr_key == "thread_extent"


def in_host_code(statement: Node, change: Node) -> Node:
    """Apply `change` to each outermost statement that is more than a wrapper around others."""
    if isinstance(statement, tirx.SeqStmt):
        return tirx.stmt_seq(*(in_host_code(each, change) for each in statement.seq))
    if isinstance(statement, s_tir.SBlockRealize):
        block = changed(statement.block, body=in_host_code(statement.block.body, change))
        return s_tir.SBlockRealize(statement.iter_values, statement.predicate, block)
    if isinstance(statement, tirx.AttrStmt) and not is_launch(statement):
        body = in_host_code(statement.body, change)
        return tirx.AttrStmt(statement.node, statement.attr_key, statement.value, body)
    return change(statement)


def launch_host_loops(func: Node) -> Node:
    """Make a kernel of each statement left on the host. A parallel loop gets a thread for each iteration."""
    made = []

    def launch(statement: Node) -> Node:
        has_threads = any(map(is_launch, find(statement, (tirx.For, tirx.AttrStmt))))
        if has_threads or not find(statement, tirx.BufferStore):
            return statement
        made.append(statement)
        if not is_parallel(statement):
            return bound_to("blockIdx.x", tirx.Var("block", "int32"), 1, mapped(statement, tirx.For, serial))
        block, thread = (tirx.Var(name, statement.loop_var.ty) for name in ("block", "thread"))
        counter, size = statement.loop_var, tirx.IntImm(statement.loop_var.ty, 128)
        number = block * size + thread
        index = statement.min + number
        work = mapped(statement.body, tirx.Var, lambda var: index if var.same_as(counter) else None)
        guarded = tirx.IfThenElse(number < statement.extent, mapped(work, tirx.For, serial), None)
        threads = bound_to("threadIdx.x", thread, size, guarded)
        return bound_to("blockIdx.x", block, tirx.ceildiv(statement.extent, size), threads)

    def is_parallel(statement: Node) -> bool:
        return isinstance(statement, tirx.For) and statement.kind == tirx.ForKind.PARALLEL

    def serial(loop: Node) -> Node:
        return changed(loop, kind=tirx.ForKind.SERIAL) if is_parallel(loop) else None

    body = in_host_code(func.body, launch)
    return func.with_body(body) if made else func


def run_in_one_thread(func: Node) -> Node:
    """Make one kernel, of one thread, of a function that has no threads at all."""
    if any(map(is_launch, find(func.body, (tirx.For, tirx.AttrStmt)))):
        return func
    func = edited(func, tirx.For, lambda loop: changed(loop, kind=tirx.ForKind.SERIAL))
    has_root = isinstance(func.body, s_tir.SBlockRealize)
    body = func.body.block.body if has_root else func.body
    kernel = bound_to("blockIdx.x", tirx.Var("block", "int32"), 1, body)
    if has_root:
        kernel = s_tir.SBlockRealize([], True, changed(func.body.block, body=kernel))
    return func.with_body(kernel)


def allocate_inside_kernels(func: Node) -> Node:
    """Give each thread its own copy of a local buffer that is allocated around its kernel."""
    kernels = [each for each in find(func.body, tirx.AttrStmt) if is_launch(each)]
    inside = {each.buffer for kernel in kernels for each in find(kernel, tirx.AllocBuffer)}
    around = [each for each in find(func.body, tirx.AllocBuffer) if each.buffer not in inside]
    moved = {each.buffer: each for each in around if kernels and each.buffer.scope() == "local"}

    def allocate(launch: Node) -> Node:
        is_innermost = is_launch(launch) and not any(map(is_launch, find(launch.body, tirx.AttrStmt)))
        used = [moved[each] for each in dict.fromkeys(find(launch.body, tirx.Var)) if each in moved]
        if not (is_innermost and used):
            return None
        return tirx.AttrStmt(launch.node, launch.attr_key, launch.value, tirx.stmt_seq(*used, launch.body))

    func = edited(func, tirx.AllocBuffer, lambda each: tirx.Evaluate(0) if each.buffer in moved else None)
    return edited(func, tirx.AttrStmt, allocate)


def with_grid_axes_swapped(func: Node, other: str) -> Node:
    """Exchange blockIdx.x, the only axis that may exceed 65,535, with another that the function uses."""
    names = {"blockIdx.x": other, other: "blockIdx.x"}

    def axis_of(loop: Node) -> str:
        return str(getattr(loop.thread_binding, "thread_tag", ""))

    def swap(loop: Node) -> Node:
        if axis_of(loop) not in names:
            return None
        swapped = bound_to(names[axis_of(loop)], loop.loop_var, loop.extent, loop.body)
        return changed(loop, thread_binding=swapped.thread_binding)

    return edited(func, tirx.For, swap) if other in map(axis_of, find(func.body, tirx.For)) else func


def swap_x_and_y(func: Node) -> Node:
    return with_grid_axes_swapped(func, "blockIdx.y")


def swap_x_and_z(func: Node) -> Node:
    return with_grid_axes_swapped(func, "blockIdx.z")
