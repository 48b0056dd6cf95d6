"""Reading which TIR functions a lowered Relax function calls, on which tensors, as Relax's VM would."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from repro.compilers.tvm.graph.relax_functions import bindings_of, type_of
from repro.compilers.tvm.ir.constants import Number, Unsupported, value_at
from repro.compilers.tvm.ir.nodes import VARIABLES, Node, kind, op_name, parameter_buffers
from repro.model.arrays import Array


@dataclass(eq=False)
class Memory:
    """One allocation. Each tensor has its own, although Relax's planner lets some share theirs."""

    dtype: str
    shape: list[int]
    constant: Array | None = None


@dataclass(frozen=True)
class View:
    memory: Memory
    shape: list[int]


@dataclass(frozen=True)
class Call:
    function: str
    arguments: list[View | Number]
    sizes: dict[str, Number]  # of the function's own variables


class ShapeMismatch(Exception):
    """A function is passed a tensor that its parameter does not admit, at which TVM's runtime raises."""


class GraphCalls:
    """The `calls` of a module's `main` at these sizes, with its `parameters` and `results`.

    The module is as CallTIRRewrite leaves it. What only the VM can do raises Unsupported.
    """

    def __init__(self, module: Node, sizes: Mapping[str, Number]) -> None:
        self.module, self._sizes, main = module, sizes, module["main"]
        self.calls: list[Call] = []
        self.parameters = [self._allocated(each) for each in main.params]
        # TVM's nodes hash by identity, and `==` on them builds an expression.
        self._values: dict[int, Any] = {}
        returned = self._run(main, self.parameters)
        self.results: list[View] = returned if isinstance(returned, list) else [returned]
        if not all(isinstance(each, View) for each in self.results):
            raise Unsupported("an operation's result is not one tensor")

    def _run(self, function: Node, arguments: list[Any]) -> Any:
        self._values |= dict(zip(map(hash, function.params), arguments, strict=True))
        for binding in bindings_of(function):
            if kind(binding) != "VarBinding":
                raise Unsupported("a tensor's shape depends on the data")
            self._values[hash(binding.var)] = self._value(binding.value, binding.var)
        return self._value(function.body.body)

    def _value(self, expression: Node, variable: Node = None) -> Any:
        name = kind(expression)
        if hash(expression) in self._values:
            return self._values[hash(expression)]
        if name in ("Tuple", "ShapeExpr"):
            return list(map(self._value, expression.fields if name == "Tuple" else expression.values))
        if name == "TupleGetItem":
            return self._value(expression.tuple_value)[expression.index]
        if name in ("Constant", "GenericConst"):  # up to 0.26, and from 0.27
            array = (expression.data if name == "Constant" else expression.value).numpy()
            shape = list(array.shape)
            return View(Memory(str(type_of(expression).dtype), shape, array), shape)
        if name == "Call" and variable is not None:
            return self._result_of(expression, variable)
        return value_at(expression.value if name == "PrimValue" else expression, self._sizes)

    def _result_of(self, call: Node, variable: Node) -> Any:
        if kind(call.op) == "GlobalVar" and kind(self.module[call.op]) != "PrimFunc":  # without FuseTIR
            return self._run(self.module[call.op], list(map(self._value, call.args)))
        if kind(call.op) == "GlobalVar":
            self._call(call.op, list(map(self._value, call.args)))
        elif op_name(call) == "call_tir_dyn":  # up to 0.25
            *tensors, scalars = self._value(call.args[1])
            self._call(call.args[0], [*tensors, *scalars])
        elif op_name(call) == "alloc_tensor":
            return self._allocated(variable)
        elif op_name(call) == "reshape" or getattr(call.op, "global_symbol", "") == "vm.builtin.reshape":
            return View(self._value(call.args[0]).memory, self._shape(variable))
        else:
            callee = getattr(call.op, "global_symbol", None) or op_name(call)
            raise Unsupported(f"the graph calls {callee}, which is no kernel of TVM's making")
        return None

    def _allocated(self, variable: Node) -> View:
        shape = self._shape(variable)
        return View(Memory(str(type_of(variable).dtype), shape), shape)

    def _shape(self, variable: Node) -> list[int]:
        if kind(shape := type_of(variable).shape) != "ShapeExpr":
            raise Unsupported("a tensor's shape depends on the data")
        extents = [int(value_at(extent, self._sizes)) for extent in shape.values]
        if min(extents, default=1) < 1:
            raise Unsupported(f"at these sizes a tensor has the shape {extents}")
        return extents

    def _call(self, callee: Node, arguments: list[Any]) -> None:
        function, name = self.module[callee], str(callee.name_hint)
        given: list[tuple[Node, Number]] = []
        for parameter, buffer, argument in zip(
            function.params, parameter_buffers(function), arguments, strict=True
        ):
            if buffer is None:
                given.append((parameter, argument))
            elif len(buffer.shape) == len(argument.shape):
                given += zip(buffer.shape, argument.shape, strict=True)
            else:
                raise ShapeMismatch(f"a TIR function is passed a tensor of another rank\n{name}")
        variables = [(each, value) for each, value in given if kind(each) in VARIABLES]
        sizes = {str(each.name): value for each, value in variables}
        if len({hash(each) for each, _ in variables}) != len(sizes):
            raise Unsupported(f"two variables of {name} have one name")
        if any(value_at(extent, sizes) != value for extent, value in given):
            raise ShapeMismatch(f"a TIR function is passed a tensor of another shape\n{name}")
        self.calls.append(Call(name, arguments, sizes))
