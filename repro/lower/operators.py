"""Named operators as TOPI builds them."""

from typing import Any

from tvm import te, topi

from repro.lower.ir import Node


def build_operator(workload: dict[str, Any]) -> Node:
    """`workload` has `operator` and every field of its class in `repro.model.workloads`."""
    batch, channels, dtype = workload["batch"], workload["in_channels"], workload["dtype"]
    data = te.placeholder((batch, channels, *workload["size"]), dtype, "data")
    weight = te.placeholder((workload["out_channels"], channels, *workload["window"]), dtype, "weight")
    geometry = (tuple(workload[name]) for name in ("stride", "padding", "dilation"))
    return te.create_prim_func([data, weight, topi.nn.conv2d_nchw(data, weight, *geometry)])
