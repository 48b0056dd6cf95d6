"""Translating a TIR function to Python source, which runs tens of times faster than a walk over its nodes."""

import functools
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from types import CodeType

from repro.compilers.tvm.evaluator import fragments, intrinsics
from repro.compilers.tvm.evaluator.code import Code, extra_cost, for_wanted_threads
from repro.compilers.tvm.evaluator.expressions import Expressions
from repro.compilers.tvm.evaluator.footprint import Loop, Storage
from repro.compilers.tvm.evaluator.machine import ThreadModel
from repro.compilers.tvm.evaluator.scope import Dtype, Pointer, Scope
from repro.compilers.tvm.evaluator.slicing import Plan
from repro.compilers.tvm.ir.constants import Unsupported, value_at
from repro.compilers.tvm.ir.nodes import (
    REDUCTION_AXIS,
    VARIABLES,
    Node,
    buffers_of,
    extent_of,
    kind,
    launched_axis,
    op_name,
    region_buffer,
    thread_axis,
    variables_in,
    walk,
)
from repro.compilers.tvm.lowering.functions import bound_variables
from repro.compilers.tvm.lowering.launch_plan import LAUNCH_OPS

_AXES = {
    f"{level}Idx.{axis}": f"thread.{member}[{position}]"
    for level, member in (("block", "block"), ("thread", "index"))
    for position, axis in enumerate("xyz")
}
_ASYNC_COPIES = ("cp_async_raw", "ptx_cp_async")


