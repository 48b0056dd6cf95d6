"""One event is one finding, in however many files and forms it was printed."""

import json

import pytest

from repro.triage.usability import usability

MISALIGNED = "CUDA: misaligned address"
WORKER_ABORTS = f"terminate called after throwing an instance of 'Error'\n  what():  {MISALIGNED}\n"
NEXT_STEP = '2024-01-01 09:10:00 [INFO] [task_scheduler.cc:180] TaskScheduler picks Task #0: "op_0"\n'


def tiled(write, factor):
    return write.knobs | {"tile_f": [1, factor, 2, 1]}


def test_a_trial_on_the_console_and_in_the_records_is_the_record_with_its_message(write, read):
    errors = [None, MISALIGNED, None]
    console = "".join(write.debug_line(n, e, knobs=tiled(write, n)) for n, e in enumerate(errors, 1))
    records = "".join(
        write.autotvm_record(4 * bool(e), knobs=tiled(write, n)) for n, e in enumerate(errors, 1)
    )
    logs = read({"console.txt": console, "records.log": records})
    (finding,) = logs.findings
    assert (finding.fault, finding.schedule.form, finding.also_at[1]) == (
        "misaligned_address",
        "autotvm record",
        2,
    )
    assert (logs.records, sum(task.succeeded for task in logs.tasks.values())) == (3, 2)


def test_trials_with_other_knobs_are_not_merged(write, read):
    files = {
        "console.txt": write.debug_line(1, MISALIGNED),
        "a.log": write.autotvm_record(4, knobs=tiled(write, 9)),
    }
    assert len(read(files).findings) == 2


def test_of_two_tasks_with_one_config_the_console_is_of_the_one_that_shares_more(write, read):
    console = write.debug_line(1, MISALIGNED) + write.debug_line(2, knobs=tiled(write, 9))
    records = write.autotvm_record(4, "first") + write.autotvm_record(4, "second")
    records += write.autotvm_record(0, "second", knobs=tiled(write, 9))
    findings = read({"console.txt": console, "records.log": records}).findings
    assert [(f.line, f.fault) for f in findings] == [(1, "unknown"), (2, "misaligned_address")]


def test_ansors_printed_trials_and_marks_are_its_records(write, read):
    stamp = json.loads(write.ansor_record())["r"][3]
    printed = (
        "No: 1\tGFLOPS: 0.00 / 5.00\tresults: MeasureResult(error_type:RuntimeDeviceError, "
        f"error_msg:{MISALIGNED}\n, all_cost:1.00, Tstamp:{stamp}.25)\n"
    )
    console = printed + "Get 2 programs to measure:\n..**T\n"
    records = "".join(map(write.ansor_record, (4, 0, 7)))
    logs = read({"console.txt": console, "records.json": records})
    assert [(f.task.from_records, f.fault) for f in logs.findings] == [
        (True, "misaligned_address"),
        (True, "timeout"),
    ]
    assert (logs.records, usability(logs)[0]) == (3, True)


def test_a_line_that_two_loggers_print_is_one_trial(write, read):
    lines = [write.debug_line(1), write.debug_line(2, MISALIGNED)]
    logs = read("".join(line.removeprefix("DEBUG:autotvm:") + line for line in lines))
    assert (logs.records, len(logs.findings), len(logs.tasks)) == (2, 1, 1)


@pytest.mark.parametrize(
    ("noise", "fault"),
    [
        ("terminate called without an active exception\n", "timeout"),
        ("Segmentation fault (core dumped)\n", "timeout"),
        (WORKER_ABORTS, "misaligned_address"),
        (WORKER_ABORTS.replace(MISALIGNED, "CUDA_ERROR_INVALID_PTX"), "invalid_ptx"),
    ],
)
def test_what_a_worker_prints_belongs_to_its_trial(noise, fault, write, read):
    ended = write.debug_line(3, "Check failed: code == RPCCode::kReturn code=4")
    logs = read(write.debug_line(1) + noise + write.debug_line(2) + ended)
    assert ([(f.trial, f.fault) for f in logs.findings], logs.records) == ([(3, fault)], 3)


def test_a_worker_that_fails_no_trial_and_the_last_error_of_a_run_are_kept(write, read):
    (worker,) = read(write.debug_line(1) + "Aborted (core dumped)\n" + write.debug_line(2)).findings
    assert "The run went on" in worker.reason
    assert [f.trial for f in read(write.debug_line(1, MISALIGNED) + WORKER_ABORTS).findings] == [1, None]


@pytest.mark.parametrize("trial", "Ox")
def test_metaschedules_console_adds_no_finding_to_its_task_log(trial, write, read):
    files = {"console.txt": WORKER_ABORTS + NEXT_STEP, "logs/task_0_op.log": write.task_log(f".{trial}.")}
    assert [(f.trial, f.fault, f.role) for f in read(files).findings] == [
        (2, "misaligned_address", "offender")
    ]


@pytest.mark.parametrize("lines", [1, 100, 5000])
def test_a_refusal_is_one_error_however_long_its_ir(lines, read):
    text = (
        'Traceback (most recent call last):\n  File "/env/tvm/tir/schedule/schedule.py", line 9, in fuse\n'
        "ScheduleError: An error occurred in the schedule primitive 'fuse'.\nThe IR with diagnostic is:\n"
        + "        B[v] = A[v] + T.float32(1)\n" * lines
        + "Error message: The scope tir.Block#0 is not a stage pipeline.\n"
    )
    assert [(f.rule.name, f.blame) for f in read(text).findings] == [("not-a-stage-pipeline", "schedule")]


def test_a_trial_whose_compiler_died_is_a_crash(write, read):
    error = "Compilation error:\\nSegmentation fault (core dumped)"
    assert read(write.debug_line(1, error, error_no=2)).findings[0].fault == "compiler_crash"
