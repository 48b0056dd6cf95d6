"""Rebuilding AutoTVM's records and debug lines as Cases, with the families that mirror its templates."""

import math
from typing import Any, Literal

from generators import autotvm_depthwise, autotvm_nchw, autotvm_nhwc, autotvm_winograd
from repro.model.case import Case
from repro.model.errors import InputError
from repro.model.workloads import Conv2d, DepthwiseConv2d, Padding, Pair, WinogradConv2d, span
from repro.triage.schedules import template_of

Knobs = dict[str, Any]

_TUTORIAL = "conv2d_no_batching"
_DIRECT = ("topi_nn_conv2d", "conv2d_nchw.cuda", "conv2d_nhwc.gpu", "conv2d_nhwc.cuda")
_DEPTHWISE = ("topi_nn_depthwise_conv2d_nchw", "depthwise_conv2d_nchw.cuda")
_WINOGRAD = "conv2d_nchw_winograd.cuda"
_OTHER = "it is not one of the four CUDA templates that can be rebuilt (direct, NHWC, depthwise, Winograd)"


def case_from_record(record: Any, knobs: Knobs) -> tuple[Case, tuple[str, ...]]:
    """Return the case for a record, and what had to be assumed."""
    inputs = record["input"] if "input" in record else record["i"]
    target, task, arguments = inputs[:3]
    template = "" if "input" in record else inputs[5].get("t")
    if "cuda" not in str(target):
        raise InputError("it was tuned for a target other than CUDA")
    if task.endswith(_TUTORIAL) and len(arguments) == 9:
        batch, height, width, filters, channels, *window, stride, padding = arguments
        size, padding = (height, width), _padding(padding, _pair(window))
        op = Conv2d(batch, channels, filters, size, _pair(window), _pair(stride), padding)
        return Case(op, autotvm_nchw.steps(op, knobs)), ()
    if not any(isinstance(argument, list) and argument[:1] == ["TENSOR"] for argument in arguments):
        return case_from_knobs(knobs)  # a user's template, whose arguments we cannot interpret
    if task not in (*_DIRECT, *_DEPTHWISE, _WINOGRAD) or template not in ("", "direct", "winograd"):
        raise InputError(_OTHER)
    return _topi_case(task, template, arguments, knobs), ()


def case_from_knobs(knobs: Knobs) -> tuple[Case, tuple[str, ...]]:
    """Guess a case from knobs alone: their names give the template, and each split's product an extent."""
    template = template_of(knobs)
    if template is None:
        raise InputError(_OTHER)
    if template == "nhwc":
        return _nhwc_from_knobs(knobs)
    splits = {name[5:]: value for name, value in knobs.items() if name.startswith("tile_")}
    extent = {axis: math.prod(max(1, factor) for factor in value) for axis, value in splits.items()}
    assumed = ["batch 1, stride 1 and float32"]
    if any(value[0] == -1 for value in splits.values()):
        assumed.append("one outer tile where the factor is -1")
    op: Conv2d | DepthwiseConv2d | WinogradConv2d
    if template == "direct":
        window = extent["ry"], extent["rx"]
        size, padding = (extent["y"], extent["x"]), _padding("SAME", window)
        op = Conv2d(1, extent["rc"], extent["f"], size, window, padding=padding)
        steps, shape = autotvm_nchw.steps(op, knobs), "conv2d"
    elif template == "depthwise":
        op = DepthwiseConv2d(1, extent["f"], (extent["y"], extent["x"]), (3, 3), padding=(1, 1, 1, 1))
        steps, shape = autotvm_depthwise.steps(op, knobs), "a 3x3 depthwise conv2d"
    else:
        rows = max(n for n in range(1, math.isqrt(min(extent["x"], 1 << 24)) + 1) if extent["x"] % n == 0)
        tile: Literal[2, 4] = 4 if extent["b"] == 36 else 2
        size = tile * rows, tile * extent["x"] // rows
        op = WinogradConv2d(1, extent["rc"], extent["y"], size, (1, 1, 1, 1), tile)
        steps, shape = autotvm_winograd.steps(op, knobs), "a 3x3 Winograd conv2d"
    return Case(op, steps), (f"{shape} with the shapes that the tiles imply and same padding", *assumed)


def _nhwc_from_knobs(knobs: Knobs) -> tuple[Case, tuple[str, ...]]:
    batch, filters = (
        math.prod(int(knobs[f"{level}_{axis}"]) for level in ("tile", "num_thread", "vthread"))
        for axis in "nc"
    )
    filters *= int(knobs.get("vectorize", 1))
    op = Conv2d(batch, int(knobs["step"]), filters, (2, 2), (3, 3), padding=(1, 1, 1, 1), layout="NHWC")
    assumed = "an NHWC conv2d with one block's batch and channels", "a 2x2 image, a 3x3 window and float32"
    return Case(op, autotvm_nhwc.steps(op, knobs)), assumed


def _topi_case(task: str, template: str, arguments: list[Any], knobs: Knobs) -> Case:
    (_, data, dtype), (_, weight, _), stride, padding, *rest = arguments
    dilation = _pair(next((value for value in rest if not isinstance(value, str | None)), 1))
    if len(data) != 4 or len(weight) != 4 or (isinstance(rest[-1], str) and rest[-1] not in (dtype, "int32")):
        raise InputError(_OTHER)
    if "nhwc" in task or "NHWC" in rest:
        window = _pair(weight[:2])
        geometry = _pair(data[1:3]), window, _pair(stride), _padding(padding, window, dilation), dilation
        op = Conv2d(data[0], data[3], weight[3], *geometry, dtype, "NHWC")
        return Case(op, autotvm_nhwc.steps(op, knobs))
    size, window = _pair(data[2:]), _pair(weight[2:])
    geometry = size, window, _pair(stride), _padding(padding, window, dilation), dilation
    if task in _DEPTHWISE:
        depthwise = DepthwiseConv2d(data[0], data[1], *geometry, dtype, multiplier=weight[1])
        return Case(depthwise, autotvm_depthwise.steps(depthwise, knobs))
    if task != _WINOGRAD and template != "winograd":
        op = Conv2d(data[0], data[1], weight[0], *geometry, dtype)
        return Case(op, autotvm_nchw.steps(op, knobs))
    if (window, _pair(stride), dilation, dtype) != ((3, 3), (1, 1), (1, 1), "float32"):
        raise InputError("the Winograd template is rebuilt only for a 3x3 window in float32")
    tile = autotvm_winograd.tile_for(size[0])
    winograd = WinogradConv2d(data[0], data[1], weight[0], size, geometry[3], tile)
    return Case(winograd, autotvm_winograd.steps(winograd, knobs))


def _pair(value: Any) -> Pair:
    first, second = (value, value) if isinstance(value, int) else value
    return int(first), int(second)


def _padding(value: Any, window: Pair, dilation: Pair = (1, 1)) -> Padding:
    """Return the four paddings for TOPI's one, two or four numbers, or its SAME or VALID."""
    if value == "SAME":
        height, width = (span(window[i], dilation[i]) - 1 for i in range(2))
        return (height + 1) // 2, (width + 1) // 2, height // 2, width // 2
    if isinstance(value, list) and len(value) == 4:
        return *_pair(value[:2]), *_pair(value[2:])
    both = _pair(0 if value == "VALID" else value)
    return *both, *both
