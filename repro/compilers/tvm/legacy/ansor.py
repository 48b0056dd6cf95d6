"""Lowering an Ansor record."""

from __future__ import annotations

import functools
import json
import math
import re
from typing import Any

from tvm import auto_scheduler, te
from tvm.auto_scheduler import measure_record, workload_registry

from .building import cuda_target, kernel_of, shape_of
from .crop import cropped, with_shorter_sum, work_of
from .errors import Refused, Stopped, last_line, stage
from .recovering import Outline, outline_of, recover
from .te_to_tvmscript import operations, tvmscript_of

# Limits on work and output elements: for a whole run, and for a crop. The CPU executor takes about
# 10 s over the first, and a case file holds the output.
_FITS, _CROP = (1 << 27, 1 << 21), (1 << 23, 1 << 16)
_SHORT_SUM = "its longest sum ends early, since even one tile is too much to check"
_SHARED_USE = re.compile(r"__shared__ [^;]*;|\(\w+\d\*\)\(\w+shared\w*")


def lower(record: dict[str, Any], size: str, logged: list[Any] | None) -> dict[str, Any]:
    """Lower a record at a `size`: `whole`; `fitted`, cropped if too large to check; or `least`, one tile.

    If the steps were edited, `logged` has those that Ansor wrote, from which the workload is recognised.
    """
    (key, target_text, *_), (_, steps) = record["i"]
    target, outline = cuda_target(target_text), outline_of(steps)
    tensors, assumed = _workload(key, outline_of(logged or steps), target)
    state = _state_of(key, steps)

    def kernel_for(tensors: list[Any]) -> dict[str, Any]:
        with stage("schedule"):
            schedule, _ = auto_scheduler.ComputeDAG(tensors).apply_steps_from_state(state)
        return kernel_of(schedule, tensors, target)

    kernel, cut = kernel_for(tensors), None
    for shape in _smaller_shapes(tensors, outline, size):
        whole_sums = cropped(tensors, shape)
        part = _within_the_work(whole_sums, steps)
        try:
            smaller = kernel_for(part)
        except Stopped:
            continue
        if _structure(smaller) == _structure(kernel):
            kernel, tensors, cut = smaller, part, [shape_of(tensors[-1]), shape]
            assumed += [_SHORT_SUM] * (part is not whole_sums)
            break
    return {"kernel": kernel, "assumed": assumed, "cut": cut, **tvmscript_of(tensors)}


def _workload(key: str, outline: Outline, target: Any) -> tuple[list[Any], list[str]]:
    """Return the registered tensors, or else recovered ones, with what was assumed about them."""
    registry = workload_registry.WORKLOAD_FUNC_REGISTRY
    if key in registry or callable(registry.get(json.loads(key)[0])):
        return _registered(key), []
    with target:
        found = recover(key, outline)
    if found:
        return found[0], [found[1]]
    raise Refused(
        f"the workload key {key[:200]} is unknown, and matches no conv2d or pooling. "
        "Give --tasks a script that registers it"
    )


@functools.lru_cache(maxsize=64)
def _registered(key: str) -> list[Any]:
    try:
        return list(workload_registry.workload_key_to_tensors(key))
    except Exception as error:
        raise Refused(f"the function that is registered for {key[:200]} raised {last_line(error)}") from None


def _state_of(key: str, steps: list[Any]) -> Any:
    """Return Ansor's State for the steps alone, since the rest of another release's record may not load."""
    bare = {"i": [[key, "cuda -arch=sm_50"], [[], steps]], "r": [[0], 0, 0, 0], "v": "v0.6"}
    try:
        return measure_record.load_record_from_string(json.dumps(bare))[0].state
    except Exception as error:
        raise Refused(f"this TVM cannot read its steps ({last_line(error)})") from None


def _smaller_shapes(tensors: list[Any], outline: Outline, size: str) -> list[list[int]]:
    """Return cropped output shapes in whole tiles, best first. Outer axes shrink first: no stride moves."""
    stages = [each for each in operations(tensors) if not isinstance(each, te.PlaceholderOp)]
    outputs = [tensor for tensor in tensors if not isinstance(tensor.op, te.PlaceholderOp)]
    is_plain = all(isinstance(each, te.ComputeOp) and each.num_outputs == 1 for each in stages)
    if size == "whole" or not is_plain or len(outputs) > 1 or not outputs[0].same_as(tensors[-1]):
        return []
    whole, work = shape_of(tensors[-1]), work_of(tensors)
    elements = math.prod(whole)
    if size == "fitted" and work <= _FITS[0] and elements <= _FITS[1]:
        return []
    most = 1 if size == "least" else min(_CROP[1], elements * _CROP[0] // work)
    tiles = outline.tiles if list(outline.spatial) == whole else [1] * len(whole)
    shapes: list[list[int]] = []
    for growth in (1, 8, 64):
        shape = list(whole)
        for axis, tile in enumerate(tiles):
            room = max(most, math.prod(tiles)) * growth * shape[axis] // math.prod(shape)
            shape[axis] = min(whole[axis], max(tile, room - room % tile))
        if shape != whole and shape not in shapes:
            shapes.append(shape)
    return shapes


def _within_the_work(tensors: list[Any], steps: list[Any]) -> list[Any]:
    """Shorten the longest sum to two or more whole tiles, if even the cropped output is too much work."""
    sums = [(step[3], math.prod(step[4])) for step in steps if step[0] == "SP" and len(step[4]) == 2]
    work = work_of(tensors)
    if not sums or work <= 4 * _CROP[0]:
        return tensors
    extent, tile = max(sums)
    shorter = max(2, extent * _CROP[0] // work // max(tile, 1)) * tile
    return with_shorter_sum(tensors, extent, shorter) if 0 < shorter < extent else tensors


def _structure(kernel: dict[str, Any]) -> Any:
    """Return what a crop must preserve: the block sizes, the shared arrays, and their vector accesses."""
    blocks = [launch["block"] for launch in kernel["launches"]]
    return blocks, set(_SHARED_USE.findall(kernel["source"]))
