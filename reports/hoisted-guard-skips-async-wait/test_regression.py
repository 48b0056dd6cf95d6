"""s_tir.InsertHoistIfThenElse: a consumer's guard is hoisted over its wait for an asynchronous copy"""

import itertools
import math
import operator

import numpy as np
import tvm
import tvm.testing
from tvm import s_tir, te, topi


def test_insert_hoist_if_then_else_copy_in_flight():
    data = te.placeholder((2, 2, 2, 1), "float32", "data")
    out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max", layout="NHWC")
    func = te.create_prim_func([data, out])

    sch = s_tir.Schedule(func)
    pool = sch.get_sblock("pool_max")
    i, j, _, k, *_ = sch.get_loops(pool)
    sch.reorder(k, j, i)
    local = sch.cache_read(pool, 0, "local")
    sch.compute_at(local, j, preserve_unit_loops=True)
    *_, l, m, _ = sch.get_loops(local)
    sch.split(l, [None, 2])
    sch.compute_at(sch.cache_read(local, 0, "shared"), m)
    sch.annotate(m, "software_pipeline_stage", [0, 3])
    sch.annotate(m, "software_pipeline_order", [1, 0])
    sch.annotate(m, "software_pipeline_async_stages", [0])
    sch.bind(k, "blockIdx.x")

    mod = lowered_as_far_as("s_tir.InsertHoistIfThenElse", sch.mod)
    Interpreter(mod["main"])


def lowered_as_far_as(name, mod):
    """The module after the last run of that pass in the default pipeline."""
    seen = []

    @tvm.ir.instrument.pass_instrument
    class Watch:
        def run_after_pass(self, mod, info):
            if info.name == name:
                seen.append(tvm.IRModule(dict(mod.functions.items())))

    try:
        with tvm.transform.PassContext(config={"tirx.use_async_copy": True}, instruments=[Watch()]):
            tvm.compile(mod, target={"kind": "cuda", "arch": "sm_90a"})
    except Exception:  # a later pass may trip over the damage
        if not seen:
            raise
    return seen[-1]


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
