"""NVRTC and nvJitLink for real. Neither initialises CUDA here."""

import itertools
import re
import struct
from types import SimpleNamespace

import pytest

from generators.drawing import draw_forever
from generators.families import load_families
from repro.devices.cuda.toolchain import nvrtc, prelude
from repro.devices.cuda.toolchain.nvrtc import compile_source, first_error_line
from repro.devices.cuda.toolchain.ptx import check_ptx
from repro.model.architectures import exceeded_limit, newer_than
from repro.model.casefile import read_record
from repro.model.errors import InputError


def ptx_with_shared(kib, arch="sm_90"):
    source = f"""extern "C" __global__ void k(float* out, int i) {{
      __shared__ float tile[{kib * 256}];
      tile[threadIdx.x] = i; __syncthreads(); out[0] = tile[i];
    }}"""
    return compile_source(source, arch, "ptx", slim=True).image


def test_the_slim_prelude_leaves_the_ptx_unchanged(repro_harness):
    drawn = draw_forever(load_families(["tiled", "pooling", "free"]), 1, "")
    kernels = (repro_harness.tvm.lower(each.draw.case, "sm_90", False).kernel for each in drawn)
    kernels = (kernel for kernel in itertools.islice(kernels, 200) if kernel)
    for wants_half in (True, True, True, False, False, False):
        source = next(k.source for k in kernels if ("cuda_fp16" in k.source) == wants_half)
        slim, full = (compile_source(source, "sm_90", "ptx", slim=flag).image for flag in (True, False))
        assert b".entry" in slim
        # The real headers also define constants of their own, which no kernel reads.
        assert slim.split() == re.sub(rb"(?m)^\.global .* _ZN\S*4cuda3std.*$", b"", full).split()


def test_a_kernel_that_needs_the_real_headers_gets_them():
    assert compile_source(
        'extern "C" __global__ void k(float* a) { *a = INFINITY; }', "sm_90", "cubin", slim=True
    ).image


def test_an_error_is_on_the_sources_own_line():
    compiled = compile_source("\n\n__global__ void k() { 1 = 2; }", "sm_90", "cubin", slim=True)
    assert (compiled.image, first_error_line(compiled.log)) == (None, 3)


def test_an_unknown_architecture_is_bad_input():
    with pytest.raises(InputError, match="does not know the architecture sm_35"):
        compile_source("", "sm_35", "cubin")


@pytest.mark.parametrize(
    ("kib", "arch", "outcome", "rule"),
    [
        (48, "sm_90", "pass", None),
        (64, "sm_90", "not_checked", None),
        (300, "sm_90", "fault", "ptx-too-much-shared-memory"),
        (1, "sm_100", "fault", "ptx-for-newer-arch"),
    ],
)
def test_ptx_without_a_gpu(kib, arch, outcome, rule):
    seen = check_ptx(ptx_with_shared(kib, arch), "sm_90")
    assert (seen.outcome, seen.rule) == (outcome, rule)


@pytest.mark.parametrize(
    ("kib", "outcome", "rule"),
    [(1, "fault", "invalid-ptx"), (200, "not_checked", None), (320, "fault", "ptx-too-much-shared-memory")],
)
def test_a_refusal_that_nvjitlink_12_4_leaves_unexplained(monkeypatch, kib, outcome, rule):
    monkeypatch.setattr(
        "repro.devices.cuda.toolchain.ptx._link_errors", lambda *_: "nvJitLink for sm_90: ERROR 9: finish"
    )
    seen = check_ptx(ptx_with_shared(kib), "sm_90")
    assert (seen.outcome, seen.rule) == (outcome, rule)


@pytest.mark.parametrize(("arch", "rule"), [("sm_75", "ptx-async-copy-needs-newer-arch"), ("sm_80", None)])
def test_ptx_with_an_asynchronous_copy_needs_sm_80(arch, rule):
    source = 'extern "C" __global__ void k() { asm volatile("cp.async.commit_group;"); }'
    assert check_ptx(compile_source(source, arch, "ptx").image, "sm_90").rule == rule


@pytest.mark.parametrize(
    ("release", "newer"),
    [
        ((12, 4), ["sm_90", None, None, None]),
        ((12, 8), ["sm_90", "sm_100", None, None]),
        ((13, 0), ["sm_90", "sm_100", "sm_121", None]),
    ],
)
def test_newer_follows_the_device_as_far_as_nvrtc_goes(release, newer):
    assert [newer_than(device, release) for device in ("sm_86", "sm_90a", "sm_120", "sm_121")] == newer


@pytest.mark.parametrize("asked", [-1, 227 * 1024 + 1])
def test_shared_memory_out_of_range_is_held_against_the_real_limit(asked):
    launch = SimpleNamespace(function="k", grid=(1, 1, 1), block=(1, 1, 1), dynamic_shared_bytes=asked)
    assert exceeded_limit(launch, "sm_90").endswith(
        f"{asked} bytes of shared memory; sm_90 allows 0 to 232448"
    )


def machine_code(cubin):
    (table,), (size, count) = struct.unpack_from("<Q", cubin, 0x28), struct.unpack_from("<HH", cubin, 0x3A)
    sections = [struct.unpack_from("<IIQQQQ", cubin, table + number * size) for number in range(count)]
    return [cubin[start : start + length] for _, _, flags, _, start, length in sections if flags & 4]


def test_line_information_leaves_the_machine_code_unchanged(regressions):
    """So a first run compiles once, for its cells and for compute-sanitizer."""
    for name in (
        "misaligned-vector-store",
        "async-copy-read-too-early",
        "winograd-partial-tile-reads-past-input",
    ):
        source = read_record(regressions / f"{name}.repro.json").frozen.source
        plain = compile_source(source, "sm_90a", "cubin").image
        swept = compile_source(source, "sm_90a", "cubin", slim=True, line_info=True).image
        assert machine_code(plain) == machine_code(swept) != []


HALF_PREAMBLE = "#include <cuda_fp16.h>\n__device__ half twice(half x) { return x + x; }\n"


@pytest.mark.parametrize("image", ["cubin", "ptx"])
def test_a_precompiled_preamble_changes_no_byte(image, monkeypatch):
    sources = [
        f'{HALF_PREAMBLE}extern "C" __global__ void k(half* a) {{\n a[{n}] = twice(a[0]); }}'
        for n in range(4)
    ]
    logs, build = [], nvrtc._build
    monkeypatch.setattr(nvrtc, "_build", lambda *given: logs.append(build(*given)) or logs[-1])
    quick = [compile_source(source, "sm_90", image, slim=True, line_info=True).image for source in sources]
    assert len(logs) == 4 and "using precompiled header" in logs[-1].log
    monkeypatch.setattr(prelude, "PCH_SINCE", (99, 0))
    assert quick == [
        compile_source(each, "sm_90", image, slim=True, line_info=True).image for each in sources
    ]


def test_an_error_after_a_precompiled_preamble_reads_the_same():
    source = f'// a text of its own\n{HALF_PREAMBLE}extern "C" __global__ void k() {{\n 1 = 2; }}'
    logs = {compile_source(source, "sm_90", "cubin", slim=True).log for _ in range(4)}
    assert list(map(first_error_line, logs)) == [5]


def test_a_source_that_cannot_be_cut_at_its_first_kernel_still_compiles():
    source = '#if 1\nextern "C" __global__ void k(int* a) { *a = 1; }\n#endif\n'
    assert all(compile_source(source, "sm_90", "cubin", slim=True).image for _ in range(4))
