"""The host half of repro.cu: the harness's own inputs, and a comparison that can fail."""

import subprocess
from pathlib import Path

import pytest

from repro.model.case import Target
from repro.model.kernel import Buffer, Kernel, Launch, Scalar, Values
from repro.model.verdict import Evidence, Mismatch, Verdict
from repro.report.facts import Report
from repro.report.program import may_swallow_nan, program_for

SIZE = 50_000  # so that the expected output is sampled


@pytest.mark.parametrize(("skipped", "status", "output"), [(-1, 0, "is right"), (40_001, 1, "y[40001] is")])
def test_it_exits_with_1_only_for_a_wrong_element(tmp_path, skipped, status, output):
    source = f"""extern "C" __global__ void check(float* y, signed char* x, int skipped) {{
      for (int i = 0; i < {SIZE}; ++i) if (i != skipped) y[i] = x[i] / 4.0f;
    }}"""
    buffers = (
        Buffer("y", "output", "float32", (SIZE,)),
        Buffer("x", "input", "int8", (SIZE,), Values(-99, 99, 3)),
    )
    kernel = Kernel(source, buffers, (Launch("check", ("y", "x", Scalar("int32", skipped))),), seed=7)
    kernel = kernel.expecting([kernel.input_arrays()["x"] / 4])
    evidence = Evidence(mismatch=Mismatch("y", (40_001,), "0", "nan", 1, SIZE))
    report = Report("", Target("sm_90"), Verdict("fault", evidence=evidence), description="a\nb \\")
    text = program_for(report, kernel).replace("<<<grid, block, shared_bytes>>>", "")
    (tmp_path / "repro.cc").write_text(text)
    subprocess.run(["c++", f"-I{Path(__file__).parent}", "repro.cc", "-o", "repro"], cwd=tmp_path, check=True)
    done = subprocess.run([tmp_path / "repro"], capture_output=True, text=True)
    assert done.returncode == status
    assert output in done.stdout


@pytest.mark.parametrize(
    ("source", "swallows"),
    [
        ("__global__ void k() { b[0] = max(b[0], a[0]); }", True),
        ("__global__ void k() { b[0] = fmaxf (b[0], a[0]); }", True),
        ("half max(half a, half b); __global__ void k() { pool_max[0] = softmax(a); }", False),
    ],
)
def test_only_a_kernel_that_takes_a_maximum_can_swallow_the_poison(source, swallows):
    assert may_swallow_nan(Kernel(source, (), ())) is swallows
