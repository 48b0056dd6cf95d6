"""A work directory's logs and database hold the same trials, of any number of runs."""

import re

import pytest


@pytest.mark.parametrize(
    ("runs", "stored", "failed", "succeeded"),
    [
        (["..", "t."], ["..t."], 1, 3),
        ([".t", "t.t", ".."], [".t..", "t.t"], 3, 4),  # the second run tuned another shape
        (["t."], [".tt."], 2, 2),  # the first run's logs are gone
        (["t.", ".t"], [".t"], 2, 2),  # its database is
        ([".t.t"], [".t"], 2, 2),  # the database is cut short
        ([".t."], [".."], 1, 2),  # it holds only successes
        (["..."], ["..."], 0, 3),
    ],
)
@pytest.mark.parametrize("first_trial", [0, 1])
def test_each_trial_counts_once(runs, stored, failed, succeeded, first_trial, write, read):
    log = "".join(write.task_log(run).replace(" 09:", f" 1{hour}:") for hour, run in enumerate(runs))
    log = re.sub(r"Trial #(\d+)", lambda found: f"Trial #{int(found[1]) - 1 + first_trial}", log)
    records = (write.database_record(each == "t", index) for index, run in enumerate(stored) for each in run)
    logs = read({"logs/task_0_main.log": log, "database_tuning_record.json": "".join(records)})
    assert (len(logs.findings), logs.records) == (failed, failed + succeeded)
    assert sum(task.succeeded for task in logs.tasks.values()) == succeeded


def test_a_trial_is_told_its_own_record(write, read):
    log = write.task_log(".t") + write.task_log("t.")
    records = "".join(write.database_record(each == "t") for each in ".tt.")
    findings = read({"logs/task_0_main.log": log, "database_tuning_record.json": records}).findings
    assert [(f.task.run, f.trial, f.also_at[1]) for f in findings] == [(1, 2, 2), (2, 1, 3)]


def test_each_run_keeps_its_own_workload_and_offenders(write, read):
    first = write.task_log(".O", module="@T.prim_func\ndef first(): ...\n")
    second = write.task_log("v.", minute=30).replace("09:00:00", "09:20:00")
    offender, victim = read(first + second, for_replay=True).findings
    assert offender.task.module != victim.task.module
    assert victim.after is None
