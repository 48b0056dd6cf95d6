"""TVM's real server and CUDA runtime over a stand-in driver, which acts on a kernel's name.

REPRO_TEST_SERVER_PYTHON names an interpreter with another release of TVM to serve instead.
"""

import contextlib
import itertools
import json
import os
import re
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace
from rpc_servers import Serving, remote_only, servers_at

from repro import Buffer, Case, Harness, Kernel, Launch, Settings
from repro.check.doctor import examine
from repro.devices.cuda.toolchain.nvrtc import compile_source
from repro.devices.cuda.toolchain.toolkits import why_cannot_build
from repro.devices.rpc import probe
from repro.devices.rpc.session import RemoteError, Session
from repro.devices.rpc.tracker import Server
from repro.model.case import Target
from repro.model.errors import CaseError, HarnessError, MachineError
from repro.model.kernel import Scalar
from repro.model.record import Record
from repro.store.files import write_record

PYTHON = os.environ.get("REPRO_TEST_SERVER_PYTHON", sys.executable)
NUMBERS = itertools.count()  # a harness remembers the kernels that it has run


def case(name="copies", size=32, added=0, scalars=(), by=None, **launch):
    parameters = "int* a, int* b" + ", signed char, float" * bool(scalars)
    source = f'extern "C" __global__ void {name}({parameters}) {{ b[threadIdx.x] = a[threadIdx.x]; }}'
    buffers = (Buffer("a", "input", "int32", (size,)), Buffer("b", "output", "int32", (size,)))
    launches = (Launch(name, ("a", "b", *scalars), **({"block": (32, 1, 1)} | launch)),)
    kernel = Kernel(source, buffers, launches)
    return Case(kernel=kernel.expecting([kernel.input_arrays()["a"] + added]), target=by or Target())


def serve(folder, driver, **properties):
    variables = {f"BOARD_{name.upper()}": str(value) for name, value in properties.items()}
    return Serving(folder, "python_server", driver, variables, PYTHON)


@pytest.fixture(scope="module")
def server(tmp_path_factory, driver):
    with serve(tmp_path_factory.mktemp("server"), driver) as serving:
        yield serving


@pytest.fixture(scope="module")
def remote(server):
    with remote_only(rpc=server.address, jobs=4) as harness:
        yield harness


def verdict_of(harness, case):
    return harness.confirm(case, explain=False).verdict


def test_the_remote_device_is_asked_what_it_is(remote, server):
    verdict = verdict_of(remote, case())
    assert (verdict.outcome, verdict.executor) == ("pass", "gpu")
    expected = {"arch": "sm_87", "device": "Stand-in", "driver_cuda": "13.0", "rpc": server.address}
    assert verdict.ran_on.items() >= expected.items()
    assert [(cell.start, cell.parent) for cell in verdict.cells if cell.runs] == [("fork", "clean")]


def test_a_launch_arrives_whole(remote):
    scalars = (Scalar("int8", -3), Scalar("float32", 40.0))
    shape = {"grid": (2, 3, 5), "block": (7, 11, 13), "dynamic_shared_bytes": 60_000}
    verdict = verdict_of(remote, case("adds", 30030, 60_037, scalars, **shape))
    assert verdict.outcome == "pass", verdict.evidence


