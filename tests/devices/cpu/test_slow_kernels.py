"""A kernel whose blocks keep ending is slow, and never hung."""

from repro import Buffer, Kernel, Launch
from repro.devices.cpu import session
from repro.devices.cpu.build import build_program
from repro.devices.cpu.running import run_program

BLOCKS = 1 << 20
SOURCE = """extern "C" __global__ void k(unsigned* out) {
  unsigned x = blockIdx.x;
  for (int i = 0; i < 1000000; ++i) x = x * x + 1u;
  out[blockIdx.x] = x;
}"""


def test_it_restarts_its_deadline_and_is_at_last_not_checked(tmp_path, monkeypatch):
    stages = []
    monkeypatch.setattr(session, "announce", stages.append)
    output = Buffer("out", "output", "uint32", (BLOCKS,))
    kernel = Kernel(SOURCE, (output,), (Launch("k", ("out",), (BLOCKS, 1, 1)),))
    assert build_program(kernel, tmp_path, "sm_80", False).outcome == "pass"
    seen = run_program(kernel, tmp_path, seconds=0.5)
    assert seen.outcome == "not_checked" and "too slow" in seen.evidence.message
    assert set(stages) == {"launch"}
