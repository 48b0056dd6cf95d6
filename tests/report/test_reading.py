"""A reproducer that fails for another reason has not reproduced anything."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.model.errors import HarnessError
from repro.model.verdict import Symptom
from repro.report.commands import Ran, run_command
from repro.report.verifying import read_result

MISALIGNED = Symptom("misaligned_address", "launch", "misaligned-access")
OVERRUN = Symptom("illegal_address", "launch", "out-of-bounds-read")
RACE = Symptom("data_race", "launch", "shared-race")
CHECK = Symptom("compiler_error", "lower", "check failed: eval_vec_")
WRAPPED = Symptom("compiler_error", "schedule", "no such key")
CRASH = Symptom("compiler_crash", "lower", "compiler-crash")


def raised(message, source="lib(*got)"):
    return Ran(1, f'Traceback (most recent call last):\n  File "repro.py", line 9\n    {source}\n{message}\n')


@pytest.mark.parametrize(
    ("ran", "symptom", "result"),
    [
        (raised("RuntimeError: CUDA: misaligned address"), MISALIGNED, "reproduced"),
        (Ran(-signal.SIGABRT, "what(): CUDA: misaligned address"), MISALIGNED, "reproduced"),
        (Ran(0, "misaligned address"), MISALIGNED, "not_reproduced"),
        (Ran(125, "not tested: this needs a GPU"), MISALIGNED, "not_run"),
        (raised("ModuleNotFoundError: No module named 'tvm'"), MISALIGNED, "other_failure"),
        (raised("NameError: x", source='print("misaligned address")'), MISALIGNED, "other_failure"),
        (Ran(1, "Mismatched elements: 1 / 2"), MISALIGNED, "other_failure"),
        (Ran(1, "Mismatched elements: 1 / 2"), OVERRUN, "reproduced"),
        (Ran(1, "========= Invalid __global__ read of size 4 bytes"), OVERRUN, "reproduced"),
        (Ran(1, "========= Error: Race reported between Write access"), RACE, "reproduced"),
        (Ran(1, "========= Error: Target application terminated"), RACE, "other_failure"),
        (raised("tvm.error.InternalError: Check failed: (eval_vec_) is false: "), CHECK, "reproduced"),
        (raised("tvm.error.InternalError: Check failed: (other) is false: "), CHECK, "other_failure"),
        (raised(f"KeyError: 1\n{raised('DiagnosticError: no such key').output}"), WRAPPED, "reproduced"),
        (Ran(-signal.SIGSEGV, ""), CRASH, "reproduced"),
        (Ran(-signal.SIGKILL, ""), CRASH, "other_failure"),
        (Ran(-signal.SIGALRM, ""), Symptom("timeout", "launch", "deadline"), "reproduced"),
        (Ran(-signal.SIGALRM, ""), RACE, "other_failure"),
        (Ran(None, ""), CRASH, "other_failure"),
    ],
)
def test_the_result(ran, symptom, result):
    assert read_result(ran, [symptom])[0] == result


def test_the_output_shown_is_the_error_and_not_the_warnings_before_it():
    log = (
        'cuda_fp8.hpp(1461): warning #1444-D: class "double4" was declared deprecated\n      f(double4);\n'
        "        ^\n\nRemark: The warnings can be suppressed\n\nptxas error   : uses too much shared data\n"
    )
    symptom = Symptom("resource_limit", "compile", "too-much-shared-memory")
    assert read_result(Ran(1, log), [symptom]) == (
        "reproduced",
        "ptxas error   : uses too much shared data\n(exit status 1)",
    )


@pytest.fixture(scope="module")
def pool():
    host = Host()
    yield Pool(host, "fork", 1, 1)
    host.close()


def test_a_command_gives_its_signal_and_output(pool, tmp_path):
    ran = run_command(pool, ["sh", "-c", 'echo "$WORD"; kill -SEGV $$'], tmp_path, 60, {"WORD": "a; b"})
    assert (ran.status, ran.output) == (-signal.SIGSEGV, "a; b\n")


def test_a_commands_children_end_with_it(pool, tmp_path):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    assert run_command(pool, ["sh", "-c", "exec 4>held; sleep 600 &"], tmp_path, 60, {}).status == 0
    os.set_blocking(held, True)
    assert os.read(held, 1) == b""  # it would block while the child had its end open
    os.close(held)


def test_a_command_is_stopped_at_its_deadline(pool, tmp_path):
    assert run_command(pool, ["sleep", "600"], tmp_path, 0.05, {}).status is None


def test_a_command_that_the_harness_ends_gives_no_result(tmp_path):
    host = Host()
    os.mkfifo(tmp_path / "started")
    with ThreadPoolExecutor(1) as thread:
        command = ["sh", "-c", "echo >started; sleep 600"]
        running = thread.submit(run_command, Pool(host, "fork", 1, 1), command, tmp_path, 600, {})
        (tmp_path / "started").read_text()
        host.close()
        assert isinstance(running.exception(), HarnessError)


@pytest.mark.parametrize(
    ("error", "result"),
    [
        ("Cannot allocate global memory when targeting CUDA. You must pass all global arrays", "reproduced"),
        ("Check failed: (p) is false", "other_failure"),
    ],
)
def test_a_stage_on_the_host_may_also_stop_the_code_generator(error, result):
    symptom = Symptom("missing_thread_binding", "lower", "unbound-stage")
    assert read_result(Ran(1, f"tvm.error.InternalError: {error}"), [symptom])[0] == result
