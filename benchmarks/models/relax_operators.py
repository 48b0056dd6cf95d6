"""Relax's operators one by one, in float32 and float16, as a script for `repro run`."""

from collections.abc import Callable
from typing import Any

from tvm import relax
from tvm.relax import op

Argument = tuple[int, ...] | tuple[tuple[int, ...], str]  # a shape, or a shape with its own dtype
ROWS: Argument = (6, 300)
IMAGE: Argument = (1, 8, 14, 14)

OPERATORS: dict[str, tuple[Callable[..., Any], list[Argument]]] = {
    **{
        name: (getattr(op, name), [ROWS, ROWS])
        for name in ("add", "multiply", "divide", "power", "floor_divide")
    },
    **{
        name: (getattr(op, name), [ROWS])
        for name in ("exp", "log", "sqrt", "rsqrt", "tanh", "sigmoid", "erf", "sin", "cosh")
    },
    **{
        name: (getattr(op.nn, name), [ROWS])
        for name in ("relu", "gelu", "gelu_tanh", "silu", "softplus", "leakyrelu")
    },
    "softmax": (op.nn.softmax, [ROWS]),
    "log_softmax": (op.nn.log_softmax, [ROWS]),
    "sum": (lambda x: op.sum(x, 1), [ROWS]),
    "mean": (lambda x: op.mean(x, 1), [ROWS]),
    "variance": (lambda x: op.variance(x, 1), [ROWS]),
    "max": (lambda x: op.max(x, 0), [ROWS]),
    "prod": (lambda x: op.prod(x, 0), [ROWS]),
    "argmax": (lambda x: op.argmax(x, 1), [ROWS]),
    "matmul": (op.matmul, [(33, 200), (200, 70)]),
    "batched_matmul": (op.matmul, [(3, 17, 64), (3, 64, 40)]),
    "vector_matmul": (op.matmul, [(1, 512), (512, 100)]),
    "conv1d": (lambda x, w: op.nn.conv1d(x, w, padding=1), [(1, 8, 50), (16, 8, 3)]),
    "conv2d": (lambda x, w: op.nn.conv2d(x, w, padding=1), [IMAGE, (16, 8, 3, 3)]),
    "conv2d_transpose": (lambda x, w: op.nn.conv2d_transpose(x, w, 2), [IMAGE, (8, 4, 2, 2)]),
    "max_pool2d": (lambda x: op.nn.max_pool2d(x, 3, 2, 1), [IMAGE]),
    "avg_pool2d": (lambda x: op.nn.avg_pool2d(x, 3, 2, 1), [IMAGE]),
    "adaptive_avg_pool2d": (lambda x: op.nn.adaptive_avg_pool2d(x, 2), [IMAGE]),
    "layer_norm": (lambda x, g, b: op.nn.layer_norm(x, g, b, -1), [ROWS, (300,), (300,)]),
    "rms_norm": (lambda x, g: op.nn.rms_norm(x, g, -1), [ROWS, (300,)]),
    "group_norm": (lambda x, g, b: op.nn.group_norm(x, g, b, 4, 1, [2, 3]), [IMAGE, (8,), (8,)]),
    "resize2d": (lambda x: op.image.resize2d(x, (20, 20)), [IMAGE]),
    "pad": (lambda x: op.nn.pad(x, [1, 1, 2, 2]), [ROWS]),
    "permute_dims": (op.permute_dims, [ROWS]),
    "concat": (lambda x, y: op.concat([x, y], 1), [ROWS, (6, 7)]),
    "strided_slice": (lambda x: op.strided_slice(x, [1], [3], [290], [7]), [ROWS]),
    "where": (op.where, [((6, 300), "bool"), ROWS, ROWS]),
    "take": (lambda x, at: op.take(x, at, 1), [ROWS, ((9,), "int32")]),
    "gather_elements": (lambda x, at: op.gather_elements(x, at, 1), [ROWS, ((6, 5), "int64")]),
    "astype": (lambda x: op.astype(x, "int32"), [ROWS]),
    "cumsum": (lambda x: op.cumsum(x, 1), [ROWS]),
    "sort": (op.sort, [ROWS]),
    "argsort": (op.argsort, [ROWS]),
}

builder = relax.BlockBuilder()
for dtype in ("float32", "float16"):
    for name, (apply, arguments) in OPERATORS.items():
        typed = [each if isinstance(each[-1], str) else (each, dtype) for each in arguments]
        parameters = [relax.Var(f"x{at}", relax.TensorType(*each)) for at, each in enumerate(typed)]
        with builder.function(f"{name}_{dtype}_main", parameters):
            with builder.dataflow():
                output = builder.emit_output(apply(*parameters))
            builder.emit_func_output(output)
mod = builder.get()
