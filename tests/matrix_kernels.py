"""Kernels in which one warp computes d = a b + c with wmma, each matrix lying where the test says."""

from dataclasses import dataclass

import numpy as np

from repro import Buffer, Kernel, Launch, Values

ROOM = 1024  # elements in every buffer
C_TYPES = {
    "float16": "half",
    "bfloat16": "nv_bfloat16",
    "float32": "float",
    "int8": "signed char",
    "uint8": "unsigned char",
    "int32": "int",
}


@dataclass(frozen=True)
class Place:
    space: str = "global"
    major: str = "row"
    offset: int = 0  # elements before the matrix
    padding: int = 0  # elements between its rows or columns

    def stride(self, rows, columns):
        return (columns if self.major == "row" else rows) + self.padding

    def indices(self, rows, columns):
        row, column = np.indices((rows, columns))
        outer, inner = (row, column) if self.major == "row" else (column, row)
        return self.offset + outer * self.stride(rows, columns) + inner


def product(factors="float16", sums="float32", shape=(16, 16, 16), edit=("", ""), threads=32, **places):
    """`places` are by the matrix's letter. `edit` replaces a piece of the source."""
    m, n, k = shape
    mnk = f"{m}, {n}, {k}"
    sides = {"a": (m, k), "b": (k, n), "c": (m, n), "d": (m, n)}
    dtypes = {"a": factors, "b": factors, "c": sums, "d": sums}
    types = {name: C_TYPES[dtype] for name, dtype in dtypes.items()}
    places = dict.fromkeys("abcd", Place()) | places
    staged = [name for name, place in places.items() if place.space == "shared"]
    each = f"for (int i = t; i < {ROOM}; i = i + {threads})"

    def matrix(name):
        place = places[name]
        return f"{name}{'_tile' * (name in staged)} + {place.offset}", place.stride(*sides[name])

    lines = [
        f"#include <cuda_{'bf16' if factors == 'bfloat16' else 'fp16'}.h>",
        "#include <mma.h>",
        "",
        f'extern "C" __global__ void k({", ".join(f"{types[name]}* {name}" for name in "abcd")}) {{',
        "int t = threadIdx.x;",
        f"{each} {{ d[i] = 0; }}",
        *(f"__shared__ alignas(64) {types[name]} {name}_tile[{ROOM}];" for name in staged),
        *(f"{each} {{ {name}_tile[i] = {name}[i]; }}" for name in staged),
        "__syncthreads();",
        f"wmma::fragment<wmma::matrix_a, {mnk}, {types['a']}, wmma::{places['a'].major}_major> fa[1];",
        f"wmma::fragment<wmma::matrix_b, {mnk}, {types['b']}, wmma::{places['b'].major}_major> fb[1];",
        f"wmma::fragment<wmma::accumulator, {mnk}, {types['c']}> fc[1];",
        "wmma::load_matrix_sync(fa[0], {}, {});".format(*matrix("a")),
        "wmma::load_matrix_sync(fb[0], {}, {});".format(*matrix("b")),
        "wmma::load_matrix_sync(fc[0], {}, {}, wmma::mem_{}_major);".format(*matrix("c"), places["c"].major),
        "wmma::mma_sync(fc[0], fa[0], fb[0], fc[0]);",
        "wmma::store_matrix_sync({}, fc[0], {}, wmma::mem_{}_major);".format(*matrix("d"), places["d"].major),
        *[f"__syncthreads(); {each} {{ d[i] = d_tile[i]; }}"] * ("d" in staged),
        "}",
    ]
    source = "\n".join(lines)
    assert edit[0] in source
    source = source.replace(*edit).replace("wmma::", "nvcuda::wmma::")  # as TVM spells it
    values = Values(1, 200) if factors == "uint8" else Values(-9, 9)
    buffers = [Buffer(name, "input", dtypes[name], (ROOM,), values) for name in "abc"]
    launch = Launch("k", tuple("abcd"), block=(threads, 1, 1))
    kernel = Kernel(source, (*buffers, Buffer("d", "output", sums, (ROOM,))), (launch,))
    inputs = kernel.input_arrays()
    a, b, c = (inputs[x].astype(float).take(places[x].indices(*sides[x]), mode="wrap") for x in "abc")
    d = np.zeros(ROOM)
    d.put(places["d"].indices(m, n), a @ b + c, mode="wrap")
    return kernel.expecting([d])
