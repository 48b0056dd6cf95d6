"""Named operators as the few lines of TOPI that build them.

The lowering worker runs the very lines that a bug report prints. Writing them needs no tvm.
"""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from repro.compilers.tvm.lowering.shipped import is_shipped, shipped_source

Fields = dict[str, Any]


def build_operator(workload: Fields) -> Any:
    from tvm import te, topi

    names = {"te": te, "topi": topi}
    exec(operator_source(workload), names)
    return names["func"]


def operator_source(workload: Fields) -> str:
    """Return Python that uses `te` and `topi`, and leaves the PrimFunc in `func`.

    `workload` is `plain()` of an operator in `repro.model.workloads`.
    """
    if is_shipped(workload):
        return shipped_source(workload)
    lines = _LINES[workload["operator"]](workload)
    if workload.get("bias"):
        bias = _placeholder("bias", _bias_shape(workload), _accumulator(workload))
        lines += [bias, "out = topi.add(out, bias)"]
    if workload.get("relu"):
        lines.append("out = topi.nn.relu(out)")
    inputs = [line.partition(" ")[0] for line in lines if " = te.placeholder(" in line]
    arguments = f"[{', '.join(inputs)}, out]"
    if workload.get("dynamic_batch"):  # with 64-bit indices throughout, as Relax makes such a function
        lines.insert(0, 'batch = te.var("batch", "int64")')
        arguments += ', index_dtype_override="int64"'
    return "\n".join([*lines, f"func = te.create_prim_func({arguments})", ""])


