"""Many functions at once, on a fake Device."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from fakes import HARDWARE, case, kinds

from repro.check.check_module import Survey
from repro.check.functions import Subject
from repro.check.loading import Loaded
from repro.devices.registry import KINDS
from repro.model.record import Record


def survey_of(harness, **scripts):
    subjects = [Subject(name, Record(case(board=script, name=name))) for name, script in scripts.items()]
    return Survey(harness, subjects)


def outcomes(found):
    return {each.subject.name: each.checked.verdict.fault or each.checked.verdict.outcome for each in found}


def test_slow_is_not_hung(fake_harness):
    found = survey_of(fake_harness, a="slow", b="hangs", c="passes").run()
    assert outcomes(found) == {"a": "pass", "b": "timeout", "c": "pass"}


def test_a_slow_function_holds_up_no_other_and_an_interruption_keeps_their_verdicts(fake_harness):
    survey = survey_of(fake_harness, stuck="waits", bad="wrong", good="passes")

    def interrupt():
        if survey.settled == 2:
            assert survey.slowest()[0] == "stuck"
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        survey.run(interrupt)
    found = survey.results()
    fake_harness.device.may_go_on.set()
    assert outcomes(found) == {"bad": "wrong_result", "stuck": "not_checked", "good": "pass"}
    assert len(found[0].checked.verdict.cells) == 6


def test_a_fault_that_is_not_yet_confirmed_says_so(fake_harness):
    survey = survey_of(fake_harness, bad="wrong wrong waits", good="passes")
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(survey.run)
        assert fake_harness.device.is_waiting.wait(60)
        verdict = survey.results()[0].checked.verdict
        fake_harness.device.may_go_on.set()
        running.result()
    assert verdict.fault == "wrong_result" and "before this fault was confirmed" in verdict.no_cause


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_command_that_is_stopped_prints_the_verdicts_that_it_has(cli, monkeypatch, options):
    def interrupted(survey, on_progress, run=Survey.run):
        def stop_after_one():
            if survey.settled:
                signal.raise_signal(signal.SIGTERM)

        try:
            return run(survey, stop_after_one)
        finally:
            signal.raise_signal(signal.SIGTERM)  # `timeout` sends two
            devices.append(survey._harness.device)

    devices = []
    scripts = {"good": "passes", "late": "waits"}
    subjects = [Subject(name, Record(case(gpu=script))) for name, script in scripts.items()]
    monkeypatch.setattr("repro.check.loading.load_whole", lambda *arguments: Loaded(subjects))
    monkeypatch.setattr(Survey, "run", interrupted)
    with mock.patch.dict(KINDS, kinds(gpu=HARDWARE), clear=True):
        done = cli("run", "model.py", "--jobs", 2, *options)
    devices[0].may_go_on.set()
    assert done.returncode == 130 and "interrupted" in done.stderr
    if options:
        answer = json.loads(done.stdout)
        assert (answer["error"], answer["outcome"]) == ("interrupted", "not_checked")
        assert [row["outcome"] for row in answer["functions"]] == ["not_checked", "pass"]
    else:
        assert "1 not checked, 1 pass" in done.stdout
