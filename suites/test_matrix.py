"""The process matrix on this machine's own stack."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from repro import Buffer, Case, Kernel, Launch, load
from repro.model.cell import FORK_AFTER_CUDA, SWEEP_CELLS

REGRESSIONS = Path(__file__).with_name("regressions")


@pytest.fixture(autouse=True)
def _only_for_cuda(repro_harness):
    if repro_harness.target != "cuda":
        pytest.skip("the process matrix is CUDA's")


def healthy_conv2d(harness):
    return replace(load(REGRESSIONS / "fork-after-cuda.repro.json", harness).case, cell=None)


def test_the_case_after_a_trap_passes(repro_harness):
    # A raw kernel, so that this traps whichever TVM is installed. `check` uses warm workers.
    trap = load(REGRESSIONS / "historic-unaligned-shared.repro.json", repro_harness).case
    trapped = repro_harness.check(trap).verdict
    starts = [cell.start for cell in SWEEP_CELLS if repro_harness.device.offers(cell)]
    assert [cell.fault for cell in trapped.cells if cell.runs] == ["misaligned_address"] * len(starts)

    after = repro_harness.check(healthy_conv2d(repro_harness)).verdict
    assert [cell.start for cell in after.cells if cell.outcome == "pass"] == starts


def test_only_fork_after_cuda_fails(repro_harness, repro_gpu):
    if not repro_harness.device.offers(FORK_AFTER_CUDA):
        pytest.skip("a board's server starts its own processes")
    verdict = repro_harness.confirm(healthy_conv2d(repro_harness), explain=False).verdict
    faults = {(cell.start, cell.parent): cell.fault for cell in verdict.cells if cell.outcome != "pass"}
    assert len(verdict.cells) == 6
    assert faults == {("fork", "cuda"): "init_after_fork"}
    assert verdict.outcome == "pass"


def test_a_maximum_that_is_never_initialised_is_a_wrong_result(repro_harness):
    source = 'extern "C" __global__ void peak(float* a, float* b) { b[0] = max(b[0], a[0]); }'
    buffers = (Buffer("a", "input", "float32", (1,)), Buffer("b", "output", "float32", (1,)))
    kernel = Kernel(source, buffers, (Launch("peak", ("a", "b"), (1, 1, 1), (1, 1, 1)),))
    case = Case(kernel=kernel.expecting([kernel.input_arrays()["a"]]))
    assert repro_harness.check(case).verdict.fault == "wrong_result"


def test_a_kernel_with_much_local_memory_is_checked_or_says_why_not(repro_harness):
    source = """extern "C" __global__ void gather(int* a, int* b) {
      int own[COUNT];
      for (int i = 0; i < COUNT; ++i) own[i] = a[0] + i;
      b[0] = own[a[0] * a[0]] - a[0] * a[0];
    }"""
    buffers = (Buffer("a", "input", "int32", (1,)), Buffer("b", "output", "int32", (1,)))
    # On an H200 the driver would reserve 1 GiB for the first, and 121 for the second.
    for count in (1024, 120_000):
        kernel = Kernel(source.replace("COUNT", str(count)), buffers, (Launch("gather", ("a", "b")),))
        verdict = repro_harness.check(Case(kernel=kernel.expecting([kernel.input_arrays()["a"]]))).verdict
        assert verdict.outcome == "pass" or (verdict.outcome == "not_checked" and " MiB" in verdict.reason)
