"""A TIR function as a C++ function."""

import functools
from collections.abc import Mapping

from repro.compilers.tvm.ir.constants import Number, Unsupported
from repro.compilers.tvm.ir.nodes import (
    LOADS,
    REDUCTION_AXIS,
    Node,
    buffers_of,
    dtype_of,
    has_threads,
    is_one,
    kind,
    launched_axis,
    loaded_buffer,
    op_name,
    region_buffer,
    storage_key,
    viewed_buffer,
)
from repro.compilers.tvm.lowering.functions import bound_variables
from repro.compilers.tvm.reference.control import Control
from repro.compilers.tvm.reference.cooperation import (
    Uniformity,
    leaves_order_to_tvm,
    may_tie,
    needs_lock_step,
    shared_by_kernels,
)
from repro.compilers.tvm.reference.expressions import Site, Storage, Variable, View, c_type, is_real, literal
from repro.compilers.tvm.reference.tirx import ONCE_IN
from repro.compilers.tvm.soundness.nest import Program

_HEAD = """#include "memory.h"
extern "C" void run(Run* run) {
notes = {}, actor = {}, launches = %d, threads_are_ordered = %d, seen = run->seen, filling = run->filling;
int t = 0;"""


def host_dtype(dtype: str) -> str:
    """Return the dtype in which the translated function takes an input."""
    return "float32" if "float" in dtype and dtype != "float64" else dtype


