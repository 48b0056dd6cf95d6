"""The process matrix on this machine's own stack."""

from pathlib import Path

from msgspec.structs import replace

from repro import load

REGRESSIONS = Path(__file__).with_name("regressions")


def healthy_conv2d(harness):
    return replace(load(REGRESSIONS / "fork-after-cuda.repro.json", harness).case, cell=None)


def test_the_case_after_a_trap_passes(repro_harness):
    # A ready kernel, so that this traps whichever TVM is installed. `check` uses warm workers.
    trap = load(REGRESSIONS / "historic-unaligned-shared.repro.json", repro_harness).case
    trapped = repro_harness.check(trap).verdict
    assert [cell.fault for cell in trapped.cells] == ["misaligned_address"] * 2

    after = repro_harness.check(healthy_conv2d(repro_harness)).verdict
    assert [(cell.start, cell.outcome) for cell in after.cells] == [("fork", "pass"), ("spawn", "pass")]


def test_only_fork_after_cuda_fails(repro_harness, repro_gpu):
    verdict = repro_harness.confirm(healthy_conv2d(repro_harness)).verdict
    faults = {(cell.start, cell.parent): cell.fault for cell in verdict.cells if cell.outcome != "pass"}
    assert len(verdict.cells) == 6
    assert faults == {("fork", "cuda"): "init_after_fork"}
    assert verdict.outcome == "pass"
