"""What the harness does when a device fails. The device is a fake."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from fakes import case

from repro.model.cell import FORK
from repro.model.errors import CaseError, MachineError


@pytest.mark.parametrize("trouble", ["full", "odd", "bug", "hangs", "dies"])
def test_trouble_that_does_not_come_again_is_only_noted(fake_harness, trouble):
    checked = fake_harness.check(case(board=f"{trouble} passes"))
    assert checked.verdict.outcome == "pass"
    assert checked.retried
    assert fake_harness.device.recoveries == 0


@pytest.mark.parametrize(
    ("trouble", "cause"), [("full", "out of memory"), ("bug", "(?s)Traceback.*a bug of ours")]
)
def test_trouble_that_comes_again_is_the_cases_and_no_fault(fake_harness, trouble, cause):
    with pytest.raises(CaseError, match=cause):
        fake_harness.check(case(board=trouble))
    assert fake_harness.check(case()).verdict.outcome == "pass"


def test_a_hang_gets_the_whole_deadline_and_is_then_a_fault(fake_harness):
    assert fake_harness.check(case(board="hangs")).verdict.fault == "timeout"
    assert [run[:2] for run in fake_harness.device.log] == [("hangs", 5), ("hangs", None), ("passes", None)]
    assert fake_harness.check(case(board="hangs")).repeated


@pytest.mark.parametrize("end", ["vanishes", "freezes"])
def test_a_machine_that_fails_a_known_good_kernel_blames_no_case(fake_harness, end):
    with pytest.raises(MachineError, match="known-good"):
        fake_harness.check(case(board=end))


def test_a_machine_that_has_worked_is_given_time_to_come_back_and_the_case_another_try(fake_harness):
    device = fake_harness.device
    fake_harness.check(case())

    def recover():
        device.recoveries += 1
        device.state = "full" if device.recoveries < 3 else None

    device.state, device.recover = "full", recover
    checked = fake_harness.check(case(number=1))
    assert (checked.verdict.outcome, checked.retried) == ("pass", "the fake is out of memory")


@pytest.mark.parametrize("script", ["waits", "hangs waits", "full waits"])
def test_no_kernel_waits_for_another_that_is_slow_or_is_tried_again(fake_harness, script):
    device = fake_harness.device
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(fake_harness.check, case(board=script), cells=[FORK])
        assert device.is_waiting.wait(60)
        assert fake_harness.check(case(board="dies passes")).retried
        assert fake_harness.check(case(board="hangs")).verdict.fault == "timeout"
        with pytest.raises(CaseError):
            fake_harness.check(case(board="odd"))
        assert not slow.done()
        device.may_go_on.set()
        assert slow.result().verdict.outcome == "pass"


def test_devices_are_freed_only_while_no_kernel_runs(fake_harness):
    device, usual = fake_harness.device, fake_harness.device.recover

    def recover():
        usual()  # it asserts that
        device.state = None

    device.recover = recover
    fake_harness.check(case())
    cases = [case(board="vanishes passes" if n == 25 else "passes", number=n) for n in range(50)]
    with ThreadPoolExecutor(8) as threads:
        checked = list(threads.map(lambda each: fake_harness.check(each, cells=[FORK]), cases))
    assert {each.verdict.outcome for each in checked} == {"pass"}
    assert device.recoveries and any(others for _, _, others in device.log)


def test_a_verdict_for_the_record_waits_for_a_slow_kernel(fake_harness):
    assert fake_harness.check(case(board="slow")).verdict.fault == "timeout"
    assert fake_harness.confirm(case(board="slow")).verdict.outcome == "pass"
    assert fake_harness.confirm(case(board="hangs")).verdict.fault == "timeout"


def test_the_second_device_being_slow_is_no_fault(fake_harness):
    assert fake_harness.on_second_device(case(host="hangs")).outcome == "not_checked"


def test_what_had_no_room_is_tried_afresh(fake_harness):
    crowded = case(board="large passes")
    first, later = (fake_harness.check(crowded, cells=[FORK]).verdict for _ in range(2))
    assert (first.outcome, first.reason, later.outcome) == ("not_checked", "it needs 33 GiB", "pass")