class CppTranslator:
    """Translates a function when it is made, or raises Unsupported.

    `source` defines `run`, which takes memory.h's Run. The threads of a block run in lock step only if they
    can exchange data, and otherwise one after another.
    """

    def __init__(self, function: Node, sizes: Mapping[str, Number], outputs: set[int]) -> None:
        self._control = Control()
        self._expressions, self._lines = self._control.expressions, self._control.lines
        self.sites = self._expressions.sites
        self.sums: list[Site] = []  # the stores that add to a running sum, with the sources of their terms
        self.misplaced: str | None = None  # a thread-local buffer that is allocated outside its kernel
        self.may_tie = False  # some reduction runs backwards in a mirrored run
        self.has_threads = has_threads(function)
        self._parameters: list[Storage] = []
        self._allocations: dict[int, Storage] = {}  # by site: those that are known to start unwritten
        self._on_the_host: set[Storage] = set()
        self._reducer: Node = None
        self._scatters = 0
        self._in_lock_step = needs_lock_step(function)
        self._cross_kernel = shared_by_kernels(function) if self.has_threads else set()
        self._uniformity = Uniformity(function if self._in_lock_step else None)
        stages = Program(function, [], None).stages if self._in_lock_step else []
        # Several threads add to such a buffer, though it is called local.
        self._common = {hash(w.buffer) for s in stages if s.reduces_across_threads for w in s.writes}
        for variable, value in bound_variables(function, sizes):
            self._expressions.variables[hash(variable)] = Variable(literal(variable, value))
        buffers = buffers_of(function)
        spans = [self._parameter(buffer, position) for position, buffer in enumerate(buffers)]
        self._statement(function.body)
        self.read = {at for at, storage in enumerate(self._parameters) if storage.is_read}
        head = _HEAD % (len(self._lines), self.has_threads and leaves_order_to_tvm(function))
        declared = [self._declared(at, buffers[at], span, at in outputs) for at, span in enumerate(spans)]
        self.source = "\n".join([head, *declared, *self._lines, "run->notes = notes; }"])

    @property
    def must_be_written(self) -> list[int]:
        """The sites of the allocations whose stores do not depend on data, so that any gap is a violation."""
        return [site for site, storage in self._allocations.items() if not storage.is_scattered]

    def _statement(self, node: Node) -> None:
        control, expressions = self._control, self._expressions
        if self._in_lock_step and not control.is_in_kernel and "Idx" in (launched_axis(node) or ""):
            return control.kernel(node, lambda: self._statement(node))
        if control.threads and kind(node) in ("For", "BufferStore") and self._uniformity.is_uniform(node):
            return control.for_all(lambda: self._statement(node))
        match kind(node):
            case "SeqStmt":
                for statement in node.seq:
                    self._statement(statement)
            case "For":
                if getattr(node, "step", None) is not None and not is_one(node.step):
                    raise Unsupported("a loop has a step")
                body = functools.partial(self._statement, node.body)
                control.loop(node.loop_var, node.min, node.extent, launched_axis(node), body)
            case "AttrStmt":
                self._attribute(node)
            case "While":
                control.repeat_while(node.condition, lambda: self._statement(node.body))
            case "IfThenElse":
                control.branch(
                    lambda: expressions.condition(node.condition),
                    lambda: self._statement(node.then_case),
                    None if node.else_case is None else lambda: self._statement(node.else_case),
                )
            case "SBlockRealize":
                with control.only_if(lambda: expressions.condition(node.predicate)):
                    self._block(node)
            case "BufferStore":
                self._store(node.buffer, list(node.indices), node.value)
            case "Bind":
                self._bind(node.var, node.value)
            case "AllocBuffer":
                self._allocate(node.buffer)
                if not control.is_in_kernel:  # unlike a block's buffers, no pass moves it
                    self._on_the_host.add(expressions.view(node.buffer).storage)
            case "DeclBuffer":
                if dtype_of(source := viewed_buffer(node)) != dtype_of(node.buffer):
                    raise Unsupported(f"it reads {source.name} as another type")
                self._place(node.buffer, expressions.view(source).storage)
            case "AssertStmt":
                self._require(node.condition)
            case "Evaluate":
                self._evaluate(node.value)
            case other:
                raise Unsupported(f"it holds a {other}")
        return None

    def _attribute(self, node: Node) -> None:
        control, body = self._control, functools.partial(self._statement, node.body)
        if axis := launched_axis(node):
            control.loop(node.node.var, None, node.value, axis, body)
        elif node.attr_key == ONCE_IN:
            group = int(node.value)
            control.branch(lambda: f"(t - {control.threads}.numbers[0]) % {group} == 0", body)
        else:
            self._reducer = node.node if node.attr_key == "reduce_scope" else self._reducer
            body()

    def _evaluate(self, call: Node) -> None:
        name = op_name(call)
        if name == "assume":
            self._require(call.args[0])
        elif name in ("break_loop", "continue_loop") and self._control.threads is None:
            self._lines.append(f"{name.removesuffix('_loop')};")
        elif name == "tvm_thread_allreduce":
            self._all_reduce(list(call.args))
        elif name is not None and name.endswith(("storage_sync", "cta_sync", "warp_sync")):
            self._lines.append("++actor.phase;")
        elif name is not None:
            raise Unsupported(f"it calls {name}")

    def _require(self, condition: Node) -> None:
        with self._expressions.sources() as sources:
            code = self._expressions.code(condition)
        site = self._expressions.site("requirement", f"it requires {condition}", sources)
        self._control.each(f"holds({code}, {site});")

    def _all_reduce(self, arguments: list[Node]) -> None:
        """Emit `tvm_thread_allreduce(1, value, predicate, target, *threads)`."""
        control, expressions, reducer = self._control, self._expressions, self._reducer
        if reducer is None or not is_one(arguments[0]):
            raise Unsupported("it reduces several values across threads at once")
        _, value, takes_part, result, *threads = arguments
        first = control.first_along([control.axis_of.get(hash(each), "") for each in threads])
        totals = control.in_each_thread(c_type(value), expressions.code(reducer.identity_element[0]))
        with expressions.sources() as sources:
            own = expressions.code(value)
        total = Variable(f"{totals}[{first}]", frozenset(sources))
        expressions.variables[hash(reducer.lhs[0])] = total
        expressions.variables[hash(reducer.rhs[0])] = Variable(own, total.sources)
        predicate, combined = expressions.code(takes_part), expressions.code(reducer.result[0])
        control.each(f"if ({predicate}) {total.code} = {combined};")
        self._store(loaded_buffer(result), list(result.indices), reducer.lhs[0])

    # ---- Variables and memory

    def _bind(self, variable: Node, value: Node, mirrored: str = "") -> None:
        """Define a variable. In a mirrored run it is `mirrored` minus the value, if that is given."""
        control = self._control
        with self._expressions.sources() as sources:
            code = self._expressions.code(value)
        code = f"(run->is_mirrored ? {mirrored} - {code} : {code})" if mirrored else code
        if not sources and not is_real(variable):
            name = use = control.variable(c_type(variable))
            control.each(f"{name} = steering({code});")
        else:
            name = control.variable("Real")
            use = f"from_cell<{c_type(variable)}>({name})"
            control.each(f"{name} = to_cell({code}); if (doubt) {name}.error = kInfinity;")
        self._expressions.variables[hash(variable)] = Variable(use, frozenset(sources))
        if hash(value) in control.axis_of:
            control.axis_of[hash(variable)] = control.axis_of[hash(value)]

    def _place(self, buffer: Node, storage: Storage) -> str:
        """Define a buffer in its storage, and return code for the number of elements up to its end."""
        c_type(buffer)
        code, views = self._expressions.code, self._expressions.views
        shape, offset = [f"Whole({code(extent)})" for extent in buffer.shape], code(buffer.elem_offset)
        dense = ["*".join(["1", *shape[axis:]]) for axis in range(len(shape) + 1)]
        strides = list(map(code, buffer.strides)) or dense[1:]
        views[hash(buffer)] = View(storage, shape, strides, offset)
        views.setdefault(storage_key(buffer), views[hash(buffer)])
        last = "".join(f" + ({extent} - 1) * {stride}" for extent, stride in zip(shape, strides, strict=True))
        return f"({dense[0]} > 0 ? {offset} + 1{last} : 0)"

    def _parameter(self, buffer: Node, position: int) -> str:
        self._parameters.append(Storage(self._control.fresh("m"), sources={position}))
        return self._place(buffer, self._parameters[-1])

    def _declared(self, position: int, buffer: Node, span: str, is_output: bool) -> str:
        storage = self._parameters[position]
        of_type = {"float32": "float", "float64": "double"}.get(host_dtype(dtype_of(buffer)), c_type(buffer))
        given = f"{{({of_type}*)run->values[{position}], {span}}}"
        if not is_output:
            return f"Input<{of_type}> {storage.name} = {given};"
        cell, is_watched = "Real" if storage.is_read else "Written", self.has_threads or storage.is_scattered
        fields = f"({cell}*)run->cells[{position}], {given}, run->is_read_first + {position}"
        return f"Output<{of_type}, {cell}, {int(is_watched)}> {storage.name} = {{{fields}}};"

    def _allocate(self, buffer: Node) -> None:
        control, site = self._control, self._expressions.site("allocation", buffer.name)
        is_own = self._in_lock_step and buffer.scope() == "local" and hash(buffer) not in self._common
        is_private = is_own and self._uniformity.varies(buffer)
        storage = Storage(control.fresh("m"), is_private)
        # Outside the threads' loops, it is left to TVM's passes which thread gets which copy.
        if not is_private or (control.threads and not control.once()):
            self._allocations[site] = storage
        copies = ("threads" if control.threads else "kMostThreads") if is_private else "1"
        span = self._place(buffer, storage)
        is_watched = hash(buffer) in self._cross_kernel and buffer.scope() == "global"
        fields = f"{span}, {copies}, {int(is_real(buffer))}, {site}"
        self._lines.append(f"Allocation<{int(is_watched)}> {storage.name}({fields});")

    def _match(self, buffer: Node, region: Node) -> None:
        expressions, source = self._expressions, region_buffer(region)
        whole, corner = expressions.view(source), [span.min for span in region.region]
        shape = list(map(expressions.code, buffer.shape))
        strides = whole.strides[len(whole.strides) - len(shape) :]
        offset = f"({expressions.place(source, corner)[0]})"
        expressions.views[hash(buffer)] = View(whole.storage, shape, strides, offset)

    def _store(self, buffer: Node, indices: list[Node], stored: Node) -> None:
        control, expressions = self._control, self._expressions
        storage = expressions.view(buffer).storage
        place, site = expressions.place(buffer, indices, writes=True)
        with expressions.sources() as sources:
            value = self._value(buffer, stored)
        storage.sources |= sources | (set() if storage in self._parameters else expressions.steered_by)
        storage.is_scattered |= site < 0
        self._scatters += site < 0 and storage in self._parameters
        if control.threads and storage.is_private and storage in self._on_the_host:
            self.misplaced = str(buffer.name) or "a variable"
        once, counted = "" if storage.is_private else control.once(), f"++notes.work, reached({abs(site)});"
        if control.threads is None or storage.is_private or hash(buffer) in self._common:
            store = f"{storage.name}.store(at, t, to_cell({value}), {site});"
            return control.each(f"{once}{{ Whole at = steering({place}); {counted} {store} }}")
        # All threads read before any writes.
        at, held = control.variable("Whole"), control.variable("Real")
        claim = f"{at} = steering({place}), {storage.name}.count, t, {abs(site)}"
        control.each(f"{once}{storage.name}.claims.claim({claim});")
        control.each(f"{once}{{ {held} = to_cell({value}); if (doubt) {held}.error = kInfinity; }}")
        control.each(f"{once}{{ {counted} {storage.name}.store({at}, t, {held}, {site}); }}")
        if buffer.scope().startswith("shared"):  # TVM may put a barrier after it
            self._lines.append("++actor.phase;")
        return None

    def _value(self, buffer: Node, value: Node) -> str:
        """Return code for a stored value. If it accumulates into the buffer, the code records its terms."""
        expressions = self._expressions
        if kind(value) in ("Add", "Sub") and is_real(value):
            for total, term in [(value.a, value.b), *[(value.b, value.a)] * (kind(value) == "Add")]:
                if kind(total) in LOADS and loaded_buffer(total).same_as(buffer):
                    with expressions.sources() as sources:
                        added = expressions.code(term)
                    self.sums.append(Site("store", buffer.name, frozenset(sources)))
                    counting = f"run->sums[{len(self.sums) - 1}], {int(kind(value) == 'Sub')}"
                    return f"accumulate<{dtype_of(value)}>({expressions.code(total)}, {added}, {counting})"
        return expressions.code(value)

    def _block(self, realize: Node) -> None:
        block, code, ties = realize.block, self._expressions.code, may_tie(realize.block)
        self.may_tie |= ties
        firsts, spatial = [], []
        for axis, value in zip(block.iter_vars, realize.iter_values, strict=True):
            is_reduced = axis.iter_type == REDUCTION_AXIS
            ends = f"(2 * {code(axis.dom.min)} + {code(axis.dom.extent)} - 1)" if ties and is_reduced else ""
            self._bind(axis.var, value, ends)
            if is_reduced:
                firsts.append(f"{code(value)} == {code(axis.dom.min)}")
            else:
                spatial.append(code(axis.var))
        control, around = self._control, list(self._control.on_chip)
        for buffer in block.alloc_buffers:
            self._allocate(buffer)
            if buffer.scope() != "global" and not control.bound_axes:  # a pass will move it into its kernel
                control.on_chip.append(self._expressions.view(buffer).storage.name)
        for view in block.match_buffers:
            self._match(view.buffer, view.source)
        start, scatters = len(self._lines), self._scatters
        if block.init is not None:
            self._control.branch(lambda: " && ".join(firsts) or "true", lambda: self._statement(block.init))
        self._statement(block.body)
        control.on_chip = around
        if spatial and self._scatters > scatters and not self.has_threads:
            # A schedule may give each point of the spatial axes a thread of its own.
            point = functools.reduce(lambda outer, inner: f"({outer}) * 0x9E3779B1u + {inner}", spatial)
            self._lines.insert(start, f"actor = {{{start}u, unsigned({point})}};")
            self._lines.append("actor = {};")
            self._scatters = scatters
