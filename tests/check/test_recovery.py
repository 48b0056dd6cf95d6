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
    assert fake_harness.device.recoveries == 1


@pytest.mark.parametrize(
    ("trouble", "cause"), [("full", "out of memory"), ("bug", "(?s)Traceback.*a bug of ours")]
)
def test_trouble_that_comes_again_is_the_cases_and_no_fault(fake_harness, trouble, cause):
    with pytest.raises(CaseError, match=cause):
        fake_harness.check(case(board=trouble))
    assert fake_harness.check(case()).verdict.outcome == "pass"


def test_a_hang_gets_the_whole_deadline_alone_and_is_then_a_fault(fake_harness):
    assert fake_harness.check(case(board="hangs")).verdict.fault == "timeout"
    assert [run[:2] for run in fake_harness.device.log] == [("hangs", 5), ("hangs", None), ("passes", None)]
    assert fake_harness.check(case(board="hangs")).repeated


@pytest.mark.parametrize("end", ["vanishes", "freezes"])
def test_a_machine_that_fails_a_known_good_kernel_blames_no_case(fake_harness, end):
    with pytest.raises(MachineError, match="known-good"):
        fake_harness.check(case(board=end))


def test_a_machine_that_has_worked_is_given_time_to_come_back(fake_harness):
    device = fake_harness.device
    fake_harness.check(case())

    def recover():
        device.recoveries += 1
        device.state = "full" if device.recoveries < 4 else None

    device.recover = recover
    with pytest.raises(CaseError):
        fake_harness.check(case(board="full"))


def test_a_second_try_has_the_device_to_itself(fake_harness):
    cases = [
        case(board="full wrong" if number % 10 == 5 else "passes", number=number) for number in range(200)
    ]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda each: fake_harness.check(each, cells=[FORK]), cases))
    log = fake_harness.device.log
    assert [others for word, _, others in log if word == "wrong"] == [0] * 20
    assert any(others for _, _, others in log)


def test_what_had_no_room_is_tried_afresh(fake_harness):
    crowded = case(board="large passes")
    first, later = (fake_harness.check(crowded, cells=[FORK]).verdict for _ in range(2))
    assert (first.outcome, first.reason, later.outcome) == ("not_checked", "it needs 33 GiB", "pass")
