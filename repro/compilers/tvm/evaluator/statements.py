"""Translating a TIR function to Python source, which runs tens of times faster than a walk over its nodes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from repro.compilers.tvm.evaluator import fragments
from repro.compilers.tvm.evaluator.expressions import Expressions
from repro.compilers.tvm.evaluator.machine import ThreadModel
from repro.compilers.tvm.evaluator.scope import Dtype, Pointer, Scope, Storage
from repro.compilers.tvm.ir.constants import Unsupported, value_at
from repro.compilers.tvm.ir.nodes import (
    REDUCTION_AXIS,
    VARIABLES,
    Node,
    buffers_of,
    extent_of,
    kind,
    launched_axis,
    loaded_buffer,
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
_STATEMENT_CHARACTERS = 2000  # long chains of selects are mostly skipped, and must not count for much


@dataclass
class Code:
    """Lines of Python, with their cost and their accesses to shared memory."""

    lines: list[str] = field(default_factory=list)
    statements: int = 0  # that each execution runs, without those of inner loops, which are charged apart
    reads: set[Storage] = field(default_factory=set)  # these two only of shared memory
    writes: set[Storage] = field(default_factory=set)
    meets: bool = False  # it yields to the other threads
    in_loops: int = 0  # the statements that its loops are sure to run, so none under a guard

    def under(self, header: str) -> "Code":
        lines = [header, *(f" {line}" for line in self.lines or ["pass"])]
        return Code(lines, self.statements, self.reads, self.writes, self.meets)

    @classmethod
    def joined(cls, parts: Iterable["Code"]) -> "Code":
        whole = cls()
        for part in parts:
            whole.lines += part.lines
            whole.statements += part.statements
            whole.in_loops += part.in_loops
            whole.reads |= part.reads
            whole.writes |= part.writes
            whole.meets |= part.meets
        return whole


class Translator:
    """Translates one function into `source`, which defines `main` with a dict for each buffer parameter.

    `kernels` are the functions that it launches by name. Without `asynchronous`, TVM ignores the mark that
    makes a store asynchronous, and so does this.
    """

    def __init__(
        self,
        function: Node,
        kernels: Mapping[str, Node],
        threads: ThreadModel,
        asynchronous: bool,
        sizes: Mapping[str, int | float],
        wraps: bool = False,
    ) -> None:
        self.scope = Scope(threads, wraps)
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
        names = ", ".join(storage.name for storage in self.parameters)
        body = self._body(function.body)
        self.least_statements = body.in_loops  # even if every guard stops them
        self.source = "\n".join(body.under(f"def main({names}):").lines)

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
            case "AttrStmt":
                return self._attribute(node)
            case "IfThenElse":
                return self._branch(node.condition, node.then_case, node.else_case)
            case "SBlockRealize":
                return self._block(node)
        self.most_statements += self._repeats
        self.scope.touched.clear()
        meetings = self.scope.meetings
        lines = self._simple(node)
        in_loops, self._in_launch = self._in_launch, 0
        shared = [(storage, writes) for storage, writes in self.scope.touched if storage.space == "shared"]
        reads, writes = ({storage for storage, how in shared if how == wanted} for wanted in (False, True))
        return Code(lines, 1 + _extra_cost(*lines), reads, writes, self.scope.meetings > meetings, in_loops)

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
        parts = [Code(), self._body(then).under(f"if {self._expressions.scalar(condition)}:")]
        return Code.joined(parts if otherwise is None else [*parts, self._body(otherwise).under("else:")])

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
        with scope.nested():
            scope.define(variable, [counter if start == "0" else f"({start}+{counter})"])
            code = self._statement(body)
        (scope.loops, self._iterations, self._repeats), self._virtual = around, virtual
        if not is_loop:
            fits = count == self._extents.get(axis or "") if given else True
            return code if fits else code.under(f"if {counter} < {count}:")
        each_iteration = max(code.statements, 1)
        in_loops = int(count) * (each_iteration + code.in_loops) if count.isdigit() else 0
        code = code.under(f"for {counter} in span({count}, {each_iteration}):")
        code.statements, code.in_loops = 1, in_loops
        return code

    def _block(self, realize: Node) -> Code:
        block, scalar = realize.block, self._expressions.scalar
        predicate, values = scalar(realize.predicate), list(map(scalar, realize.iter_values))
        lines: list[str] = []
        with self.scope.nested():
            firsts = []
            for axis, value in zip(block.iter_vars, values, strict=True):
                name = value if value.isalnum() else self.scope.fresh("v")
                lines += [f"{name} = {value}"] * (name != value)
                self.scope.define(axis.var, [name])
                if axis.iter_type == REDUCTION_AXIS:
                    firsts.append(f"{name} == {scalar(axis.dom.min)}")
            lines += [line for buffer in block.alloc_buffers for line in self._allocate(buffer)]
            for match in block.match_buffers:
                self._match(match.buffer, match.source)
            parts = [Code(lines, _extra_cost(predicate, *lines))]
            if block.init is not None:
                parts.append(self._body(block.init).under(f"if {' and '.join(firsts) or True}:"))
            code = Code.joined([*parts, self._statement(block.body)])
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
            return Code.joined([code, Code(["commit(thread)"])])
        if key == "async_wait_inflight_count" and self.scope.in_kernel:
            lines = [f"wait(thread, {self._expressions.scalar(node.value)})", self.scope.meet(number)]
            return Code.joined([Code(lines, meets=True), code])
        return code

    # ---- Variables and memory

    def _bind(self, variable: Node, value: Node) -> list[str]:
        if pointer := self._expressions.pointer(value):
            self.scope.define(variable, pointer)
            return []
        codes = self._expressions.lanes(value)
        names = [self.scope.fresh("v") for _ in codes]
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
        storage = Storage(self.scope.fresh("m"), space, size, watched.get(space, False))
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
        new = f"watched({self.scope.constant(storage)})" if storage.is_watched else "{}"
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
        self.scope.in_kernel, self._extents = True, extents
        repeats = self._repeats
        self._repeats *= math.prod(int(extents[axis]) for axis in _AXES if extents.get(axis, "").isdigit())
        own = Code([self._instance(storage) for storage in self._outside_kernels])
        code = Code.joined([own, self._body(body), Code(["return", "yield"])])
        self.scope.in_kernel, self._repeats = False, repeats
        name, sizes = self.scope.fresh("kernel"), [extents.get(axis, "1") for axis in _AXES]
        launch = f"launch({name}, ({', '.join(sizes[:3])}), ({', '.join(sizes[3:])}), {code.statements})"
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
            return self._allreduce(*call.args)
        if name in fragments.CALLS:
            return fragments.Fragments(scope, self._expressions).call(call)
        if name in _ASYNC_COPIES:
            return self._copy(call)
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

    def _allreduce(self, size: Node, *rest: Node) -> list[str]:
        expressions, scope, reducer, count = self._expressions, self.scope, self._reducer, int(size)
        condition, targets, variables = rest[count], rest[count + 1 : 2 * count + 1], rest[2 * count + 1 :]
        values = ", ".join(map(expressions.scalar, rest[:count]))
        nothing = ", ".join(map(expressions.scalar, reducer.identity_element))
        reduced = set(map(expressions.scalar, variables))
        axes = tuple(axis for axis in range(3) if f"thread.index[{axis}]" in reduced)
        with scope.nested():
            names = [scope.fresh("x") for _ in range(2 * count)]
            for variable, name in zip([*reducer.lhs, *reducer.rhs], names, strict=True):
                scope.define(variable, [name])
            combine = f"lambda {', '.join(names)}: [{', '.join(map(expressions.scalar, reducer.result))}]"
        offer = f"([{values}] if {expressions.scalar(condition)} else [{nothing}], {axes}, {combine})"
        lines = [f"totals = {scope.meet(scope.fresh(''), 'Block.reduce', offer)}"]
        for position, target in enumerate(targets):
            total = [f"totals[{position}]"]
            lines += expressions.store(loaded_buffer(target), list(target.indices), total, False)
        return lines

    def _copy(self, call: Node) -> list[str]:
        """Translate cp.async, which writes zeros where its predicate is false."""
        expressions, width = self._expressions, Dtype.of(call).width
        arguments = list(call.args)
        size, wanted = int(arguments[4]), expressions.scalar(arguments[5]) if arguments[5:] else "True"
        ends, lines = [], []
        for name, (address, index), is_target in (("to", arguments[:2], True), ("of", arguments[2:4], False)):
            if (pointer := expressions.pointer(address)) is None:
                return [expressions.unknown("the address of an asynchronous copy")]
            site = self.scope.site(address.args[0] if op_name(address) else address, [index], is_target)
            lines.append(f"{name} = {pointer.offset}+{expressions.scalar(index)}*{pointer.width}")
            test = f"may_copy({site}, {name}, {size}, {pointer.storage.size})"
            lines.append(f"{name}_is_valid = " + (test if is_target else f"{wanted} and {test}"))
            ends.append((pointer, site))
        (target, written), (source, read) = ends
        for offset in range(0, size, width):
            value = expressions.read(source, f"of+{offset}", width, read)
            value = f"({value} if of_is_valid else UNSET if {wanted} else 0)"
            write = expressions.write(target, f"to+{offset}", width, value, written, True)
            lines.append(f"if to_is_valid: {write}")
        return lines


def _extra_cost(*lines: str) -> int:
    """Return what long lines cost, in statements. TVM can make an index of many thousand terms."""
    return sum(map(len, lines)) // _STATEMENT_CHARACTERS
