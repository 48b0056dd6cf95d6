"""TIR expressions as Python code. A vector becomes one piece of code for each lane."""

import re
from dataclasses import replace

from repro.compilers.tvm.evaluator.arithmetic import FUNCTIONS
from repro.compilers.tvm.evaluator.footprint import Bound
from repro.compilers.tvm.evaluator.machine import Undecided
from repro.compilers.tvm.evaluator.scope import Dtype, Pointer, Scope
from repro.compilers.tvm.ir.nodes import LOADS, VARIABLES, Node, kind, loaded_buffer, op_name
from repro.model.tir_operators import BINARY_CALLS, BINARY_NODES, BinaryOperator

# The functions of arithmetic.py for the operators that Python has no symbol for.
_CALLED = {"Min": "least", "Max": "greatest", "Div": "truncdiv", "Mod": "truncmod"}
_SHUFFLE = re.compile(r"(?:tvm_warp_shuffle|__shfl)_?(down|up|xor|)(?:_?sync)?")
_CUDA_NAME = re.compile(r"(?:__|h)?(\w+?)f?")  # __expf and hexp are exp


class Expressions:
    """Translates expressions, loads and stores. What it does not know becomes code that raises Undecided."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def scalar(self, node: Node) -> str:
        return self.lanes(node)[0]

    def lanes(self, node: Node) -> list[str]:
        name = kind(node)
        if name == "IntImm":
            return [repr(int(node.value))]
        if name in VARIABLES:
            meaning = self._scope.meaning(node)
            return meaning if isinstance(meaning, list) else [self.unknown("an address as a number")]
        if name in BINARY_NODES:
            return self._binary(BINARY_NODES[name], node, node.a, node.b)
        match name:
            case "FloatImm":
                return [self._scope.constant(float(node.value))]
            case "BufferLoad" | "TensorLoad":
                return self._load(node)
            case "Cast":
                return [self._as(Dtype.of(node), lane) for lane in self.lanes(node.value)]
            case "Not":
                return [f"(not {lane})" for lane in self.lanes(node.a)]
            case "BitwiseNot":
                return self._inverted(node, node.a)
            case "Select":
                return self._choice(node.condition, node.true_value, node.false_value)
            case "Ramp":
                base, stride = self.scalar(node.base), self.scalar(node.stride)
                return [f"({base}+{lane}*{stride})" for lane in range(Dtype.of(node).lanes)]
            case "Broadcast":
                return self.lanes(node.value) * Dtype.of(node).lanes
            case "Shuffle":
                joined = [lane for vector in node.vectors for lane in self.lanes(vector)]
                return [joined[int(index)] for index in node.indices]
            case "Let":
                with self._scope.nested():
                    self._scope.define(node.var, self.lanes(node.value))
                    return self.lanes(node.body)
            case "Call":
                return self._call(node)
        return [self.unknown(f"a {name}")]

    def unknown(self, what: str) -> str:
        return f"refuse({self._scope.constant(Undecided(f'the evaluator does not know {what}'))})"

    def pointer(self, node: Node) -> Pointer | None:
        """Return the address that the expression denotes, or None if it is not an address."""
        if kind(node) == "Var":
            meaning = self._scope.meaning(node)
            return meaning if isinstance(meaning, Pointer) else None
        if op_name(node) == "buffer_data":
            found = self._scope.pointer_to(node.args[0])
            return replace(found, width=Dtype.of(node.args[0]).width)
        if op_name(node) == "address_of" and kind(node.args[0]) in LOADS:
            return self.element(loaded_buffer(node.args[0]), list(node.args[0].indices))
        if op_name(node) == "tvm_access_ptr" and (base := self.pointer(node.args[1])):
            dtype = Dtype.of(node.args[0])
            offset = f"{base.offset}+{self.scalar(node.args[2])}*{dtype.width * dtype.lanes}"
            return Pointer(base.storage, dtype.width, f"({offset})")
        return None

    def element(self, buffer: Node, indices: list[Node]) -> Pointer:
        """Return an element's address, with the strides of its buffer."""
        base, dtype = self._scope.pointer_to(buffer), Dtype.of(buffer)
        strides = base.strides or tuple(self.strides(buffer)[1:])
        terms = (f"{self.scalar(index)}*({stride})" for index, stride in zip(indices, strides, strict=True))
        offset = f"({base.offset}+({'+'.join(terms) or 0})*{dtype.width * dtype.lanes})"
        return Pointer(base.storage, dtype.width, offset, strides)

    def store(self, buffer: Node, indices: list[Node], values: list[str], is_async: bool) -> list[str]:
        pointer, site = self._scope.pointer_to(buffer), self._scope.site(buffer, indices, writes=True)
        lines = [f"value{lane} = {value}" for lane, value in enumerate(values)]
        for lane, (inside, at, otherwise) in enumerate(self._places(pointer, buffer, indices, site, True)):
            write = self.write(pointer, at, Dtype.of(buffer).width, f"value{lane}", site, is_async)
            lines += [f"if {inside}: {write}", f"else: {otherwise}"]
        return lines

    def read(self, pointer: Pointer, at: str, width: int, site: str) -> str:
        storage = pointer.storage
        storage.widths.add(width)
        self._scope.footprint.touch(storage, False, at)
        call = f"load({at}, {width}, {site})" if storage.is_watched else f"get({at}, UNSET)"
        return f"{storage.name}.{call}"

    def write(self, pointer: Pointer, at: str, width: int, value: str, site: str, is_async: bool) -> str:
        storage = pointer.storage
        storage.widths.add(width)
        self._scope.footprint.touch(storage, True, at)
        if storage.is_watched:
            return f"{storage.name}.store({at}, {width}, {value}, {site}, {is_async})"
        return f"{storage.name}[{at}] = {value}"

    def strides(self, buffer: Node) -> list[str]:
        """Return code for the strides in elements, preceded by the size of the whole buffer."""
        shape, strides = (list(map(self.scalar, row)) for row in (buffer.shape, buffer.strides))
        if strides and len(strides) == len(shape):  # cache_index gives a table of any rank one stride
            return [f"{shape[0]}*{strides[0]}", *strides]
        return ["*".join(["1", *shape[axis:]]) for axis in range(len(shape) + 1)]

    def _load(self, node: Node) -> list[str]:
        buffer, indices = loaded_buffer(node), list(node.indices)
        pointer, site = self._scope.pointer_to(buffer), self._scope.site(buffer, indices, writes=False)
        return [
            f"({self.read(pointer, at, Dtype.of(buffer).width, site)} if {inside} else {otherwise})"
            for inside, at, otherwise in self._places(pointer, buffer, indices, site, False)
        ]

    def _places(
        self, pointer: Pointer, buffer: Node, indices: list[Node], site: str, writes: bool
    ) -> list[tuple[str, str, str]]:
        """Return code for each lane: its bounds check, its byte offset, and what to do if the check fails."""
        dtype, footprint = Dtype.of(buffer), self._scope.footprint
        size = dtype.width * dtype.lanes
        strides = list(pointer.strides or self.strides(buffer)[1:])
        self._scope.indexed_by_element.add(pointer.storage)
        shape = list(map(self.scalar, buffer.shape))
        if strides == ["1"]:  # a flat view's shape goes stale when allocations are merged
            shape = [f"({pointer.storage.size}-{pointer.offset})//{size}"]
        *outer, last = [self.lanes(index) for index in indices] or [["0"]]
        places = []
        for final in last:
            codes = [*(row[0] for row in outer), final][: len(indices)]
            names = [self._scope.named("i", code) for code in codes]
            rows = list(zip(names, codes, shape, strides, strict=False))
            footprint.bounds += [Bound(code, extent, writes, footprint.place) for _, code, extent, _ in rows]
            inside = "&".join(f"(0 <= ({name} := {code}) < {extent})" for name, code, extent, _ in rows)
            terms = [f"{name}*({stride}*{size})" for name, _, _, stride in rows]
            otherwise = f"outside({site}, [{', '.join(names)}], [{', '.join(shape)}])"
            for lane in range(dtype.lanes):
                offsets = [term for term in (pointer.offset, str(lane * dtype.width)) if term != "0"]
                places.append((inside or "True", "+".join(terms + offsets) or "0", otherwise))
        return places

    def _binary(self, operator: BinaryOperator, node: Node, a: Node, b: Node) -> list[str]:
        name = operator.node
        if name not in ("LShift", "RShift"):
            self._scope.operand_pairs.append((a, b))
        if operator.symbol:
            form = f"({{}} {operator.symbol} {{}})"
        else:
            form = f"{'divide' if name == 'Div' and Dtype.of(node).is_float else _CALLED[name]}({{}}, {{}})"
        codes = [form.format(*pair) for pair in zip(self.lanes(a), self.lanes(b), strict=True)]
        return self._wrapped(node, codes) if name in ("Add", "Sub", "Mul", "LShift") else codes

    def _inverted(self, node: Node, operand: Node) -> list[str]:
        form = "(not {})" if Dtype.of(node).family == "bool" else "(~{})"
        return self._wrapped(node, [form.format(lane) for lane in self.lanes(operand)])

    def _wrapped(self, node: Node, codes: list[str]) -> list[str]:
        dtype = Dtype.of(node)
        wraps = dtype.bits < 32 or dtype.family == "uint" or self._scope.wraps
        return [self._as(dtype, code) for code in codes] if wraps else codes

    def _as(self, dtype: Dtype, code: str) -> str:
        if dtype.is_float:
            return code
        if dtype.family == "bool":
            return f"bool({code})"
        return f"wrap({code}, {0 if dtype.family == 'uint' else -(1 << dtype.bits - 1)}, {1 << dtype.bits})"

    def _choice(self, condition: Node, then: Node, otherwise: Node) -> list[str]:
        """Return code that evaluates only the chosen side, as TVM's own code for a scalar does."""
        tests, footprint = self.lanes(condition), self._scope.footprint
        with footprint.inside(guard=tests[0]):
            yes = self.lanes(then)
        with footprint.inside(guard=f"not {tests[0]}"):
            no = self.lanes(otherwise)
        return [f"({a} if {test} else {b})" for test, a, b in zip(tests * len(yes), yes, no, strict=False)]

    def _call(self, node: Node) -> list[str]:
        name, arguments = op_name(node) or "a function", list(node.args)
        self._scope.calls.add(name)
        if name == "call_pure_extern":
            name = str(arguments.pop(0).value)
        if name in BINARY_CALLS:
            return self._binary(BINARY_CALLS[name], node, *arguments)
        if name == "bitwise_not":  # a call up to TVM 0.26
            return self._inverted(node, *arguments)
        if name == "if_then_else":
            return self._choice(*arguments)
        if name in ("likely", "ignore_loop_partition", "tvm_thread_invariant"):
            return self.lanes(arguments[0])
        if name.endswith("activemask"):
            return ["-1"]
        if (shuffle := _SHUFFLE.fullmatch(name)) and self._scope.in_kernel:
            value, operand, width = map(self.scalar, arguments[1:4])
            offer = f"({value}, shuffle_source(thread, {shuffle[1]!r}, {operand}, {width}))"
            return [self._scope.meet(self._scope.fresh(""), "Block.shuffle", offer)]
        plain = _CUDA_NAME.fullmatch(name)
        if function := FUNCTIONS.get(name) or (plain and FUNCTIONS.get(plain[1])):
            rows = zip(*map(self.lanes, arguments), strict=True)
            return [f"{self._scope.constant(function)}({', '.join(row)})" for row in rows]
        for argument in arguments:  # it cannot be run, but an undefined variable in it is still noted
            self.lanes(argument)
        return [self.unknown(name)] * Dtype.of(node).lanes
