"""A TIR function as a C++ function."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping

from repro.lower.constants import Number, Unsupported
from repro.lower.functions import bound_variables
from repro.lower.ir import (
    REDUCTION_AXIS,
    Node,
    dtype_of,
    has_threads,
    is_hand_threaded,
    kind,
    launched_axis,
    op_name,
    parameter_buffers,
    region_buffer,
    storage_key,
    walk,
)
from repro.lower.reference.expressions import Expressions, Storage, Variable, View, c_type, is_real, literal
from repro.lower.soundness.nest import Program

_BLOCK_AXES, _THREAD_AXES = ([f"{level}Idx.{axis}" for axis in "xyz"] for level in ("block", "thread"))


def host_dtype(dtype: str) -> str:
    """The type in which the translated function is given an input."""
    return "float32" if "float" in dtype and dtype != "float64" else dtype


class Translator:
    """`source` defines `run(values, cells, is_read_first, notes)`, whose arrays go by buffer.

    Loops run one after another, threads among them. Only where threads can talk through shared memory do
    those of a block run in lock step: each statement by all before the next, as TVM's barriers ensure.
    """

    def __init__(self, function: Node, sizes: Mapping[str, Number], outputs: set[int]) -> None:
        self.expressions = Expressions(sizes)
        self.misplaced: str | None = None  # a thread's own buffer that is allocated outside its kernel
        self.summed: set[int] = set()  # the parameters whose data reaches a reduction
        self._on_the_host: set[Storage] = set()
        self._lines: list[str] = []
        self._numbers = itertools.count()
        self._threads: str | None = None  # those that run the statement, inside a kernel in lock step
        self._positions: dict[str, str] = {}  # in that kernel, along each axis
        self._bound_axes: frozenset[str] = frozenset()
        self._in_lock_step = is_hand_threaded(function) or (has_threads(function) and _shares(function))
        stages = Program(function, [], None).stages if self._in_lock_step else []
        # Several threads add to such a buffer, though it is called local.
        self._common = {
            hash(w.buffer) for stage in stages if stage.reduces_across_threads for w in stage.writes
        }
        for variable, value in bound_variables(function, sizes):
            self.expressions.variables[hash(variable)] = Variable(literal(variable, value))
        for position, buffer in enumerate(b for b in parameter_buffers(function) if b is not None):
            self._parameter(buffer, position, position in outputs)
        self._statement(function.body)
        head = 'extern "C" void run(void** values, Real** cells, char* is_read_first, Notes* told) {'
        self.source = "\n".join(
            ['#include "memory.h"', head, "notes = {};", "int t = 0;", *self._lines, "*told = notes;", "}"]
        )

    def _statement(self, node: Node) -> None:
        if self._in_lock_step and self._threads is None and "Idx" in (launched_axis(node) or ""):
            return self._kernel(node)
        code = self.expressions.code
        match kind(node):
            case "SeqStmt":
                for statement in node.seq:
                    self._statement(statement)
            case "For":
                if getattr(node, "step", None) is not None and not _is_one(node.step):
                    raise Unsupported("a loop has a step")
                self._loop(node.loop_var, node.min, node.extent, launched_axis(node), node.body)
            case "AttrStmt" if axis := launched_axis(node):
                self._loop(node.node.var, None, node.value, axis, node.body)
            case "AttrStmt":
                self._statement(node.body)
            case "While":
                with self._repeated(lambda: code(node.condition)):
                    self._statement(node.body)
            case "IfThenElse":
                self._branch(lambda: code(node.condition), node.then_case, node.else_case)
            case "SBlockRealize":
                with self._only_if(lambda: code(node.predicate)):
                    self._block(node)
            case "BufferStore":
                self._store(node)
            case "Bind":
                self._bind(node.var, node.value)
            case "AllocBuffer":
                self._allocate(node.buffer)
                if self._threads is None:  # unlike a block's buffers, no pass moves it
                    self._on_the_host.add(self.expressions.view(node.buffer).storage)
            case "DeclBuffer":
                self._declare(node)
            case "AssertStmt":
                self._require(node.condition)
            case "Evaluate":
                self._evaluate(node.value)
            case other:
                raise Unsupported(f"it holds a {other}")
        return None

    def _evaluate(self, call: Node) -> None:
        name = op_name(call)
        if name == "assume":
            self._require(call.args[0])
        elif name in ("break_loop", "continue_loop") and self._threads is None:
            self._lines.append(f"{name.removesuffix('_loop')};")
        elif name not in (None, "tvm_storage_sync"):
            raise Unsupported(f"it calls {name}")

    def _require(self, condition: Node) -> None:
        site = self.expressions.site(f"it requires {condition}")
        self._each(f"holds({self.expressions.code(condition)}, {site});")

    # ---- Variables and memory

    def _fresh(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def _each(self, code: str) -> None:
        """Run it in every thread that has come this way."""
        loop = f"for (int t : {self._threads}) " if self._threads else ""
        self._lines.append(f"{loop}{{ doubt = false; {code} }}")

    def _variable(self, of_type: str) -> str:
        name = self._fresh("v")
        self._lines.append(f"{of_type} {name}{'[kMostThreads]' if self._threads else ''};")
        return f"{name}[t]" if self._threads else name

    def _bind(self, variable: Node, value: Node) -> None:
        with self.expressions.sources() as sources:
            code = self.expressions.code(value)
        if not sources and not is_real(variable):
            name = use = self._variable(c_type(variable))
            self._each(f"{name} = steering({code});")
        else:
            name = self._variable("Real")
            use = f"from_cell<{c_type(variable)}>({name})"
            self._each(f"{name} = to_cell({code}); if (doubt) {name}.error = kInfinity;")
        self.expressions.variables[hash(variable)] = Variable(use, frozenset(sources))

    def _place(self, buffer: Node, storage: Storage, offset: str = "0") -> str:
        """Define a buffer in its storage, and give the elements that it spans."""
        c_type(buffer)
        shape = [f"Whole({self.expressions.code(extent)})" for extent in buffer.shape]
        dense = ["*".join(["1", *shape[axis:]]) for axis in range(len(shape) + 1)]
        strides = list(map(self.expressions.code, buffer.strides)) or dense[1:]
        self.expressions.views[hash(buffer)] = View(storage, shape, strides, offset)
        self.expressions.views.setdefault(storage_key(buffer), self.expressions.views[hash(buffer)])
        return f"{shape[0]} * {strides[0]}" if buffer.strides else dense[0]

    def _parameter(self, buffer: Node, position: int, is_output: bool) -> None:
        storage = Storage(self._fresh("m"), sources={position})
        count = self._place(buffer, storage)
        of_type = {"float32": "float", "float64": "double"}.get(host_dtype(dtype_of(buffer)), c_type(buffer))
        given = f"{{({of_type}*)values[{position}], {count}}}"
        if is_output:
            fields = f"{{{{cells[{position}], {count}, 0}}, {given}, is_read_first + {position}}}"
            self._lines.append(f"Output<{of_type}> {storage.name} = {fields};")
        else:
            self._lines.append(f"Input<{of_type}> {storage.name} = {given};")

    def _allocate(self, buffer: Node) -> None:
        is_private = self._in_lock_step and buffer.scope() == "local" and hash(buffer) not in self._common
        storage = Storage(self._fresh("m"), is_private)
        copies = ("threads" if self._threads else "kMostThreads") if is_private else "1"
        self._lines.append(f"Allocation {storage.name}({self._place(buffer, storage)}, {copies});")

    def _declare(self, node: Node) -> None:
        data, buffer = getattr(node, "data", None), node.buffer
        source = data.args[0] if op_name(data) == "buffer_data" else buffer  # type: ignore[union-attr]
        if dtype_of(source) != dtype_of(buffer):
            raise Unsupported(f"it reads {source.name} as another type")
        self._place(buffer, self.expressions.view(source).storage, self.expressions.code(buffer.elem_offset))

    def _match(self, buffer: Node, region: Node) -> None:
        source = region_buffer(region)
        whole, corner = self.expressions.view(source), [span.min for span in region.region]
        shape = list(map(self.expressions.code, buffer.shape))
        strides = whole.strides[len(whole.strides) - len(shape) :]
        offset = f"({self.expressions.place(source, corner)})"
        self.expressions.views[hash(buffer)] = View(whole.storage, shape, strides, offset)

    def _store(self, node: Node) -> None:
        expressions, storage = self.expressions, self.expressions.view(node.buffer).storage
        place = expressions.place(node.buffer, list(node.indices), writes=True)
        with expressions.sources() as sources:
            value = expressions.code(node.value)
        storage.sources |= sources
        if f"{storage.name}.load(" in value:
            self.summed |= sources
        if self._threads and storage.is_private and storage in self._on_the_host:
            self.misplaced = str(node.buffer.name) or "a variable"
        # Threads along an axis that no loop here binds all do the same, which must count once.
        unbound = [at for axis, at in self._positions.items() if axis in set(_THREAD_AXES) - self._bound_axes]
        once = "" if storage.is_private else "".join(f"if (!({position})) " for position in unbound)
        if self._threads is None or storage.is_private or hash(node.buffer) in self._common:
            store = f"{storage.name}.store(at, t, to_cell({value}));"
            return self._each(f"{once}{{ Whole at = steering({place}); {store} }}")
        # All threads read before any writes.
        at, held = self._variable("Whole"), self._variable("Real")
        site = expressions.site(str(node.buffer.name))
        self._each(f"{once}{storage.name}.claim({at} = steering({place}), t, {site});")
        self._each(f"{once}{{ {held} = to_cell({value}); if (doubt) {held}.error = kInfinity; }}")
        return self._each(f"{once}{storage.name}.store({at}, t, {held});")

    def _block(self, realize: Node) -> None:
        block, code = realize.block, self.expressions.code
        for axis, value in zip(block.iter_vars, realize.iter_values, strict=True):
            self._bind(axis.var, value)
        for buffer in block.alloc_buffers:
            self._allocate(buffer)
        for view in block.match_buffers:
            self._match(view.buffer, view.source)
        if block.init is not None:
            reduced = [axis for axis in block.iter_vars if axis.iter_type == REDUCTION_AXIS]
            firsts = " && ".join(f"{code(axis.var)} == {code(axis.dom.min)}" for axis in reduced)
            self._branch(lambda: firsts or "true", block.init, None)
        self._statement(block.body)

    # ---- Control

    @contextlib.contextmanager
    def _steered(self, condition: Callable[[], str]) -> Iterator[str]:
        """A C++ scope, in which it is known whose data decides what runs."""
        expressions, around = self.expressions, (self._threads, self.expressions.steered_by)
        with expressions.sources() as sources:
            test = f"steering({condition()})"
        expressions.steered_by |= sources
        self._lines.append("{")
        yield test
        self._lines.append("}")
        self._threads, expressions.steered_by = around

    def _narrow(self, test: str) -> str:
        """Go on with the threads that pass the test, and give code for whether there are any."""
        if self._threads is None:
            return f"(doubt = false, {test})"
        name = self._fresh("active")
        self._lines.append(f"Threads {name};")
        self._each(f"if ({test}) {name}.add(t);")
        self._threads = name
        return f"{name}.count"

    @contextlib.contextmanager
    def _only_if(self, condition: Callable[[], str]) -> Iterator[None]:
        with self._steered(condition) as test:
            self._lines.append(f"if ({self._narrow(test)}) {{")
            yield
            self._lines.append("}")

    @contextlib.contextmanager
    def _repeated(self, condition: Callable[[], str], advance: str = "") -> Iterator[None]:
        with self._steered(condition) as test:
            goes_on = self._variable("bool")
            self._each(f"{goes_on} = true;")
            self._lines.append(f"for (;; {'' if self._threads else advance}) {{")
            self._lines.append(f"if (!{self._narrow(f'({goes_on} = {goes_on} && {test})')}) break;")
            yield
            if self._threads:
                self._each(f"{advance};")
            self._lines.append("}")

    def _branch(self, condition: Callable[[], str], then: Node, otherwise: Node | None) -> None:
        with self._steered(condition) as test:
            taken = self._variable("bool")
            self._each(f"{taken} = {test};")
            for side, body in ((taken, then), (f"!{taken}", otherwise)):
                if body is not None:
                    with self._only_if(side.__str__):
                        self._statement(body)

    def _loop(self, variable: Node, first: Node | None, extent: Node, axis: str | None, body: Node) -> None:
        expressions, around = self.expressions, self._bound_axes
        with expressions.sources() as sources:
            start = "0" if first is None else expressions.code(first)
            count = expressions.code(extent)
        index, end = self._variable(c_type(variable)), self._variable("Whole")
        position = self._positions.get(axis or "")
        self._each(f"{index} = steering({start}) + {position or 0}; {end} = {start} + steering({count});")
        expressions.variables[hash(variable)] = Variable(index, frozenset(sources))
        self._bound_axes |= {axis} if axis else set()

        def is_inside() -> str:
            return f"{expressions.code(variable)} < {end}"

        with self._only_if(is_inside) if position else self._repeated(is_inside, f"++{index}"):
            self._statement(body)
        self._bound_axes = around

    def _kernel(self, root: Node) -> None:
        extents: dict[str, str] = {}
        for statement, _ in walk(root):
            if (axis := launched_axis(statement)) in (*_BLOCK_AXES, *_THREAD_AXES):
                extent = self.expressions.code(
                    statement.extent if kind(statement) == "For" else statement.value
                )
                extents[axis] = f"greatest<Whole>({extents.get(axis, 0)}, {extent})"
        self._lines += ["{", "Whole threads = 1;"]
        for axis in (axis for axis in _THREAD_AXES if axis in extents):
            stride, count = self._fresh("stride"), self._fresh("count")
            self._lines.append(
                f"const Whole {stride} = threads, {count} = {extents[axis]}; threads *= {count};"
            )
            self._positions[axis] = f"int(t) / int({stride}) % int({count})"
        self._lines.append("if (threads > kMostThreads) notes.lost_control = 1, threads = 0;")
        self._lines.append("Threads all; for (int t = 0; t < threads; ++t) all.add(t);")
        for axis in (axis for axis in _BLOCK_AXES if axis in extents):
            self._positions[axis] = block = self._fresh("block")
            self._lines.append(f"for (Whole {block} = 0; {block} < {extents[axis]}; ++{block})")
        self._threads = "all"
        self._lines.append("{")
        self._statement(root)
        self._lines.append("}}")
        self._threads, self._positions = None, {}


def _is_one(node: Node) -> bool:
    return kind(node) == "IntImm" and int(node) == 1


def _shares(function: Node) -> bool:
    for statement, _ in walk(function.body):
        buffers = (
            [statement.buffer]
            if kind(statement) == "AllocBuffer"
            else getattr(statement, "alloc_buffers", ())
        )
        if any(buffer.scope().startswith("shared") for buffer in buffers):
            return True
    return False
