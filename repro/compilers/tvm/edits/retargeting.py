"""Carrying a schedule over to another workload, whose blocks and loops have other names and places."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import fields, replace

from repro.compilers.tvm.edits.candidate import Candidate, edited
from repro.model import workloads as w
from repro.model.primitives import UNUSED
from repro.model.stages import Stage, main_stage, stages
from repro.model.step import Step

_PADDING = ("pad_temp", "PaddedInput", "data_pad")
Axes = Sequence[object]  # a label for each loop of a block


def with_workload(
    candidate: Candidate, old: w.Named, new: w.Named, merge_epilogue: bool = False
) -> Candidate:
    """Replace the workload. Steps on a lost stage are dropped, or with `merge_epilogue` move to the last."""
    names = [stage.name for stage in stages(new)]
    blocks = {stage.name: stage.name if stage.name in names else None for stage in stages(old)}
    blocks |= {name: next((n for n in names if n in _PADDING), None) for name in blocks if name in _PADDING}
    if getattr(old, "relu", False):  # its name depends on the operator
        blocks[stages(old)[-1].name] = names[-1] if getattr(new, "relu", False) else None
    if merge_epilogue:
        blocks |= {stage.name: blocks[stage.name] or names[-1] for stage in epilogue(old)}
    blocks[main_stage(old).name] = main_stage(new).name
    return _carried(candidate, new, blocks, lambda name: (axes_of(old, name), axes_of(new, blocks.get(name))))


def as_pooling(candidate: Candidate, old: w.Named, stage: Stage, taps: Sequence[int]) -> Candidate:
    """Replace the workload with a pooling that has one stage's loops. `taps` are the reductions to keep."""
    batch, *others = stage.spatial
    channels, rows, columns = (1, 1, 1, *others)[-3:]
    height, width = (1, 1, *(stage.reduction[tap] for tap in taps))[-2:]
    size = rows + height - 1, columns + width - 1
    new = w.Pool2d("max", batch, channels, size, (height, width), dtype=getattr(old, "dtype", "float32"))
    new = replace(new, dynamic_batch=getattr(old, "dynamic_batch", False))
    blocks = dict.fromkeys(each.name for each in stages(old)) | {stage.name: main_stage(new).name}
    before = ["n", *"chw"[3 - len(others) :], *range(len(stage.reduction))]
    axes = before, [*"nchw", *(None, None, *taps)[-2:]]
    return _carried(candidate, new, blocks, lambda name: axes)


def epilogue(op: w.Named) -> tuple[Stage, ...]:
    return stages(op)[stages(op).index(main_stage(op)) + 1 :]


def _carried(
    candidate: Candidate,
    new: w.Named,
    blocks: Mapping[str, str | None],
    axes: Callable[[str], tuple[Axes, Axes]],
) -> Candidate:
    """Move the schedule to `new`. `blocks` maps the block names, and `axes` gives a block's loops in both."""
    replacements: dict[int, Step | None] = {}
    for index, step in enumerate(candidate.steps):
        if step.op == "get_sblock":
            name = _renamed(step.args["name"], blocks)
            replacements[index] = None if name is None else Step(step.op, {"name": name}, step.out)
        elif step.op == "get_loops":
            block = candidate.definitions[step.uses[0]]
            replacements[index] = _with_loops_moved(candidate, step, *axes(block.args.get("name", "")))
    return edited(candidate, replacements).with_case(workload=_without_defaults(new))


def _renamed(name: str, blocks: Mapping[str, str | None]) -> str | None:
    """Map a block's name, also one that TVM derives from it, such as conv2d_nchw_update."""
    for old in sorted(blocks, key=len, reverse=True):
        if name == old or name.startswith(f"{old}_"):
            return None if blocks[old] is None else f"{blocks[old]}{name[len(old) :]}"
    return name


def _with_loops_moved(candidate: Candidate, step: Step, before: Axes, after: Axes) -> Step:
    """Rewrite a `get_loops` of untouched loops so that each handle names the same axis as before."""
    places = [candidate.loop(handle).place for handle in step.defines]
    if before == after or not places or any(place is None or place[1] != len(before) for place in places):
        return step
    handles = {before[place[0]]: name for name, place in zip(step.defines, places, strict=True) if place}
    return Step(step.op, step.args, tuple(handles.get(axis, UNUSED) for axis in after))


def axes_of(op: w.Named, block: str | None) -> Axes:
    """Return a label for each loop of a block. Loops that do the same work in two operators share one."""
    if isinstance(op, w.Normalisation):
        stage = next((each for each in stages(op) if each.name == block), stages(op)[-1])
        lines = ["n", "hw"[2 - op.axis]]
        return [*"nhw"] if len(stage.spatial) == 3 else [*lines, *["rc"] * len(stage.reduction)]
    if isinstance(op, w.Matmul):
        spatial, taps = [*"bnc"[-len(op.output_shape) :]], ["rc"]
    else:
        sliding = "dhw"[2 - len(op.output_shape) :]
        channels_last = w.is_channels_last(getattr(op, "layout", "NCHW"))
        spatial, taps = [*(f"n{sliding}c" if channels_last else f"nc{sliding}")], [f"r{a}" for a in sliding]
        if isinstance(op, w.DirectConvolution | w.TransposedConv2d):
            taps = [*taps, "rc"] if channels_last else ["rc", *taps]
    return [*spatial, *(taps if block == main_stage(op).name else ())]


def _without_defaults(op: w.Named) -> w.Named:
    """Replace fields that equal their defaults with those very objects, so that a case file omits them."""
    return replace(op, **{f.name: f.default for f in fields(op) if getattr(op, f.name) == f.default})
