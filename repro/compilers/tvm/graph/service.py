"""Saving a model with its framework's outputs, and the handlers that compare TVM's build with those."""

import dataclasses
import pickle
import runpy
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tvm
import tvm_ffi
from tvm.relax.frontend import detach_params

from repro.compilers.tvm.graph.blaming import Blame
from repro.compilers.tvm.graph.building import Model, on_the_gpu, through_llvm, unfused
from repro.compilers.tvm.graph.framework import Expected, Imported
from repro.compilers.tvm.graph.importing import ImportWatcher, allow_pytorch, load_model
from repro.compilers.tvm.graph.inputs import Sample, drawn, sample, size_names
from repro.compilers.tvm.ir.nodes import Node, describe, describe_briefly, target_from
from repro.compilers.tvm.messages.graph import Agreement, Blamed, CompareModel, ExplainModel, WholeModel
from repro.isolate.serving import announce
from repro.model.arrays import Array
from repro.model.errors import InputError

_SAMPLES, _MODEL = "samples.pickle", "model.json"
_SENSITIVITY = 10  # tolerances by which outputs must vary with the inputs, to be evidence about every layer


def keep(
    imported: Imported,
    left: Node | None,
    source: Path | None,
    folder: Path,
    sizes: Mapping[str, Sequence[int | float]],
    given: Mapping[str, dict[str, Any]],
) -> WholeModel:
    """Save in `folder` what a comparison needs. `left` is what the user gives TVM's default pipeline, if any.

    `source` is the framework's file. With none the model is a script's, which may have changed TVM, so it is
    compared through LLVM at once. `sizes` and `given` are as in `repro_sizes` and `repro_inputs`.
    """
    model = imported.model
    whole = WholeModel(str(folder), model.title, model.input_names())
    try:
        whole = dataclasses.replace(whole, sizes=size_names(imported))
        samples = [sample(imported, *each) for each in drawn(imported, sizes, given)]
    except InputError:
        raise
    except Exception as error:
        remedy = "See `repro doctor`" if isinstance(error, ImportError) else "Try --input or --size"
        why = f"{model.title} does not run it: {describe_briefly(error)}. {remedy}"
        return dataclasses.replace(whole, why_not=why)
    module = _without_weights(imported.module)
    (folder / _SAMPLES).write_bytes(pickle.dumps((samples, imported.weights)))
    (folder / _MODEL).write_text(tvm.ir.save_json(module))
    is_as_imported = left is not None and tvm_ffi.structural_equal(_without_weights(left), module)
    whole = dataclasses.replace(whole, is_as_imported=is_as_imported, is_conclusive=_is_conclusive(samples))
    if source is not None:
        return dataclasses.replace(whole, source=str(source.resolve()))
    seen = _agreement(lambda: through_llvm(module), samples, imported.weights)
    is_in_doubt = seen.stage == "compare" or (
        seen.error is None and (seen.is_loose or not whole.is_conclusive)
    )
    blamed = _blamed(imported, samples[seen.sample], seen.error is None) if is_in_doubt else Blamed()
    return dataclasses.replace(whole, seen=seen, blamed=blamed)


def compare(request: CompareModel) -> Agreement:
    def built() -> Model:
        if request.script:
            module = runpy.run_path(request.script)["mod"]
        else:
            module = tvm.ir.load_json(Path(request.folder, _MODEL).read_text())
        with tvm.transform.PassContext(**request.context):
            module = module if request.is_fused or request.target else unfused(module)
            return on_the_gpu(module, target_from(request.target)) if request.target else through_llvm(module)

    return _agreement(built, *_samples(request.folder))


def explain(request: ExplainModel) -> Blamed:
    allow_pytorch()
    watcher = ImportWatcher()
    load_model(Path(request.source)).to_relax()
    return _blamed(watcher.imported[-1], _samples(request.folder)[0][request.sample], request.operators_only)


def _agreement(built: Callable[[], Model], samples: list[Sample], weights: list[Array]) -> Agreement:
    stage: Literal["lower", "launch"] = "lower"
    distance = 0.0
    try:
        announce(stage)
        model = built()
        for number, each in enumerate(samples):
            announce(stage := "launch")
            got = model([*each.inputs, *weights])
            if wrong := each.difference_from(got):
                pairs = zip(each.outputs, got, strict=False)
                is_lost = any(a.value.size == b.size and not np.isfinite(a.distance(b)) for a, b in pairs)
                return Agreement([each.purpose], wrong, "compare", number, is_lost)
            distance = max([distance, *map(Expected.distance, each.outputs, got)])
    except Exception as error:
        return Agreement([], describe(error), stage)
    scale = max((output.scale for each in samples for output in each.outputs), default=0.0)
    is_loose = not any(map(_could_fail, samples))
    purposes = list(dict.fromkeys(each.purpose for each in samples))
    return Agreement(purposes, distance=distance, scale=scale, is_loose=is_loose)


def _blamed(imported: Imported, chosen: Sample, operators_only: bool) -> Blamed:
    try:
        blame = Blame(imported, chosen)
        if (cause := blame.of_an_operator()) or operators_only:
            return Blamed(cause)
        return blame.of_the_outputs()
    except Exception as error:
        return Blamed(error=describe_briefly(error))


def has_cuda(request: object) -> bool:
    return bool(tvm.cuda().exist)


def _without_weights(module: Node) -> Node:
    """Return the module without its attached parameters, which a script may or may not detach."""
    return detach_params(module)[0]


def _samples(folder: str) -> tuple[list[Sample], list[Array]]:
    kept: tuple[list[Sample], list[Array]] = pickle.loads(Path(folder, _SAMPLES).read_bytes())
    return kept


def _is_conclusive(samples: list[Sample]) -> bool:
    """Whether the outputs vary enough between samples to be conclusive."""
    first, *others = samples
    return any(
        one.value.shape == other.value.shape
        and not Expected(one.value, one.allowed * _SENSITIVITY).admits(other.value)
        for each in others
        for one, other in zip(first.outputs, each.outputs, strict=False)
    )


def _could_fail(each: Sample) -> bool:
    """Whether some element's tolerance is at most half of its tensor's scale."""
    return any((np.isfinite(out.value) & (out.allowed <= out.scale / 2)).any() for out in each.outputs)
