"""Prints the CUDA of small functions as JSON, by name. It runs apart, since pytest never imports TVM."""

import json

import tvm
from tvm import s_tir, te, tirx, topi
from tvm.tirx.build import codegen_build, split_host_device_mods

TARGET = tvm.target.Target({"kind": "cuda", "arch": "sm_90"}, host="llvm")
FLOAT8 = ("float8_e4m3fn", "float8_e5m2")
FOR_EVERY_FLOAT = (
    *("exp", "exp2", "exp10", "log", "log2", "log10", "erf", "tanh", "sigmoid", "sqrt", "rsqrt"),
    *("sin", "cos", "tan", "atan", "floor", "ceil", "trunc", "round", "abs"),
)
TESTS = ("isnan", "isinf", "isfinite")
UNARY = {
    "bfloat16": FOR_EVERY_FLOAT,
    "float16": (*FOR_EVERY_FLOAT, *TESTS),
    "float32": (
        *(*FOR_EVERY_FLOAT, *TESTS, "log1p", "nearbyint"),
        *("sinh", "cosh", "asin", "acos", "asinh", "acosh", "atanh"),
    ),
    "uint64": ("popcount", "clz"),
}
BINARY = {"float16": ("pow",), "float32": ("pow", "atan2", "fmod", "hypot", "copysign", "nextafter", "ldexp")}


def source_of(function):
    with TARGET:
        pipeline, _, finalize = tirx.get_tir_pipeline("default")
        module = tirx.transform.BindTarget(TARGET)(tvm.IRModule({"main": function}))
        ((target, device),) = split_host_device_mods(pipeline(module))[1].items()
        return str(codegen_build(finalize()(device), target).inspect_source())


def elementwise(dtype, compute, lanes=1):
    """A function of 256 elements, staged in shared and then local memory."""
    a = te.placeholder((256,), dtype, "a")
    b = te.compute((256,), lambda i: compute(a[i]), "b")
    schedule = s_tir.Schedule(te.create_prim_func([a, b]))
    block = schedule.get_sblock("b")
    threads, inner = schedule.split(*schedule.get_loops(block), [None, lanes])
    schedule.bind(threads, "threadIdx.x")
    copies = [schedule.cache_read(block, 0, scope) for scope in ("shared", "local")]
    for copy in reversed(copies):
        schedule.compute_at(copy, threads)
    if lanes > 1:
        schedule.vectorize(inner)
    return source_of(schedule.mod["main"])


def across_threads(reducer):
    """A reduction of each 32 among 256 elements."""
    a, k = te.placeholder((256,), "bfloat16", "a"), te.reduce_axis((0, 32))
    b = te.compute((8,), lambda i: reducer(a[i * 32 + k], k), "b")
    schedule = s_tir.Schedule(te.create_prim_func([a, b]))
    rows, terms = schedule.get_loops(schedule.get_sblock("b"))
    schedule.bind(rows, "blockIdx.x")
    schedule.bind(terms, "threadIdx.x")
    return source_of(schedule.mod["main"])


def every_function(dtype):
    def compute(x):
        terms = [getattr(tirx, name)(x) for name in UNARY[dtype]]
        terms += [getattr(tirx, name)(x, x) for name in BINARY.get(dtype, ())]
        return sum(term.astype("float32") for term in terms)

    return elementwise(dtype, compute)


def of_topi(operator):
    a = te.placeholder((2, 3000), "float32", "a")
    with TARGET:
        made = operator(a)
    return source_of(te.create_prim_func([a, *(made if isinstance(made, list | tuple) else [made])]))


def sources():
    for lanes in (1, 2, 4):
        for narrow in ("bfloat16", *FLOAT8):
            for wide in ("float32", "float16"):
                for given, made in ((narrow, wide), (wide, narrow)):
                    yield (
                        f"{given} {made} {lanes}",
                        elementwise(given, lambda x, to=made: x.astype(to), lanes),
                    )
    for lanes in (1, 2, 4, 8):
        three = tirx.const(3, "bfloat16")
        yield (
            f"arithmetic {lanes}",
            elementwise("bfloat16", lambda x, c=three: tirx.max(x * x - c, tirx.min(x / c, c) + x), lanes),
        )
    yield "sum", across_threads(te.sum)
    yield "max", across_threads(te.max)
    for dtype in UNARY:
        yield f"functions of {dtype}", every_function(dtype)
    for name in ("sort", "argsort", "topk", "cumsum"):
        yield name, of_topi(getattr(topi.gpu, name))


if __name__ == "__main__":
    print(json.dumps(dict(sources())))
