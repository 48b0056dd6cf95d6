"""What a case computes: a named operator with shapes and dtype, or a TVMScript function.

A field's default is its simplest value. `size`, `window` and the like have a number for each spatial axis,
such as (height, width), in every layout. With `dynamic_batch` the function's batch is a variable, and `batch`
is the size that it is run at.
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
    is_channels_last,
    laid_out,
    padded_size,
    span,
    spatial_part,
)
from repro.model.workloads.convolutions import (
    Conv1d,
    Conv2d,
    Conv3d,
    Convolution,
    DepthwiseConv2d,
    DirectConvolution,
    TransposedConv2d,
    WinogradConv2d,
    WinogradWeightTransform,
)
from repro.model.workloads.functions import SavedFunction, TVMScript
from repro.model.workloads.graphs import Graph, Operation, Tensor
from repro.model.workloads.matmuls import BatchMatmul, Dense, Matmul
from repro.model.workloads.normalisations import EPSILON, LayerNorm, Normalisation, RMSNorm, Softmax
from repro.model.workloads.pools import AdaptivePool2d, GlobalPool2d, Pool2d, Pooling
from repro.model.workloads.shipped import Shipped

__all__ = [
    "EPSILON",
    "Accumulator",
    "AdaptivePool2d",
    "BatchMatmul",
    "Conv1d",
    "Conv2d",
    "Conv3d",
    "Convolution",
    "Dense",
    "DepthwiseConv2d",
    "DirectConvolution",
    "Dtype",
    "GlobalPool2d",
    "Graph",
    "LayerNorm",
    "Layout",
    "Matmul",
    "Named",
    "Normalisation",
    "Operation",
    "Operator",
    "Padding",
    "Pair",
    "Pool2d",
    "PoolKind",
    "Pooling",
    "RMSNorm",
    "SavedFunction",
    "Shape",
    "Shipped",
    "Softmax",
    "TVMScript",
    "Tensor",
    "TransposedConv2d",
    "WinogradConv2d",
    "WinogradTile",
    "WinogradWeightTransform",
    "Workload",
    "is_channels_last",
    "laid_out",
    "padded_size",
    "span",
    "spatial_part",
]


Named = Convolution | Pooling | Matmul | Normalisation | WinogradWeightTransform
Workload = Named | TVMScript | Graph | Shipped
