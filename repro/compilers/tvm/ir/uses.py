"""A static data-flow analysis of how a function uses each parameter. It guides the choice of inputs."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from tvm_ffi import structural_equal

from repro.compilers.tvm.ir.constants import Number, Unsupported, value_at, value_of
from repro.compilers.tvm.ir.nodes import (
    LOADS,
    VARIABLES,
    Node,
    buffers_of,
    buffers_read,
    children,
    is_whole_power,
    kind,
    launched_axis,
    loaded_buffer,
    op_name,
    operands,
    region_buffer,
    storage_key,
    subexpressions,
    viewed_buffer,
)
from repro.model.tir_operators import COMPARISONS

Key = int | str  # a buffer's position among the buffers, or the name of a scalar or a size
# The factors by which a value was divided (1) or multiplied (-1). None if it no longer scales the result.
Scale = tuple[tuple[Node, int], ...] | None
Flow = dict[Key, Scale]
_KEEP_THE_SCALE = ("Add", "Sub", "Cast", "Min", "Max", "likely", "tvm_thread_invariant")
_SHIFTS = ("LShift", "RShift", "shift_left", "shift_right")
_DIVISIONS = ("Div", "FloorDiv", "Mod", "FloorMod")
_BITWISE = ("BitwiseAnd", "BitwiseOr", "BitwiseXor", "bitwise_and", "bitwise_or", "bitwise_xor", "popcount")
_NEED_POSITIVES = ("sqrt", "rsqrt", "log", "log2", "log10", "log1p", "pow")
_STEPPED = ("floor", "ceil", "trunc", "nearbyint", "round", "fabs")


@dataclass
class Use:
    """How a function uses the values of one parameter or size."""

    axes: list[tuple[Node, Scale]] = field(default_factory=list)  # the extents that it is an index along
    constants: set[Number] = field(default_factory=set)  # that it is compared with
    places_stores: bool = False  # it reaches the index of a store
    places_updates: bool = False  # and of one that reads the element that it writes
    bounds_loops: bool = False
    is_whole_index: bool = False  # some index is nothing but this value
    meets_positions: bool = False  # it is compared with something that is neither a constant nor data
    has_corners: bool = False  # it reaches a comparison, an extreme or a rounding
    is_tested_for_nan: bool = False  # or for an infinity
    is_divisor: bool = False  # or the width of a shift
    is_packed: bool = False  # its bits are taken apart
    is_read_in_pairs: bool = False  # at i and at i + 1
    is_under_root: bool = False  # or under a logarithm
    is_summed: bool = False  # or reduced in any other way
    is_ranked: bool = False  # a reduction picks the greatest or the least of it

    @property
    def steers(self) -> bool:
        """Whether it reaches an index or a loop bound, so that some values lead out of bounds."""
        return bool(self.axes) or self.bounds_loops

    @property
    def is_offsets(self) -> bool:
        """Whether adjacent elements delimit a run, as in the `indptr` of a ragged array."""
        return self.is_read_in_pairs and self.steers

    def bound(self, sizes: Mapping[str, Number]) -> int | None:
        """Return the least value that would be out of bounds on some axis, if it alone were the index."""
        bounds = []
        for extent, scale in self.axes:
            with contextlib.suppress(Unsupported, ZeroDivisionError):
                bound = Fraction(value_at(extent, sizes))
                for factor, power in scale or ():
                    bound *= abs(Fraction(value_at(factor, sizes))) ** power
                bounds += [max(int(bound), 1)] * (scale is not None)
        return min(bounds, default=None)


class Uses:
    """The analysis of one function. `of` has each Use, and `mentioned` the free names in the body."""

    def __init__(self, function: Node) -> None:
        self.of: defaultdict[Key, Use] = defaultdict(Use)
        self.mentioned: set[str] = set()
        self.small_constants: set[float] = set()  # such as the epsilon of a norm
        self._flows: dict[int, Flow] = {}  # by variable, and by storage
        self._storages: dict[int, int] = {}  # by view
        self._last: dict[int, Node] = {}  # each variable's value in the last iteration
        self._accesses: list[tuple[Node, Node]] = []  # extents, with indices that no data reaches
        self._loaded: defaultdict[int, list[Node]] = defaultdict(list)  # indices, by storage
        self._positions: dict[int, int] = {}
        for position, buffer in enumerate(buffers_of(function)):
            self._flows[storage_key(buffer)] = {position: ()}
            self._positions[storage_key(buffer)] = position
        self._statement(function.body)

    def least_extent(self, name: str, sizes: Mapping[str, Number]) -> int | None:
        """Return the least value of size `name` that keeps in bounds the accesses that ignore it, if any."""

        def last(variable: Node) -> Number:
            known = self._last.get(hash(variable))
            return value_at(variable, sizes) if known is None else value_of(known, last)

        needed = []
        for extent, index in self._accesses:
            is_fixed = name not in self.mentioned or kind(index) == "IntImm"
            if kind(extent) in VARIABLES and str(extent.name) == name and is_fixed:
                with contextlib.suppress(Unsupported):
                    needed.append(int(value_of(index, last)) + 1)
        return max(needed, default=None)

    def _statement(self, node: Node) -> None:
        match kind(node):
            case "For":
                self._loop(node.loop_var, node.min, node.extent)
            case "AttrStmt" if launched_axis(node):
                self._loop(node.node.var, node.value - node.value, node.value)
            case "While":
                for use in self._uses(self._flow(node.condition)):
                    use.bounds_loops = True
            case "IfThenElse":
                self._flow(node.condition)
            case "SBlockRealize":
                self._flow(node.predicate)
                for axis, value in zip(node.block.iter_vars, node.iter_values, strict=True):
                    self._bind(axis.var, value)
                for view in node.block.match_buffers:
                    self._storages[storage_key(view.buffer)] = self._storage(region_buffer(view.source))
            case "DeclBuffer":
                self._storages[storage_key(node.buffer)] = self._storage(viewed_buffer(node))
            case "Bind":
                self._bind(node.var, node.value)
            case "Evaluate":
                self._flow(node.value)
            case "BufferStore":
                self._store(node)
        for child in children(node):
            self._statement(child)

    def _loop(self, variable: Node, first: Node, extent: Node) -> None:
        for use in self._uses(self._flow(first) | self._flow(extent)):
            use.bounds_loops = True
        self._last[hash(variable)], self._flows[hash(variable)] = first + extent - 1, {}

    def _bind(self, variable: Node, value: Node) -> None:
        self._flows[hash(variable)], self._last[hash(variable)] = self._flow(value), value

    def _store(self, node: Node) -> None:
        storage, flow = self._storage(node.buffer), self._flow(node.value)
        for use in self._uses(self._access(node.buffer, node.indices)):
            use.places_stores = True
            use.places_updates |= any(structural_equal(node.indices, at) for at in self._loaded[storage])
        if storage in map(self._storage, buffers_read(node.value)):
            for use in self._uses(flow):
                use.is_summed = True
                use.is_ranked |= kind(node.value) in ("Min", "Max", "Select")
        self._flows[storage] = _merged(self._flows.get(storage, {}), flow)

    def _access(self, buffer: Node, indices: list[Node]) -> Flow:
        found: Flow = {}
        for extent, index in zip(buffer.shape, indices, strict=False):
            flow = self._flow(index)
            for key, scale in flow.items():
                self.of[key].axes.append((extent, scale))
                self.of[key].is_whole_index |= kind(index) in VARIABLES and str(index.name) == key
            if not _has_data(flow):
                self._accesses.append((extent, index))
            found |= flow
        return found

    def _load(self, node: Node) -> Flow:
        storage = self._storage(buffer := loaded_buffer(node))
        self._access(buffer, list(node.indices))
        self._loaded[storage].append(node.indices)
        is_indexed_parameter = storage in self._positions and len(node.indices)
        if is_indexed_parameter and kind(last := node.indices[-1]) in ("Add", "Sub"):
            self.of[self._positions[storage]].is_read_in_pairs |= _constant(last.b) == 1
        return self._flows.get(storage, {})

    def _flow(self, node: Node) -> Flow:
        """Return the parameters whose values reach the expression, other than through the index of a load."""
        name = op_name(node) or kind(node)
        if name in VARIABLES:
            if hash(node) in self._flows:
                return self._flows[hash(node)]
            self.mentioned.add(str(node.name))
            return {str(node.name): ()}
        if name in LOADS:
            return self._load(node)
        if name == "Let":
            self._bind(node.var, node.value)
            return self._flow(node.body)
        if name == "FloatImm" and 0 < abs(node.value) < 1 / 256:
            self.small_constants.add(abs(node.value))
        nodes = operands(node)
        flows = list(map(self._flow, nodes))
        self._note("whole_power" if is_whole_power(node) else name, nodes, flows)
        if name in ("Select", "if_then_else"):
            return _merged(*flows[1:])
        if name in _KEEP_THE_SCALE:
            return _merged(*flows)
        if name == "Mul":
            return _merged(_scaled(flows[0], nodes[1], -1), _scaled(flows[1], nodes[0], -1))
        if name in ("Div", "FloorDiv"):
            return _merged(_scaled(flows[0], nodes[1], 1), dict.fromkeys(flows[1]))
        return dict.fromkeys(_merged(*flows))

    def _note(self, name: str, nodes: list[Node], flows: list[Flow]) -> None:
        for at, flow in enumerate(flows):
            for use in self._uses(flow):
                if name in (*COMPARISONS, "Min", "Max"):
                    constant = _constant(nodes[1 - at])
                    use.constants |= set() if constant is None else {constant}
                    use.meets_positions |= constant is None and not _has_data(flows[1 - at])
                use.has_corners |= name in (*COMPARISONS, "Min", "Max", *_STEPPED, *_DIVISIONS[1:])
                use.is_tested_for_nan |= _tests_for_nan(name, nodes)
                use.is_divisor |= at == 1 and name in (*_SHIFTS, *_DIVISIONS)
                use.is_packed |= name in _BITWISE
                use.is_under_root |= at == 0 and name in _NEED_POSITIVES

    def _storage(self, buffer: Node) -> int:
        return self._storages.get(storage_key(buffer), storage_key(buffer))

    def _uses(self, flow: Flow) -> Iterator[Use]:
        return (self.of[key] for key in flow)


def _has_data(flow: Flow) -> bool:
    return any(isinstance(key, int) for key in flow)


def _constant(node: Node) -> Number | None:
    with contextlib.suppress(Unsupported):
        if not any(kind(each) in (*VARIABLES, *LOADS) for each in subexpressions(node)):
            return value_at(node, {})
    return None


def _tests_for_nan(name: str, nodes: list[Node]) -> bool:
    """Whether the operation is `isnan`, `x != x`, or a comparison with infinity, as TVM writes `isinf`."""
    if name not in COMPARISONS:
        return name == "isnan"
    has_infinity = any(kind(each) == "FloatImm" and math.isinf(each.value) for each in nodes)
    return has_infinity or (name in ("EQ", "NE") and structural_equal(*nodes))


def _scaled(flow: Flow, factor: Node, power: int) -> Flow:
    return {key: None if scale is None else (*scale, (factor, power)) for key, scale in flow.items()}


def _merged(*flows: Flow) -> Flow:
    merged: Flow = {}
    for flow in flows:
        merged |= {key: scale for key, scale in flow.items() if merged.get(key) is None}
    return merged
