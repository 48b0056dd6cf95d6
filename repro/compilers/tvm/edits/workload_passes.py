"""Passes that shrink the workload: a named operator, or TVMScript. Repair then fits the splits to it."""

import ast
import contextlib
import dataclasses
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from repro.compilers.tvm.edits.candidate import Candidate, Edits, edited, smaller
from repro.compilers.tvm.edits.retargeting import as_pooling, axes_of, epilogue, with_workload
from repro.compilers.tvm.printing import double_quoted
from repro.model import syntax
from repro.model import workloads as w
from repro.model.edit import Edit, Pass
from repro.model.errors import InputError
from repro.model.script_text import buffer_shapes
from repro.model.stages import main_stage, stages
from repro.model.step import Step, transformations

Fields = dict[str, Any]
Proposals = Iterator[tuple[Hashable, type[w.Named], Fields]]
_COUNTS = (
    *("batch", "in_channels", "out_channels", "channels", "multiplier", "groups"),
    *("in_features", "out_features", "rows", "columns", "depth"),
)
_STAGES_TRIED = 3  # those with the most steps: each costs a run in every round
_SLIDING = (w.Conv1d, w.Conv2d, w.Conv3d, w.DepthwiseConv2d, w.Pool2d)
_PLAIN_WINDOW = {"window": 1, "stride": 1, "dilation": 1, "padding": 0, "output_padding": 0}


def _over_workloads(propose: Callable[[w.Named], Proposals]) -> Pass[Candidate]:
    """Make a pass from a function that proposes operators and their fields. Invalid ones are skipped."""

    def edits(candidate: Candidate) -> Edits:
        old = candidate.case.workload
        if not isinstance(old, w.Named):
            return
        for key, operator, fields in propose(old):
            new = old
            with contextlib.suppress(InputError):
                new = operator(
                    **{name: fields[name] for name in operator.__struct_fields__ if name in fields}
                )
            if new != old:
                yield Edit(key, partial(with_workload, candidate, old, new))
            if len(epilogue(new)) < len(epilogue(old)):
                yield Edit((key, "merged"), partial(with_workload, candidate, old, new, merge_epilogue=True))

    return edits


@_over_workloads
def plain_options(op: w.Named) -> Proposals:
    """Reset the epilogue, dtype, layout and other options to their defaults: together, then one by one."""
    fields = asdict(op)
    defaults = {f.name: f.default for f in msgspec.structs.fields(op) if not f.required} | {"kind": "max"}
    options = {n: v for n, v in defaults.items() if n not in _PLAIN_WINDOW and fields.get(n, v) != v}
    together = {n: v for n, v in options.items() if n not in ("layout", "output_size", "axis")}
    yield "options", type(op), fields | together
    for name, value in options.items():
        yield name, type(op), fields | {name: value}


@_over_workloads
def plain_window(op: w.Named) -> Proposals:
    """Remove the window, stride and padding, keeping the shape of either the output or the padded input."""
    fields = asdict(op)
    names = [name for name in _PLAIN_WINDOW if name in fields]
    for chosen in (names, *([name] for name in names)):
        changed = fields | {name: (_PLAIN_WINDOW[name],) * len(fields[name]) for name in chosen}
        if changed != fields:
            yield (*chosen, "same output"), type(op), _with_positions(op, changed, _positions(op))
            size = w.padded_size(fields["size"], fields["padding"]) if "padding" in chosen else fields["size"]
            yield (*chosen, "same padded input"), type(op), changed | {"size": size}
            if chosen == ["padding"]:
                yield (*chosen, "same input"), type(op), changed


@_over_workloads
def unit_extents(op: w.Named) -> Proposals:
    """Set extents to 1. Most play no part in a fault, and each such edit makes later runs cheaper."""
    fields = asdict(op)
    yield "counts", type(op), fields | dict.fromkeys(_COUNTS, 1)
    yield from _extents(op, lambda number: [1])


@_over_workloads
def smaller_extents(op: w.Named) -> Proposals:
    yield from _extents(op, smaller)


@_over_workloads
def smaller_window(op: w.Named) -> Proposals:
    """Shrink the window, stride or padding, one axis or side at a time."""
    fields = asdict(op)
    for name, least in (_PLAIN_WINDOW | {"output_size": 1}).items():
        for axis, number in enumerate(fields.get(name, ())):
            for value in smaller(number, least):
                changed = fields | {name: _with_item(fields[name], axis, value)}
                yield (name, axis, value), type(op), _with_positions(op, changed, _positions(op))
                yield (name, axis, value, "same input"), type(op), changed


