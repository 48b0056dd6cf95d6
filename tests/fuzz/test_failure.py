"""Real failures that are hard to dedup: too large to trace as they are, or near the deadline."""

import dataclasses

import pytest
from msgspec.structs import replace

from repro import Harness, Settings
from repro.fuzz.events import Failed, Found
from repro.fuzz.failure import Failure, Investigation, investigate
from repro.fuzz.known import Known
from repro.model.casefile import read_record
from repro.model.cause import Cause, Traced
from repro.store.dedup import fault_of


@pytest.fixture
def too_large(harness, regressions, monkeypatch):
    def trace(failing, show=False, whole=harness.trace):
        """Give up as the evaluator does. A case of which even a slice is too large takes minutes to check."""
        is_large = max(failing.case.workload.size) > 30
        return Traced(no_cause="too large", is_too_large=True) if is_large else whole(failing, show)

    monkeypatch.setattr(harness, "trace", trace)
    stored = read_record(regressions / "partitioned-reduction-restarts.repro.json")
    checked = harness.check(replace(stored.case, workload=replace(stored.case.workload, size=(60, 60))))
    assert harness.with_cause(checked).verdict.cause is None
    failure = Failure(Failed("a", checked.case, checked.verdict.symptom, {}), checked)

    def answer(is_stored, seconds):
        known = Known({"stored": stored} if is_stored else {}, harness.tvm.release)
        return investigate(Investigation(harness, known, failure, seconds, 1))

    return answer


def test_it_is_reduced_until_its_cause_shows_it_to_be_known(too_large):
    assert too_large(is_stored=True, seconds=600).path == "stored"


def test_with_no_time_for_that_it_is_new_only_if_its_symptom_is(too_large):
    assert too_large(is_stored=True, seconds=0).rounds == 1
    assert isinstance(too_large(is_stored=False, seconds=0), Found)


def test_a_new_defect_keeps_the_cause_and_blame_that_it_was_shrunk_by(harness, regressions):
    checked = harness.check(read_record(regressions / "misaligned-vector-store.repro.json").case)
    other = Cause("toolchain", "NVRTC", "wrong-output")
    failure = Failure(Failed("a", checked.case, checked.verdict.symptom, {}))
    shrunk = dataclasses.replace(checked, verdict=replace(checked.verdict, cause=other, blame="unknown"))
    record = Investigation(harness, Known({}, harness.tvm.release), failure, 0, 1).confirm(shrunk, {}).record
    assert (record.cause, record.blame) == (other, "unknown")


SLOW_TVM = """
import time
import tvm.s_tir

vectorize = tvm.s_tir.Schedule.vectorize
naps = [{seconds}]


def slow_vectorize(*arguments, **named):
    time.sleep(naps.pop() if naps else 0)
    return vectorize(*arguments, **named)


tvm.s_tir.Schedule.vectorize = slow_vectorize
"""


@pytest.mark.parametrize(
    ("seconds", "timeout", "fault", "culprit"),
    [(2.5, 1.5, "misaligned_address", "codegen"), (600, 1, "timeout", "vectorize")],
)
def test_a_timeout_in_tvm_is_new_only_if_more_time_does_not_help(
    regressions, tmp_path, seconds, timeout, fault, culprit
):
    (tmp_path / "sitecustomize.py").write_text(SLOW_TVM.format(seconds=seconds))
    slow = Settings(executor="cpu", timeout=timeout, jobs=1, tvm_environment=(("PYTHONPATH", str(tmp_path)),))
    with Harness(slow) as harness:
        checked = harness.check(read_record(regressions / "misaligned-vector-store.repro.json").case)
        assert (checked.verdict.fault, checked.verdict.stage) == ("timeout", "schedule")
        failure = Failure(Failed("a", checked.case, checked.verdict.symptom, {}), checked)
        event = investigate(Investigation(harness, Known({}, harness.tvm.release), failure, 0, 1))
    assert (fault_of(event.record), event.record.cause.name) == (fault, culprit)
