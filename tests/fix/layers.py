"""Scripts of one layer each, most of which TVM's default pipeline breaks."""


def model(body, **tensors):
    """Each tensor is a shape, or a shape and a dtype. `n` and `m` are dynamic extents."""
    typed = {
        name: each if isinstance(each[0], tuple) else (each, "float32") for name, each in tensors.items()
    }
    parameters = ", ".join(
        f"relax.Var({name!r}, relax.TensorType([{', '.join(map(str, shape))}], {dtype!r}))"
        for name, (shape, dtype) in typed.items()
    )
    return f"""
import tvm
from tvm import relax
from tvm.relax import op as R

n, m = tvm.tirx.Var("n", "int64"), tvm.tirx.Var("m", "int64")
builder = relax.BlockBuilder()
parameters = {", ".join(typed)}, = [{parameters}]
with builder.function("main", parameters):
    with builder.dataflow():
        output = builder.emit_output({body})
    builder.emit_func_output(output)
mod = builder.get()
"""


SCALED = model("R.nn.conv2d(x, w, groups=8) + b", x=(1, 8, 5, 5), w=(8, 1, 1, 1), b=(8, 1, 1))
HEALTHY = model("R.nn.relu(x)", x=(4, 8))
# By name: the script, and the kind of its workaround.
BROKEN = {
    "depthwise with a bias": (SCALED, "rule"),
    "depthwise": (model("R.nn.conv2d(x, w, groups=48)", x=(1, 48, 14, 14), w=(48, 1, 1, 1)), "rule"),
    "grouped with a bias": (
        model("R.nn.conv2d(x, w, groups=3) + b", x=(1, 240, 4, 4), w=(60, 80, 1, 1), b=(60, 1, 1)),
        "rule",
    ),
    "matrix times vector": (model("R.matmul(w, x)", w=(10, 256), x=(256,)), "rewrite"),
    "float16 cosh": (model("R.cosh(x)", x=((4, 64), "float16")), "rewrite"),
    "cube": (model("R.power(x, relax.const(3.0))", x=(4, 64)), "rewrite"),
    "cumsum of booleans": (model("R.cumsum(x, axis=1)", x=((1, 8), "bool")), "hint"),
    "uneven adaptive pool": (model("R.nn.adaptive_avg_pool2d(x, (3, 5))", x=(1, 2, 10, 13)), "plain"),
}
# TVM legalises it to a call of a library for the CPU.
INCURABLE = model("R.median(x, axis=1)", x=(4, 9))
OWN_RACE = """
from tvm import s_tir, te

a = te.placeholder((4, 64), name="a")
k = te.reduce_axis((0, 64), name="k")
sch = s_tir.Schedule(te.create_prim_func([a, te.compute((4,), lambda i: te.sum(a[i, k], k), name="total")]))
row, term = sch.get_loops(sch.get_sblock("total"))
sch.bind(row, "blockIdx.x")
sch.bind(term, "threadIdx.x")
sch.decompose_reduction("total", term)
"""
