"""Relax's index_put gets no CUDA kernel: it is legalised to plain loops, which no rule of dlight …"""

from __future__ import annotations  # a size in a shape is no number until TVM parses the function

import tvm
from tvm import s_tir
from typing import TypeVar
from tvm.script import tirx as T

elem_offset = TypeVar("elem_offset")
elem_offset_1 = TypeVar("elem_offset_1")
elem_offset_2 = TypeVar("elem_offset_2")
elem_offset_3 = TypeVar("elem_offset_3")
@T.prim_func(s_tir=True)
def main(x: T.Buffer((T.int64(6), T.int64(4)), "float32", elem_offset=elem_offset_3), r: T.Buffer((T.int64(3),), "int64", elem_offset=elem_offset_2), c: T.Buffer((T.int64(3),), "int64", elem_offset=elem_offset_1), new: T.Buffer((T.int64(3),), "float32", elem_offset=elem_offset), out_buf: T.Buffer((T.int64(6), T.int64(4)), "float32")):
    T.func_attr({"op_pattern": 8, "tirx.noalias": True})
    with T.sblock("index_put_generic"):
        T.attr({"pragma_scope": "seq"})
        for v in T.parallel(T.int64(24)):
            out_buf[v // T.int64(4), v % T.int64(4)] = x[v // T.int64(4), v % T.int64(4)]
        for v in T.parallel(T.int64(3)):
            out_buf[(c[v % T.int64(3)] + T.Cast("int64", c[v % T.int64(3)] < T.int64(0)) * T.int64(4) + (r[v % T.int64(3)] + T.Cast("int64", r[v % T.int64(3)] < T.int64(0)) * T.int64(6)) * T.int64(4)) // T.int64(4), (c[v % T.int64(3)] + T.Cast("int64", c[v % T.int64(3)] < T.int64(0)) * T.int64(4) + (r[v % T.int64(3)] + T.Cast("int64", r[v % T.int64(3)] < T.int64(0)) * T.int64(6)) * T.int64(4)) % T.int64(4)] = new[v]

sch = s_tir.Schedule(main)

try:
    lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90a"})
except Exception as error:
    print("refused, as it should be:", error)
else:
    raise SystemExit("TVM built a CUDA function with work left in host code. Did you forget to bind?")
