"""tirx.RemoveNoOp: it deletes empty commit groups that a later wait counts"""

import itertools
import math
import operator

import numpy as np
import tvm
import tvm.testing
from tvm import tirx
from tvm.script import tirx as T


def test_remove_no_op_copy_in_flight():
    @T.prim_func(s_tir=True)
    def main(data: T.Buffer((1, 1, 1, 1), "float32"), pool_max: T.Buffer((1, 1, 1, 1), "float32")):
        T.func_attr({"target": T.target({"kind": "cuda", "arch": "sm_90a"}, host="llvm"), "tirx.noalias": True})
        data_1 = data.view(1)
        pool_max_1 = pool_max.view(1)
        with T.launch_thread("blockIdx.x", 1) as blockIdx_x:
            data_shared = T.alloc_shared((4,))
            with T.attr({"async_commit_queue_scope": 0, "async_scope": 1}):
                data_shared[0] = data_1[0]
            with T.attr({"async_commit_queue_scope": 0, "async_scope": 1}):
                T.evaluate(0)
            with T.attr({"async_commit_queue_scope": 0, "async_scope": 1}):
                T.evaluate(0)
            with T.attr({"async_wait_queue_scope": 0, "async_wait_inflight_count": 2}):
                pool_max_1[0] = T.float32(-340282346638528859811704183484516925440.0)
                pool_max_1[0] = T.max(pool_max_1[0], data_shared[0])
            with T.attr({"async_wait_queue_scope": 0, "async_wait_inflight_count": 1}):
                T.evaluate(0)
            with T.attr({"async_wait_queue_scope": 0, "async_wait_inflight_count": 0}):
                T.evaluate(0)

    mod = tvm.IRModule({"main": main})
    with tvm.transform.PassContext(config={"tirx.use_async_copy": True}):
        mod = tirx.transform.RemoveNoOp()(mod)
    Interpreter(mod["main"])


def statements(stmt):
    yield stmt
    fields = [getattr(stmt, name, None) for name in ("block", "init", "body", "then_case", "else_case")]
    for child in [*getattr(stmt, "seq", []), *fields]:
        if child is not None:
            yield from statements(child)


OPERATORS = {
    **{name: getattr(operator, name.lower()) for name in "Add Sub Mul FloorDiv EQ NE LT LE GT GE".split()},
    **{"FloorMod": operator.mod, "Mod": math.fmod, "Min": np.minimum, "Max": np.maximum},
    **{"And": operator.and_, "Or": operator.or_, "BitwiseAnd": operator.and_, "RShift": operator.rshift},
    "Div": lambda a, b: a / b if isinstance(a, float) else int(a / b),
}


def dtype(node):
    return str(node.dtype if hasattr(node, "dtype") else node.ty.dtype)


def lanes(node):
    return int(dtype(node).partition("x")[2] or 1)


def key(node):
    return hash(node.data if type(node).__name__ == "Buffer" else node)


def buffer_of(load):
    return load.buffer if hasattr(load, "buffer") else load.source


def axis_of(stmt):
    if getattr(stmt, "attr_key", "") in ("thread_extent", "virtual_thread"):
        return stmt.node.thread_tag
    return getattr(getattr(stmt, "thread_binding", None), "thread_tag", "")