@_over_workloads
def simpler_operator(op: w.Named) -> Proposals:
    """Replace the operator with a plain convolution, or a pooling, which has no padding stage."""
    if isinstance(op, w.WinogradWeightTransform | w.Normalisation):
        return
    fields = asdict(op)
    if isinstance(op, w.BatchMatmul):
        sizes = {"batch": op.rows, "in_features": op.depth, "out_features": op.columns}
        yield "dense", w.Dense, fields | sizes
        return
    if isinstance(op, w.Dense | w.Conv1d | w.Conv3d):
        yield "convolution", w.Conv2d, fields | _in_two_dimensions(op)
        return
    channels = fields.get("channels") or fields["in_channels"]
    window = (3, 3) if isinstance(op, w.WinogradConv2d) else op.size
    if isinstance(op, w.AdaptivePool2d):
        window = max(1, op.size[0] // op.output_size[0]), max(1, op.size[1] // op.output_size[1])
        fields["stride"] = window
    if isinstance(op, w.TransposedConv2d):  # it is a plain convolution of the dilated input
        fields["padding"] = tuple(op.window[i % 2] - 1 - cut for i, cut in enumerate(op.padding))
        fields |= {"size": tuple(map(w.span, op.size, op.stride)), "stride": (1, 1)}
    shared = {"kind": "max", "window": window, "channels": channels, "in_channels": channels} | fields
    if not isinstance(op, w.Pooling):
        yield "convolution", w.Conv2d, {"out_channels": op.out_channels} | shared
    yield "pooling", w.Pool2d, shared


def _in_two_dimensions(op: w.Dense | w.Conv1d | w.Conv3d) -> Fields:
    """Return Conv2d's fields for the last two spatial axes. A missing axis has one element."""
    if isinstance(op, w.Dense):
        channels = {"in_channels": op.in_features, "out_channels": op.out_features}
        return {**channels, "size": (1, 1), "window": (1, 1)}
    rank = len(op.size)
    return {name: (1, *getattr(op, name))[-2:] for name in ("size", "window", "stride", "dilation")} | {
        "padding": (0, *op.padding[:rank])[-2:] + (0, *op.padding[rank:])[-2:],
        "layout": "NHWC" if w.is_channels_last(op.layout) else "NCHW",
    }


def one_tile(candidate: Candidate) -> Edits:
    """Cut each axis down to its outermost tile, which keeps the work of one thread block as it was."""
    op = candidate.case.workload
    if not isinstance(op, _SLIDING):
        return
    tiled = {stage.name for stage in (main_stage(op), *epilogue(op))}
    tiles: dict[object, int] = {}
    for step in (candidate.steps[index] for index in candidate.indices("split")):
        loop, lookup = candidate.loop(step.uses[0]), candidate.definitions[step.uses[0]]
        count = candidate.loop(step.out[0]).extent if step.out else None
        if loop.place and loop.extent and count:
            block = candidate.definitions[lookup.uses[0]].args.get("name")
            axes = axes_of(op, block)
            if block in tiled and len(axes) == loop.place[1]:
                tiles[axes[loop.place[0]]] = math.ceil(loop.extent / count)
    for chosen in (tiles, *({axis: tile} for axis, tile in tiles.items())):
        yield from _over_workloads(partial(_tiled, chosen))(candidate)


def _tiled(tiles: dict[object, int], op: w.Named) -> Proposals:
    fields = asdict(op)
    if fields.get("groups", 1) == 1:
        names = {"batch": "n", "out_channels": "c", "channels": "c", "in_channels": "rc"}
        fields |= {
            name: min(fields[name], tiles[axis])
            for name, axis in names.items()
            if name in fields and axis in tiles
        }
    counts = _positions(op)
    positions = tuple(
        tiles.get(axis, count) for axis, count in zip("dhw"[-len(counts) :], counts, strict=True)
    )
    yield ("tile", *tiles), type(op), _with_positions(op, fields, positions)


def one_stage(candidate: Candidate) -> Edits:
    """Keep only one stage and its steps, as a pooling. This matters for Winograd, which has ten."""
    op = candidate.case.workload
    if not isinstance(op, w.Named) or len(stages(op)) == 1:
        return
    names = {
        h: step.args["name"] for step in candidate.steps if step.op == "get_sblock" for h in step.defines
    }
    work = Counter(
        names.get(candidate.stage_of(s.uses[0])) for s in transformations(candidate.steps) if s.uses
    )
    # An elementwise stage with one step is merely bound or inlined.
    busy = [
        stage for stage in stages(op) if len(stage.spatial) <= 4 and work[stage.name] > (not stage.reduction)
    ]
    for stage in sorted(busy, key=lambda stage: -work[stage.name])[:_STAGES_TRIED]:
        for taps in combinations(range(len(stage.reduction)), min(2, len(stage.reduction))):
            # Only a loop of one iteration is left out; other passes have shrunk those that could be.
            if math.prod(stage.reduction[tap] for tap in taps) == math.prod(stage.reduction):
                with contextlib.suppress(InputError):
                    pooling = as_pooling(candidate, op, stage, taps)
                    yield Edit(("stage", stage.name, taps), partial(dataclasses.replace, pooling))


def weights_as_data(candidate: Candidate) -> Edits:
    """Turn a stage that fetches weights into one that fetches a pooling's input of the same shape."""
    op = candidate.case.workload
    reads = {index: candidate.steps[index] for index in candidate.indices("cache_read")}
    buffers = {step.args["read_buffer_index"] for step in reads.values()}
    if isinstance(op, w.Conv2d | w.DepthwiseConv2d) and buffers == {1}:
        first = {i: Step(s.op, s.args | {"read_buffer_index": 0}, s.out) for i, s in reads.items()}
        main = main_stage(op)
        first_axis, second_axis, *rest = op.input_shapes[1]
        # A batch of one, so that a stage at the outermost loop still fetches all of it.
        stage = main._replace(
            spatial=(1, first_axis * second_axis, *rest), reduction=(1,) * len(main.reduction)
        )
        with contextlib.suppress(InputError):
            pooling = as_pooling(edited(candidate, first), op, stage, (0, 1))
            yield Edit("weights as data", partial(dataclasses.replace, pooling))


def _extents(op: w.Named, values: Callable[[int], list[int]]) -> Proposals:
    fields = asdict(op)
    groups = fields.get("groups", 1)
    for name in filter(fields.__contains__, _COUNTS):
        unit = groups if name.endswith("_channels") else 1
        for value in values(fields[name] // unit):
            changed = fields | {name: value * unit}
            if name == "groups":
                changed |= {n: fields[n] // groups * value for n in fields if n.endswith("_channels")}
            yield (name, value), type(op), changed
    positions = _positions(op)
    for axis, count in enumerate(positions):
        for value in values(count):
            yield (axis, value), type(op), _with_positions(op, fields, _with_item(positions, axis, value))
    if isinstance(op, w.WinogradConv2d | w.AdaptivePool2d):  # their faults often need a square input
        for value in values(min(positions)):
            yield ("square", value), type(op), _with_positions(op, fields, (value, value))


def _positions(op: w.Named) -> tuple[int, ...]:
    """Return the extents of the spatial loops: a sliding window's positions, or else the input's size."""
    if isinstance(op, (*_SLIDING, w.WinogradConv2d)):
        return w.spatial_part(op.layout, op.output_shape)
    return getattr(op, "size", ())


def _with_positions(op: w.Named, fields: Fields, positions: tuple[int, ...]) -> Fields:
    """Return the fields with the input size that gives these spatial extents."""
    if not isinstance(op, (*_SLIDING, w.WinogradConv2d)):
        return fields | {"size": positions}
    window, stride, dilation = (fields.get(name) for name in ("window", "stride", "dilation"))
    padding, size = w.padded_size((0,) * len(positions), fields["padding"]), []
    for axis, count in enumerate(positions):
        reach = w.span(window[axis], dilation[axis]) if window and dilation else 3
        size.append(max(1, (count - 1) * (stride[axis] if stride else 1) + reach - padding[axis]))
    return fields | {"size": tuple(size)}


def _with_item(numbers: tuple[int, ...], position: int, value: int) -> tuple[int, ...]:
    return (*numbers[:position], value, *numbers[position + 1 :])


# Given an old extent and a number in the text: how many times the number holds that extent.
Share = Callable[[int, int], int]


def _near(reach: int) -> Share:
    """Match the numbers up to `reach` above the extent or its double, as a window's input and guards are."""
    return lambda extent, number: next((k for k in (1, 2) if -1 <= number - k * extent <= reach), 0)


_SHARES: dict[str, Share] = {
    "equal": lambda extent, number: number == extent,
    "window of 3": _near(2),
    "window of 7": _near(6),
    "multiples": lambda extent, number: 0 if number % extent else number // extent,  # as in a reshape
}


def smaller_script_sizes(candidate: Candidate) -> Edits:
    workload = candidate.case.workload
    if isinstance(workload, w.TVMScript) and not _has_arrays(workload):
        for name, size in workload.sizes.items():
            for less in smaller(size) if isinstance(size, int) else ():
                resized = replace(workload, sizes=workload.sizes | {name: less})
                yield Edit((name, less), partial(candidate.with_case, workload=resized))


def smaller_script_extents(candidate: Candidate) -> Edits:
    """Shrink one extent in the text, with the numbers that seem to depend on it.

    Each edit is a guess. The oracle turns down one that makes the function leave its buffers.
    """
    workload = candidate.case.workload
    if (
        not isinstance(workload, w.TVMScript)
        or isinstance(workload, w.SavedFunction)
        or _has_arrays(workload)
    ):
        return
    extents = {it for shape in buffer_shapes(workload.source) for it in shape if isinstance(it, int)}
    for extent in sorted(extents, reverse=True):
        for less in smaller(extent):
            for name, share in _SHARES.items():
                yield Edit((extent, less, name), partial(_resized, candidate, workload, extent, less, share))


def _has_arrays(workload: w.TVMScript) -> bool:
    return any(values.data for values in workload.inputs.values())


def _resized(candidate: Candidate, workload: w.TVMScript, extent: int, less: int, share: Share) -> Candidate:
    def rewrite(source: str) -> str:
        tree = syntax.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and type(node.value) is int and node.value > 1:
                node.value -= share(extent, node.value) * (extent - less)
        return double_quoted(ast.unparse(tree))

    unscheduled = workload.unscheduled and rewrite(workload.unscheduled)
    resized = replace(workload, source=rewrite(workload.source), unscheduled=unscheduled)
    return candidate.with_case(workload=resized)