@pytest.mark.parametrize(
    ("kernel", "rule"),
    [
        (case("skips"), "wrong-values"),
        (case("overruns"), "out-of-bounds-write"),
        (case("traps"), "misaligned-access"),
        (case(grid=(0, 1, 1)), "launch-over-limit"),
        (case(grid=(2**32 + 1, 1, 1)), "launch-over-limit"),
        (case(dynamic_shared_bytes=200_000), "launch-over-limit"),
        (case(by=Target("newer", "ptx")), "ptx-for-newer-arch"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_and_the_next_kernel_passes(remote, kernel, rule):
    assert remote.check(kernel).verdict.rule == rule
    after = remote.check(case(f"copies_{next(NUMBERS)}"))
    assert (after.verdict.outcome, after.repeated, after.retried) == ("pass", False, None)


def test_a_raw_kernel_gets_the_shared_memory_that_tvm_would_not_ask_for(remote):
    assert verdict_of(remote, case("has_static", dynamic_shared_bytes=20_000)).outcome == "pass"


def test_the_host_checks_what_a_remote_device_with_no_sanitizer_passes(server):
    """The stand-in copies, as the expected output has it. The source also reads past its input."""
    kernel = case().kernel
    kernel = replace(kernel, source=kernel.source.replace("= a[threadIdx.x]", "= a[threadIdx.x + 1]"))
    with Harness(Settings(rpc=server.address, jobs=1)) as harness:
        verdict = verdict_of(harness, Case(kernel=kernel))
    assert (verdict.rule, verdict.executor, verdict.checks) == ("out-of-bounds-read", "cpu", ("gpu", "cpu"))


def test_an_error_that_no_kernel_causes_is_no_fault(remote):
    assert "does not fit" in verdict_of(remote, case("hungry")).reason
    with pytest.raises(CaseError, match="ECC_UNCORRECTABLE"):
        verdict_of(remote, case("ecc"))


def test_threads_and_harnesses_share_the_one_connection(remote, server):
    cases = [case("traps" if size % 4 == 0 else "copies", size, block=(size, 1, 1)) for size in range(1, 13)]
    with remote_only(rpc=server.address, jobs=2) as other, ThreadPoolExecutor(6) as threads:
        checked = list(threads.map(Harness.check, [remote, other] * 6, cases))
    assert [each.verdict.fault for each in checked] == [None, None, None, "misaligned_address"] * 3
    assert not any(each.retried for each in checked)


def test_an_idle_harness_lets_other_clients_in(remote, server):
    assert remote.check(case(size=5, block=(5, 1, 1))).verdict.outcome == "pass"
    Session(Server("127.0.0.1", server.port), patience=8, seconds=8).close()  # before its session expires


def test_a_session_loads_nothing_before_it_has_a_context(server):
    with contextlib.closing(Session(Server("127.0.0.1", server.port), 30, 30)) as session:
        cubin = compile_source(probe.EMPTY_SOURCE, "sm_87", "cubin", slim=True).image
        with pytest.raises(RemoteError, match="INVALID_CONTEXT"):  # which says nothing of the image
            probe.refusal_of(session, cubin)
        assert (probe.start_cuda(session), probe.refusal_of(session, cubin)) == ("sm_87", None)


@pytest.mark.parametrize("kind", ["python_server", "old_python_server", "cpp_server"])
def test_a_kernel_that_hangs_costs_its_session(tmp_path, driver, short_turns, kind):
    with (
        Serving(tmp_path, kind, driver, python=PYTHON) as serving,
        remote_only(rpc=serving.address, jobs=1) as harness,
    ):
        hung = harness.confirm(case("hangs"), explain=False, run_timeout=0.5).verdict
        assert (hung.fault, hung.stage) == ("timeout", "launch")
        assert verdict_of(harness, case()).outcome == "pass"


@pytest.mark.parametrize(
    ("trouble", "words"), [(signal.SIGKILL, "cannot be reached"), (signal.SIGSTOP, "gave no answer within")]
)
def test_a_server_that_dies_or_hangs_is_the_machines_fault(tmp_path, driver, short_turns, trouble, words):
    with serve(tmp_path, driver) as serving, remote_only(rpc=serving.address, timeout=3) as harness:
        assert verdict_of(harness, case()).outcome == "pass"
        serving.signal(trouble)
        with pytest.raises(MachineError, match=f"{serving.address} .*{words}"):
            verdict_of(harness, case())


@pytest.mark.parametrize("kind", ["python_server", "cpp_server"])
def test_a_session_that_dies_under_a_kernel_does_not_blame_it(
    tmp_path, driver, short_turns, monkeypatch, kind
):
    monkeypatch.setattr("repro.devices.rpc.session.GRACE_SECONDS", 0)
    with (
        Serving(tmp_path, kind, driver, python=PYTHON) as serving,
        remote_only(rpc=serving.address, timeout=3) as harness,
        pytest.raises(HarnessError, match=serving.address),
    ):
        verdict_of(harness, case("crashes"))


@pytest.mark.parametrize(
    ("has", "words"),
    [
        ({"arch": 53, "ptx": 65}, r"nothing that is built here loads on the Stand-in \(sm_53\).*JetPack"),
        ({"takes_cubins": 0}, "an empty cubin from NVRTC .* gets CUDA_ERROR_NO_BINARY_FOR_GPU: update"),
        ({"forks_after_cuda": 1}, "forks after it has initialised CUDA.*--no-fork"),
        ({"gpus": 0}, "has no CUDA device"),
    ],
)
def test_a_remote_device_that_can_run_nothing_says_why(tmp_path, driver, has, words):
    with (
        serve(tmp_path, driver, **has) as serving,
        remote_only(rpc=serving.address) as harness,
        pytest.raises(HarnessError, match=words),
    ):
        verdict_of(harness, case())


def test_an_old_driver_gets_cuda_12s_cubins_and_says_why_it_refuses_its_ptx(tmp_path, driver):
    with serve(tmp_path, driver, ptx=80) as serving, remote_only(rpc=serving.address) as harness:
        if why_cannot_build("sm_87", (12, 0)):
            assert "kernel-repro[cuda12]" in harness.device.unavailable().remedy
            pytest.skip("the rest needs CUDA 12's packages")
        cubin, ptx = (verdict_of(harness, case(by=Target(image=image))) for image in ("cubin", "ptx"))
    assert (cubin.outcome, cubin.ran_on["nvrtc"][:3], cubin.ran_on["driver_cuda"]) == ("pass", "12.", "12.0")
    assert (ptx.rule, ptx.stage, ptx.blame) == ("ptx-version-too-new", "load", "environment")
    assert re.fullmatch(
        r"NVRTC 12.\d built the ptx for sm_87; .* driver for CUDA 12.0", ptx.evidence.notes[-1]
    )


def test_the_doctor_reports_the_remote_device(remote, server):
    checks = {check.name: check for check in examine(remote)}
    assert f"Stand-in (sm_87) behind {server.address}, driver for CUDA 13.0" in checks["gpu"].detail
    assert {checks[name].status for name in ("gpu", "nvrtc", "headers")} == {"ok"}
    assert "cupy" not in checks


def test_commands_run_on_the_remote_device(cli, tmp_path, server):
    write_record(tmp_path / "trap.repro.json", Record(case("traps")))
    done = cli("run", "trap.repro.json", "--rpc", server.address, "--json")
    assert (done.returncode, json.loads(done.stdout)["fault"]) == (1, "misaligned_address")


@pytest.mark.parametrize(
    "command", [("repro", "run", "a.repro.json"), ("repro", "doctor"), ("pytest", "a.repro.json")]
)
def test_no_server_is_never_a_success(cli, processes, command):
    write_record(processes.folder / "a.repro.json", Record(case()))
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        program, *arguments = *command, "--rpc", f"127.0.0.1:{refusing.getsockname()[1]}"
        done = cli(*arguments) if program == "repro" else processes.run("-m", program, *arguments)
    assert done.returncode == (1 if "pytest" in command else 3)
    assert "cannot be reached (Connection refused)" in " ".join((done.stdout + done.stderr).split())


def test_kernels_are_shared_among_a_trackers_servers(tmp_path, driver, processes):
    pytest.importorskip("tornado", reason="TVM's tracker needs tornado")
    with (
        Serving(tmp_path, "tracker", driver) as tracker,
        Serving(tmp_path, "python_server", driver, python=PYTHON, key="orin", tracker=tracker.port) as first,
        Serving(tmp_path, "python_server", driver, python=PYTHON, key="orin", tracker=tracker.port) as second,
    ):
        processes.wait_for(lambda: servers_at(tracker.address, "orin") == 2)
        with remote_only(rpc=tracker.address, rpc_key="orin") as harness:
            faults = [verdict_of(harness, case(name)).fault for name in ("traps", "copies") * 2]
        assert faults == ["misaligned_address", None] * 2
        assert first.sessions and second.sessions
