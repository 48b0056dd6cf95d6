"""Carrying a schedule over to another workload, whose blocks and loops have other names and places."""

import dataclasses

from msgspec.structs import replace

from repro.model import workloads as w
from repro.model.primitives import UNUSED
from repro.model.stages import main_stage, stages
from repro.model.step import Step
from repro.shrink.editing import edited
from repro.shrink.sketch import Sketch

_PADDING = ("pad_temp", "PaddedInput", "data_pad")


def with_workload(sketch: Sketch, new: w.Named) -> Sketch:
    old = sketch.case.workload
    assert old is not None and not isinstance(old, w.TVMScript)
    blocks = _block_names(old, new)
    replacements: dict[int, Step | None] = {}
    for index, step in enumerate(sketch.steps):
        if step.op == "get_sblock":
            name = _renamed(step.args["name"], blocks)
            replacements[index] = None if name is None else Step(step.op, {"name": name}, step.out)
        elif step.op == "get_loops":
            replacements[index] = _with_loops_moved(sketch, step, old, new)
    result = edited(sketch, replacements)
    return dataclasses.replace(result, case=replace(result.case, workload=new))


def _block_names(old: w.Named, new: w.Named) -> dict[str, str | None]:
    """The counterpart of each old block, if it has one."""
    names = [stage.name for stage in stages(new)]
    blocks = {stage.name: stage.name if stage.name in names else None for stage in stages(old)}
    padding = next((name for name in names if name in _PADDING), None)
    blocks |= {name: padding for name in blocks if name in _PADDING}
    if getattr(old, "relu", False):
        blocks[stages(old)[-1].name] = names[-1] if getattr(new, "relu", False) else None
    return blocks | {main_stage(old).name: main_stage(new).name}


def _renamed(name: str, blocks: dict[str, str | None]) -> str | None:
    """TVM names the stages that it adds after the old ones, as in conv2d_nchw_update."""
    for old in sorted(blocks, key=len, reverse=True):
        if name == old or name.startswith(f"{old}_"):
            return None if blocks[old] is None else f"{blocks[old]}{name[len(old) :]}"
    return name


def _with_loops_moved(sketch: Sketch, step: Step, old: w.Named, new: w.Named) -> Step:
    """A look-up of a block's untouched loops names the same axes afterwards."""
    block = sketch.definitions[step.uses[0]]
    places = {handle: place for handle in step.defines if (place := sketch.loop(handle).place)}
    if block.op != "get_sblock" or not places or len(places) < len(step.defines):
        return step
    reduces = block.args["name"] == main_stage(old).name
    before, after = _axes(old, reduces), _axes(new, reduces)
    if before == after or any(count != len(before) for _, count in places.values()):
        return step
    handles = {before[position]: handle for handle, (position, _) in places.items()}
    return Step(step.op, step.args, tuple(handles.get(axis, UNUSED) for axis in after))


def _axes(op: w.Named, reduces: bool) -> list[str]:
    channels_last = getattr(op, "layout", "NCHW") == "NHWC"
    spatial = list("nhwc" if channels_last else "nchw")
    taps = ["rh", "rw"]
    if isinstance(op, w.Conv2d | w.TransposedConv2d):
        taps = [*taps, "rc"] if channels_last else ["rc", *taps]
    return spatial + taps * reduces
