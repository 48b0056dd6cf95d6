"""The screen leads with what is wrong, where it is and what to do. Counts come last."""

from repro.model.verdict import Evidence, Verdict
from repro.triage.replay.outcomes import assign_roles, summarise
from repro.triage.screen import screen

NO_ATTRIBUTE = "AttributeError: 'Var' object has no attribute 'value'"
NO_BUILD = Verdict(
    "fault",
    "compiler_error",
    "lower",
    "_ object has no attribute _",
    "compiler",
    evidence=Evidence(NO_ATTRIBUTE),
    executor="cpu",
)


def rows(logs):
    return [" ".join(line.split()) for line in screen(logs, 500).split("\n")]


def test_the_error_and_its_place_come_first_and_the_counts_last(write, read):
    logs = read(write.task_log(".Ov"))
    offender, victim = logs.findings
    heading, message, *rest = rows(logs)
    assert heading == "error[misaligned_address]: misaligned address (blame: compiler; 2 trials)"
    assert message == f"message {offender.message}"
    assert rest[0] == f"offender run.log, line {offender.line}: trial 2 of task 0 (op_0)"
    assert rest[1].startswith("why This trial caused the error.")
    assert rest[2] == f"victim run.log, line {victim.line}: trial 3 of task 0 (op_0)"
    assert rest[3].startswith("why This trial only inherited an earlier kernel's fault")
    assert rest[4].startswith("next ")
    assert rest[-1] == "Read run.log (MetaSchedule): 3 records, of which 2 failed."


def test_hundreds_of_failures_fit_one_screen(write, read):
    logs = read(write.task_log(".O" + "v" * 400 + "x.bt"))
    text = screen(logs)
    assert f"400 victims  run.log, from line {logs.findings[1].line}: trials 3-402" in text
    assert "Tuning results stay usable" in text
    assert len(text.split("\n")) <= 30


def test_every_kind_of_error_is_shown_as_it_was_printed(read):
    messages = [f"{NO_ATTRIBUTE} {word}" for word in ("one", "two", "three", "four", "five", "six")]
    logs = read("".join(f"Traceback (most recent call last):\n{message}\n" for message in messages))
    assert logs.findings[-1].rule.name == "_ object has no attribute _ six"
    assert [row for row in rows(logs) if "no attribute" in row] == [f"message {each}" for each in messages]


def test_a_replays_error_is_shown_as_tvm_printed_it(write, read):
    logs = read(write.database_record(failed=True))
    logs.findings[0].replay = summarise(NO_BUILD, None, "0.27")
    assign_roles(logs.findings)
    assert [row for row in rows(logs) if "no attribute" in row] == [NO_ATTRIBUTE]


def test_a_success_that_fails_when_replayed_comes_before_those_that_pass(write, read):
    logs = read(write.autotvm_record() * 2, for_replay=True)
    for trial, verdict in zip(logs.successes, (Verdict("pass", executor="cpu"), NO_BUILD), strict=True):
        trial.replay = summarise(verdict, None, "0.27")
    assert rows(logs)[1].startswith("replay line 2: fails")


def test_victims_are_told_where_their_offender_is_or_that_it_is_missing(write, read):
    before = write.task_log(".O", task=0, minute=10)
    linked = read({"a.log": before, "b.log": write.task_log("v", task=1, minute=20)})
    place = f"a.log, line {linked.findings[0].line}: trial 2 of task 0 (op_0)"
    assert f"That kernel is in {place}." in " ".join(rows(linked))
    apart = read({"a.log": before, "b.log": write.task_log(".v", task=1, minute=20)})
    assert f"next For b.log, line {apart.findings[1].line}: The trial that broke" in " ".join(rows(apart))


def test_a_run_that_stopped_with_no_error_leads_with_that(read):
    started = '2024-01-01 09:00:00 [INFO] [task_scheduler.cc:159] Initializing Task #0: "main"\n'
    assert rows(read({"task_scheduler.log": started}))[:2] == [
        "error: the tuning run did not finish",
        "where task_scheduler.log ends at line 1, while initialising task 0 (main)",
    ]


def test_a_clean_file_says_so_first_and_other_files_in_its_folder_are_listed(write, read):
    shown = rows(read({"run.json": write.ansor_record(), "model.bin": b"\0\1\2\3"}))
    assert shown[0] == "Read run.json (Ansor): no failure in 1 record."
    assert shown[-1] == "Skipped 1 file: model.bin (a binary file, not a log)."


def test_a_log_cannot_drive_the_terminal(read):
    text = screen(
        read("Traceback (most recent call last):\nKeyError: [bold] \x1bc \x9b2J \u202e ..........\n")
    )
    assert "[bold]" in text
    assert text.replace("\n", "").isprintable()
