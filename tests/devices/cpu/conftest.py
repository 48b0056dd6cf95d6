import pytest

from repro.devices.cpu.build import build_program
from repro.devices.cpu.running import run_program
from repro.model.kernel import Buffer, Kernel, Launch


@pytest.fixture
def execute(tmp_path):
    def execute(kernel, arch="sm_90"):
        built = build_program(kernel, tmp_path, arch)
        return run_program(kernel, tmp_path) if built.outcome == "pass" else built

    return execute


@pytest.fixture
def run_body(execute):
    """Runs `body`, which starts on line 2, in two blocks of 64 threads. `right` maps `in` to `out`."""

    def run_body(body, right=lambda values: values, *, before="", dtype="float32", dynamic=0):
        element = {"float32": "float", "float16": "half", "int32": "int"}[dtype]
        source = (
            f'{before}extern "C" __global__ void copy({element}* in, {element}* out) {{'
            f" int t = threadIdx.x, i = blockIdx.x * 64 + t;\n{body}\n}}"
        )
        buffers = (Buffer("in", "input", dtype, (128,)), Buffer("out", "output", dtype, (128,)))
        kernel = Kernel(source, buffers, (Launch("copy", ("in", "out"), (2, 1, 1), (64, 1, 1), dynamic),))
        return execute(kernel.expecting([right(kernel.input_arrays()["in"])]))

    return run_body
