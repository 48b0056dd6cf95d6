"""The blocks that TOPI builds for each operator, so that a schedule can be written without TVM."""

import math
from typing import NamedTuple

from repro.model import workloads as w
from repro.model.workloads import Shape, laid_out, padded_size


class Stage(NamedTuple):
    """One block. Its loops are `spatial`, then `reduction`."""

    name: str
    spatial: Shape
    reduction: Shape = ()
    reads: tuple[str, ...] = ()  # earlier stages, or "data", "weight" and "bias", by read buffer index
    # An adaptive window whose length varies is looped over inside the block, around a nested block.
    nested: bool = False


def stages(op: w.Named) -> tuple[Stage, ...]:
    """Return the operator's blocks in program order. The last one writes the output."""
    if isinstance(op, w.WinogradWeightTransform):
        return Stage("G", (op.tile + 2, 3)), Stage(
            "transform_weight", op.output_shape, (3, 3), ("weight", "G")
        )
    if isinstance(op, w.Pooling):
        return tuple(_pool(op) if isinstance(op, w.Pool2d) else _adaptive_pool(op))
    if isinstance(op, w.Normalisation):
        return _normalisation(op)
    if isinstance(op, w.BatchMatmul):
        name = f"T_batch_matmul_{'NT'[op.transpose_a]}{'NT'[op.transpose_b]}"
        return (Stage(name, op.output_shape, (op.depth,), ("data", "weight")),)
    if isinstance(op, w.Dense):
        found = [Stage("T_matmul_NT", op.output_shape, (op.in_features,), ("data", "weight"))]
    else:
        found = _convolution(op)
    if op.bias:
        found.append(Stage("T_add", op.output_shape, (), (found[-1].name, "bias")))
    if op.relu:
        name = "compute_1" if isinstance(op, w.TransposedConv2d) else "compute"
        found.append(Stage(name, op.output_shape, (), (found[-1].name,)))
    return tuple(found)


def main_stage(op: w.Named) -> Stage:
    """Return the reduction that does the operator's work: Winograd's batched product, or else the first."""
    name = "bgemm" if isinstance(op, w.WinogradConv2d) else None
    return next(s for s in stages(op) if (s.name == name if name else s.reduction or s.nested))