class Interpreter:
    """Runs a PrimFunc with no GPU, the threads of each block in step. Unwritten memory holds NaN.

    It asserts that nothing is read or changed while an asynchronous copy to it is in flight. A thread is a dict of its variables.
    """

    def __init__(self, func, seed=0):
        self.memory, host, rng, outputs = {}, {}, np.random.default_rng(seed), []
        for position, param in enumerate(func.params):
            buffer = func.buffer_map[param] if hasattr(func, "buffer_map") else param
            host[key(buffer)] = position, "global"
            cells = [(position, None, offset) for offset in range(math.prod(map(int, buffer.shape)))]
            if position in [1]:
                outputs += cells
            else:
                self.memory |= zip(cells, rng.integers(1, 100, len(cells)).astype(float).tolist())
        self.run(func.body, [host])
        self.outputs = [self.memory.get(cell, math.nan) for cell in outputs]

    def cell(self, buffer, indices, thread, lane, verb):
        index = [int(self.value(each, thread, lane // lanes(buffer))) for each in indices]
        shape = [int(self.value(each, thread)) for each in buffer.shape]
        if not all(0 <= at < extent for at, extent in zip(index, shape)):
            return object(), None, 0
        offset = sum(at * math.prod(shape[axis + 1 :]) for axis, at in enumerate(index))
        storage, scope = thread[key(buffer)]
        owner = thread.get(scope)
        return storage, owner, offset * lanes(buffer) + lane % lanes(buffer)

    def require_landed(self, cell, buffer, thread, done):
        in_flight = any(cell in group for each in thread.get("team", []) for group in each["copies"])
        assert not in_flight, f"{buffer.name}[{cell[2]}] is {done} while its copy is in flight"

    def value(self, expr, thread, lane=0):
        def of(operand, lane=lane):
            return self.value(operand, thread, lane)

        kind = expr.op.name.rpartition(".")[2] if hasattr(expr, "op") and hasattr(expr, "args") else type(expr).__name__
        if kind in OPERATORS:
            return OPERATORS[kind](of(expr.a), of(expr.b))
        if kind in ("BufferLoad", "TensorLoad"):
            cell = self.cell(buffer_of(expr), expr.indices, thread, lane, "reads")
            self.require_landed(cell, buffer_of(expr), thread, "read")
            return self.memory.get(cell, math.nan)
        return {
            "IntImm": lambda: expr.value,
            "FloatImm": lambda: expr.value,
            "Var": lambda: thread[key(expr)][lane % len(thread[key(expr)])],
            "Cast": lambda: float(of(expr.value)) if "float" in dtype(expr) else of(expr.value),
            "Not": lambda: not of(expr.a),
            "Broadcast": lambda: of(expr.value, 0),
            "Ramp": lambda: of(expr.base, 0) + lane * of(expr.stride, 0),
            "Select": lambda: of(expr.true_value if of(expr.condition) else expr.false_value),
            "if_then_else": lambda: of(expr.args[1] if of(expr.args[0]) else expr.args[2]),
            "likely": lambda: of(expr.args[0]),
        }[kind]()

    def store(self, buffer, indices, threads, values):
        for thread, row in zip(threads, values):
            for lane, value in enumerate(row):
                cell = self.cell(buffer, indices, thread, lane, "writes")
                if self.memory.get(cell) != value:
                    self.require_landed(cell, buffer, thread, "changed")
                if "async_scope" in thread:
                    thread["copies"][-1].append(cell)
                self.memory[cell] = value

    def allocate(self, buffer, threads):
        storage = object(), buffer.scope().partition(".")[0]
        for thread in threads:
            thread[key(buffer)] = storage

    def loop(self, stmt, var, first, extent, threads):
        axis = axis_of(stmt)
        if axis.count(".") and axis in threads[0]:  # loops on one axis are one loop
            inside = [t | {key(var): [t[axis]]} for t in threads if t[axis] < self.value(extent, t)]
            return self.run(stmt.body, inside)
        for step in itertools.count():
            inside = [t for t in threads if step < self.value(extent, t)]
            if not inside:
                return
            self.run(stmt.body, [t | {key(var): [first(t) + step], axis: step} for t in inside])

    def launch(self, kernel, host):
        extents = {}
        for stmt in statements(kernel):
            if "Idx" in axis_of(stmt):
                extent = int(stmt.extent if hasattr(stmt, "extent") else stmt.value)
                extents[axis_of(stmt)] = max(extent, extents.get(axis_of(stmt), 0))

        def points(level):
            axes = sorted((axis for axis in extents if axis.startswith(level)), reverse=True)
            return [dict(zip(axes, at)) for at in itertools.product(*(range(extents[axis]) for axis in axes))]

        for block in points("block"):
            team = []
            for rank, thread in enumerate(points("thread")):
                owners = {"shared": str(block), "local": str(block | thread)}
                team.append(host | block | thread | owners | {"rank": rank, "team": team, "copies": [[]]})
            self.run(kernel, team)

    def run(self, stmt, threads):
        def where(condition, wanted=True):
            return [dict(thread) for thread in threads if bool(self.value(condition, thread)) == wanted]

        def values(expr):
            return [[self.value(expr, thread, lane) for lane in range(lanes(expr))] for thread in threads]

        kind = type(stmt).__name__
        if stmt is None or not threads:
            return
        if axis_of(stmt) and "team" not in threads[0]:
            self.launch(stmt, threads[0])
        elif kind == "SeqStmt":
            for each in stmt.seq:
                self.run(each, threads)
        elif kind == "For":
            self.loop(stmt, stmt.loop_var, lambda thread: self.value(stmt.min, thread), stmt.extent, threads)
        elif kind == "IfThenElse":
            then, otherwise = where(stmt.condition), where(stmt.condition, False)
            self.run(stmt.then_case, then)
            self.run(stmt.else_case, otherwise)
        elif kind == "BufferStore":
            for thread in threads:  # nothing makes them all read before one writes
                row = [self.value(stmt.value, thread, lane) for lane in range(lanes(stmt.value))]
                self.store(stmt.buffer, stmt.indices, [thread], [row])
        elif kind == "Bind":
            for thread, row in zip(threads, values(stmt.value)):
                thread[key(stmt.var)] = row
        elif kind == "AttrStmt" and axis_of(stmt):
            self.loop(stmt, stmt.node.var, lambda thread: 0, stmt.value, threads)
        elif kind == "AttrStmt":
            for thread in threads if stmt.attr_key == "async_wait_inflight_count" else []:
                del thread["copies"][: -1 - max(self.value(stmt.value, thread), 0)]
            self.run(stmt.body, [thread | {str(stmt.attr_key): stmt.node} for thread in threads])
            for thread in threads if stmt.attr_key == "async_commit_queue_scope" else []:
                thread["copies"].append([])
        elif kind == "AllocBuffer":
            self.allocate(stmt.buffer, threads)
        elif kind == "DeclBuffer":
            for thread in threads if hasattr(stmt, "data") else []:
                thread[key(stmt.buffer)] = thread[key(getattr(stmt.data, "args", [stmt.data])[0])]
        elif kind != "Evaluate":
            raise NotImplementedError(kind)


if __name__ == "__main__":
    tvm.testing.main()
