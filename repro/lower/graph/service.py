"""Keeping a model with its framework's outputs, and the handlers that compare TVM's build with those."""

import dataclasses
import pickle
import runpy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tvm
import tvm_ffi
from tvm.relax.frontend import detach_params

from repro.isolate.serving import announce
from repro.lower.graph.blaming import Blame
from repro.lower.graph.building import on_the_gpu, through_llvm
from repro.lower.graph.framework import Expected, Imported
from repro.lower.graph.importing import ImportWatcher, allow_pytorch, load_model
from repro.lower.graph.inputs import Sample, drawn, sample, size_names
from repro.lower.ir import Node, describe, target_from
from repro.model.arrays import Array
from repro.model.errors import InputError
from repro.model.messages.graph import Agreement, Blamed, CompareModel, ExplainModel, WholeModel

_SAMPLES, _MODEL = "samples.pickle", "model.json"
_TELLING = 10  # tolerances by which outputs must follow the inputs, or they say little of the layers before


def keep(
    imported: Imported,
    left: Node | None,
    source: Path | None,
    folder: Path,
    sizes: Mapping[str, Sequence[int | float]],
    given: Mapping[str, dict[str, Any]],
) -> WholeModel:
    """Write what a comparison needs. `left` is what the user gives to TVM's default pipeline, if anything.

    `source` is the framework's file, where there is one. `sizes` and `given` are as a script's wishes are.
    """
    model, main = imported.model, imported.module["main"]
    whole = WholeModel(str(folder), model.title, model.input_names())
    try:
        whole = dataclasses.replace(whole, sizes=size_names(imported))
        samples = [sample(imported, *each) for each in drawn(imported, sizes, given)]
        if source is None:
            model.save(source := folder / f"source{model.suffix}")
    except InputError:
        raise
    except Exception as error:
        why = f"{model.title} does not run it: {describe(error).splitlines()[0][:300]}"
        remedy = (
            "`repro doctor` says what to install"
            if isinstance(error, ImportError)
            else "Try --input or --size"
        )
        return dataclasses.replace(whole, why_not=f"{why}. {remedy}")
    weights = [each.numpy() for each in main.attrs.get("params", ())]
    (folder / _SAMPLES).write_bytes(pickle.dumps((samples, weights)))
    (folder / _MODEL).write_text(tvm.ir.save_json(_without_weights(imported.module)))
    is_as_imported = left is not None and tvm_ffi.structural_equal(
        *map(_without_weights, (left, imported.module))
    )
    return dataclasses.replace(
        whole, source=str(source.resolve()), is_as_imported=is_as_imported, is_telling=_is_telling(samples)
    )


def compare(request: CompareModel) -> Agreement:
    samples, weights = _samples(request.folder)
    announce("lower")
    if request.script:
        module = runpy.run_path(request.script)["mod"]
    else:
        module = tvm.ir.load_json(Path(request.folder, _MODEL).read_text())
    stage: Literal["lower", "launch"] = "lower"
    distance = 0.0
    try:
        with tvm.transform.PassContext(**request.context):
            model = (on_the_gpu if request.on_gpu else through_llvm)(module, target_from(request.target))
        for number, each in enumerate(samples):
            announce(stage := "launch")
            got = model([*each.inputs, *weights])
            if wrong := _first_difference(each.outputs, got):
                return Agreement([each.purpose], wrong, "compare", number)
            distance = max([distance, *map(Expected.distance, each.outputs, got)])
    except Exception as error:
        return Agreement([], describe(error), stage)
    scale = max((output.scale for each in samples for output in each.outputs), default=0.0)
    is_loose = not any(map(_could_fail, samples))
    return Agreement([each.purpose for each in samples], distance=distance, scale=scale, is_loose=is_loose)


def explain(request: ExplainModel) -> Blamed:
    allow_pytorch()
    watcher = ImportWatcher()
    load_model(Path(request.source)).to_relax()
    (imported,), chosen = watcher.imported, _samples(request.folder)[0][request.sample]
    target = target_from(request.target)
    try:
        announce("lower")
        blame = Blame(imported, chosen, target)
        cause = blame.of_an_operator()
        if cause is not None or request.operators_only:
            return Blamed(cause)
        announce("lower")
        optimised, plain = (
            through_llvm(imported.module, target, count)(chosen.inputs) for count in (None, 0)
        )
        if not _first_difference(chosen.outputs, optimised):
            return Blamed()
        if _first_difference(chosen.outputs, plain):
            return Blamed(
                is_rounding=list(map(np.shape, plain)) == [each.value.shape for each in chosen.outputs]
            )
        return Blamed(blame.of_a_pass())
    except Exception as error:
        return Blamed(trouble=describe(error).splitlines()[0][:300])


def has_cuda(request: object) -> bool:
    return bool(tvm.cuda().exist)


def _without_weights(module: Node) -> Node:
    """Those that are parameters, which a script may or may not detach."""
    return detach_params(module)[0]


def _samples(folder: str) -> tuple[list[Sample], list[Array]]:
    kept: tuple[list[Sample], list[Array]] = pickle.loads(Path(folder, _SAMPLES).read_bytes())
    return kept


def _is_telling(samples: list[Sample]) -> bool:
    first, *others = samples
    return any(
        one.value.shape == other.value.shape
        and not Expected(one.value, one.allowed * _TELLING).admits(other.value)
        for each in others
        for one, other in zip(first.outputs, each.outputs, strict=False)
    )


def _could_fail(each: Sample) -> bool:
    """Whether some element is held to less than half of its tensor's scale."""
    return any((np.isfinite(out.value) & (out.allowed <= out.scale / 2)).any() for out in each.outputs)


def _first_difference(expected: list[Expected], got: list[Array]) -> str | None:
    if len(got) != len(expected):
        return f"it returns {len(got)} tensors, not {len(expected)}"
    for number, (output, result) in enumerate(zip(expected, got, strict=True)):
        if result.shape != output.value.shape:
            return f"output {number} has the shape {list(result.shape)}, not {list(output.value.shape)}"
        if count := int(output.wrong(result).sum()):
            off = f"by up to {output.distance(result):.3g}, on values up to {output.scale:.3g}"
            return f"{count:,} of {result.size:,} elements of output {number} differ, {off}"
    return None