def _convolution(op: w.Convolution) -> list[Stage]:
    if isinstance(op, w.TransposedConv2d):
        return _transposed(op)
    if isinstance(op, w.WinogradConv2d):
        return _winograd(op)
    if isinstance(op, w.DepthwiseConv2d):
        pad, name, channels, reduction = "PaddedInput", "DepthwiseConv2d", op.channels, (*op.window,)
        padded = laid_out(op.layout, op.batch, channels, padded_size(op.size, op.padding))
        return [Stage(pad, padded, (), ("data",)), Stage(name, op.output_shape, reduction, (pad, "weight"))]
    padded = laid_out(op.layout, op.batch, op.in_channels, padded_size(op.size, op.padding))
    name = f"{'group_' * (op.groups > 1)}conv{len(op.size)}d_{op.layout.lower()}"
    taps = laid_out(op.layout, 1, op.in_channels // op.groups, op.window)[1:]
    return [
        Stage("pad_temp", padded, (), ("data",)),
        Stage(name, op.output_shape, taps, ("pad_temp", "weight")),
    ]


def _transposed(op: w.TransposedConv2d) -> list[Stage]:
    dilated = (w.span(op.size[i], op.stride[i]) for i in (0, 1))
    padded = (op.output_shape[2 + i] + op.window[i] - 1 for i in (0, 1))
    return [
        Stage("data_dilate", (op.batch, op.in_channels, *dilated), (), ("data",)),
        Stage("data_pad", (op.batch, op.in_channels, *padded), (), ("data_dilate",)),
        Stage("kernel_transform", (op.out_channels, op.in_channels, *op.window), (), ("weight",)),
        Stage("compute", op.output_shape, (op.in_channels, *op.window), ("data_pad", "kernel_transform")),
    ]


def _winograd(op: w.WinogradConv2d) -> list[Stage]:
    m, ci, co = op.tile, op.in_channels, op.out_channels
    square = m + 2, m + 2
    height, width = padded_size(op.size, op.padding)
    rows, columns = math.ceil((height - 2) / m), math.ceil((width - 2) / m)
    p = op.batch * rows * columns
    shapes: tuple[Shape, ...]
    if op.layout == "NCHW":
        shapes = (ci, p, *square), (*square, ci, p), (*square, ci, co), (*square, co, p), (co, p, m, m)
    else:
        extra = columns * m + 4 - height - op.padding[0] - op.padding[2]  # TOPI's, for both axes
        height, width = height + extra, width + extra
        shapes = (*square, p, ci), (*square, p, ci), (*square, co, ci), (*square, p, co), (m, m, p, co)
    tiles, data_pack, kernel_pack, product, inverse = shapes
    return [
        Stage("data_pad", laid_out(op.layout, op.batch, ci, (height, width)), (), ("data",)),
        Stage("input_tile", tiles, (), ("data_pad",)),
        Stage("B", square),
        Stage("data_pack", data_pack, square, ("input_tile", "B")),
        Stage("G", (m + 2, 3)),
        Stage("kernel_pack", kernel_pack, (3, 3), ("weight", "G")),
        Stage("bgemm", product, (ci,), ("data_pack", "kernel_pack")),
        Stage("A", (m + 2, m)),
        Stage("inverse", inverse, square, ("bgemm", "A")),
        Stage("conv2d_winograd", op.output_shape, (), ("inverse",)),
    ]


def _normalisation(op: w.Normalisation) -> tuple[Stage, ...]:
    whole, line = op.output_shape, (op.terms,)
    lines = whole[: op.axis] + whole[op.axis + 1 :]
    if isinstance(op, w.Softmax):
        return (
            Stage("T_softmax_maxelem", lines, line, ("data",)),
            Stage("T_softmax_exp", whole, (), ("data", "T_softmax_maxelem")),
            Stage("T_softmax_expsum", lines, line, ("T_softmax_exp",)),
            Stage("T_softmax_norm", whole, (), ("T_softmax_exp", "T_softmax_expsum")),
        )
    if isinstance(op, w.LayerNorm):
        return (
            Stage("data_sum", lines, line, ("data",)),
            Stage("data_mean", lines, (), ("data_sum",)),
            Stage("data_var_sum", lines, line, ("data", "data_mean")),
            Stage("T_layer_norm", whole, (), ("data", "data_mean", "data_var_sum", "weight", "bias")),
        )
    return (
        Stage("T_cast", whole, (), ("data",)),
        Stage("T_multiply", whole, (), ("T_cast",)),
        Stage("T_multiply_red", lines, line, ("T_multiply",)),
        Stage("rsqrt", lines, (), ("T_multiply_red",)),
        Stage("T_cast_1", line, (), ("weight",)),
        Stage("T_rms_norm", whole, (), ("rsqrt", "T_cast", "T_cast_1")),
        Stage("T_cast_2", whole, (), ("T_rms_norm",)),
    )


def _pool(op: w.Pool2d) -> list[Stage]:
    found = []
    height, width = padded_size(op.size, op.padding)
    if op.ceil_mode:
        height, width = height + op.stride[0] - 1, width + op.stride[1] - 1
    if (height, width) != op.size:
        found.append(
            Stage("pad_temp", laid_out(op.layout, op.batch, op.channels, (height, width)), (), ("data",))
        )
    name, source = "pool_max" if op.kind == "max" else "pool_sum", "pad_temp" if found else "data"
    found.append(Stage(name, op.output_shape, op.window, (source,)))
    return found if op.kind == "max" else [*found, Stage("pool_avg", op.output_shape, (), (name,))]


def _adaptive_pool(op: w.AdaptivePool2d | w.GlobalPool2d) -> list[Stage]:
    counts = op.output_size if isinstance(op, w.AdaptivePool2d) else (1, 1)
    even = tuple(size // count for size, count in zip(op.size, counts, strict=True) if size % count == 0)
    nested = len(even) < 2
    name = f"adaptive_pool_{'max' if op.kind == 'max' else 'sum'}{'_l1' * nested}"
    found = [Stage(name, op.output_shape, even, ("data",), nested)]
    return found if op.kind == "max" else [*found, Stage("adaptive_pool_avg", op.output_shape, (), (name,))]
