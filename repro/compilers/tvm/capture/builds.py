"""Watching what a script hands to TVM's passes and to `tvm.compile`."""

import contextlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import tvm
import tvm_ffi
from tvm import relax, s_tir, tirx

from repro.compilers.tvm.capture.calls import calls_in
from repro.compilers.tvm.capture.lineage import Lineage, Origin, functions_by_name
from repro.compilers.tvm.capture.models import failure_of, is_model, never_legalized
from repro.compilers.tvm.capture.patching import Original, is_same_error, patch
from repro.compilers.tvm.capture.settings import Settings, is_for_gpu, is_gpu
from repro.compilers.tvm.graph.framework import Imported
from repro.compilers.tvm.graph.layers import layers_by_function, layers_by_variable
from repro.compilers.tvm.ir.nodes import Node, cuda_target, describe, has_threads, kind
from repro.compilers.tvm.lowering.pipeline import is_default_pipeline, lower_module
from repro.compilers.tvm.messages.capture import Failure
from repro.model.errors import own_frames

_REWRITES_SOURCE = ("tvm_callback_cuda_postproc", "tvm_callback_opencl_postproc")


@dataclass
class Build:
    """A module of TIR functions that was built for a GPU."""

    module: Node
    settings: Settings
    is_of_model: bool = False
    # By function, where the lowering was not TVM's own: as a SavedFunction's `built`.
    own: dict[str, tuple[str, str]] = field(default_factory=dict)
    model: Node = None  # with its Relax functions, as they last called these


