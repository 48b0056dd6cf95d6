"""A trial is a victim only if it shared a process with an offender."""

import pytest

from repro.triage.advice import advice_for

MISALIGNED = "CUDA: misaligned address"


def roles(logs):
    return [(finding.role, finding.suspect) for finding in logs.findings]


def test_ansors_records_do_not_say_which_runner_wrote_them(write, read):
    logs = read("".join(map(write.ansor_record, [0, 4, 4, 4, 0])))
    assert roles(logs) == [("offender", True), ("unknown", True), ("unknown", True)]
    assert "Nothing is known to be wrong" not in advice_for(logs.findings[1])


def test_ansors_traceback_shows_an_rpc_runner(read):
    trial = (
        "No: {}\tGFLOPS: 0.00 / 5.00\tresults: MeasureResult(error_type:RuntimeDeviceError, error_msg:{})\n"
    )
    text = "".join(trial.format(n, f"line 9, in _rpc_run\n...\n{MISALIGNED}, Tstamp:1.5") for n in (1, 2))
    assert roles(read(text)) == [("offender", True)] * 2


def test_autotvm_gives_each_trial_a_process(write, read):
    assert roles(read("".join(map(write.autotvm_record, [0, 4, 4])))) == [("offender", True)] * 2
    assert (
        roles(read(write.debug_line(1, MISALIGNED) + write.debug_line(2, MISALIGNED)))
        == [("offender", True)] * 2
    )


def test_metaschedule_over_rpc_gives_each_trial_a_process(write, read):
    write.errors = {
        runner[0]: f"running:\n{runner}: An exception occurred\n{MISALIGNED}"
        for runner in ("RPCRunner", "LocalRunner")
    }
    assert roles(read(write.task_log(".RR"))) == [("offender", True)] * 2
    assert roles(read(write.task_log(".LL"))) == [("offender", True), ("victim", False)]


def test_a_trial_with_its_own_process_is_no_victim_wherever_it_failed(write, read):
    text = write.debug_line(1, MISALIGNED) + write.debug_line(2, f"AllocDataSpace\\n{MISALIGNED}")
    assert roles(read(text)) == [("offender", True), ("unknown", True)]


def test_where_every_run_fails_no_schedule_is_the_offender(write, read):
    assert {finding.role for finding in read(write.autotvm_record(4) * 8).findings} == {"unknown"}


def test_a_builder_that_died_did_not_fail_on_the_device(write, read):
    record = write.autotvm_record(4).replace("4, 1.0, 2.0]", "4, 10, 2.0]")
    printed = (
        'No: 2\tGFLOPS: 0.00/3.00\tresult: Traceback (most recent call last):\n  File "measure_methods.py", '
        "line 136, in build\nChildProcessError: Subprocess terminated\t[('x', [-1, 2])],None,1\n"
    )
    found = [(f.fault, f.phase, f.role) for f in read(record + printed).findings]
    assert found == [("compiler_crash", "build", "unknown")] * 2


@pytest.mark.parametrize(
    ("error", "fault", "blame"),
    [
        ("building:\nRuntimeError: Cannot find CUDA path", "unknown", "environment"),
        ("building:\nRuntimeError: Cannot find CUDA headers in /opt.", "unknown", "environment"),
        ("building:\nFileNotFoundError: [WinError 2] No such program", "unknown", "environment"),
        ("running:\nRPCSessionTimeoutError: Your 10s session has expired", "timeout", "unknown"),
    ],
)
def test_an_error_of_the_set_up_makes_no_suspect(error, fault, blame, write, read):
    write.errors = {"e": error}
    assert [(f.fault, f.blame, f.suspect) for f in read(write.task_log("ee")).findings] == [
        (fault, blame, False)
    ] * 2
