"""Reading the launch plan from TVM's host code, so that a Kernel can run without TVM."""

from collections.abc import Callable, Mapping
from typing import Any

from tvm.tirx.build import split_host_device_mods

from repro.compilers.tvm.ir.constants import Number, Unsupported, value_of
from repro.compilers.tvm.ir.nodes import Node, children, dtype_of, kind, op_name
from repro.model import limits
from repro.model.soundness import UNDEFINED

LAUNCH_OPS = ("tvm_call_packed", "call_ffi_kernel")  # up to 0.26, and from 0.27
_DYNAMIC_SHARED = "tirx.use_dyn_shared_memory"
_LAUNCH_TAGS = ("blockIdx.", "threadIdx.", _DYNAMIC_SHARED)


class UndefinedShape(Unsupported):
    """At these sizes a buffer has no valid shape."""


def buffer_description(
    buffer: Node, role: str, taken: set[str], extent_of: Callable[[Node], Number]
) -> dict[str, Any]:
    """Describe a buffer as a Kernel does, under a unique name that TVM's code generator could give it."""
    name = "".join(c if c.isascii() and c.isalnum() else "_" for c in str(buffer.name)) or "_"
    name = f"_{name}" if name[0].isdigit() else name
    while name in taken:
        name += "_"
    taken.add(name)
    shape = [int(extent_of(extent)) for extent in buffer.shape]
    if min(shape, default=0) < 0:
        raise UndefinedShape(f"{UNDEFINED}: {name} would have the shape {shape}")
    dtype, _, lanes = str(buffer.dtype).partition("x")
    return {"name": name, "role": role, "dtype": dtype, "shape": [*shape, int(lanes)] if lanes else shape}


class HostProgram:
    """Runs the loops and conditions of a lowered module's host function, and records its launches.

    `arguments` are the function's buffers in order, with None for a scalar. `sizes` are by name.
    In a module of several functions, `entry` names the one to run, and its workspaces avoid the names of
    the `others`, which are the buffers that exist already.
    """

    def __init__(
        self,
        lowered: Node,
        arguments: list[dict[str, Any] | None],
        sizes: Mapping[str, Number],
        entry: str | None = None,
        others: list[dict[str, Any]] | None = None,
    ) -> None:
        hosts, devices = split_host_device_mods(lowered)
        (host,) = [hosts[entry]] if entry else hosts.functions.values()
        self.buffers = list(others or filter(None, arguments))
        self._arguments, self._sizes = arguments, sizes
        self.launches: list[dict[str, Any]] = []
        self.stores_in_host_code = False
        self.device_scopes_in_host_code: list[str] = []
        self._kernels = {name.name_hint: f for each in devices.values() for name, f in each.functions.items()}
        self._packed_arguments = host.params[1]
        self._names = {buffer["name"] for buffer in self.buffers}
        # TVM's nodes hash by identity, and `==` on them builds an expression.
        self._definitions: dict[int, Any] = {}
        self._run(host.body, computing=False)

    def _run(self, statement: Node, computing: bool) -> None:
        """Run a statement. `computing` is false before the compute scope, where arguments are unpacked."""
        name = kind(statement)
        if name == "Bind":
            given = None if computing else self._sizes.get(str(statement.var.name))
            self._definitions[hash(statement.var)] = statement.value if given is None else given
        elif name == "DeclBuffer" and getattr(statement, "data", None) is not None:
            self._definitions[hash(statement.buffer)] = statement.data
        elif name == "AllocBuffer":
            self._allocate(statement.buffer)
        elif name == "BufferStore":
            self.stores_in_host_code = True
        elif name == "Evaluate" and op_name(statement.value) in LAUNCH_OPS:
            self._launch(*statement.value.args)
        elif name == "For" and self._launches_in(statement):
            first = self._number(statement.min)
            for index in range(first, first + self._number(statement.extent)):
                self._definitions[hash(statement.loop_var)] = index
                self._run(statement.body, computing)
        elif name == "IfThenElse" and computing and self._launches_in(statement):
            taken = statement.then_case if self._number(statement.condition) else statement.else_case
            if taken is not None:
                self._run(taken, computing)
        else:
            computing |= name == "AttrStmt" and statement.attr_key == "compute_scope"
            for child in children(statement):
                self._run(child, computing)

    def _launches_in(self, statement: Node) -> bool:
        if kind(statement) == "Evaluate" and op_name(statement.value) in LAUNCH_OPS:
            return str(statement.value.args[0].value) in self._kernels
        return any(map(self._launches_in, children(statement)))

    def _allocate(self, buffer: Node) -> None:
        key = hash(buffer.data if kind(buffer.data) == "Var" else buffer)
        if key not in self._definitions:
            self.buffers.append(buffer_description(buffer, "workspace", self._names, self._number))
            self._definitions[key] = self.buffers[-1]["name"]
            if buffer.scope() != "global":
                name = buffer.name or "an unnamed one"
                self.device_scopes_in_host_code.append(f"{name} ({buffer.scope()})")

    def _launch(self, callee: Node, *values: Node) -> None:
        kernel = self._kernels.get(str(callee.value))
        if kernel is None:
            return
        if len(self.launches) >= limits.LAUNCHES:
            raise Unsupported(f"the host code launches more than {limits.LAUNCHES} kernels")
        count = len(kernel.params)
        tags = [str(tag) for tag in kernel.attrs["tirx.kernel_launch_params"]]
        extents = dict(zip(tags, map(self._number, values[count:]), strict=False))
        if unknown := [tag for tag in tags if not tag.startswith(_LAUNCH_TAGS)]:
            raise Unsupported(f"the launch parameter {unknown[0]} is not supported")
        # TVM's runtime launches an extent of 0 as 1.
        counts = {tag: extent or 1 for tag, extent in extents.items()}
        self.launches.append(
            {
                "function": str(callee.value),
                "arguments": [self._argument(*pair) for pair in zip(kernel.params, values, strict=False)],
                "grid": [counts.get(f"blockIdx.{axis}", 1) for axis in "xyz"],
                "block": [counts.get(f"threadIdx.{axis}", 1) for axis in "xyz"],
                "dynamic_shared_bytes": extents.get(_DYNAMIC_SHARED, 0),
            }
        )

    def _argument(self, parameter: Node, value: Node) -> Any:
        buffer = self._buffer_behind(value)
        return buffer or {"dtype": dtype_of(parameter), "value": value_of(value, self._variable)}

    def _buffer_behind(self, value: Any) -> str | None:
        if isinstance(value, str | int | float):
            return value if isinstance(value, str) else None
        if hash(value) in self._definitions:
            return self._buffer_behind(self._definitions[hash(value)])
        if op_name(value) == "tvm_struct_get" and value.args[0].same_as(self._packed_arguments):
            argument = self._arguments[int(value.args[1])]
            return str(argument["name"]) if argument else None
        operands = [value.true_value] if kind(value) == "Select" else value.args if op_name(value) else []
        return next(filter(None, map(self._buffer_behind, operands)), None)

    def _number(self, expression: Node) -> int:
        return int(value_of(expression, self._variable))

    def _variable(self, variable: Node) -> Number:
        if hash(variable) not in self._definitions:
            raise Unsupported(f"a launch depends on {variable.name}, which is not a constant")
        defined = self._definitions[hash(variable)]
        return defined if isinstance(defined, int | float) else value_of(defined, self._variable)