class BuildWatcher:
    """Records a script's builds and passes. It patches TVM for the rest of the process.

    `failures` are TVM's errors in which no function has a part. `unbuilt` is a model whose default pipeline
    raised before there were functions to build. `given` is the last model that went into that pipeline.
    """

    def __init__(self, lineage: Lineage, imported: Sequence[Imported], is_fused: bool) -> None:
        self._imported, self._is_fused = imported, is_fused
        self.builds: list[Build] = []
        self.failures: list[Failure] = []
        self.unbuilt: Build | None = None
        self.given: Node = None
        self.raised_on: Node = None  # the module of the last pass that raised
        self._lineage, self._depth = lineage, 0
        self._calling: Node = None
        self._model_target: Node = None
        self._explained: BaseException | None = None
        self._raised_in_pass: tuple[BaseException, Failure] | None = None
        patch(tirx, "build", self._build)
        patch(relax, "build", self._build_model)
        patch(relax.vm_build, "_vmcodegen", self._generate_code)
        patch(relax.transform, "CallTIRRewrite", self._rewrite_calls)
        patch(relax.transform, "FuseOps", self._fuse)
        patch(tvm.transform.Pass, "__call__", self._run_pass)
        self._stock = _parts_of_lowering()

    def stop(self) -> None:
        self._depth += 1

    def explain(self, error: BaseException) -> bool:
        """Return whether the builds and the failures account for the error that ended the script."""
        if self._explained is not None and is_same_error(error, self._explained):
            return True
        self.unbuilt, self.failures = None, []
        if self._raised_in_pass and is_same_error(error, self._raised_in_pass[0]):
            self.failures = [self._raised_in_pass[1]]
        return bool(self.failures)

    def _build(self, original: Original, mod: Node, target: Node = None, pipeline: Any = "default") -> Any:
        module = tvm.IRModule.from_expr(mod) if kind(mod) == "PrimFunc" else mod
        bound = _gpu_target(target, module)
        if bound is None:
            return original(mod, target, pipeline)
        is_of_model = self._model_target is not None
        build = Build(
            module, Settings.current(bound), is_of_model, model=self._calling if is_of_model else None
        )
        self.builds.append(build)
        self._depth += 1
        try:
            if self._is_own_lowering(module, pipeline):
                self._lower_each(build, pipeline)
            return original(mod, target, pipeline)
        except Exception as error:
            if not _is_users(error):
                self._explained = error
                scratch = Build(module, build.settings)
                if not self.failures and not self._lower_each(scratch, pipeline, quietly=True):
                    self.failures.append(Failure("tvm.compile", describe(error)))
            raise
        finally:
            self._depth -= 1

    def _is_own_lowering(self, module: Node, pipeline: Any) -> bool:
        context, now = tvm.transform.PassContext.current(), _parts_of_lowering()
        return (
            not is_default_pipeline(pipeline, module)
            or any(now.get(name) is not part for name, part in self._stock.items())
            or bool(context.instruments)
            or any(name.endswith("add_lower_pass") for name in context.config)
            or any(tvm_ffi.get_global_func(name, allow_missing=True) for name in _REWRITES_SOURCE)
        )

    def _lower_each(self, build: Build, pipeline: Any, quietly: bool = False) -> bool:
        """Lower each function as the script would now, and return whether any raised."""
        raised, target = False, build.settings.target
        for name, function in functions_by_name(build.module).items():
            if is_for_gpu(function):
                alone = tvm.IRModule({"main": function.with_attr("global_symbol", "main")})
                try:
                    lowered, generate = lower_module(alone, target.with_host("llvm"), pipeline or "default")
                    saved = str(tvm.ir.save_json(lowered))
                    build.own[name] = saved, generate() if has_threads(function) else ""
                except Exception as error:
                    if _is_users(error):
                        raise
                    raised = True
                    self.failures += [] if quietly else [Failure(name, describe(error))]
        return raised

    def _build_model(
        self, original: Original, mod: Node, target: Node = None, *args: Any, **kwargs: Any
    ) -> Any:
        self._model_target, before = _gpu_target(target, mod), len(self.builds)
        is_default = kwargs.get("relax_pipeline", args[1] if args[1:] else "default") == "default"
        self.given, self._calling = mod if is_default and self._model_target else self.given, None
        try:
            return original(mod, target, *args, **kwargs)
        except Exception as error:
            if is_default and self._model_target and len(self.builds) == before and not _is_users(error):
                self.unbuilt, self._explained = Build(mod, Settings.current(self._model_target), True), error
                in_pass = self._raised_in_pass
                failure = in_pass[1] if in_pass else Failure("tvm.compile", describe(error))
                # A rule of dlight raises again in the row of its function.
                self.failures = [] if failure.culprit == "ApplyDefaultSchedule" else [failure]
            raise
        finally:
            self._model_target = None

    def _generate_code(self, original: Original, builder: Node, mod: Node, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(builder, mod, *args, **kwargs)
        except Exception as error:
            if self._model_target is not None:
                functions, settings = (
                    tvm.IRModule(functions_by_name(mod)),
                    Settings.current(self._model_target),
                )
                self.builds.append(Build(functions, settings, True, model=self._calling))
                self.failures += never_legalized(mod) or [Failure("tvm.compile", describe(error))]
                self._explained = error
            raise

    def _rewrite_calls(self, original: Original) -> Node:
        """Wrap CallTIRRewrite, to record the sizes of the model's calls before that pass hides them."""
        real = original()

        def transform(module: Node, context: Node) -> Node:
            self._lineage.calls |= calls_in(module)
            self._calling = module
            return real(module)

        return tvm.transform.module_pass(transform, opt_level=0, name=real.info.name)

    def _fuse(self, original: Original, *args: Any, **kwargs: Any) -> Node:
        """Wrap FuseOps, to record which layer each call is before that pass hides it."""
        real = original(*args, **kwargs)

        def transform(module: Node, context: Node) -> Node:
            fused = real(module) if self._is_fused else module
            with contextlib.suppress(Exception):  # it would pass for an error of FuseOps
                self._lineage.layers |= layers_by_function(module, fused, layers_by_variable(self._imported))
            return fused

        return tvm.transform.module_pass(transform, opt_level=0, name=real.info.name)

    def _run_pass(self, original: Original, outermost: Node, module: Node) -> Node:
        if self._depth:
            return original(outermost, module)
        before = functions_by_name(module)
        self._depth += 1
        try:
            after = original(outermost, module)
        except Exception as error:
            self.raised_on = module
            is_bad_argument = isinstance(error, ValueError | TypeError)
            is_refusal = is_bad_argument and not isinstance(error, s_tir.ScheduleError)
            if not (is_refusal or _is_users(error) or _lacks_only_a_target(outermost, module)):
                self._raised_in_pass = error, failure_of(outermost, module, error)
            raise
        finally:
            self._depth -= 1
        self._note_made(module, before, functions_by_name(after))
        return after

    def _note_made(self, module: Node, before: dict[str, Node], after: dict[str, Node]) -> None:
        """Record the functions that a pass made of a model, and the threaded ones that it rewrote."""
        lineage = self._lineage
        if not before and is_model(module):
            made_by = lineage.origins()
            lineage.bodies_of_tvm |= {lineage.ancestors(each.body, made_by)[-1] for each in after.values()}
        for name, function in after.items():
            if name in before and not function.body.same_as(before[name].body) and has_threads(before[name]):
                lineage.replaced.setdefault(function.body, Origin(before[name], None))


def _is_users(error: BaseException) -> bool:
    """Whether the user's own code raised the error. A TVM that was built from source does not count."""
    tvms = tuple(package.__path__[0] + os.sep for package in (tvm, tvm_ffi))
    return any(not frame.filename.startswith(tvms) for frame in own_frames(error))


def _gpu_target(given: Any, module: Node) -> Node | None:
    own = filter(None, (each.attrs.get("target") for each in functions_by_name(module).values()))
    target = tvm.target.Target(given) if given else tvm.target.Target.current() or next(own, None)
    return target if is_gpu(target) else None


def _parts_of_lowering() -> dict[tuple[str, str], Any]:
    """Return all that a script could replace to change what `tirx.build` does."""
    pipelines = sys.modules[tirx.get_tir_pipeline.__module__]
    tables = {"tirx": vars(tirx.transform), "s_tir": vars(s_tir.transform), "named": pipelines.PIPELINE_MAP}
    parts = {(table, name): it for table, row in tables.items() for name, it in row.items() if callable(it)}
    return parts | {("", "get_tir_pipeline"): tirx.get_tir_pipeline}


def _lacks_only_a_target(outermost: Node, module: Node) -> bool:
    """Whether a pass that raised succeeds once a target is entered, which was the script's job."""
    if tvm.target.Target.current() is not None:
        return False
    with contextlib.suppress(Exception), cuda_target("sm_90"):
        outermost(module)
        return True
    return False
