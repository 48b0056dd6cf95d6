"""split: evaluates an outer `if` before its own guard"""

import itertools
import math
import operator

import numpy as np
import tvm
import tvm.testing
from tvm import s_tir
from tvm.script import tirx as T


def test_split_read_outside():
    @T.prim_func(s_tir=True)
    def main(a: T.Buffer((8,), "float32"), b: T.Buffer((8,), "float32")):
        for i in range(8):
            with T.sblock("zero"):
                v = T.axis.spatial(8, i)
                b[v] = T.float32(0.0)
        for i in range(8):
            if a[i] > T.float32(0.0):
                with T.sblock("keep"):
                    v = T.axis.spatial(8, i)
                    b[v] = a[v]

    sch = s_tir.Schedule(main)
    try:
        sch.bind(sch.get_loops(sch.get_sblock("zero"))[0], "threadIdx.x")
        sch.split(sch.get_loops(sch.get_sblock("keep"))[0], [None, 3])
    except s_tir.ScheduleError:
        return  # refusing the step is a fix too
    mod = sch.mod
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
    """Runs a PrimFunc with no GPU. Unwritten memory holds NaN.

    It asserts that every read is inside its buffer. A thread is a dict of its variables.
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
        is_inside = all(0 <= at < extent for at, extent in zip(index, shape))
        assert is_inside or verb != "reads", f"it {verb} {buffer.name}{index}, but the shape is {shape}"
        offset = sum(at * math.prod(shape[axis + 1 :]) for axis, at in enumerate(index))
        storage, _ = thread[key(buffer)]
        owner = None
        return storage, owner, offset * lanes(buffer) + lane % lanes(buffer)

    def value(self, expr, thread, lane=0):
        def of(operand, lane=lane):
            return self.value(operand, thread, lane)

        kind = expr.op.name.rpartition(".")[2] if hasattr(expr, "op") and hasattr(expr, "args") else type(expr).__name__
        if kind in OPERATORS:
            return OPERATORS[kind](of(expr.a), of(expr.b))
        if kind in ("BufferLoad", "TensorLoad"):
            cell = self.cell(buffer_of(expr), expr.indices, thread, lane, "reads")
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
            self.run(stmt.body, [t | {key(var): [first(t) + step]} for t in inside])

    def run(self, stmt, threads):
        def where(condition, wanted=True):
            return [dict(thread) for thread in threads if bool(self.value(condition, thread)) == wanted]

        def values(expr):
            return [[self.value(expr, thread, lane) for lane in range(lanes(expr))] for thread in threads]

        kind = type(stmt).__name__
        if stmt is None or not threads:
            return
        if kind == "SeqStmt":
            for each in stmt.seq:
                self.run(each, threads)
        elif kind == "For":
            self.loop(stmt, stmt.loop_var, lambda thread: self.value(stmt.min, thread), stmt.extent, threads)
        elif kind == "IfThenElse":
            then, otherwise = where(stmt.condition), where(stmt.condition, False)
            self.run(stmt.then_case, then)
            self.run(stmt.else_case, otherwise)
        elif kind == "BufferStore":
            self.store(stmt.buffer, stmt.indices, threads, values(stmt.value))
        elif kind == "Bind":
            for thread, row in zip(threads, values(stmt.value)):
                thread[key(stmt.var)] = row
        elif kind == "SBlockRealize":
            block, threads = stmt.block, where(stmt.predicate)
            for thread in threads:
                thread |= {key(a.var): [self.value(v, thread)] for a, v in zip(block.iter_vars, stmt.iter_values)}
            for buffer in block.alloc_buffers:
                self.allocate(buffer, threads)
            reduced = [axis for axis in block.iter_vars if axis.iter_type == axis.CommReduce]
            firsts = [t for t in threads if all(t[key(a.var)] == [self.value(a.dom.min, t)] for a in reduced)]
            self.run(block.init, firsts)
            self.run(block.body, threads)
        elif kind != "Evaluate":
            raise NotImplementedError(kind)


if __name__ == "__main__":
    tvm.testing.main()
