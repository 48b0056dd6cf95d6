"""NumPy references for common Relax operators, which tell an importer's defect from one of LegalizeOps."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from repro.compilers.tvm.graph.framework import is_float
from repro.compilers.tvm.ir.nodes import Node
from repro.model.arrays import Array

_erf = np.vectorize(math.erf, otypes=[float])
_UNARY = "abs ceil cos cosh exp floor log negative sign sin sinh sqrt square tan tanh isnan logical_not"
_BINARY = "add subtract multiply divide power maximum minimum floor_divide logical_and logical_or matmul"
_OTHERS = "equal not_equal less less_equal greater greater_equal where clip broadcast_to"
_PLAIN: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in f"{_UNARY} {_BINARY} {_OTHERS}".split()},
    "erf": _erf,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "nn.relu": lambda x: np.maximum(x, 0),
    "nn.silu": lambda x: x / (1 + np.exp(-x)),
    "nn.gelu": lambda x: x * (1 + _erf(x / math.sqrt(2))) / 2,
    "nn.gelu_tanh": lambda x: x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
    **dict.fromkeys(("reshape", "flatten", "squeeze", "expand_dims"), lambda x, *shape: x),
}
_REDUCING: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("sum", "mean", "max", "min", "prod", "std")},
    "variance": np.var,
}


def reference_for(call: Node, operands: list[Any]) -> Array | None:
    """Return the elements of the call's first result, in order, or None for an operator not listed here."""
    name, attributes = str(call.op.name).removeprefix("relax."), call.attrs
    with np.errstate(all="ignore"):
        if name in _PLAIN:
            is_truncating = name == "divide" and operands[0].dtype.kind != "f"
            return None if is_truncating else np.asarray(_PLAIN[name](*operands))
        if name in _REDUCING:
            return np.asarray(_REDUCING[name](operands[0], axis=_integers(attributes.axis)))
        return _WITH_ATTRIBUTES[name](attributes, *operands) if name in _WITH_ATTRIBUTES else None


def terms_of(call: Node, operands: list[Any], result: Array) -> int:
    """Return an upper bound on the floats that the call sums for one element. Each addition may round."""
    name, first = str(call.op.name).removeprefix("relax."), operands[0] if operands else None
    if not is_float(result) or not isinstance(first, np.ndarray) or not first.ndim or not result.size:
        return 0
    if "conv" in name and operands[1] is not None:
        return int(operands[1].size // operands[1].shape[1 if "transpose" in name else 0])
    if name == "matmul":
        return int(first.shape[-1])
    if "softmax" in name or "attention" in name or name in ("cumsum", "cumprod"):
        return int(max(first.shape))
    if name.endswith("_norm") and name != "nn.batch_norm":
        return int(first.size // first.shape[0] if first.ndim > 1 else first.size)
    return int(first.size // result.size) if name in _REDUCING or "avg_pool" in name else 0


def _integers(numbers: Node) -> Any:
    return None if numbers is None else tuple(map(int, numbers))


def _softmax(attributes: Node, x: Array) -> Any:
    powers = np.exp(x - x.max(attributes.axis, keepdims=True))
    return powers / powers.sum(attributes.axis, keepdims=True)


def _layer_norm(attributes: Node, x: Array, gamma: Array, beta: Array) -> Any:
    axes = _integers(attributes.axes)
    spread = np.sqrt(x.var(axes, keepdims=True) + attributes.epsilon)
    return (x - x.mean(axes, keepdims=True)) / spread * gamma + beta


def _batch_norm(attributes: Node, x: Array, *parameters: Array) -> Any:
    if attributes.training:
        return None
    shape = [-1 if axis == attributes.axis % x.ndim else 1 for axis in range(x.ndim)]
    gamma, beta, mean, variance = (each.reshape(shape) for each in parameters)
    return (x - mean) / np.sqrt(variance + attributes.epsilon) * gamma + beta


def _windows(attributes: Node, x: Array, size: tuple[int, ...], filling: float) -> Array:
    """Return the sliding windows, indexed by batch, channel, row, column, and position in the window."""
    top, left, bottom, right = _integers(attributes.padding)
    (down, across), dilation = _integers(attributes.strides), _integers(attributes.dilation)
    padded = np.pad(x, ((0, 0), (0, 0), (top, bottom), (left, right)), constant_values=filling)
    spans = tuple((extent - 1) * gap + 1 for extent, gap in zip(size, dilation, strict=True))
    return sliding_window_view(padded, spans, (2, 3))[:, :, ::down, ::across, :: dilation[0], :: dilation[1]]


def _conv2d(attributes: Node, x: Array, weights: Array) -> Any:
    if (attributes.data_layout, attributes.kernel_layout, attributes.out_layout) != ("NCHW", "OIHW", "NCHW"):
        return None
    windows = np.split(_windows(attributes, x, weights.shape[2:], 0), attributes.groups, axis=1)
    groups = zip(windows, np.split(weights, attributes.groups), strict=True)
    return np.concatenate([np.einsum("nchwyx,ocyx->nohw", *each, optimize=True) for each in groups], axis=1)


def _pool2d(attributes: Node, x: Array, is_max: bool) -> Any:
    if attributes.layout != "NCHW" or attributes.ceil_mode or x.dtype.kind != "f":
        return None
    filling = 0 if attributes.count_include_pad and not is_max else np.nan
    windows = _windows(attributes, x, _integers(attributes.pool_size), filling)
    return (np.nanmax if is_max else np.nanmean)(windows, axis=(4, 5))


_WITH_ATTRIBUTES: dict[str, Callable[..., Any]] = {
    "astype": lambda attributes, x: x.astype(str(attributes.dtype)),
    "permute_dims": lambda attributes, x: x.transpose(_integers(attributes.axes)),
    "concat": lambda attributes, parts: np.concatenate(parts, attributes.axis),
    "take": lambda attributes, x, indices: np.take(x, indices, attributes.axis, mode="wrap"),
    "cumsum": lambda attributes, x: None if attributes.exclusive else np.cumsum(x, attributes.axis),
    "nn.leakyrelu": lambda attributes, x: np.where(x > 0, x, x * attributes.alpha),
    "nn.softmax": _softmax,
    "nn.log_softmax": lambda attributes, x: np.log(_softmax(attributes, x)),
    "nn.layer_norm": _layer_norm,
    "nn.batch_norm": _batch_norm,
    "nn.conv2d": _conv2d,
    "nn.max_pool2d": lambda attributes, x: _pool2d(attributes, x, True),
    "nn.avg_pool2d": lambda attributes, x: _pool2d(attributes, x, False),
}
