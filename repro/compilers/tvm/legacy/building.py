"""From a TE schedule to a Kernel as plain data, through TVM's own `build` as far as the CUDA source."""

from __future__ import annotations

import re
from typing import Any

import tvm
from tvm import tir

from .cuda_source import generator
from .errors import Refused, last_line, stage

_HOST_IS_FINAL = "tir.LowerTVMBuiltin"  # before this pass, launches and workspaces are still explicit
_DYNAMIC_SHARED = "tir.use_dyn_shared_memory"
_DATA_FIELD = 1  # of a DLTensor, as tvm_struct_get numbers them


def cuda_target(text: str) -> Any:
    """Return the record's target. No host code is built, so it gets a host that every TVM has."""
    try:
        # With no architecture, TVM would ask a GPU for one.
        target = tvm.target.Target(text if "-arch=" in text else f"{text} -arch=sm_80")
    except Exception as error:
        raise Refused(f"this TVM does not take its target ({last_line(error)})") from None
    attributes = {key: value for key, value in target.export().items() if key != "host"}
    return tvm.target.Target(attributes, "stackvm")


def shape_of(tensor: Any) -> list[int]:
    if not all(isinstance(extent, (int, tir.IntImm)) for extent in tensor.shape):
        raise Refused(f"the shape of {tensor.name} is not static")
    return [int(extent) for extent in tensor.shape]


def kernel_of(schedule: Any, tensors: list[Any], target: Any) -> dict[str, Any]:
    """Return the schedule's Kernel as plain data. Its buffers are `tensors`, in order, then workspaces."""
    with stage("lower"), target:
        module = tvm.lower(schedule, tensors)
        host, device, source = _build(module, target)
    plan, variables = _Plan(device), _tensor_addresses(host)
    if len(variables) != len(tensors):
        raise Refused(f"its host code takes {len(variables)} tensors, where the schedule has {len(tensors)}")
    for variable, tensor in zip(variables, tensors):
        role = "input" if isinstance(tensor.op, tvm.te.PlaceholderOp) else "output"
        plan.add_buffer(variable, role, str(tensor.dtype), shape_of(tensor))
    plan.walk(host.body)
    return {"source": source, "buffers": list(plan.buffers.values()), "launches": plan.launches}


def _tensor_addresses(host: Any) -> list[Any]:
    """Return the variables in which a host function keeps its tensors' data, in parameter order.

    They are not those of the schedule's own function where a pass has changed a type, such as bfloat16.
    """
    found, pending = [], [host.body]
    while pending:
        node = pending.pop()
        if isinstance(node, tir.LetStmt) and _is_call(node.value, "tvm_struct_get"):
            found += [node.var] * (int(node.value.args[2]) == _DATA_FIELD)
        if isinstance(node, tir.SeqStmt):
            pending += reversed(list(node.seq))
        elif hasattr(node, "body"):
            pending.append(node.body)
    return found


def _build(module: Any, target: Any) -> tuple[Any, Any, str]:
    """Return the host function, the module of kernels, and its CUDA source."""
    generate, seen = generator(), {}

    @tvm.instrument.pass_instrument
    class KeepHost:
        def run_before_pass(self, module: Any, info: Any) -> None:
            if info.name == _HOST_IS_FINAL:
                (seen["host"],) = [each for _, each in module.functions.items()]

    def keep_source(device: Any, target: Any) -> None:
        seen["device"], seen["source"] = device, generate(device, target)
        raise RuntimeError("the host's code is not needed")

    tvm.register_func("target.build.cuda", keep_source, override=True)
    try:
        with tvm.transform.PassContext(instruments=[KeepHost()]):
            tvm.build(module, target=target)
    except Exception:
        if "source" not in seen:
            raise
    if "source" not in seen:
        raise Refused("its schedule has no kernel, as when a library such as cuDNN does the work")
    return seen["host"], seen["device"], seen["source"]


class _Plan:
    """The buffers and launches of a host function."""

    def __init__(self, device: Any) -> None:
        self._kernels = {str(each.attrs["global_symbol"]): each for _, each in device.functions.items()}
        self.buffers: dict[Any, dict[str, Any]] = {}  # by the variable that holds the address
        self.launches: list[dict[str, Any]] = []

    def add_buffer(self, variable: Any, role: str, dtype: str, shape: list[int]) -> None:
        name = re.sub(r"\W|^(?=\d)", "_", str(variable.name)[:100], flags=re.ASCII)
        while any(name == buffer["name"] for buffer in self.buffers.values()):
            name += "_"
        element, _, lanes = dtype.partition("x")
        shape = [*shape, int(lanes)] if lanes else shape
        self.buffers[variable] = {"name": name, "role": role, "dtype": element, "shape": shape}

    def walk(self, node: Any) -> None:
        while hasattr(node, "body") and not isinstance(node, tir.For):
            if isinstance(node, tir.Allocate):
                self.add_buffer(node.buffer_var, "workspace", str(node.dtype), list(map(int, node.extents)))
            node = node.body
        if isinstance(node, tir.SeqStmt):
            for statement in node.seq:
                self.walk(statement)
        elif isinstance(node, tir.For):
            self._walk_loop(node)
        elif isinstance(node, tir.Evaluate) and _is_call(node.value, "tvm_call_packed"):
            name, *arguments = node.value.args
            if name.value in self._kernels:
                self._add_launch(str(name.value), arguments)
            elif not name.value.startswith("__tvm_"):
                raise Refused(f"it calls {name.value}, which is no kernel of its own")

    def _walk_loop(self, loop: Any) -> None:
        if int(loop.extent) > 4096:
            raise Refused(f"its host code launches kernels in a loop of {int(loop.extent):,} turns")
        for value in range(int(loop.min), int(loop.min) + int(loop.extent)):
            known = {loop.loop_var: tir.const(value, loop.loop_var.dtype)}
            self.walk(tir.stmt_functor.substitute(loop.body, known))

    def _add_launch(self, name: str, values: list[Any]) -> None:
        kernel = self._kernels[name]
        if "tir.kernel_launch_params" in kernel.attrs.keys():  # noqa: SIM118 (it has no __contains__ in 0.8)
            tags = [str(tag) for tag in kernel.attrs["tir.kernel_launch_params"]]
        else:
            tags = [str(axis.thread_tag) for axis in kernel.attrs["tir.device_thread_axis"]]
        count = len(kernel.params)
        sizes = dict(zip([*tags, _DYNAMIC_SHARED], (_number(value) for value in values[count:])))
        self.launches.append(
            {
                "function": name,
                "arguments": [self._argument(value) for value in values[:count]],
                "grid": [sizes.get(f"blockIdx.{axis}", 1) for axis in "xyz"],
                "block": [sizes.get(f"threadIdx.{axis}", 1) for axis in "xyz"],
                "dynamic_shared_bytes": sizes.get(_DYNAMIC_SHARED, 0),
            }
        )

    def _argument(self, value: Any) -> Any:
        if value in self.buffers:
            return self.buffers[value]["name"]
        return {"dtype": str(value.dtype), "value": _number(value)}


def _is_call(value: Any, name: str) -> bool:
    return isinstance(value, tir.Call) and getattr(value.op, "name", "") == f"tir.{name}"


def _number(value: Any) -> Any:
    simple = tvm.arith.Analyzer().simplify(value)
    if not isinstance(simple, (tir.IntImm, tir.FloatImm)):
        raise Refused(f"a launch takes {str(value)[:60]}, which is known only when it runs")
    return simple.value
