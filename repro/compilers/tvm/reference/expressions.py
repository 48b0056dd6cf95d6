"""TIR expressions as C++ over numbers.h and memory.h."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from repro.compilers.tvm.ir.constants import Number, Unsupported
from repro.compilers.tvm.ir.nodes import (
    LOADS,
    VARIABLES,
    Node,
    dtype_of,
    is_whole_power,
    kind,
    loaded_buffer,
    op_name,
    storage_key,
)
from repro.model.tir_operators import BINARY_CALLS, BINARY_NODES, COMPARISONS

SiteKind = Literal["index", "load", "store", "branch", "requirement", "allocation"]
_LONGEST = 70  # characters of an expression
_FORMATS = ("float64", "float32", "bfloat16", "float16", "float8_e4m3fn", "float8_e5m2")
_INTEGERS = {"bool": "bool"} | {
    f"{prefix}{bits}": f"{sign} {name}"
    for prefix, sign in (("int", "signed"), ("uint", "unsigned"))
    for bits, name in ((8, "char"), (16, "short"), (32, "int"), (64, "long long"))
}
# C++ has Python's symbols for these, `and` and `or` among them, except for those in _PARTIAL.
_SYMBOLS = {name: each.symbol for name, each in BINARY_NODES.items() if each.symbol}
# The functions of numbers.h for integer operators that some operands leave undefined.
_PARTIAL = {"Div": "quotient", "Mod": "rest", "FloorDiv": "floor_quotient", "FloorMod": "floor_rest"}
_PARTIAL |= {"LShift": "shift_left", "RShift": "shift_right"}
_OF_REALS = {"Add": "add", "Sub": "subtract", "Mul": "multiply", "Div": "divide", "pow": "power"}
_OF_REALS |= {"whole_power": "whole_power"}
_AS_NODES = {name: each.node for name, each in BINARY_CALLS.items()} | {"bitwise_not": "BitwiseNot"}
_CHECKED = {"Add": "plus", "Sub": "minus", "Mul": "times"}
_TRANSPARENT = ("likely", "ignore_loop_partition", "tvm_thread_invariant")
# The lane that each shuffle reads from, in a group of `width` lanes.
_SHUFFLES = {
    "tvm_warp_shuffle": "by % width",
    "tvm_warp_shuffle_down": "lane + by < width ? lane + by : lane",
    "tvm_warp_shuffle_up": "lane >= by ? lane - by : lane",
    "tvm_warp_shuffle_xor": "(lane ^ by) < width ? lane ^ by : lane",
}
_STEPPED = ("floor", "ceil", "trunc", "nearbyint", "round")
# The relative and absolute error under --use_fast_math, at x: two to four times what CUDA's guide gives.
_PRECISE, _OF_ANGLE = ("0x1p-21", "0"), "0x1p-20 * (1 + size(a.value))"
_SMOOTH = {
    **dict.fromkeys(("exp", "exp2", "exp10", "sinh", "cosh"), ("0x1p-21 * (1 + size(x))", "0")),
    **dict.fromkeys(("log", "log2", "log10", "log1p"), ("0x1p-21", "0x1p-20")),
    **dict.fromkeys(("sqrt", "rsqrt", "erf", "asin", "acos", "atan"), _PRECISE),
    **dict.fromkeys(("asinh", "acosh", "atanh"), ("0x1p-20", "0x1p-20")),
    "tan": ("0", "0x1p-19 * (1 + size(x)) / __builtin_pow(__builtin_cos(x), 2)"),
    "tanh": ("0x1p-10", "0"),
    # It is computed as 1 / (1 + exp(-x)), which is zero once that overflows.
    "sigmoid": ("0x1p-21 * (1 + size(x)) + 8 * half_ulp<{format}>(1)", "2 / {format}::largest"),
}
# When these have no error. A sort takes loop extents from log2, and a double's root is correctly rounded.
_EXACT_WHERE = {"log2": "is_power_of_two(x)", "sqrt": "x >= 0 && {format}::precision == 53"}
_SPELLED_OUT = {
    "rsqrt": "1 / __builtin_sqrt(x)",
    "sigmoid": "1 / (1 + __builtin_exp(-x))",
    "round": "__builtin_nearbyint(x)",  # since 0.24, TVM takes a tie to the even number on every target
}


@dataclass(frozen=True, eq=False)
class Site:
    """A place in the translated function that a run reports on. Both sets hold positions of parameters."""

    kind: SiteKind
    subject: Node  # a buffer's name, a condition or a sentence
    sources: frozenset[int] = frozenset()  # whose data its own value is computed from
    steered_by: frozenset[int] = frozenset()  # whose data decides whether it is reached
    axis: int = 0
    writes: bool = False

    @property
    def text(self) -> str:
        """Its subject in words. This is computed on demand, since TVM is slow to print an expression."""
        text = " ".join(str(self.subject).split()) or "an unnamed buffer"
        return text if len(text) <= _LONGEST or isinstance(self.subject, str) else f"{text[:_LONGEST]}…"

    @property
    def suspects(self) -> frozenset[int]:
        """The parameters whose values to change if a run goes wrong here."""
        return self.sources or self.steered_by


@dataclass(eq=False)
class Storage:
    """One allocation or parameter. `sources` are the positions of the parameters whose data can reach it."""

    name: str
    is_private: bool = False
    sources: set[int] = field(default_factory=set)
    is_read: bool = False
    is_scattered: bool = False  # data decides whether, or where, it is written


@dataclass(frozen=True)
class View:
    """A buffer in a storage. Its offset, extents and strides are code, in elements."""

    storage: Storage
    shape: list[str]
    strides: list[str]
    offset: str = "0"


@dataclass(frozen=True)
class Variable:
    code: str
    sources: frozenset[int] = frozenset()


def is_real(node: Node) -> bool:
    return c_type(node) == "Real"


def c_type(node: Node) -> str:
    dtype = dtype_of(node)
    if dtype not in (*_FORMATS, *_INTEGERS):
        raise Unsupported(f"it uses the type {dtype}")
    return _INTEGERS.get(dtype, "Real")


class CppExpressions:
    """Translates expressions to C++, and tracks which parameters' data reaches each index.

    It raises Unsupported for what it cannot translate. In the code, `t` is the running thread.
    `in_each_thread` is `Control.in_each_thread`, which warp shuffles need.
    """

    def __init__(self, in_each_thread: Callable[[str, str], str]) -> None:
        self.variables: dict[int, Variable] = {}
        self.views: dict[int, View] = {}
        self.sites = [Site("requirement", "")]  # numbered from 1
        self.steered_by: frozenset[int] = frozenset()  # the sources of the conditions around the statement
        self._in_each_thread = in_each_thread
        self._sources: set[int] = set()

    @contextmanager
    def sources(self) -> Iterator[set[int]]:
        """Collects the parameters whose data reaches what is translated inside."""
        outer, self._sources = self._sources, set()
        yield self._sources
        outer |= self._sources
        self._sources = outer

    def site(self, of_kind: SiteKind, subject: Node, sources: Iterable[int] = (), **more: Any) -> int:
        self.sites.append(Site(of_kind, subject, frozenset(sources), self.steered_by, **more))
        return len(self.sites) - 1

    def condition(self, node: Node) -> str:
        """Return the condition's code, which records branch coverage if it depends on data."""
        with self.sources() as sources:
            code = self.code(node)
        return f"went({code}, {self.site('branch', node, sources)})" if sources else code

    def code(self, node: Node) -> str:
        name = kind(node)
        if name in VARIABLES:
            if hash(node) not in self.variables:
                raise Unsupported(f"nothing defines {node.name}")
            self._sources |= self.variables[hash(node)].sources
            return self.variables[hash(node)].code
        if name in LOADS:
            return self._load(node)
        match name:
            case "IntImm" | "FloatImm":
                return literal(node, node.value)
            case "Cast":
                return self._cast(node, node.value)
            case "Select":
                return self._choice(node.condition, node.true_value, node.false_value)
            case "Let":
                with self.sources() as sources:
                    value = self.code(node.value)
                self.variables[hash(node.var)] = Variable(f"({value})", frozenset(sources))
                return self.code(node.body)
            case "Call":
                return self._call(node, op_name(node) or "a function", list(node.args))
        if not hasattr(node, "a"):
            raise Unsupported(f"it holds a {name}")
        return self._operation(node, name, [node.a, node.b] if hasattr(node, "b") else [node.a])

    def view(self, buffer: Node) -> View:
        found = self.views.get(hash(buffer)) or self.views.get(storage_key(buffer))
        if found is None:
            raise Unsupported(f"nothing allocates {buffer.name}")
        return found

    def place(self, buffer: Node, indices: list[Node], writes: bool = False) -> tuple[str, int]:
        """Return code for an element's offset, and the access's site, negated as races.h describes."""
        view = self.view(buffer)
        terms = [view.offset]
        with self.sources() as of_all:
            for axis, index in enumerate(indices):
                with self.sources() as sources:
                    code = self.code(index)
                site = self.site("index", buffer.name, sources, axis=axis, writes=writes)
                by_data = int(bool(sources or self.steered_by))
                terms.append(f"along({code}, {view.shape[axis]}, {site}, {by_data}) * {view.strides[axis]}")
        site = self.site("store" if writes else "load", buffer.name, of_all)
        return " + ".join(terms), -site if of_all or self.steered_by else site

    def _load(self, node: Node) -> str:
        storage = self.view(buffer := loaded_buffer(node)).storage
        self._sources |= storage.sources
        storage.is_read = True
        place, site = self.place(buffer, node.indices)
        return f"from_cell<{c_type(node)}>({storage.name}.load({place}, t, {site}))"

    def _operation(self, node: Node, name: str, operands: list[Node]) -> str:
        with self.sources() as sources:
            codes, result = list(map(self.code, operands[:-1])), c_type(node)
            with self.sources() as of_last:
                codes.append(self.code(operands[-1]))
        if name in ("Min", "Max"):
            codes += [str(self.site("branch", node, sources))] if sources else []
            return f"{'least' if name == 'Min' else 'greatest'}({', '.join(codes)})"
        if name in ("EQ", "NE") and is_real(operands[0]):
            return f"{'!' * (name == 'NE')}equals({', '.join(codes)})"
        if name in COMPARISONS:
            a, b = (f"order({', '.join(codes)})", "0") if is_real(operands[0]) else codes
            return f"({a} {_SYMBOLS[name]} {b})"
        if result == "Real":
            return _of_reals(name, dtype_of(node), codes)
        if name in ("Not", "BitwiseNot"):
            return f"({result})({'!' if result == 'bool' else '~'}{codes[0]})"
        if sources and name in _CHECKED and dtype_of(node) in ("int32", "int64"):
            return f"{_CHECKED[name]}<{result}>({', '.join(codes)})"
        if name in _PARTIAL:
            words = "a shift is out of range" if "Shift" in name else "an integer is divided by zero"
            site = self.site("requirement", words, of_last)
            return f"{_PARTIAL[name]}<{result}>({', '.join(codes)}, {site})"
        if name not in _SYMBOLS:
            raise Unsupported(f"it holds a {name}")
        return f"({result})({codes[0]} {_SYMBOLS[name]} {codes[1]})"

    def _cast(self, node: Node, value: Node) -> str:
        code, result = self.code(value), c_type(node)
        if result == "Real":
            return f"convert<{dtype_of(node)}>({code if is_real(value) else f'exactly({code})'})"
        if not is_real(value):
            return f"({result})({code})"
        return f"!equals({code}, exactly(0))" if result == "bool" else f"to_integer<{result}>({code})"

    def _choice(self, condition: Node, then: Node, otherwise: Node) -> str:
        with self.sources() as sources:
            test = self.condition(condition)
        outer, self.steered_by = self.steered_by, self.steered_by | sources
        code = f"({test} ? {self.code(then)} : {self.code(otherwise)})"
        self.steered_by = outer
        return code

    def _call(self, node: Node, name: str, arguments: list[Node]) -> str:
        if name in _AS_NODES:
            return self._operation(node, _AS_NODES[name], arguments)
        if name == "if_then_else":
            return self._choice(*arguments)
        if name in _TRANSPARENT:
            return self.code(arguments[0])
        if name in _SHUFFLES:
            _, value, by, width = map(self.code, arguments[:4])
            held = self._in_each_thread(c_type(node), value)
            lane = f"int width = {width}, lane = t % width, by = {by};"
            return f"[&] {{ {lane} return {held}[t - lane + ({_SHUFFLES[name]})]; }}()"
        if name == "isnan":
            return f"__builtin_isnan(certain({self.code(arguments[0])}))"
        if name == "popcount" and dtype_of(node).startswith("uint"):
            return f"({c_type(node)})__builtin_popcountll({self.code(arguments[0])})"
        if name not in (*_STEPPED, *_SMOOTH, "sin", "cos", "fabs", "fma", "fmod", "pow") or not is_real(node):
            raise Unsupported(f"it calls {name}")
        name = "whole_power" if is_whole_power(node) else name
        return _of_reals(name, dtype_of(node), list(map(self.code, arguments)))


