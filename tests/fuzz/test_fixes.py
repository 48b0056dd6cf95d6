"""A fix and a return, through real campaigns of one case. Dropping a step stands in for fixing TVM."""

import pytest
from msgspec.structs import replace

from repro.check.replay import replay
from repro.fuzz.campaign import Campaign
from repro.fuzz.ledger import Ledger
from repro.model.casefile import read_record
from repro.model.plan import Plan
from repro.model.record import Expectation
from repro.store.dedup import title_of
from repro.store.files import update_record


@pytest.fixture
def bug(regressions):
    return replace(read_record(regressions / "misaligned-vector-store.repro.json"), wont_fix=True)


@pytest.fixture
def healed(bug):
    steps = tuple(step for step in bug.case.steps if step.op != "vectorize")
    return replace(bug, case=replace(bug.case, steps=steps))


@pytest.fixture
def night(harness, tmp_path):
    def night(recheck=None):
        plan = Plan(1, ("pooling",), cases=1, recheck=recheck)
        with Ledger(plan, tmp_path / "store", tmp_path / "out") as ledger:
            Campaign(harness, plan, ledger.known, ledger.take).run()
        return ledger.summary()

    return night


def test_a_fix_is_said_once_and_a_return_is_new_under_the_same_release(night, harness, tmp_path, bug, healed):
    path = tmp_path / "store/a.repro.json"
    update_record(path, healed)
    assert night(recheck=False).fixed == ()
    summary = night()
    assert ([finding.case for finding in summary.fixed], summary.new) == ([str(path)], [])
    fixed = read_record(path)
    assert (fixed.expect["0.27"].status, fixed.wont_fix) == ("fixed", True)
    summary = night()
    assert (summary.fixed, summary.new) == ((), [])

    update_record(path, replace(fixed, case=bug.case))
    (finding,) = night().new
    assert (finding.returned, finding.case, finding.fault) == (True, str(path), "misaligned_address")
    assert replay(harness, read_record(path), path)[0].result == "fail"


def test_a_fixed_case_that_fails_for_another_cause_has_that_causes_title(night, tmp_path, bug, regressions):
    other = read_record(regressions / "write-back-loses-tile-guard.repro.json")
    fixed = replace(bug, case=other.case, expect={"0.27": Expectation("fixed")})
    update_record(tmp_path / "store/a.repro.json", fixed)
    (finding,) = night().new
    assert (finding.returned, finding.cause, finding.title) == (True, other.cause, title_of(other))


def test_a_campaign_says_that_it_took_a_stored_cause_from_the_build_under_test(night, tmp_path, bug):
    update_record(tmp_path / "store/a.repro.json", replace(bug, cause=None))
    assert any("the files of 1 stored cases lack a cause" in line for line in night().caveats())


def test_a_marked_defect_that_still_fails_is_not_reported(night, tmp_path, bug):
    update_record(tmp_path / "store/a.repro.json", bug)
    summary = night()
    assert (summary.fixed, summary.new, read_record(tmp_path / "store/a.repro.json")) == ((), [], bug)


def test_a_fix_does_not_fail_its_test_beside_a_campaign(inner_pytest, tmp_path, healed):
    update_record(tmp_path / "a.repro.json", healed)
    done = inner_pytest("--repro-executor", "cpu", "--fuzz-minutes", 1, "--fail-on-new")
    assert (done.returncode, "FixedUpstreamWarning" in done.stdout) == (0, True)
