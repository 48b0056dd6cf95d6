"""Our call of NVRTC against TVM's own, which is watched in a process of its own."""

import json
import re

import pytest

from repro.devices.cuda.toolchain import nvrtc
from repro.devices.cuda.toolchain.headers import include_directories, toolkit_for_tvm
from repro.devices.cuda.toolchain.options import HOUSEKEEPING, variables_in_force
from repro.devices.cuda.toolchain.ptx import check_ptx
from repro.devices.cuda.toolchain.toolkits import load, toolkit_for
from repro.model.architectures import as_tvm_names
from repro.model.errors import InputError

SOURCE = 'extern "C" __global__ void k(float* a) { a[threadIdx.x] = __sinf(a[0]) / a[1]; }'
ASK_TVM = """
import json, sys
from types import SimpleNamespace
sys.modules["torch"] = None
import tvm
from cuda.bindings import nvrtc
from tvm.support import nvcc

def watched(program, count, options):
    print(json.dumps([option.decode() for option in options]))
    raise RuntimeError

nvrtc.nvrtcCompileProgram = watched
for version, image in json.loads(sys.argv[1]):
    tvm.cuda = lambda ordinal: SimpleNamespace(exist=True, compute_version=version)
    try:
        nvcc.tvm_callback_cuda_compile("") if image == "cubin" else nvcc.compile_cuda("", image)
    except RuntimeError:
        pass
"""
DEVICES = [("7.5", "cubin"), ("8.9", "cubin"), ("9.0", "cubin"), ("9.0", "ptx"), ("12.0", "cubin")]
TUNED = {
    "TVM_CUDA_PTXAS_REG_LEVEL": "5",
    "TVM_CUDA_PTXAS_EXTRA_OPTS": "-O1 --def-load-cache=ca",
    "TVM_CUDA_NVRTC_EXTRA_OPTS": "--ftz=false '-DNAME=a b'",
}


def without(options, unwanted=()):
    return [option for option in options if not option.startswith("-I") and option not in unwanted]


@pytest.mark.parametrize("variables", [{}, TUNED], ids=["default", "tuned"])
def test_the_options_and_the_architecture_are_tvms(processes, monkeypatch, variables):
    toolkit = {"CUDA_PATH": str(include_directories()[0].parent)}
    done = processes.run("-c", ASK_TVM, json.dumps(DEVICES), env=variables | toolkit)
    library = load(toolkit_for(), "nvrtc")
    ours, real = [], library.nvrtcCompileProgram

    def watched(program, count, options):
        ours.append(without([option.decode() for option in options], HOUSEKEEPING))
        return real(program, count, options)

    monkeypatch.setattr(library, "nvrtcCompileProgram", watched)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    for version, image in DEVICES:
        assert nvrtc.compile_source(SOURCE, as_tvm_names(f"sm_{version.replace('.', '')}"), image).image
    assert ours == [without(json.loads(line)) for line in done.stdout.splitlines()], done.stderr
    assert variables_in_force() == variables


def test_a_choice_of_nvcc_is_said_not_to_be_followed(monkeypatch):
    monkeypatch.setenv("TVM_CUDA_COMPILE_MODE", "nvcc")
    assert "not followed" in variables_in_force()["TVM_CUDA_COMPILE_MODE"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TVM_CUDA_NVRTC_EXTRA_OPTS", "--no-such"),
        ("TVM_CUDA_NVRTC_EXTRA_OPTS", "'open"),
        ("TVM_CUDA_PTXAS_EXTRA_OPTS", "--no-such"),
        ("TVM_CUDA_PTXAS_REG_LEVEL", "many"),
    ],
)
def test_a_bad_option_is_not_the_kernels_fault(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name):
        nvrtc.compile_source(SOURCE, "sm_90", "cubin", slim=True)


@pytest.mark.parametrize("arch", ["sm_80a", "sm_90f"])
def test_a_suffix_that_an_architecture_lacks_is_bad_input(arch):
    with pytest.raises(InputError, match=f"does not know the architecture {arch}"):
        nvrtc.compile_source(SOURCE, arch, "cubin")


def test_a_tensor_map_is_a_whole_type():
    source = '#include <cuda.h>\nextern "C" __global__ void k(const __grid_constant__ CUtensorMap map) {}'
    source += "static_assert(sizeof(CUtensorMap) == 128 && alignof(CUtensorMap) == 64);"
    assert nvrtc.compile_source(source, "sm_90a", "cubin", slim=True).image


def test_an_error_of_ptxas_comes_without_its_statistics():
    source = 'extern "C" __global__ void k(int* a) { __shared__ int s[20000]; s[a[0]] = 1; a[0] = s[a[1]]; }'
    log = nvrtc.compile_source(source, "sm_90", "cubin", slim=True).log
    assert re.fullmatch(r"ptxas error .* uses too much shared data .*", log)


@pytest.mark.parametrize(
    ("made_for", "device", "rule"),
    [
        ("sm_90a", "sm_90", None),
        ("sm_100f", "sm_103", None),
        ("sm_90", "sm_100a", None),
        ("sm_90a", "sm_100", "ptx-for-other-arch"),
        ("sm_100a", "sm_103", "ptx-for-other-arch"),
        ("sm_100f", "sm_120", "ptx-for-other-arch"),
        ("sm_100a", "sm_90a", "ptx-for-newer-arch"),
    ],
)
def test_ptx_with_a_suffix_runs_only_on_its_own_kind(made_for, device, rule):
    seen = check_ptx(nvrtc.compile_source(SOURCE, made_for, "ptx", slim=True).image, device)
    assert (seen.outcome, seen.rule) == ("fault" if rule else "pass", rule)


def test_tvm_compiles_with_the_headers_that_we_find(processes, monkeypatch):
    monkeypatch.delenv("CUDA_PATH", raising=False)
    monkeypatch.setenv("TVM_CUDA_NVRTC_EXTRA_OPTS", "-DOF_THE_USER=1")
    source = "#include <cuda_fp16.h>\n" + SOURCE.replace("a[1]", "OF_THE_USER")
    script = (
        "import sys; sys.modules['torch'] = None; from tvm.support import nvcc; "
        "print(nvcc.compile_cuda(sys.argv[1], 'cubin', 'sm_80', compiler='nvrtc')[1:4].decode())"
    )
    done = processes.run("-c", script, source, env=toolkit_for_tvm())
    assert done.stdout == "ELF\n", done.stderr
