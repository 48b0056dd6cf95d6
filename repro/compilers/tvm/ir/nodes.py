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
    """Classes move between modules from release to release, but keep their names."""
    return type(node).__name__


def script_of(function: Node) -> str:
    """Its TVMScript, the same on every Python.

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
    """Each statement in program order, with its ancestors from the outside in."""
    yield statement, ancestors
    for child in children(statement):
        yield from walk(child, (*ancestors, statement))


def thread_axis(statement: Node) -> str | None:
    """ "threadIdx.x", "vthread.y" and so on, for a bound loop."""
    if kind(statement) == "For" and statement.thread_binding is not None:
        return str(statement.thread_binding.thread_tag)
    return None


def launched_axis(statement: Node) -> str | None:
    """The same for a bound loop, and for a thread that is launched with no loop."""
    if kind(statement) == "AttrStmt" and statement.attr_key in ("thread_extent", "virtual_thread"):
        return str(statement.node.thread_tag)
    return thread_axis(statement)


def extent_of(statement: Node) -> Node:
    """The extent of a loop, or of a thread that is launched with no loop."""
    return statement.extent if kind(statement) == "For" else statement.value


def has_threads(function: Node) -> bool:
    return any(launched_axis(statement) for statement, _ in walk(function.body)) or is_tirx(function)


def can_change_in_place(function: Node) -> bool:
    """Whether scheduling it may rewrite the original too.

    A Schedule copies a block only if that has a second owner, and overlooks the owners of an `if` around it.
    """
    return any(
        kind(statement) == "SBlock" and any(kind(each) in ("IfThenElse", "While") for each in ancestors)
        for statement, ancestors in walk(function.body)
    )


def is_tirx(function: Node) -> bool:
    """Whether it is written for TVM's `tirx` pipeline, which schedules nothing and adds no barrier."""
    return any(getattr(each, "attr_key", None) == "tirx.device_entry" for each, _ in walk(function.body))


def is_hand_threaded(function: Node) -> bool:
    """Whether its meaning rests on threads that keep in step, as that of a scheduled function never does."""
    for statement, _ in walk(function.body):
        is_barrier = kind(statement) == "Evaluate" and op_name(statement.value) == "tvm_storage_sync"
        if is_barrier or (kind(statement) == "AttrStmt" and launched_axis(statement)):
            return True
    return False


def dtype_of(node: Node) -> str:
    typed = node if kind(node) == "Buffer" else getattr(node, "ty", node)
    return str(getattr(typed, "dtype", "handle"))


def storage_key(buffer: Node) -> int:
    """Up to 0.25 a buffer is a view of its `data`. From 0.26 on it is a variable itself."""
    return hash(buffer.data if kind(buffer) == "Buffer" else buffer)


def parameter_buffers(function: Node) -> list[Node | None]:
    """The buffer behind each parameter, or None for a scalar."""
    if hasattr(function, "buffer_map"):
        return [function.buffer_map.get(parameter) for parameter in function.params]
    return [parameter if hasattr(parameter, "shape") else None for parameter in function.params]


def buffers_of(function: Node) -> list[Node]:
    """The buffers among the parameters, in their order."""
    return [buffer for buffer in parameter_buffers(function) if buffer is not None]


def region_buffer(region: Node) -> Node:
    return region.buffer if hasattr(region, "buffer") else region.source


def viewed_buffer(declaration: Node) -> Node:
    """The buffer whose memory a DeclBuffer shares. Up to 0.25 it is known only through its own `data`."""
    data = getattr(declaration, "data", None)
    return data.args[0] if data is not None and op_name(data) == "buffer_data" else declaration.buffer


def target_from(attributes: dict[str, Any]) -> Node:
    """OpenCL has TVM's default limits, which are what a user of `"opencl"` gets."""
    return tvm.target.Target(attributes, host=_host()) if "kind" in attributes else cuda_target(**attributes)


def _host() -> str:
    return "llvm" if tvm.runtime.enabled("llvm") else "c"


def cuda_target(arch: str, **attributes: Any) -> Node:
    """Everything is spelled out, since TVM asks the device for whatever is missing."""
    return tvm.target.Target({"kind": "cuda", "arch": arch, **ASSUMED_LIMITS, **attributes}, host=_host())


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".strip()


def describe_briefly(error: BaseException) -> str:
    """The first line of `describe`, short enough to stand in a sentence."""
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
    """Each variable that the expression names, once for each use."""
    return (node for node in subexpressions(expression) if kind(node) in VARIABLES)


def op_name(value: Node) -> str | None:
    """A call's intrinsic without its namespace, which changes between releases. None for no call."""
    return str(getattr(value.op, "name", "")).rpartition(".")[2] if kind(value) == "Call" else None


def is_whole_power(node: Node) -> bool:
    """Whether it is `pow` with a constant whole exponent, which has a value for a negative base too."""
    if op_name(node) != "pow":
        return False
    exponent = node.args[1]
    return kind(exponent) in ("IntImm", "FloatImm") and float(exponent.value).is_integer()
