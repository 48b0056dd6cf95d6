"""`stages` is checked against the blocks that real TVM builds, in a process of its own."""

import json
import subprocess
import sys
from pathlib import Path

from hypothesis import given, settings

from generators.workloads import operators
from repro.model import workloads as w
from repro.model.stages import main_stage, stages

DESCRIBE_BLOCKS = """
import json, sys
sys.modules["torch"] = None
from tvm import s_tir
from repro.compilers.tvm.ir.constants import value_at
from repro.compilers.tvm.ir.nodes import parameter_buffers, region_buffer
from repro.compilers.tvm.lowering.operators import build_operator

def describe(workload):
    function, number = build_operator(workload), lambda extent: value_at(extent, workload.get("sizes", {}))
    schedule = s_tir.Schedule(function)
    blocks = [schedule.get(block) for block in schedule.get_child_blocks(schedule.get_sblock("root"))]
    writer = {hash(region_buffer(block.writes[0])): str(block.name_hint) for block in blocks}
    found = []
    for block in blocks:
        extents = [[number(v.dom.extent) for v in block.iter_vars if v.iter_type == kind] for kind in (0, 2)]
        reads = [writer.get(hash(b), str(b.name)) for b in map(region_buffer, block.reads)]
        found.append([str(block.name_hint), *extents, reads, type(block.body).__name__ == "For"])
    return [found, [list(map(number, b.shape)) for b in parameter_buffers(function)]]

print(json.dumps([describe(workload) for workload in json.load(sys.stdin)]))
"""


def test_stages_and_shapes_are_those_that_tvm_builds():
    ops = [
        w.TransposedConv2d(1, 2, 3, (2, 3), (2, 2), bias=True, relu=True),
        w.WinogradConv2d(2, 2, 3, (5, 8), (1, 0, 1, 2), 4, "NHWC", bias=True),
        w.WinogradConv2d(2, 2, 3, (5, 8), (1, 0, 1, 2)),
        w.WinogradWeightTransform(64, 3),
        w.Conv1d(
            2, 4, 6, (7,), (2,), (2,), (1, 0), (2,), layout="NWC", groups=2, bias=True, dynamic_batch=True
        ),
        w.Conv3d(2, 4, 6, (3, 4, 5), (1, 2, 3), padding=(0, 1, 2, 1, 0, 0), groups=2, bias=True, relu=True),
        w.Conv3d(2, 3, 4, (3, 4, 5), (1, 2, 3), layout="NDHWC", dynamic_batch=True),
        w.DepthwiseConv2d(2, 3, (4, 4), (2, 2), dynamic_batch=True),
        w.TransposedConv2d(2, 2, 3, (2, 3), (2, 2), dynamic_batch=True),
        w.Dense(2, 3, 4, "bfloat16", True, True, "float32", dynamic_batch=True),
        w.BatchMatmul(2, 3, 4, 5, transpose_a=True, transpose_b=False, dynamic_batch=True),
        w.Softmax(2, 3, 4, "bfloat16", axis=1),
        w.LayerNorm(2, 3, 4, "float16", axis=1, dynamic_batch=True),
        w.RMSNorm(2, 3, 4, dynamic_batch=True),
        w.Pool2d("max", 1, 1, (5, 5), (2, 2), (2, 2), (1, 1, 1, 1), ceil_mode=True),
        w.Pool2d("avg", 1, 1, (5, 5), (2, 2), ceil_mode=True),
        *(
            w.AdaptivePool2d("max", 1, 1, (size, 4), (count, 2))
            for size in range(1, 13)
            for count in range(1, 6)
        ),
    ]

    @settings(max_examples=150, derandomize=True, deadline=None)
    @given(operators())
    def collect(op):
        ops.append(op)

    collect()
    ops = list(dict.fromkeys(ops))
    built = subprocess.run(
        [sys.executable, "-c", DESCRIBE_BLOCKS],
        input=json.dumps([op.plain() for op in ops]),
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    for op, described in zip(ops, json.loads(built.stdout), strict=True):
        assert json.loads(json.dumps([stages(op), [*op.input_shapes, op.output_shape]])) == described, op


def test_the_main_stage_is_the_reduction_that_does_the_work():
    assert main_stage(w.Conv2d(1, 2, 2, (1, 1), (1, 1), groups=2, relu=True)).name == "group_conv2d_nchw"
    assert main_stage(w.WinogradConv2d(1, 1, 1, (4, 4))).name == "bgemm"
    assert main_stage(w.AdaptivePool2d("avg", 1, 1, (5, 5), (3, 3))).name == "adaptive_pool_sum_l1"
