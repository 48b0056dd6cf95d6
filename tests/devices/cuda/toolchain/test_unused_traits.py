"""A confirming compilation leaves out TVM's type traits only where that changes no code and no error."""

import re

import pytest
from msgspec.structs import replace

from repro.devices.cuda.building import compile_kernel
from repro.devices.cuda.messages import Compile
from repro.devices.cuda.toolchain import nvrtc
from repro.devices.cuda.toolchain.prelude import without_unused_traits
from repro.devices.folder import IMAGE
from repro.model.casefile import read_record

UNREAD_CONSTANT = rb"(?m)^\.global .* _ZN\S*4cuda3std.*$"


@pytest.fixture
def kernel(regressions):
    return read_record(regressions / "compacted-tile-too-small.repro.json").frozen


@pytest.fixture
def compiled_sources(monkeypatch):
    sources, real = [], nvrtc.compile_source
    monkeypatch.setattr(
        nvrtc,
        "compile_source",
        lambda source, *rest, **named: sources.append(source) or real(source, *rest, **named),
    )
    return sources


def test_the_code_is_that_of_the_whole_source(kernel, compiled_sources, tmp_path):
    assert compile_kernel(Compile(str(tmp_path), kernel, "sm_90", "ptx", quick=False)).outcome == "pass"
    (lighter,) = compiled_sources
    assert "cuda/std/type_traits" not in lighter and lighter.count("\n") == kernel.source.count("\n")
    ours, whole = (
        re.sub(UNREAD_CONSTANT, b"", ptx).split()
        for ptx in (
            (tmp_path / IMAGE).read_bytes(),
            nvrtc.compile_source(kernel.source, "sm_90", "ptx").image,
        )
    )
    assert ours == whole and b".entry" in ours


def test_a_source_that_needs_the_limits_gets_them(kernel, compiled_sources, tmp_path):
    needing = replace(kernel, source=kernel.source + "\n__global__ void k(float* a) { *a = INFINITY; }")
    assert compile_kernel(Compile(str(tmp_path), needing, "sm_90", "cubin", quick=False)).outcome == "pass"
    assert len(compiled_sources) == 1


def test_an_error_is_that_of_the_whole_source(kernel, compiled_sources, tmp_path):
    broken = replace(kernel, source=f"{kernel.source}\nint x = ;")
    seen = compile_kernel(Compile(str(tmp_path), broken, "sm_90", "cubin", quick=False))
    assert (seen.outcome, seen.evidence.line) == ("fault", broken.source.count("\n") + 1)
    assert compiled_sources[-1] == broken.source


@pytest.mark.parametrize(
    "use", ["bool b = std::is_same_v<int, int>;", "using namespace std;", "#include <cuda/std/utility>"]
)
def test_a_source_that_may_use_them_keeps_them(kernel, use):
    assert without_unused_traits(f"{kernel.source}\n{use}") is None
