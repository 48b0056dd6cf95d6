import shlex
from unittest import mock

import numpy as np
import pytest

from repro.devices.cpu import build, compiler, session
from repro.model.errors import HarnessError
from repro.model.kernel import Buffer, Kernel, Launch, Scalar

LANE = np.arange(128) % 32


@pytest.mark.parametrize(
    ("expression", "right"),
    [
        ("__shfl_sync(~0u, in[i], 3, 8)", lambda v: v[np.arange(128) // 8 * 8 + 3]),
        ("__shfl_down_sync(__activemask(), in[i], 5)", lambda v: np.where(LANE < 27, np.roll(v, -5), v)),
        ("__shfl_up_sync(~0u, in[i], 2, 16)", lambda v: np.where(LANE % 16 < 2, v, np.roll(v, 2))),
        ("__shfl_xor_sync(~0u, in[i], 9)", lambda v: v[np.arange(128) ^ 9]),
        ("__shfl(in[i], 3, 8)", lambda v: v[np.arange(128) // 8 * 8 + 3]),
        ("__shfl_down(in[i], 5, 32)", lambda v: np.where(LANE < 27, np.roll(v, -5), v)),
        ("t % 4 ? 0 : __popc(__activemask())", lambda v: np.where(LANE % 4, 0, 8)),
        ("__popc(__ballot_sync(~0u, in[i] > 0))", lambda v: np.repeat((v > 0).reshape(4, 32).sum(1), 32)),
        ("__syncthreads_count(in[i] > 0)", lambda v: np.repeat((v > 0).reshape(2, 64).sum(1), 64)),
        (
            "fmaxf(sqrtf(__ldg(in + i) * in[i]), min(t, 3))",
            lambda v: np.maximum(abs(v), np.minimum(np.arange(128) % 64, 3)),
        ),
        ("__dp4a(0x01FF0203, 0x04040404, (int)in[i])", lambda v: v + 20),
    ],
)
def test_intrinsics_compute_what_cuda_defines(run_body, expression, right):
    assert run_body(f"out[i] = {expression};", right).outcome == "pass"


def test_atomics_do_not_race(run_body):
    seen = run_body(
        "__shared__ int sum; if (!t) sum = 0; __syncthreads();"
        "atomicAdd(&sum, in[i]); __syncthreads(); out[i] = sum;",
        lambda values: np.repeat(values.reshape(2, 64).sum(1), 64),
        dtype="int32",
    )
    assert seen.outcome == "pass"


def test_half_arithmetic_rounds_as_numpy_does(run_body):
    def right(values):
        with np.errstate(over="ignore"):
            scaled = (values.astype(np.float64) * 2.0 ** (np.arange(128) // 3 - 27)).astype(np.float16)
            return scaled / np.float16(7) + scaled

    seen = run_body(
        "half scaled = __float2half(ldexpf(in[i], i / 3 - 27)); volatile half kept[1];"
        "kept[0] = scaled / half(7.f); out[i] = half(kept[0]) + scaled;",
        right,
        before="#include <cuda_fp16.h>\n",
        dtype="float16",
    )
    assert seen.outcome == "pass"


def test_declarations_keep_their_meaning(run_body):
    before = """
        #define N 2  // __shared__ float not_this[3];
        extern __shared__ float everywhere[];
        __constant__ float table[N] = {1, 2};
        struct Pair { float parts[N]; __device__ float last() const { return parts[1]; } };
        template <class T> __device__ T twice(T x) { T both[N] = {x, x}; return both[0] + both[1]; }
    """
    seen = run_body(
        "const int steps[N][2] = {{0, 1}, {2, 3}}, one = 1; float* rows[1], plain = in[i];"
        "Pair pair = {{0, plain}}; rows[0] = everywhere; rows[0][t] = twice(pair.last());"
        "for (; one * steps[0][0] == 1;) {} switch (t) { default: rows[0] = nullptr; }"
        "if (t < 0) out[i] = 0; else out[i] = everywhere[t] / table[steps[0][one]];",
        before=before,
        dynamic=256,
    )
    assert seen.outcome == "pass", seen


def test_launches_share_a_workspace_and_take_scalars(execute):
    source = """
        extern "C" __global__ void fill(int* between, long long value) { between[threadIdx.y] = value; }
        extern "C" __global__ void scale(int* between, float* out, float by) {
          out[blockIdx.z] = between[3 - blockIdx.z] * by;
        }"""
    buffers = (Buffer("between", "workspace", "int32", (4,)), Buffer("out", "output", "float32", (4,)))
    launches = (
        Launch("fill", ("between", Scalar("int64", -6)), block=(1, 4, 1)),
        Launch("scale", ("between", "out", Scalar("float32", 0.5)), grid=(1, 1, 4)),
    )
    assert execute(Kernel(source, buffers, launches).expecting([np.full(4, -3)])).outcome == "pass"


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("using Element = nvcuda::wmma::precision::tf32;", "tf32"),
        ('asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(t) : "r"(i));', "ldmatrix"),
        ("out[i] = __nanosleep(1);", "__nanosleep"),
        ("float elsewhere(float); out[i] = elsewhere(1);", "elsewhere"),
        ("out[i] = i / (t - t * gridDim.y);", "by zero"),
    ],
)
def test_what_cannot_run_is_not_checked_and_named(run_body, body, named):
    seen = run_body(body)
    assert seen.outcome == "not_checked"
    assert named in seen.evidence.message


def test_an_endless_kernel_stops_at_the_work_limit(run_body, monkeypatch):
    monkeypatch.setattr(session, "WORK_LIMIT", 10_000)
    seen = run_body("while (in[i]) {}")
    assert (seen.outcome, "10,000 memory accesses" in seen.evidence.message) == ("not_checked", True)


def test_buffers_too_large_to_watch_for_races_are_still_compared(execute):
    buffers = (Buffer("huge", "workspace", "float32", (1 << 25,)), Buffer("out", "output", "int32", (1,)))
    kernel = Kernel(
        'extern "C" __global__ void one(int* out) { *out = 1; }', buffers, (Launch("one", ("out",)),)
    )
    right, wrong = (execute(kernel.expecting([np.array([n])])) for n in (1, 2))
    assert (right.outcome, wrong.rule) == ("pass", "wrong-values")
    assert "races on global memory were not checked" in right.evidence.notes[0]


def test_a_failed_assertion_is_a_failed_launch(run_body):
    seen = run_body("assert(i != 70);")
    assert (seen.rule, seen.evidence.line) == ("launch-failed", 2)


@pytest.mark.parametrize(
    "launch",
    [
        Launch("idle", (), block=(1, 1, 65)),
        Launch("idle", (), grid=(1, 65536, 1)),
        Launch("idle", (), block=(129, 1, 1)),
        Launch("idle", (), dynamic_shared_bytes=227 * 1024),
    ],
)
def test_a_launch_over_a_limit_is_a_fault(execute, launch):
    source = 'extern "C" __global__ void __launch_bounds__(128) idle() { __shared__ int one; one = 1; }'
    assert execute(Kernel(source, (), (launch,))).rule == "launch-over-limit"


def test_the_source_is_searched_once_for_the_bounds_of_all_launches(execute, monkeypatch):
    source = """
        extern "C" __global__ void __launch_bounds__(64, 2) wide() {}
        extern "C" __global__ __launch_bounds__(32) void narrow() {}
        extern "C" __global__ void unbounded() {}"""
    launches = [Launch(name, (), block=(64, 1, 1)) for name in ("wide", "unbounded", "wide", "narrow")]
    monkeypatch.setattr(build, "_BOUNDS", pattern := mock.Mock(wraps=build._BOUNDS))
    seen = execute(Kernel(source, (), tuple(launches)))
    assert seen.evidence.message == "narrow has 64 threads in a block; its launch bounds allow 32"
    assert len(pattern.method_calls) == 1


def test_more_local_memory_than_a_thread_may_have_is_over_the_limit(run_body):
    assert run_body("float one[70000], other[70000]; out[i] = in[i];").rule == "launch-over-limit"


def test_no_compiler_is_the_harness_s_failure_and_says_what_to_install(run_body, monkeypatch, tmp_path):
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install g++" in compiler.missing_compiler()
    with pytest.raises(HarnessError, match="install g"):
        run_body("")


def test_a_compiler_that_writes_nothing_is_the_harness_s_failure(run_body, monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", "true")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(HarnessError, match="true reported success and wrote no library; point CXX at"):
        run_body("")


def test_portable_fibres_give_the_same_answers_in_the_same_process(run_body, monkeypatch):
    body = "__shared__ float tile[64]; tile[t ^ 33] = in[i ^ 33]; {} out[i] = tile[t];"
    usual = compiler.compiler_command()
    for options in ([], ["-DREPRO_PORTABLE_FIBRES"]):
        monkeypatch.setenv("CXX", shlex.join([*usual, *options]))
        assert run_body(body.format("__syncthreads();")).outcome == "pass"
        assert run_body(body.format("")).rule == "shared-race"


def test_a_home_that_cannot_hold_the_runtime_falls_back_to_the_temporary_folder(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(compiler, "_RUNTIME_FLAGS", (*compiler._RUNTIME_FLAGS, "-O0"))  # to be quick
    monkeypatch.setattr(compiler, "_runtime_key", compiler._runtime_key.__wrapped__)  # which has the flags
    assert compiler.runtime_library().is_relative_to(tmp_path)
