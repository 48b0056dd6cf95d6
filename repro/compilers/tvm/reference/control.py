"""The C++ for loops, branches and threads: which threads run a statement, and in what order."""

import contextlib
import itertools
from collections.abc import Callable, Iterator

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import Node, extent_of, launched_axis, walk
from repro.compilers.tvm.reference.expressions import CppExpressions, Variable, c_type

Body = Callable[[], None]  # it emits the statements inside
_BLOCK_AXES, _THREAD_AXES = ([f"{level}Idx.{axis}" for axis in "xyz"] for level in ("block", "thread"))
_MIXERS = {"x": 1, "y": 0x9E3779B1, "z": 0x85EBCA77}  # hash three coordinates into one id


class Control:
    """Emits C++ control flow into `lines`. Thread loops run serially, like any loop, except in `kernel`.

    There the threads of a block run in lock step: all run one statement before any runs the next.
    """

    def __init__(self) -> None:
        self.expressions = CppExpressions(self.in_each_thread)
        self.lines: list[str] = []
        self.threads: str | None = None  # the C++ name of the active threads; None unless in lock step
        self.bound_axes: frozenset[str] = frozenset()
        self.axis_of: dict[int, str] = {}  # by a loop's variable
        self.on_chip: list[str] = []  # allocations around a kernel, of which each block gets a fresh one
        self._positions: dict[str, str] = {}  # code for the running thread's index on each axis
        self._strides: dict[str, str] = {}
        self._numbers = itertools.count()

    def fresh(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def each(self, code: str) -> None:
        """Emit `code` to run in every active thread."""
        loop = f"for (int t : {self.threads}) " if self.threads else ""
        who = "actor.thread = t; " if self.threads else ""
        self.lines.append(f"{loop}{{ {who}doubt = false; {code} }}")

    def variable(self, of_type: str) -> str:
        """Declare a variable, one for each thread if in lock step, and return the code that names it."""
        name = self.fresh("v")
        self.lines.append(f"{of_type} {name}{'[kMostThreads]' if self.threads else ''};")
        return f"{name}[t]" if self.threads else name

    def in_each_thread(self, of_type: str, code: str) -> str:
        """Evaluate `code` in every active thread, and return the name of the array of results."""
        if self.threads is None:
            raise Unsupported("threads exchange values outside a kernel")
        held = self.variable(of_type)
        self.each(f"{held} = {code};")
        return held.removesuffix("[t]")

    @property
    def is_in_kernel(self) -> bool:
        """Whether the current statement is inside a kernel that runs in lock step."""
        return bool(self._positions)

    def for_all(self, body: Body) -> None:
        """Emit a uniform `body` once, for the first thread to run on behalf of all."""
        threads, self.threads = self.threads, None
        self.lines.append("{ actor.thread = 0;")
        body()
        self.lines.append("++actor.phase; }")
        self.threads = threads

    def once(self) -> str:
        """Return a guard that admits only the first thread along each axis that no enclosing loop binds."""
        unbound = (self._positions[axis] for axis in self._strides if axis not in self.bound_axes)
        return "".join(f"if (!({position})) " for position in unbound)

    def first_along(self, axes: list[str]) -> str:
        """Return code for the thread that is `t` with its indices on these axes set to zero."""
        if self.threads is None or not set(axes) <= self._strides.keys():
            raise Unsupported("it reduces over something other than the threads of a block")
        return "t" + "".join(f" - {self._positions[axis]} * {self._strides[axis]}" for axis in axes)

    @contextlib.contextmanager
    def only_if(self, condition: Callable[[], str]) -> Iterator[None]:
        with self._steered(condition) as test:
            self.lines.append(f"if ({self._narrow(test)}) {{")
            yield
            self.lines.append("}")

    def branch(self, condition: Callable[[], str], then: Body, otherwise: Body | None = None) -> None:
        with self._steered(condition) as test:
            taken = self.variable("bool")
            self.each(f"{taken} = {test};")
            for side, body in ((taken, then), (f"!{taken}", otherwise)):
                if body is not None:
                    with self.only_if(side.__str__):
                        body()

    def repeat_while(self, condition: Node, body: Body) -> None:
        """Emit a `while` loop. Inputs on which it exceeds the iteration limit are marked invalid."""
        turns, expressions = self.fresh("turns"), self.expressions
        self.lines.append(f"Whole {turns} = 0;")

        def goes_on() -> str:
            with expressions.sources() as sources:
                code = expressions.code(condition)
            site = expressions.site("requirement", "a `while` loop does not end", sources)
            return f"({code} && holds(++{turns} < kMostTurns, {site}) && {turns} < kMostTurns)"

        with self._repeated(goes_on):
            body()

    def loop(self, variable: Node, first: Node | None, extent: Node, axis: str | None, body: Body) -> None:
        expressions, around = self.expressions, self.bound_axes
        with expressions.sources() as sources:
            start = "0" if first is None else expressions.code(first)
            count = expressions.code(extent)
        index, end = self.variable(c_type(variable)), self.variable("Whole")
        position = self._positions.get(axis or "")
        self.each(f"{index} = steering({start}) + {position or 0}; {end} = {start} + steering({count});")
        expressions.variables[hash(variable)] = Variable(index, frozenset(sources))
        if axis is not None:
            self.bound_axes, self.axis_of[hash(variable)] = around | {axis}, axis

        def is_inside() -> str:
            return f"{expressions.code(variable)} < {end}"

        if position:
            with self.only_if(is_inside):
                body()
        elif axis in (*_BLOCK_AXES, *_THREAD_AXES) and axis not in around:
            outer, field = self.fresh("actor"), axis.partition("Idx")[0]
            self.lines.append(f"const Actor {outer} = actor;")
            self.lines.append("if (!actor.launch) actor.launch = ++launches;")
            with self._repeated(is_inside, f"++{index}"):
                self.lines.append(f"actor.{field} = {outer}.{field} + {index} * {_MIXERS[axis[-1]]}u;")
                self.lines += [] if around else [f"{name}.forget();" for name in self.on_chip]
                body()
            self.lines.append(f"actor = {outer};")
        else:
            with self._repeated(is_inside, f"++{index}"):
                body()
        self.bound_axes = around

    def kernel(self, root: Node, body: Body) -> None:
        """Emit the kernel at `root`: its blocks one after another, and their threads in lock step."""
        extents: dict[str, str] = {}
        for statement, _ in walk(root):
            if (axis := launched_axis(statement)) in (*_BLOCK_AXES, *_THREAD_AXES):
                extent = self.expressions.code(extent_of(statement))
                extents[axis] = f"greatest<Whole>({extents.get(axis, 0)}, {extent})"
        self.lines += ["{", "Whole threads = 1;", "actor.launch = ++launches;"]
        for axis in (axis for axis in _THREAD_AXES if axis in extents):
            self._strides[axis], count = self.fresh("stride"), self.fresh("count")
            self.lines.append(
                f"const Whole {self._strides[axis]} = threads, {count} = {extents[axis]}; threads *= {count};"
            )
            self._positions[axis] = f"int(t) / int({self._strides[axis]}) % int({count})"
        self.lines.append("if (threads > kMostThreads) notes.lost_control = 1, threads = 0;")
        self.lines.append("Threads all; for (int t = 0; t < threads; ++t) all.add(t);")
        for axis in (axis for axis in _BLOCK_AXES if axis in extents):
            self._positions[axis] = block = self.fresh("block")
            self.lines.append(f"for (Whole {block} = 0; {block} < {extents[axis]}; ++{block})")
        self.threads = "all"
        self.lines += ["{ ++actor.block;", *(f"{name}.forget();" for name in self.on_chip)]
        body()
        self.lines.append("} actor = {}; }")
        self.threads, self._positions, self._strides = None, {}, {}

    @contextlib.contextmanager
    def _steered(self, condition: Callable[[], str]) -> Iterator[str]:
        """Open a C++ scope that depends on the inputs behind `condition`, and yield the test's code."""
        expressions, around = self.expressions, (self.threads, self.expressions.steered_by)
        with expressions.sources() as sources:
            test = f"steering({condition()})"
        expressions.steered_by |= sources
        self.lines.append("{")
        yield test
        self.lines.append("}")
        self.threads, expressions.steered_by = around

    def _narrow(self, test: str) -> str:
        """Keep only the threads that pass the test active, and return code for whether any do."""
        if self.threads is None:
            return f"(doubt = false, {test})"
        name = self.fresh("active")
        self.lines.append(f"Threads {name};")
        self.each(f"if ({test}) {name}.add(t);")
        self.threads = name
        return f"{name}.count"

    @contextlib.contextmanager
    def _repeated(self, condition: Callable[[], str], advance: str = "") -> Iterator[None]:
        before = len(self.lines)
        with self._steered(condition) as test:
            if len(self.lines) > before + 1:
                raise Unsupported("the condition of a loop exchanges values between threads")
            goes_on = self.variable("bool")
            self.each(f"{goes_on} = true;")
            self.lines.append(f"for (;; {'' if self.threads else advance}) {{")
            self.lines.append(f"if (!{self._narrow(f'({goes_on} = {goes_on} && {test})')}) break;")
            yield
            if self.threads:
                self.each(f"{advance};")
            self.lines.append("}")
