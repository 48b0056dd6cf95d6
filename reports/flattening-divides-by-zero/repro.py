"""The arithmetic analyser divides by zero as it simplifies a valid index, under tirx.FlattenBuffer"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 2, 2, 1), "float32", "data")
weight = te.placeholder((2, 1, 2, 2), "float32", "weight")
out = topi.nn.conv2d_transpose_nchw(data, weight, (1, 1), (0, 0, 0, 0), "float32", (0, 0))
func = te.create_prim_func([data, weight, out])

sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("kernel_transform"))
i = sch.get_loops(sch.get_sblock("compute"))[-4]
pad = sch.get_sblock("data_pad")
sch.compute_at(pad, i)
*_, j, k = sch.get_loops(pad)
sch.set_scope(pad, 0, "local")
data_dilate = sch.get_sblock("data_dilate")
sch.set_scope(data_dilate, 0, "shared")
sch.compute_at(data_dilate, k)
fused = sch.fuse(j, k)
sch.transform_layout(pad, ("write", 0), lambda i0, i1, i2, i3: (i0, i1, i2 // 2, i3, i2 % 2,))
sch.annotate(fused, "software_pipeline_stage", [0, 1])
sch.annotate(fused, "software_pipeline_order", [0, 1])
sch.bind(sch.get_loops(data_dilate)[0], "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
