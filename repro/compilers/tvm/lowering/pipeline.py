"""TVM's lowering pipeline, as `tvm.compile` runs it, up to CUDA source and without compiling the host."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tvm
from tvm import tirx
from tvm.tirx.build import codegen_build, split_host_device_mods

from repro.compilers.tvm.ir.constants import Number
from repro.compilers.tvm.ir.nodes import Node, is_tirx, kind, launched_axis, walk
from repro.compilers.tvm.lowering.launch_plan import HostProgram
from repro.compilers.tvm.messages.lowering import LowerReply
from repro.isolate.serving import leave_note


def lower_module(module: Node, target: Node, pipeline: str | None = None) -> tuple[Node, Callable[[], str]]:
    """The host function with its kernels, and what gives their source. Call both in one PassContext."""
    passes, _, finalize_device = tirx.get_tir_pipeline(pipeline or pipeline_for(module))
    lowered = passes(tirx.transform.BindTarget(target)(module))

    def source() -> str:
        ((device_target, device),) = split_host_device_mods(lowered)[1].items()
        return str(codegen_build(finalize_device()(device), device_target).inspect_source())

    return lowered, source


def pipeline_for(module: Node) -> str:
    return "tirx" if any(map(is_tirx, module.functions.values())) else "default"


def is_default_pipeline(name: Any, module: Node) -> bool:
    """Whether that `pipeline` argument of TVM's build is the one that `lower_module` takes for the module."""
    return bool({None: "default", "s_tir": "default"}.get(name, name) == pipeline_for(module))


def host_program(
    lowered: Node, arguments: list[dict[str, Any] | None], sizes: Mapping[str, Number]
) -> HostProgram:
    host, devices = split_host_device_mods(lowered)
    kernels = {name.name_hint: f for device in devices.values() for name, f in device.functions.items()}
    (entry,) = host.functions.values()
    return HostProgram(entry, kernels, arguments, sizes)


def pass_context(arguments: Mapping[str, Any], watcher: "PassWatcher | None") -> Node:
    instruments = [watcher.instrument()] if watcher else []
    return tvm.transform.PassContext(**arguments, instruments=instruments)


def current_context_with(instrument: Node) -> Node:
    """A PassContext like the current one, whose only instrument is this."""
    now = tvm.transform.PassContext.current()
    required, disabled = list(now.required_pass), list(now.disabled_pass)
    return tvm.transform.PassContext(
        now.opt_level, required, disabled, [instrument], dict(now.config.items())
    )


class PassWatcher:
    """Leaves out the named passes, and keeps in `reply` those that ran and the one that is running."""

    def __init__(self, skipped: Sequence[str], reply: LowerReply, leaves_notes: bool = True) -> None:
        self._skipped, self._reply, self._leaves_notes = skipped, reply, leaves_notes
        self._running: list[str] = []

    def _note(self) -> None:
        self._reply.running_pass = self._running[-1] if self._running else None
        if self._leaves_notes:
            leave_note(self._reply)

    def instrument(self) -> Node:
        watcher = self

        class Instrument:
            def should_run(self, module: Node, info: Node) -> bool:
                return str(info.name) not in watcher._skipped

            def run_before_pass(self, module: Node, info: Node) -> None:
                watcher._reply.passes.append(str(info.name))
                watcher._running.append(str(info.name))
                watcher._note()

            def run_after_pass(self, module: Node, info: Node) -> None:
                watcher._running.pop()
                watcher._note()

        return tvm.ir.instrument.pass_instrument(Instrument)()


def unbound_blocks(function: Node) -> list[str]:
    """The blocks that store something with no block or thread axis around them."""
    names = []
    for statement, ancestors in walk(function.body):
        if kind(statement) == "BufferStore" and not any("Idx" in (launched_axis(a) or "") for a in ancestors):
            blocks = [str(a.name_hint) for a in ancestors if kind(a) == "SBlock"]
            names.append(blocks[-1] if blocks else "root")
    return list(dict.fromkeys(names))
