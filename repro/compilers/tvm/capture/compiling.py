"""One call of `tvm.compile` in the user's own process, held between its Relax passes and its lowering."""

from collections.abc import Callable, Mapping
from typing import Any

import tvm
from tvm import relax

from repro.compilers.tvm.capture.builds import Build
from repro.compilers.tvm.capture.calls import calls_in
from repro.compilers.tvm.capture.describing import Describer
from repro.compilers.tvm.capture.lineage import Lineage, Origin, functions_by_name, module_of
from repro.compilers.tvm.capture.models import is_model, never_legalized
from repro.compilers.tvm.capture.settings import Settings, is_cuda
from repro.compilers.tvm.ir.nodes import Node, has_threads, kind
from repro.compilers.tvm.lowering.pipeline import (
    PassRecorder,
    current_context_with,
    is_default_pipeline,
    pipeline_for,
)
from repro.compilers.tvm.lowering.sealing import sealed
from repro.compilers.tvm.messages.capture import Captured
from repro.model.errors import InputError

_HOST = 1  # kDLCPU


class Compilation:
    """A pending `tvm.compile`. It takes the same arguments, and raises InputError if it cannot be checked.

    `captured` describes the GPU functions that `build` would now compile.
    """

    def __init__(self, given: Node, target: Any, relax_pipeline: Any, tir_pipeline: Any) -> None:
        if kind(given) not in ("IRModule", "PrimFunc"):
            raise InputError(f"an IRModule or a PrimFunc is needed, not {kind(given)}")
        self._module = module_of(given).clone()
        self._relax_pipeline, self._tir_pipeline = relax_pipeline, tir_pipeline
        own = (each.attrs.get("target") for each in functions_by_name(self._module).values())
        self._target = tvm.target.Target(target) if target else tvm.target.Target.current()
        self._target = self._target or next(filter(is_cuda, own), None)
        self.is_for_gpu = self._target is not None and self._target.get_target_device_type() != _HOST
        self.is_model, self._lineage = is_model(self._module), Lineage()
        self._settings = Settings.current(self._target)
        if not self.is_for_gpu:
            return
        if not is_cuda(self._target):
            name = self._target.kind.name
            raise InputError(f"kernels for {name} cannot be checked here; those for CUDA can")
        if not is_default_pipeline(tir_pipeline, self._module):
            raise InputError(
                f"this module is checked under the tir_pipeline {pipeline_for(self._module)!r}. "
                "For another, give `repro run` a script that builds with it"
            )
        if self.is_model and relax_pipeline != "default":
            self._run_own_pipeline()
        self.captured, self._described = self._describe()

    def apply_workarounds(
        self, workloads: Mapping[str, dict[str, Any]], cured: Callable[[Node], Node]
    ) -> None:
        """From now on, build what `cured` makes of the original module, sealed with these workloads."""
        self._module = cured(sealed(self._described, workloads))
        self.captured, _ = self._describe()

    def build(self) -> Any:
        pipelines = {"relax_pipeline": self._relax_pipeline, "tir_pipeline": self._tir_pipeline}
        return tvm.compile(self._module, self._target, **pipelines)

    def _describe(self) -> tuple[Captured, Node]:
        describer = Describer(self._lineage, self._settings)
        if self.is_model and self._relax_pipeline is None:
            build = Build(self._module, self._settings, is_of_model=True, model=self._module)
            return Captured(describer.built(build), never_legalized(self._module)), self._module
        return describer.functions_of(self._module, may_be_empty=True), describer.module

    def _run_own_pipeline(self) -> None:
        """Run the user's Relax pipeline, and record the last unscheduled form of each function."""
        pipeline, lineage, unscheduled = self._relax_pipeline, self._lineage, dict[str, Node]()
        given = functions_by_name(self._module)

        def before_pass(pass_name: str, module: Node) -> None:
            for name, function in functions_by_name(module).items():
                if not function.same_as(unscheduled.get(name)) and not has_threads(function):
                    unscheduled[name] = function
            if pass_name == "CallTIRRewrite":
                lineage.calls |= calls_in(module)

        if pipeline is not None:
            run = relax.get_pipeline(pipeline) if isinstance(pipeline, str) else pipeline
            with self._target, current_context_with(PassRecorder(before_pass)):
                self._module = run(self._module)
        self._relax_pipeline = None
        for name, function in functions_by_name(self._module).items():
            if name in unscheduled and has_threads(function):
                lineage.replaced[function.body] = Origin(unscheduled[name], None, by_tvm=True)
            if name not in given:
                lineage.bodies_of_tvm |= {function.body, ({name: function} | unscheduled)[name].body}