def literal(typed: Node, value: Number) -> str:
    if not is_real(typed):
        return f"({c_type(typed)}){int(value) % (1 << 64)}ull"
    if math.isnan(value):
        return "unknown()"
    number = float(value).hex() if math.isfinite(value) else "-" * (value < 0) + "kInfinity"
    return f"constant<{dtype_of(typed)}>({number})"


def _of_reals(name: str, dtype: str, codes: list[str]) -> str:
    function = f"[](double x) {{ return {_SPELLED_OUT.get(name, f'__builtin_{name}(x)')}; }}"
    if name in _OF_REALS:
        return f"{_OF_REALS[name]}<{dtype}>({', '.join(codes)})"
    if name in _STEPPED:
        return f"stepped({function}, {codes[0]})"
    if name in ("sin", "cos"):
        return f"[](Real a) {{ return periodic<{dtype}>({function}, a, {_OF_ANGLE}); }}({codes[0]})"
    if name in _SMOOTH:
        errors = ", ".join((*_SMOOTH[name], _EXACT_WHERE.get(name, "false"))).format(format=dtype)
        body = f"double x = a.value; return smooth<{dtype}>({function}, a, {errors});"
        return f"[](Real a) {{ {body} }}({codes[0]})"
    if name == "fabs":
        return f"absolute({codes[0]})"
    if name == "fma":
        return _of_reals("Add", dtype, [_of_reals("Mul", dtype, codes[:2]), codes[2]])
    if name not in ("FloorDiv", "FloorMod", "Mod", "fmod"):
        raise Unsupported(f"it applies {name} to floats")
    whole = _of_reals("floor" if "Floor" in name else "trunc", dtype, [_of_reals("Div", dtype, codes)])
    if name == "FloorDiv":
        return whole
    return _of_reals("Sub", dtype, [codes[0], _of_reals("Mul", dtype, [whole, codes[1]])])
