"""Whether the results of a run that ended in an error can be used."""

import pytest

from repro.triage.usability import unfinished_runs, usability

DIED = 'Traceback (most recent call last):\n  File "meta_schedule/tune.py"\nTVMError: Check failed: n\n'
STARTED = '2024-01-01 09:00:00 [INFO] [task_scheduler.cc:159] Initializing Task #0: "main"\n'
TOTALS = "Total trials: {}\nTotal latency (us): {}\n\n2024-01-01 09:00:00 [INFO] next\n"
BAR = "[Task  {}/ 2]  Current/Best:    0.00/ {} GFLOPS | Progress: ({}/8) | 0.00 s"


@pytest.mark.parametrize(
    ("before", "usable"),
    [
        ("", None),
        (STARTED, False),
        (STARTED + TOTALS.format(0, 0), False),
        (STARTED + TOTALS.format(0, 0) + TOTALS.format(64, 0.5), True),
        (STARTED + TOTALS.format(64, 0), None),
        ("Estimated total latency: - ms\tTrials: 0\tUsed time : 0 s\n", False),
        ("Estimated total latency: 3.1 ms\tTrials: 640\tUsed time : 9 s\n", True),
        ("Get 64 programs to measure:\n", None),
        (BAR.format(1, "0.00", 0), False),
        (BAR.format(2, "0.00", 0), None),
        (BAR.format(1, "9.00", 8) + " Done.\n" + BAR.format(2, "0.00", 0), True),
    ],
)
def test_it_depends_on_how_far_the_run_had_got(before, usable, read):
    logs = read(before + DIED)
    assert (len(logs.findings), usability(logs)[0]) == (1, usable)


def test_a_run_that_has_only_started_is_not_judged(read):
    assert usability(read(STARTED))[0] is None


def test_a_best_speed_of_zero_shows_that_no_earlier_trial_ran(write, read):
    assert usability(read(write.debug_line(90, "CUDA: misaligned address")))[0] is False
    assert usability(read(write.debug_line(90, "CUDA: misaligned address", best="4.00")))[0] is True


def test_autotvms_file_of_errors_has_each_once(read):
    logs = read({"tvm_tuning_errors_a1.log": f"{DIED}\n{(DIED, RuntimeError(DIED))!r}\n" * 2})
    assert (len(logs.findings), usability(logs)[0]) == (2, False)


PICKED = '2024-01-01 09:00:01 [INFO] [task_scheduler.cc:180] TaskScheduler picks Task #0: "main"\n'
FINISHED = "2024-01-01 09:00:09 [INFO] [task_scheduler.cc:260] Task #0 has finished. Remaining task(s): 0\n"
HEADER = (
    " ID | Name | FLOP | Weight | Speed (GFLOPS) | Latency (us) | Weighted Latency (us) | Trials | Done\n"
)
FAILED_ROW = "  0 | conv | 64 | 1 | N/A | N/A | N/A | 8 | Y\n"
TUNED_ROW = "  1 | dense | 64 | 1 | 1.5000 | 2.0000 | 2.0000 | 8 | Y\n"
SCHEDULER_LOG = "logs/tvm.meta_schedule.logging.task_scheduler.log"


@pytest.mark.parametrize(
    "ending", ["Killed", "LASTEXITCODE=-1073740940", "Process finished with exit code 1"]
)
def test_a_run_may_die_with_no_message(ending, read):
    logs = read(f"{STARTED}{PICKED}{ending}\n")
    assert (len(logs.findings), usability(logs)[0]) == (1, False)


def test_a_death_is_listed_beside_failed_trials(write, read):
    findings = read(write.debug_line(1, "CUDA: misaligned address") + "Killed\n").findings
    assert [finding.rule.name for finding in findings] == ["misaligned-access", "killed"]


def test_the_schedulers_own_log_shows_where_a_run_stopped(read):
    logs = read({SCHEDULER_LOG: STARTED + PICKED})
    assert [(run.line, run.step) for run in unfinished_runs(logs)] == [
        (2, "searching for schedules of task 0 (main)")
    ]
    assert usability(logs)[0] is False


def test_a_run_that_stopped_midway_names_the_tasks_that_it_never_reached(write, read):
    logs = {f"logs/task_{n}_op.log": write.task_log(trials, task=n) for n, trials in enumerate(["..", ""])}
    usable, why = usability(read({SCHEDULER_LOG: STARTED + PICKED, **logs}))
    assert usable
    assert "no successful trial: task 1 (op_1). A tuner does not check outputs" in why


def test_an_empty_database_beside_a_started_task_holds_no_result(write, read):
    assert (
        usability(read({"logs/task_0_op.log": write.task_log(""), "database_tuning_record.json": ""}))[0]
        is False
    )


@pytest.mark.parametrize(
    ("table", "findings", "usable", "said"),
    [
        (TUNED_ROW + TOTALS.format(8, 2.0), 0, True, "are usable"),
        (FAILED_ROW + TUNED_ROW + TOTALS.format(8, 2.0), 1, True, "no successful trial: conv"),
        (FAILED_ROW + TOTALS.format(0, 0), 1, False, "No trial of this run succeeded"),
        (TOTALS.format(0, 0), 1, False, "No trial of this run succeeded"),
    ],
)
def test_a_finished_run_is_judged_by_its_last_table(table, findings, usable, said, read):
    logs = read({SCHEDULER_LOG: STARTED + TOTALS.format(0, 0) + PICKED + FINISHED + HEADER + table})
    assert (len(logs.findings), usability(logs)[0], unfinished_runs(logs)) == (findings, usable, [])
    assert said in usability(logs)[1]


@pytest.mark.parametrize(("failed", "tuned", "usable"), [("cuda", "llvm", False), ("llvm", "cuda", True)])
def test_results_for_a_cpu_do_not_stand_in_for_a_gpus(failed, tuned, usable, write, read):
    database = write.database_record(False, kind=tuned) + write.database_record(True, kind=failed)
    records = write.autotvm_record().replace("cuda -", f"{tuned} -") + write.autotvm_record(4).replace(
        "cuda -", f"{failed} -"
    )
    assert [usability(read(text))[0] for text in (database, records)] == [usable, usable]


def a_week_later(log):
    return log.replace("2024-01-01", "2024-01-08")


def test_the_last_run_is_judged_even_if_its_tasks_have_other_names(write, read):
    later = a_week_later(write.task_log("tt")).replace("op_0", "other")
    assert (
        usability(read({"logs/task_0_op.log": write.task_log(".."), "logs/task_0_other.log": later}))[0]
        is False
    )


def test_an_earlier_run_counts_if_the_database_shows_it_to_be_of_the_same_workload(write, read):
    log = write.task_log("..") + a_week_later(write.task_log("tt"))
    database = "".join(write.database_record(each == "t") for each in "..tt")
    assert usability(read({"logs/task_0_op.log": log, "database_tuning_record.json": database}))[0] is True


def test_an_earlier_runs_successes_do_not_blame_invalid_ptx_on_the_schedules(write, read):
    failed = write.task_log("OO").replace("CUDA: misaligned address", "CUDA_ERROR_INVALID_PTX")
    assert {finding.blame for finding in read(write.task_log("..") + a_week_later(failed)).findings} == {
        "environment"
    }
