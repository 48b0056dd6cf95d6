from repro.triage.advice import advice_for
from repro.triage.reading import read_logs
from repro.triage.usability import usability


def roles(logs):
    return [(finding.trial, finding.role, finding.fault) for finding in logs.findings]


def test_the_traceback_tells_offender_from_victim(write, read):
    text = write.task_log(".Ovbvx.tO")
    logs = read(text)
    assert logs.records == 9
    assert roles(logs) == [
        (2, "offender", "misaligned_address"),
        (3, "victim", "misaligned_address"),
        (4, "unknown", "compiler_error"),
        (5, "victim", "misaligned_address"),
        (6, "unknown", "unknown"),
        (8, "unknown", "timeout"),
        (9, "offender", "misaligned_address"),
    ]
    assert [f.trial for f in logs.findings if f.after and f.after.trial == 2] == [3, 5, 6]
    assert all(f"Trial #{f.trial}:" in text.split("\n")[f.line - 1] for f in logs.findings)
    assert usability(logs)[0] is True


def test_victims_alone_point_at_the_other_logs(write, read):
    logs = read(write.task_log("vvv"))
    assert {(finding.role, finding.after) for finding in logs.findings} == {("victim", None)}
    assert "not in this input" in advice_for(logs.findings[0])
    assert usability(logs)[0] is False


def test_an_offender_is_found_in_the_task_measured_before(write, read):
    logs = {
        "task_0.log": write.task_log("vv.", task=0, minute=30),
        "task_1.log": write.task_log("O.", task=1, minute=10),
        "task_2.log": write.task_log(".Ov", task=2, minute=20),
    }
    first = read(logs).findings[0]
    assert (first.after.task.number, first.after.trial) == (2, 2)


def test_a_success_in_between_clears_an_earlier_offender(write, read):
    logs = {f"{n}.log": write.task_log(trials, n, 10 + n) for n, trials in enumerate([".O", "..", "vv"])}
    assert read(logs).findings[-1].after is None


def test_a_silent_death_is_the_offender_only_in_releases_that_print_nothing_else(write, read):
    old = read(write.task_log(".x.")).findings[0]
    new = read(write.task_log(".x.").replace("T.block", "T.sblock")).findings[0]
    assert (old.role, old.suspect, new.role) == ("unknown", True, "offender")


def test_release_0_9_heads_a_failed_run_as_a_failed_build(write, read):
    text = write.task_log(".Ov").replace("Error in running:\n", "Error in building: ")
    text = text.replace(":00 [INFO] [task_scheduler.cc:121] ", ":00.123 INFO ").replace("[Task #", "[#")
    assert [(f.role, f.phase) for f in read(text).findings] == [("offender", "run"), ("victim", "run")]


def test_a_log_cut_off_inside_a_traceback_keeps_the_trial(write, read):
    text = write.task_log(".Ov")
    assert roles(read(text[: text.rindex("InternalError")]))[-1] == (3, "victim", "misaligned_address")


def test_our_own_runner_names_its_verdict_and_leaves_no_victims(write, read):
    write.errors = {"k": "running:\nkernel-repro: data_race at launch (shared-race)\nsaved as w/a.repro.json"}
    findings = read(write.task_log("kk")).findings
    assert [(f.rule.name, f.role) for f in findings] == [("shared-race", "offender")] * 2
    assert "w/a.repro.json" in advice_for(findings[0])


def test_a_work_directory_lists_each_trial_once(write):
    logs = read_logs([str(write.work_directory)])
    assert [(f.trial, f.blame, f.also_at[1]) for f in logs.findings] == [
        (1, "environment", 1),
        (2, "environment", 2),
    ]
