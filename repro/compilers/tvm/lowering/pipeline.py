"""TVM's lowering pipeline, as `tvm.compile` runs it, up to CUDA source and without compiling the host."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import tvm
from tvm import tirx
from tvm.tirx.build import codegen_build, split_host_device_mods

from repro.compilers.tvm.ir.nodes import Node, is_tirx, kind, launched_axis, walk

PassHook = Callable[[str, Node], None]  # takes a pass's name, and the module before or after it


def do_nothing(*arguments: object) -> None:
    """The default for a hook."""


@dataclass
class PassRecorder:
    """A pass instrument that records which passes run, calls a hook around each, and omits the `skipped`.

    A list of passes counts as a pass too. A pass is in `running` when `before` is called, and no longer when
    `after` is. After an error, `running` ends with the pass that raised.
    """

    before: PassHook = do_nothing
    after: PassHook = do_nothing
    skipped: Sequence[str] = ()
    started: list[str] = field(default_factory=list)
    running: list[str] = field(default_factory=list)  # outermost first

    def instrument(self) -> Node:
        recorder = self

        class Instrument:
            def should_run(self, module: Node, info: Node) -> bool:
                return str(info.name) not in recorder.skipped

            def run_before_pass(self, module: Node, info: Node) -> None:
                recorder.started.append(name := str(info.name))
                recorder.running.append(name)
                recorder.before(name, module)

            def run_after_pass(self, module: Node, info: Node) -> None:
                recorder.after(recorder.running.pop(), module)

        return tvm.ir.instrument.pass_instrument(Instrument)()


def lower_module(
    module: Node, target: Node, pipeline: str | None = None, before_codegen: Callable[[], object] = do_nothing
) -> tuple[Node, Callable[[], str]]:
    """Run the pipeline. Return the lowered module, and a function that generates its kernels' source.

    Call both in one PassContext. The source is empty if the module has no kernel.
    """
    passes, _, finalize_device = tirx.get_tir_pipeline(pipeline or pipeline_for(module))
    lowered = passes(tirx.transform.BindTarget(target)(module))

    def generate() -> str:
        if not (devices := split_host_device_mods(lowered)[1]):
            return ""
        ((device_target, device),) = devices.items()
        finalized = finalize_device()(device)
        before_codegen()
        return str(codegen_build(finalized, device_target).inspect_source())

    return lowered, generate


def pipeline_for(module: Node) -> str:
    return "tirx" if any(map(is_tirx, module.functions.values())) else "default"


def is_default_pipeline(name: Any, module: Node) -> bool:
    """Whether that `pipeline` argument of TVM's build selects the pipeline that `lower_module` would."""
    return bool({None: "default", "s_tir": "default"}.get(name, name) == pipeline_for(module))


def pass_context(arguments: Mapping[str, Any], recorder: PassRecorder | None) -> Node:
    return tvm.transform.PassContext(**arguments, instruments=[recorder.instrument()] if recorder else [])


def current_context_with(recorder: PassRecorder) -> Node:
    """Return a copy of the current PassContext, with `recorder` as its only instrument."""
    now = tvm.transform.PassContext.current()
    required, disabled, config = list(now.required_pass), list(now.disabled_pass), dict(now.config.items())
    return tvm.transform.PassContext(now.opt_level, required, disabled, [recorder.instrument()], config)


def unbound_blocks(function: Node) -> list[str]:
    """Return the blocks that store something with no block or thread axis around them."""
    names = []
    for statement, ancestors in walk(function.body):
        if kind(statement) == "BufferStore" and not any("Idx" in (launched_axis(a) or "") for a in ancestors):
            blocks = [str(a.name_hint) for a in ancestors if kind(a) == "SBlock"]
            names.append(blocks[-1] if blocks else "root")
    return list(dict.fromkeys(names))