class Translator:
    """Translates one function into `source`, which defines `main` with a dict for each buffer parameter.

    `kernels` are the functions that it launches by name. Without `asynchronous`, TVM ignores the mark that
    makes a store asynchronous, and so does this. With the `plan` of an earlier translation, the source runs
    a slice.
    """

    def __init__(
        self,
        function: Node,
        kernels: Mapping[str, Node],
        threads: ThreadModel,
        asynchronous: bool,
        sizes: Mapping[str, int | float],
        wraps: bool = False,
        plan: Plan | None = None,
    ) -> None:
        self.scope, self._plan = Scope(threads, wraps), plan
        self._footprint = self.scope.footprint
        self._skips_threads = False  # of the kernel being translated
        self._expressions = Expressions(self.scope)
        self._kernels, self._asynchronous = kernels, asynchronous
        self._in_async_scope = False
        self._reducer: Node = None
        self._extents: dict[str, str] = {}  # of the kernel being translated, by axis
        self._virtual: dict[str, str] = {}  # the virtual threads around the statement, by axis
        self._iterations: list[str] = []  # of the kernel's serial loops around it
        self._repeats = 1  # how often the statement runs, as far as constant extents say
        self.most_statements = 0  # if no guard stops any
        self._in_launch = 0  # `in_loops` of the kernel that the statement being translated launches
        self._outside_kernels: list[Storage] = []  # shared and local allocations in host code
        self._sizes = sizes
        for variable, value in bound_variables(function, sizes):
            self.scope.define(variable, [repr(value)])
        buffers = buffers_of(function)
        self.parameters = [self._storage(buffer, "global") for buffer in buffers]
        for storage in self.parameters:
            storage.is_parameter = True
        names = ", ".join(storage.name for storage in self.parameters)
        body = self._body(function.body)
        self.least_statements = body.in_loops  # even if every guard stops them
        self.source = "\n".join(body.under(f"def main({names}):").lines)

    @functools.cached_property
    def compiled(self) -> CodeType:
        return compile(self.source, "<translated>", "exec")

    def _body(self, statement: Node) -> Code:
        with self.scope.nested():
            return self._statement(statement)

    def _statement(self, node: Node) -> Code:
        if launched_axis(node) and self.scope.threads is not ThreadModel.SERIAL and not self.scope.in_kernel:
            return self._kernel(node, self._extents_in(node))
        match kind(node):
            case "SeqStmt":
                return self._sequence(node.seq)
            case "For":
                return self._loop(node.loop_var, node.min, node.extent, thread_axis(node), node.body)
            case "While":
                return self._while(node.condition, node.body)
            case "AttrStmt":
                return self._attribute(node)
            case "IfThenElse":
                return self._branch(node.condition, node.then_case, node.else_case)
            case "SBlockRealize":
                return self._block(node)
        self.most_statements += self._repeats
        footprint, name = self._footprint, kind(node)
        first, meetings = len(footprint.touches), self.scope.meetings
        lines = self._simple(node)
        code = Code(lines, 1 + extra_cost(*lines), meets=self.scope.meetings > meetings)
        code.in_loops, self._in_launch = self._in_launch, 0
        touches = footprint.touches[first:]
        for storage, writes, _, _ in touches:
            if storage.space == "shared":
                (code.writes if writes else code.reads).add(storage)
        if name == "BufferStore" and touches and not code.meets:
            footprint.stores.append(range(first, len(footprint.touches)))
        footprint.has_unknown_effects |= any(line.startswith("refuse(") for line in lines)
        if self._plan and self.scope.in_kernel:
            if name in ("Bind", "AllocBuffer", "DeclBuffer"):
                code.defines = frozenset(line.partition(" = ")[0] for line in lines)
            written = {touch.storage.name for touch in touches if touch.writes}
            code.helps = not written <= self._plan.private or (name == "Evaluate" and lines != ["0"])
        return code

    def _simple(self, node: Node) -> list[str]:
        expressions = self._expressions
        match kind(node):
            case "BufferStore":
                values = expressions.lanes(node.value)
                return expressions.store(node.buffer, list(node.indices), values, self._in_async_scope)
            case "Bind":
                return self._bind(node.var, node.value)
            case "AllocBuffer":
                return self._allocate(node.buffer)
            case "DeclBuffer":
                return self._bind(node.buffer, node.data) if hasattr(node, "data") else []
            case "Evaluate":
                return self._call(node.value)
        return [expressions.unknown(f"a {kind(node)}")]

    def _sequence(self, statements: Iterable[Node]) -> Code:
        """Translate a sequence. If its parts conflict in shared memory, threads meet before each access."""
        numbered = [(self.scope.fresh(""), self._statement(statement)) for statement in statements]
        if self._skips_threads and not all(part.is_private for _, part in numbered):
            numbered = for_wanted_threads(numbered)
        seen, conflicts = Code(), False
        for _, part in numbered:
            conflicts |= bool(part.writes & (seen.reads | seen.writes) or part.reads & seen.writes)
            seen.reads |= part.reads
            seen.writes |= part.writes
        if not self.scope.in_kernel or not (conflicts or any(part.meets for _, part in numbered)):
            return Code.joined(part for _, part in numbered)
        return Code.joined(
            Code.joined([Code([self.scope.meet(number)], meets=True), part])
            if part.reads or part.writes
            else part
            for number, part in numbered
        )

    def _branch(self, condition: Node, then: Node, otherwise: Node | None) -> Code:
        test = self._expressions.scalar(condition)
        with self._footprint.inside(guard=test):
            sides = [self._body(then)]
        if otherwise is not None:
            with self._footprint.inside(guard=f"not {test}"):
                sides.append(self._body(otherwise))
        headers = f"if {test}:", "else:"
        return Code.joined(map(Code.under, self._side_by_side(sides), headers))

    def _side_by_side(self, parts: list[Code]) -> list[Code]:
        """Return the parts of one statement. If all threads must run some, only wanted ones run the rest."""
        is_mixed = self._skips_threads and not all(part.is_private for part in parts)
        return [part.if_wanted() for part in parts] if is_mixed else parts

    def _loop(self, variable: Node, first: Node | None, extent: Node, axis: str | None, body: Node) -> Code:
        scope = self.scope
        count = self._expressions.scalar(extent)
        start = "0" if first is None else self._expressions.scalar(first)
        # Loops on one axis are one loop, however they nest.
        given = (_AXES | self._virtual).get(axis or "") if scope.in_kernel else None
        counter, virtual = given or ("0" if count == "1" else scope.fresh("n")), self._virtual
        is_loop = not given and count != "1"
        around = scope.loops, self._iterations, self._repeats
        self._repeats *= int(count) if is_loop and count.isdigit() else 1
        if is_loop and scope.in_kernel:
            scope.loops = [*scope.loops, scope.fresh(""), counter]
            if axis is None:
                self._iterations = [*self._iterations, counter]
            elif axis != "vthread":
                self._virtual = virtual | {axis: counter}
        own, fits = [Loop(counter, counter, count)] * is_loop, count == self._extents.get(axis or "")
        is_guarded = not fits if given else not count.isdigit()
        with scope.nested(), self._footprint.inside(*own, guard=f"{counter} < {count}" * is_guarded):
            scope.define(variable, [counter if start == "0" else f"({start}+{counter})"])
            code = self._statement(body)
        (scope.loops, self._iterations, self._repeats), self._virtual = around, virtual
        if not is_loop:
            return code.under(f"if {counter} < {count}:") if is_guarded else code
        each_iteration = max(code.statements, 1)
        in_loops = int(count) * (each_iteration + code.in_loops) if count.isdigit() else 0
        code = code.under(f"for {counter} in {self._turns(counter, count, each_iteration, code)}:")
        code.statements, code.in_loops = 1, in_loops
        return code

    def _turns(self, counter: str, count: str, statements: int, body: Code) -> str:
        """Return code for the iterations that a loop runs."""
        plan, every = self._plan, f"span({count}, {statements})"
        if plan and counter in plan.loops and body.is_private:
            return f"turns({counter!r}, {count}, {statements}, {self._outer_counters()})"
        if plan and counter in plan.fills:
            used = plan.grids.used(self._footprint.place.loops, count, *body.lines)
            return f"(() if is_filled({counter!r}, {', '.join(it.counter for it in used)}) else {every})"
        return every

    def _outer_counters(self) -> str:
        return ", ".join(loop.counter for loop in self._footprint.place.loops)

    def _while(self, condition: Node, body: Node) -> Code:
        """Translate a loop of unknown length, which pays for each iteration as it begins."""
        scope, counter = self.scope, self.scope.fresh("n")
        around = scope.loops, self._iterations
        if scope.in_kernel:
            scope.loops, self._iterations = [*scope.loops, scope.fresh(""), counter], [*around[1], counter]
        with self._footprint.inside(Loop(counter, counter, "unknown")):
            test = self._expressions.scalar(condition)
            with self._footprint.inside(guard=test):
                code = self._body(body)
        scope.loops, self._iterations = around
        start = Code([f"if not {test}: break", f"span(1, {max(code.statements, 1)})"])
        code = Code.joined([start, code]).under(f"for {counter} in range(1 << 62):")
        code.statements, code.in_loops = 1, 0
        return code

    def _block(self, realize: Node) -> Code:
        block, scalar = realize.block, self._expressions.scalar
        predicate, values = scalar(realize.predicate), list(map(scalar, realize.iter_values))
        lines: list[str] = []
        with self.scope.nested(), self._footprint.inside(guard=predicate * (predicate != "1")):
            firsts = []
            for axis, value in zip(block.iter_vars, values, strict=True):
                name = value if value.isalnum() else self.scope.named("v", value)
                lines += [f"{name} = {value}"] * (name != value)
                self.scope.define(axis.var, [name])
                if axis.iter_type == REDUCTION_AXIS:
                    firsts.append(f"{name} == {scalar(axis.dom.min)}")
            lines += [line for buffer in block.alloc_buffers for line in self._allocate(buffer)]
            for match in block.match_buffers:
                self._match(match.buffer, match.source)
            parts = []
            if block.init is not None:
                parts.append(self._body(block.init).under(f"if {' and '.join(firsts) or True}:"))
            parts = self._side_by_side([*parts, self._statement(block.body)])
            code = Code.joined([Code(lines, extra_cost(predicate, *lines)), *parts])
        return code if predicate == "1" else code.under(f"if {predicate}:")

    def _attribute(self, node: Node) -> Code:
        key = str(node.attr_key)
        if axis := launched_axis(node):
            return self._loop(node.node.var, None, node.value, axis, node.body)
        outer = self._in_async_scope, self._reducer
        self._in_async_scope |= key == "async_scope" and self._asynchronous
        self._reducer = node.node if key == "reduce_scope" else self._reducer
        number = self.scope.fresh("")
        code = self._statement(node.body)
        self._in_async_scope, self._reducer = outer
        if key == "async_commit_queue_scope" and self.scope.in_kernel:
            return Code.joined(self._side_by_side([code, Code(["commit(thread)"], helps=True)]))
        if key == "async_wait_inflight_count" and self.scope.in_kernel:
            lines = [f"wait(thread, {self._expressions.scalar(node.value)})", self.scope.meet(number)]
            return Code.joined(self._side_by_side([Code(lines, meets=True), code]))
        return code

    # ---- Variables and memory

    def _bind(self, variable: Node, value: Node) -> list[str]:
        if pointer := self._expressions.pointer(value):
            self.scope.define(variable, pointer)
            return []
        codes = self._expressions.lanes(value)
        names = [self.scope.named("v", code) for code in codes]
        self.scope.define(variable, names)
        return [f"{name} = {code}" for name, code in zip(names, codes, strict=True)]

    def _match(self, view: Node, region: Node) -> None:
        """Define a matched view. Its data starts at its first element, so its `elem_offset` is 0."""
        spans = list(region.region)
        first = self._expressions.element(region_buffer(region), [span.min for span in spans])
        leading = len(spans) - len(view.shape)
        strides = (first.strides or ())[leading:]
        self.scope.define(view, replace(first, strides=strides))
        extents = [self._expressions.scalar(span.extent) for span in spans[leading:]]
        for variables, codes in (([view.elem_offset], ["0"]), (view.strides, strides), (view.shape, extents)):
            for variable, code in zip(variables, codes, strict=False):
                if kind(variable) in VARIABLES and not self.scope.knows(variable):
                    self.scope.define(variable, [f"({code})"])

    def _storage(self, buffer: Node, space: str) -> Storage:
        dtype, threads = Dtype.of(buffer), self.scope.threads
        size = f"{self._expressions.strides(buffer)[0]}*{dtype.width * dtype.lanes}"
        watched = {
            "global": threads is not ThreadModel.SERIAL,
            "shared": threads is ThreadModel.BARRIERS
            or (threads is ThreadModel.LOCK_STEP and self._asynchronous),
        }
        storage = Storage(
            self.scope.fresh("m"), space, size, watched.get(space, False), self._footprint.place.loops
        )
        self.scope.define(buffer, Pointer(storage, dtype.width))
        return storage

    def _allocate(self, buffer: Node) -> list[str]:
        space = str(buffer.scope()).partition(".")[0].replace("wmma", "local")
        if space not in ("global", "shared", "local"):
            self._storage(buffer, "local")
            return [self._expressions.unknown(f"the memory scope {buffer.scope()}")]
        storage = self._storage(buffer, space)
        if not self.scope.in_kernel and space != "global":
            self._outside_kernels.append(storage)
        return [self._instance(storage)]

    def _instance(self, storage: Storage) -> str:
        is_special = storage.is_watched or (self._plan and storage.name in self._plan.tracked_names)
        new = f"memory({self.scope.constant(storage, storage.name.upper())})" if is_special else "{}"
        if storage.space == "local" or not self.scope.in_kernel:
            return f"{storage.name} = {new}"
        # Until barriers are in place, each iteration has its own memory, and cannot lean on the last one's.
        iteration = [] if self.scope.threads is ThreadModel.BARRIERS else self._iterations
        key = f"({', '.join([repr(storage.name), *iteration])})"
        return f"{storage.name} = shared[{key}] if {key} in shared else shared.setdefault({key}, {new})"

    # ---- Kernels, and what their threads do together

    def _extents_in(self, kernel: Node) -> dict[str, str]:
        extents: dict[str, str] = {}
        for statement, _ in walk(kernel):
            if (axis := launched_axis(statement)) in _AXES:
                extent = extent_of(statement)
                try:
                    count = int(value_at(extent, self._sizes))
                except Unsupported:
                    if axis not in extents and all(map(self.scope.knows, variables_in(extent))):
                        extents[axis] = self._expressions.scalar(extent)
                    else:
                        extents[axis] = self._expressions.unknown("a thread extent that is no constant")
                else:
                    if extents.setdefault(axis, "0").isdigit():
                        extents[axis] = str(max(count, int(extents[axis])))
        return extents

    def _kernel(self, body: Node, extents: dict[str, str]) -> Code:
        name, sizes = self.scope.fresh("kernel"), [extents.get(axis, "1") for axis in _AXES]
        axes = [Loop(f"{name}.{it}", _AXES[it], size, True) for it, size in zip(_AXES, sizes, strict=True)]
        is_sliced = self._plan is not None and axes[0].key in self._plan.loops
        self.scope.in_kernel, self._extents, self._skips_threads = True, extents, is_sliced
        repeats = self._repeats
        self._repeats *= math.prod(int(size) for size in sizes if size.isdigit())
        own = Code([self._instance(storage) for storage in self._outside_kernels])
        with self._footprint.inside(*axes):
            code = Code.joined([own, self._body(body), Code(["return", "yield"])])
        self.scope.in_kernel, self._repeats, self._skips_threads = False, repeats, False
        grid, block = f"({', '.join(sizes[:3])})", f"({', '.join(sizes[3:])})"
        launch = f"launch({name}, {grid}, {block}, {code.statements})"
        if is_sliced:
            wanted = f"wanted_threads({[it.key for it in axes]}, {grid}+{block}, {self._outer_counters()})"
            launch = f"launch_slice({name}, {wanted}, {block}, {code.statements}, {not code.is_private})"
        threads = math.prod(int(size) if size.isdigit() else 0 for size in sizes)
        lines = [*code.under(f"def {name}(thread, shared):").lines, launch]
        return Code(lines, in_loops=0 if code.meets else threads * (code.statements + code.in_loops))

    def _call(self, call: Node) -> list[str]:
        name, scope = op_name(call), self.scope
        if name in LAUNCH_OPS and str(call.args[0].value) in self._kernels:
            return self._launch(self._kernels[str(call.args[0].value)], list(call.args)[1:])
        if name == "tvm_storage_sync":
            meeting = "Block.warp_barrier" if call.args[0].value == "warp" else "Block.barrier"
            return [scope.meet(scope.fresh(""), meeting)] * scope.in_kernel
        if name == "tvm_thread_allreduce" and scope.in_kernel:
            return intrinsics.allreduce(scope, self._expressions, self._reducer, call)
        if name in fragments.CALLS:
            return fragments.Fragments(scope, self._expressions).call(call)
        if name in _ASYNC_COPIES:
            return intrinsics.copy(scope, self._expressions, call)
        return [self._expressions.scalar(call)]

    def _launch(self, kernel: Node, values: list[Node]) -> list[str]:
        """Translate a launch. The extents are those that the host passes, as on a GPU."""
        tags = map(str, kernel.attrs["tirx.kernel_launch_params"])
        extents = dict(zip(tags, map(self._expressions.scalar, values[len(kernel.params) :]), strict=False))
        with self.scope.nested():
            lines = [line for pair in zip(kernel.params, values, strict=False) for line in self._bind(*pair)]
            code = self._kernel(kernel.body, extents)
        self._in_launch = code.in_loops
        return lines + code.lines
