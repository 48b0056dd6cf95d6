"""TVM's server on this machine's GPU: what the driver does over RPC must be what it does here."""

import pytest
import rpc_servers
from msgspec.structs import replace

from repro import Buffer, Case, Harness, Kernel, Launch, Settings, load
from repro.model.case import Target
from repro.model.cell import FORK
from repro.model.kernel import Scalar


@pytest.fixture(scope="module")
def local():
    with Harness(Settings(executor="gpu", jobs=1)) as harness:
        if not harness.runs_on_hardware:
            pytest.skip("this needs a GPU and its driver")
        yield harness


@pytest.fixture(scope="module")
def remote(local, tmp_path_factory):
    with (
        rpc_servers.Serving(tmp_path_factory.mktemp("server"), "python_server") as serving,
        rpc_servers.remote_only(rpc=serving.address, jobs=1) as harness,
    ):
        yield harness


def case(body, parameters="", scalars=(), target=None, **launch):
    source = f"""#include <cuda_fp16.h>
    extern "C" __global__ void k(int* a, int* b{parameters}) {{ int t = threadIdx.x; {body} }}"""
    buffers = (Buffer("a", "input", "int32", (32,)), Buffer("b", "output", "int32", (32,)))
    kernel = Kernel(source, buffers, (Launch("k", ("a", "b", *scalars), **({"block": (32, 1, 1)} | launch)),))
    return Case(kernel=kernel.expecting([kernel.input_arrays()["a"]]), target=target or Target())


COPY = "b[t] = a[t];"
DYNAMIC = "extern __shared__ int d[]; d[LAST - t] = a[t]; __syncthreads(); b[t] = d[LAST - t];"
STATIC = "__shared__ volatile int s[10000]; s[9999 - t] = 0; __syncthreads(); b[t] += s[9999 - t];"
SCALARS = {
    "signed char": ("int8", -3),
    "half": ("float16", 0.5),
    "double": ("float64", 2.5),
    "bool": ("bool", 1),
}
KERNELS = {
    "copy": (case(COPY), None),
    "as PTX": (case(COPY, target=Target(image="ptx")), None),
    "scalars": (
        case(
            "b[t] = a[t] + (int)(x0 + (float)x1 + x2) + !x3;",
            "".join(f", {name} x{number}" for number, name in enumerate(SCALARS)),
            [Scalar(*each) for each in SCALARS.values()],
        ),
        None,
    ),
    "dynamic": (case(DYNAMIC.replace("LAST", "14999"), dynamic_shared_bytes=60_000), None),
    "static and dynamic": (case(DYNAMIC.replace("LAST", "4999") + STATIC, dynamic_shared_bytes=20_000), None),
    "too much shared": (case(COPY, dynamic_shared_bytes=300_000), "launch-over-limit"),
    "too many threads": (case(COPY, block=(2048, 1, 1)), "launch-over-limit"),
    "unwritten": (case(f"if (t) {COPY}"), "wrong-values"),
    "overrun": (case(f"{COPY} b[32] = 0;"), "out-of-bounds-write"),
    "misaligned": (case("((int4*)(b + 1))[t] = int4{t, t, t, t};"), "misaligned-access"),
    "wild": (case("b[1LL << 42] = t;"), "illegal-access"),
    "trap": (case("__trap();"), "launch-failed"),
    "newer PTX": (case(COPY, target=Target("newer", "ptx")), "ptx-for-newer-arch"),
    "newer cubin": (case(COPY, target=Target("newer")), "cubin-for-other-arch"),
}


def test_the_remote_device_is_this_gpu(local, remote):
    assert (remote.gpu.name, remote.gpu.arch) == (local.gpu.name, local.gpu.arch)
    assert remote.gpu.driver_cuda[0] == local.gpu.driver_cuda[0]
    assert remote.gpu.driver_cuda <= local.gpu.driver_cuda


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_gets_its_verdict_and_affects_no_other(remote, name):
    kernel, rule = KERNELS[name]
    verdict = remote.check(kernel).verdict
    assert (verdict.outcome, verdict.rule) == ("fault" if rule else "pass", rule), verdict.evidence
    after = remote.check(case(f"{COPY} /* after {name} */"))
    assert (after.verdict.outcome, after.retried) == ("pass", None)


def test_a_kernel_that_never_ends_is_stopped(remote, short_turns):
    endless = case("while (((volatile int*)a)[0] < 100);")
    assert remote.confirm(endless, explain=False, run_timeout=2).verdict.fault == "timeout"
    assert remote.confirm(case(COPY), explain=False).verdict.outcome == "pass"


@pytest.mark.parametrize("name", ["misaligned-vector-store", "historic-unaligned-shared"])
def test_a_stored_case_shows_what_it_shows_here(local, remote, regressions, name):
    stored = replace(load(regressions / f"{name}.repro.json", local).case, cell=None)
    here, there = (each.confirm(stored, cells=[FORK], explain=False).verdict for each in (local, remote))
    assert there.symptom == here.symptom
    assert there.fault == "misaligned_address"