def _convolution(w: Fields) -> list[str]:
    name, groups = w["operator"], [w["groups"]]
    if name != "conv3d":  # which alone has no function of its own for groups
        name, groups = (f"group_{name}", groups) if w["groups"] > 1 else (name, [])
    arguments = _literals(w["stride"], w["padding"], w["dilation"], *groups) + _out_dtype_option(w)
    call = f"out = topi.nn.{name}_{_suffix(w)}(data, weight, {arguments})"
    return [_data(w), _filters(w, w["in_channels"] // w["groups"], w["window"]), call]


def _depthwise_conv2d(w: Fields) -> list[str]:
    filters = w["channels"], w["multiplier"]
    shape = (*filters, *w["window"]) if w["layout"] == "NCHW" else (*w["window"], *filters)
    arguments = _literals(w["stride"], w["padding"], w["dilation"]) + _out_dtype_option(w)
    call = f"out = topi.nn.depthwise_conv2d_{_suffix(w)}(data, weight, {arguments})"
    return [_data(w), _placeholder("weight", shape, w["dtype"]), call]


def _transposed_conv2d(w: Fields) -> list[str]:
    weight = _placeholder("weight", (w["in_channels"], w["out_channels"], *w["window"]), w["dtype"])
    arguments = _literals(w["stride"], w["padding"], _accumulator(w), w["output_padding"])
    return [_data(w), weight, f"out = topi.nn.conv2d_transpose_nchw(data, weight, {arguments})"]


def _winograd_conv2d(w: Fields) -> list[str]:
    name, arguments = f"conv2d_winograd_{_suffix(w)}", _literals(1, w["padding"], 1, "float32")
    inputs = [_data(w), _filters(w, w["in_channels"], (3, 3))]
    if w["tile"] == 4:
        return [*inputs, f"out = topi.nn.{name}(data, weight, {arguments})"]
    # TOPI's public function fixes the tile at 4.
    call = f"out = _{name}_impl(data, weight, {arguments}, tile_size={_literals(w['tile'])})"
    return [f"from tvm.topi.nn.conv2d import _{name}_impl", *inputs, call]


def _winograd_weight_transform(w: Fields) -> list[str]:
    """Spell the operator out, because TOPI's own function raises on TVM 0.27 for any input."""
    shape = _literals((w["tile"] + 2, w["tile"] + 2, w["out_channels"], w["in_channels"]))
    return [
        "from tvm.topi.nn.winograd_util import winograd_transform_matrices",
        _filters(w, w["in_channels"], (3, 3)),
        f'_, _, G = winograd_transform_matrices({_literals(w["tile"])}, 3, "float32")',
        'kh, kw = te.reduce_axis((0, 3), "kh"), te.reduce_axis((0, 3), "kw")',
        "out = te.compute(",
        f"    {shape},",
        "    lambda eps, nu, co, ci: te.sum(weight[co, ci, kh, kw] * G[eps, kh] * G[nu, kw], [kh, kw]),",
        '    name="transform_weight",',
        ")",
    ]


def _pool2d(w: Fields) -> list[str]:
    arguments = _literals(w["window"], w["stride"], w["dilation"], w["padding"], w["kind"])
    arguments += ", ceil_mode=True" * bool(w["ceil_mode"]) + _layout_option(w)
    arguments += ", count_include_pad=False" * (w["kind"] == "avg" and not w["count_include_pad"])
    return [_data(w), f"out = topi.nn.pool2d(data, {arguments})"]


def _adaptive_pool2d(w: Fields) -> list[str]:
    arguments = _literals(w["output_size"], w["kind"]) + _layout_option(w)
    return [_data(w), f"out = topi.nn.adaptive_pool(data, {arguments})"]


def _global_pool2d(w: Fields) -> list[str]:
    return [_data(w), f"out = topi.nn.global_pool(data, {_literals(w['kind'])}{_layout_option(w)})"]


def _dense(w: Fields) -> list[str]:
    return [
        _batched(w, "data", (w["in_features"],)),
        _placeholder("weight", (w["out_features"], w["in_features"]), w["dtype"]),
        f"out = topi.nn.dense(data, weight{_out_dtype_option(w)})",
    ]


def _batch_matmul(w: Fields) -> list[str]:
    rows, columns, depth = w["rows"], w["columns"], w["depth"]
    # Left to itself, TOPI gives the output a batch variable of its own.
    options = f", oshape=(batch, {_literals(rows, columns)})" * bool(w["dynamic_batch"])
    options += _out_dtype_option(w)
    options += ", transpose_a=True" * bool(w["transpose_a"]) + ", transpose_b=False" * (not w["transpose_b"])
    return [
        _batched(w, "data", (depth, rows) if w["transpose_a"] else (rows, depth)),
        _batched(w, "weight", (columns, depth) if w["transpose_b"] else (depth, columns)),
        f"out = topi.nn.batch_matmul(data, weight{options})",
    ]


def _softmax(w: Fields) -> list[str]:
    data = _batched(w, "data", (w["rows"], w["columns"]))
    return [data, f"out = topi.nn.softmax(data, axis={_literals(w['axis'])})"]


def _norm(parameters: tuple[str, ...], w: Fields) -> list[str]:
    shape = w["rows"], w["columns"]
    return [
        _batched(w, "data", shape),
        *(_placeholder(name, (shape[w["axis"] - 1],), w["dtype"]) for name in parameters),
        f"out = topi.nn.{w['operator']}(data, {', '.join(parameters)}, axis=[{_literals(w['axis'])}])",
    ]


_LINES: dict[str, Callable[[Fields], list[str]]] = {
    **dict.fromkeys(("conv1d", "conv2d", "conv3d"), _convolution),
    "depthwise_conv2d": _depthwise_conv2d,
    "transposed_conv2d": _transposed_conv2d,
    "winograd_conv2d": _winograd_conv2d,
    "winograd_weight_transform": _winograd_weight_transform,
    "pool2d": _pool2d,
    "adaptive_pool2d": _adaptive_pool2d,
    "global_pool2d": _global_pool2d,
    "dense": _dense,
    "batch_matmul": _batch_matmul,
    "softmax": _softmax,
    "layer_norm": partial(_norm, ("weight", "bias")),
    "rms_norm": partial(_norm, ("weight",)),
}


def _data(w: Fields) -> str:
    channels = w.get("channels") or w["in_channels"]
    return _batched(w, "data", (*w["size"], channels) if _is_channels_last(w) else (channels, *w["size"]))


def _filters(w: Fields, depth: int, window: tuple[int, ...]) -> str:
    count = w["out_channels"]
    shape = (*window, depth, count) if _is_channels_last(w) else (count, depth, *window)
    return _placeholder("weight", shape, w.get("dtype", "float32"))


def _bias_shape(w: Fields) -> tuple[int, ...]:
    if w["operator"] == "dense":
        return (w["out_features"],)
    channels = w.get("out_channels") or w["channels"] * w["multiplier"]
    return (channels,) if _is_channels_last(w) else (channels, *[1] * len(w["size"]))


def _batched(w: Fields, name: str, shape: tuple[int, ...]) -> str:
    """Return the line of a placeholder for a batch of tensors of that shape."""
    batch = "batch" if w.get("dynamic_batch") else int(w["batch"])
    rest = _literals(w.get("dtype", "float32"), name)
    return f"{name} = te.placeholder(({batch}, {_literals(*shape)}), {rest})"


def _placeholder(name: str, shape: tuple[int, ...], dtype: str) -> str:
    return f"{name} = te.placeholder({_literals(shape, dtype, name)})"


def _accumulator(w: Fields) -> str:
    dtype = w.get("dtype", "float32")
    return str(w.get("accumulator") or ("int32" if dtype == "int8" else dtype))


def _is_channels_last(w: Fields) -> bool:
    return w.get("layout") in ("NWC", "NHWC", "NDHWC")


def _suffix(w: Fields) -> str:
    """Return the layout as the suffix of TOPI's function name."""
    axes = "dhw"[-len(w["size"]) :]
    return f"n{axes}c" if _is_channels_last(w) else f"nc{axes}"


def _out_dtype_option(w: Fields) -> str:
    """Return the `out_dtype` argument. Without it, TOPI's conv2d_nhwc would accumulate in float32."""
    return f", out_dtype={_literals(_accumulator(w))}"


def _layout_option(w: Fields) -> str:
    return ', layout="NHWC"' if w["layout"] == "NHWC" else ""


def _literals(*values: Any) -> str:
    """Print values as Python literals. Only strings and integers pass, so no field can become code."""
    return ", ".join(map(_literal, values))


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value)
    return str(tuple(map(int, value)) if isinstance(value, list | tuple) else int(value))
