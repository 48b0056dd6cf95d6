"""What a report says of the culprit."""

import pytest

from repro.model.cause import Cause, IrDump, Probe
from repro.render.diffs import cut_diff
from repro.report.sources import source_files


@pytest.mark.parametrize(
    ("kind", "name", "damage", "first"),
    [
        ("primitive", "rfactor", "", "src/s_tir/schedule/primitive/reduction.cc"),
        ("primitive", "decompose_padding", "", "src/s_tir/schedule/primitive/decompose_padding.cc"),
        ("pass", "s_tir.ThreadSync", "", "src/s_tir/transform/thread_storage_sync.cc"),
        ("pass", "s_tir.InjectPTXAsyncCopy", "", "src/s_tir/transform/inject_ptx_async_copy.cc"),
        ("pass", "tirx.RemoveNoOp", "", "src/tirx/transform/remove_no_op.cc"),
        ("rule", "dlight.gpu.GEMV", "", "python/tvm/s_tir/dlight/gpu/gemv.py"),
        ("rule", "dlight.gpu.MatmulInt8Tensorization", "", "python/tvm/s_tir/dlight/gpu/matmul.py"),
        ("workload", "workload", "read-outside in rms_norm", "python/tvm/topi/nn/rms_norm.py"),
        ("rule", "meta_schedule.VerifyGPUCode", "", "src/s_tir/meta_schedule/postproc/verify_gpu_code.cc"),
        ("codegen", "codegen", "misaligned-write", "src/target/source/codegen_c.cc"),
        ("workload", "workload", "read-outside in winograd_conv2d", "python/tvm/topi/nn/conv2d.py"),
        ("workload", "workload", "read-outside in tvmscript", None),
        ("toolchain", "NVRTC", "wrong-output", None),
    ],
)
def test_a_culprit_has_its_file(kind, name, damage, first):
    assert next(iter(source_files(Cause(kind, name, damage))), None) == first


def test_a_line_that_only_moves_in_or_out_is_no_change():
    before = "for i in range(4):\n    if i < 3:\n        B[i] = A[i]"
    assert cut_diff(IrDump(before, "for i in range(4):\n    B[i] = A[i]")).split("\n") == [
        " for i in range(4):",
        "-    if i < 3:",
        "     B[i] = A[i]",
    ]


def test_of_a_long_program_there_remain_the_damaged_lines_under_their_loops():
    def program(offset):
        others = "".join(f"    C[{at}] = {offset}\n" for at in range(100))
        return f"def main():\n{others}    for i in range(4):\n        B[i + {offset}] = 0\n{others}"

    probe = Probe("write-outside", None, ("B",))
    assert cut_diff(IrDump(program(0), program(1), probe=probe)).split("\n") == [
        " def main():",
        " …",
        "     for i in range(4):",
        "-        B[i + 0] = 0",
        " …",
        "+        B[i + 1] = 0",
        " …",
    ]


def test_a_long_line_is_cut_around_its_change():
    old, new = (f"B[i] = {'A[i] + ' * 60}C[{index}]{' + A[i]' * 60}" for index in ("3 - i", "i // -2"))
    removed, added = cut_diff(IrDump(old, new)).split("\n")
    assert "C[3 - i]" in removed and "C[i // -2]" in added
    assert added.startswith("+B[i] = ") and len(added) < 210
