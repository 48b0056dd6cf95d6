"""What a case computes: a named operator with shapes and dtype, or a TVMScript function.

A field's default is its simplest value. `size`, `window` and the like are (height, width) in both layouts.
"""

from repro.model.workloads.base import (
    Accumulator,
    Dtype,
    Layout,
    Operator,
    Padding,
    Pair,
    PoolKind,
    Shape,
    WinogradTile,
    laid_out,
    padded_size,
    span,
)
from repro.model.workloads.convolutions import (
    Conv2d,
    Convolution,
    DepthwiseConv2d,
    TransposedConv2d,
    WinogradConv2d,
    WinogradWeightTransform,
)
from repro.model.workloads.functions import SavedFunction, TVMScript
from repro.model.workloads.pools import AdaptivePool2d, GlobalPool2d, Pool2d, Pooling

__all__ = [
    "Accumulator",
    "AdaptivePool2d",
    "Conv2d",
    "Convolution",
    "DepthwiseConv2d",
    "Dtype",
    "GlobalPool2d",
    "Layout",
    "Named",
    "Operator",
    "Padding",
    "Pair",
    "Pool2d",
    "PoolKind",
    "Pooling",
    "SavedFunction",
    "Shape",
    "TVMScript",
    "TransposedConv2d",
    "WinogradConv2d",
    "WinogradTile",
    "WinogradWeightTransform",
    "Workload",
    "laid_out",
    "padded_size",
    "span",
]


Named = Convolution | Pooling | WinogradWeightTransform
Workload = Named | TVMScript
