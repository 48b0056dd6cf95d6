"""Reading TIR in a way that holds on every supported release."""

from collections.abc import Iterator
from typing import Any

import tvm

from repro.model.passes import ASSUMED_LIMITS

Node = Any
REDUCTION_AXIS = 2  # IterVar.CommReduce
LOADS = ("BufferLoad", "TensorLoad")  # up to 0.26, and from 0.27
VARIABLES = ("Var", "SizeVar")


def kind(node: Node) -> str:
    """Return the node's class name. Classes move between modules from release to release, but keep names."""
    return type(node).__name__


def script_of(function: Node) -> str:
    """Return the function's TVMScript, the same on every Python.

    From 3.12 on TVM would print `def main[n](...)`, which a case file cannot hold, since 3.11 cannot read it.
    """
    return str(function.script(extra_config={"script.use_pep695": False}))


def children(statement: Node) -> list[Node]:
    name = kind(statement)
    if name == "SeqStmt":
        return list(statement.seq)
    if name == "SBlockRealize":
        return [statement.block]
    nested = (getattr(statement, field, None) for field in ("init", "body", "then_case", "else_case"))
    return [child for child in nested if child is not None]


def walk(statement: Node, ancestors: tuple[Node, ...] = ()) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Yield each statement in program order, with its ancestors from the outside in."""
    yield statement, ancestors
    for child in children(statement):
        yield from walk(child, (*ancestors, statement))


def thread_axis(statement: Node) -> str | None:
    """Return the thread tag of a bound loop, such as "threadIdx.x", or None for any other statement."""
    if kind(statement) == "For" and statement.thread_binding is not None:
        return str(statement.thread_binding.thread_tag)
    return None


def launched_axis(statement: Node) -> str | None:
    """Return the thread tag of a bound loop or of a `launch_thread` attribute, else None."""
    if kind(statement) == "AttrStmt" and statement.attr_key in ("thread_extent", "virtual_thread"):
        return str(statement.node.thread_tag)
    return thread_axis(statement)


def extent_of(statement: Node) -> Node:
    """Return the extent of a loop or of a `launch_thread` attribute."""
    return statement.extent if kind(statement) == "For" else statement.value


def has_threads(function: Node) -> bool:
    return any(launched_axis(statement) for statement, _ in walk(function.body)) or is_tirx(function)


def can_change_in_place(function: Node) -> bool:
    """Whether a Schedule of this function may modify the function itself, and not only its own copy.

    TVM's copy-on-write misses a block inside an `if` or a `while`, and edits it in place.
    """
    return any(
        kind(statement) == "SBlock" and any(kind(each) in ("IfThenElse", "While") for each in ancestors)
        for statement, ancestors in walk(function.body)
    )


def is_tirx(function: Node) -> bool:
    """Whether it is written for TVM's `tirx` pipeline, which schedules nothing and adds no barrier."""
    return any(getattr(each, "attr_key", None) == "tirx.device_entry" for each, _ in walk(function.body))


def is_hand_threaded(function: Node) -> bool:
    """Whether it has explicit barriers or `launch_thread`, which scheduling never produces."""
    for statement, _ in walk(function.body):
        is_barrier = kind(statement) == "Evaluate" and op_name(statement.value) == "tvm_storage_sync"
        if is_barrier or (kind(statement) == "AttrStmt" and launched_axis(statement)):
            return True
    return False


def dtype_of(node: Node) -> str:
    typed = node if kind(node) == "Buffer" else getattr(node, "ty", node)
    return str(getattr(typed, "dtype", "handle"))


def storage_key(buffer: Node) -> int:
    """Return a key for the buffer's memory: up to 0.25 its `data` variable, and from 0.26 itself."""
    return hash(buffer.data if kind(buffer) == "Buffer" else buffer)


def parameter_buffers(function: Node) -> list[Node | None]:
    """Return the buffer behind each parameter, or None for a scalar."""
    if hasattr(function, "buffer_map"):
        return [function.buffer_map.get(parameter) for parameter in function.params]
    return [parameter if hasattr(parameter, "shape") else None for parameter in function.params]


def buffers_of(function: Node) -> list[Node]:
    """Return the buffers among the parameters, in order."""
    return [buffer for buffer in parameter_buffers(function) if buffer is not None]


def region_buffer(region: Node) -> Node:
    return region.buffer if hasattr(region, "buffer") else region.source


def viewed_buffer(declaration: Node) -> Node:
    """Return the buffer that a DeclBuffer aliases. Up to 0.25 only the shared `data` tells which."""
    data = getattr(declaration, "data", None)
    return data.args[0] if data is not None and op_name(data) == "buffer_data" else declaration.buffer


def target_from(attributes: dict[str, Any]) -> Node:
    """Return the Target with these attributes. OpenCL keeps TVM's default limits, as with `"opencl"`."""
    return tvm.target.Target(attributes, host=_host()) if "kind" in attributes else cuda_target(**attributes)


def _host() -> str:
    return "llvm" if tvm.runtime.enabled("llvm") else "c"


def cuda_target(arch: str, **attributes: Any) -> Node:
    """Return a CUDA target with every limit given, since TVM would ask the device for a missing one."""
    return tvm.target.Target({"kind": "cuda", "arch": arch, **ASSUMED_LIMITS, **attributes}, host=_host())


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".strip()


def describe_briefly(error: BaseException) -> str:
    """Return the first line of `describe`, short enough to stand in a sentence."""
    return describe(error).splitlines()[0][:300]


def loaded_buffer(load: Node) -> Node:
    return load.buffer if kind(load) == "BufferLoad" else load.source


def operands(expression: Node) -> list[Node]:
    name = kind(expression)
    if name in ("IntImm", "FloatImm", *VARIABLES):
        return []
    if name == "Call":
        return list(expression.args)
    if name in LOADS:
        return list(expression.indices)
    fields = {
        "Cast": ("value",),
        "Let": ("value", "body"),
        "Select": ("condition", "true_value", "false_value"),
    }
    return [getattr(expression, f) for f in fields.get(name, ("a", "b")) if hasattr(expression, f)]


def subexpressions(expression: Node) -> Iterator[Node]:
    yield expression
    for operand in operands(expression):
        yield from subexpressions(operand)


def is_one(expression: Node) -> bool:
    """Whether it is the integer constant 1."""
    return kind(expression) == "IntImm" and int(expression) == 1


def variables_in(expression: Node) -> Iterator[Node]:
    """Yield each variable in the expression, once for each use."""
    return (node for node in subexpressions(expression) if kind(node) in VARIABLES)


def loads_in(expression: Node) -> Iterator[Node]:
    """Yield each load in the expression, those in other loads' indices included."""
    return (node for node in subexpressions(expression) if kind(node) in LOADS)


def buffers_read(expression: Node) -> Iterator[Node]:
    """Yield the buffer of each load in the expression."""
    return map(loaded_buffer, loads_in(expression))


def op_name(value: Node) -> str | None:
    """Return a call's intrinsic without its namespace, which changes between releases. None for no call."""
    return str(getattr(value.op, "name", "")).rpartition(".")[2] if kind(value) == "Call" else None


def is_whole_power(node: Node) -> bool:
    """Whether it is `pow` with a constant whole exponent, which has a value for a negative base too."""
    if op_name(node) != "pow":
        return False
    exponent = node.args[1]
    return kind(exponent) in ("IntImm", "FloatImm") and float(exponent.value).is_integer()
