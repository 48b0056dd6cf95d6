"""What two devices' results mean together. Both are fakes, with names that no real Device has."""

import pytest
from fakes import case

from repro.check import cross_check
from repro.model.record import Expectation
from repro.model.settings import Settings
from repro.model.verdict import Symptom, Verdict

RACE = Symptom("data_race", "launch", "shared-race")
WRONG = Symptom("wrong_result", "compare", "wrong-values")
ILLEGAL = Symptom("illegal_address", "launch", "illegal-access")
MISALIGNED = Symptom("misaligned_address", "launch", "misaligned-access")
HANG = Symptom("timeout", "launch", "deadline")
ERROR = Symptom("compiler_error", "lower", "odd-half-lanes")
PASS, UNCHECKED = "pass", "not_checked"

pytestmark = pytest.mark.usefixtures("fake_harness")


def verdict(what, device, checks=("racecheck",)):
    if what is None or isinstance(what, str):
        return what and Verdict(what, executor=device, checks=checks)
    return Verdict("fault", what.fault, what.stage, what.rule, "compiler", executor=device, checks=checks)


@pytest.mark.parametrize(
    ("wanted", "installed", "chosen", "second"),
    [
        ("auto", "board host", "board", "host"),
        ("auto", "board", "board", None),
        ("auto", "host", "host", None),
        ("auto", "", "host", None),
        ("host", "board host", "host", None),
        ("board", "host", "board", "host"),
    ],
)
def test_which_device_runs(fake_harness, wanted, installed, chosen, second):
    for device in fake_harness.devices:
        device.is_installed = device.name in installed
    device = cross_check.choose(fake_harness.devices, wanted)
    other = cross_check.second_to(device, fake_harness.devices)
    assert (device.name, other and other.name) == (chosen, second)


@pytest.mark.parametrize(
    ("scripts", "options", "rule", "executor", "checks"),
    [
        ({"host": "races"}, {}, None, "board", "board racecheck"),
        ({"racecheck": "races"}, {}, "shared-race", "board", "board racecheck"),
        ({"racecheck": "races-a-read"}, {}, None, "board", "board racecheck host"),
        ({"racecheck": "races-a-read", "host": "races"}, {}, "shared-race", "board", "board racecheck host"),
        ({"racecheck": "races-a-read", "host": "large"}, {}, "shared-race", "board", "board racecheck"),
        ({"racecheck": "overreads"}, {}, None, "board", "board racecheck host"),
        (
            {"racecheck": "overreads", "host": "overreads"},
            {},
            "out-of-bounds-read",
            "board",
            "board racecheck host",
        ),
        ({"racecheck": "overreads", "host": "large"}, {}, "out-of-bounds-read", "board", "board racecheck"),
        ({"racecheck": "overreads", "board": "wrong"}, {}, "wrong-values", "board", "board racecheck"),
        ({"racecheck": "large"}, {}, None, "board", "board"),
        ({"board": "wrong", "racecheck": "races"}, {}, "wrong-values", "board", "board racecheck"),
        ({"board": "limit"}, {}, "launch-over-limit", "board", "board"),
        ({"board": "large"}, {}, None, "board", ""),
        ({"board": "hangs", "host": "races"}, {}, "deadline", "board", "board host"),
        ({"host": "races"}, {"audit": True}, "shared-race", "host", "board racecheck host"),
        ({"host": "limit"}, {"audit": True}, None, "board", "board racecheck host"),
        ({"host": "hangs"}, {"audit": True}, None, "board", "board racecheck host"),
        ({"host": "odd"}, {"audit": True}, None, "board", "board racecheck"),
        ({"host": "large"}, {"audit": True}, None, "board", "board racecheck"),
        ({"board": "wrong", "host": "races"}, {"audit": True}, "wrong-values", "board", "board racecheck"),
        ({"host": "traps"}, {"spare_gpu": True}, "misaligned-access", "host", "host"),
        ({"host": "races"}, {"spare_gpu": True}, "shared-race", "host", "board racecheck host"),
        ({"board": "traps"}, {"spare_gpu": True}, "misaligned-access", "board", "board racecheck host"),
    ],
)
def test_a_sweep_on_two_devices(fake_harness, scripts, options, rule, executor, checks):
    checked = fake_harness.check(case(**scripts), **options)
    seen = checked.verdict
    assert (seen.rule, seen.executor, " ".join(seen.checks), checked.retried) == (
        rule,
        executor,
        checks,
        None,
    )


def test_a_pass_says_what_the_inspection_objected_to(fake_harness):
    seen = fake_harness.confirm(case(racecheck="races-a-read")).verdict
    assert seen.outcome == PASS
    assert seen.evidence.notes == ("compute-sanitizer: only a load that NVRTC added (WAR hazard)",)


@pytest.mark.parametrize(
    ("required", "installed", "script", "outcome"),
    [
        (False, True, "large", PASS),
        (False, False, "races", PASS),
        (False, True, "races", "fault"),
        (True, True, "large", UNCHECKED),
        (True, False, "passes", UNCHECKED),
        (True, True, "passes", PASS),
    ],
)
def test_an_inspection_with_no_answer_spoils_a_pass_only_on_request(
    fake_harness, required, installed, script, outcome
):
    fake_harness.settings, fake_harness.device.has_inspections = Settings(sanitize=required), installed
    assert fake_harness.confirm(case(racecheck=script)).verdict.outcome == outcome


@pytest.mark.parametrize(
    ("first", "second", "deciding", "clearest", "reported", "variants"),
    [
        (PASS, None, "board", "board", "board", "board"),
        (PASS, RACE, "host", "board", "host", "host"),
        (PASS, UNCHECKED, "board", "board", "board", "board"),
        (WRONG, RACE, "board", "host", "board", "host"),
        (WRONG, PASS, "board", "board", "board", "board"),
        (HANG, RACE, "board", "host", "host", "host"),
        (ERROR, None, "board", "board", "board", "host"),
    ],
)
def test_whose_verdict_leads(fake_harness, first, second, deciding, clearest, reported, variants):
    first, second = verdict(first, "board"), verdict(second, "host")
    assert cross_check.together(first, second)[0].executor == deciding
    assert cross_check.clearest(first, lambda: second).executor == clearest
    assert cross_check.to_report(first, second)[0].executor == reported
    assert cross_check.for_variants(first, second, fake_harness.second_device).executor == variants


@pytest.mark.parametrize(
    ("device", "first", "second", "blame"),
    [
        ("board", WRONG, PASS, "unknown"),
        ("board", WRONG, RACE, "compiler"),
        ("board", WRONG, UNCHECKED, "compiler"),
        ("board", WRONG, None, "compiler"),
        ("board", RACE, PASS, "unknown"),
        ("board", RACE, RACE, "compiler"),
        ("board", ILLEGAL, PASS, "unknown"),
        ("board", ILLEGAL, ILLEGAL, "compiler"),
        ("board", MISALIGNED, PASS, "unknown"),
        ("board", HANG, PASS, "compiler"),
        ("host", WRONG, PASS, "compiler"),
    ],
)
def test_right_source_that_is_wrong_on_hardware_may_be_the_toolchains(device, first, second, blame):
    assert (
        cross_check.doubting_the_toolchain(verdict(first, device), lambda: verdict(second, "host")).blame
        == blame
    )


@pytest.mark.parametrize(
    ("stored", "now", "checks", "second", "standing"),
    [
        ({"host": (RACE,)}, RACE, ("racecheck",), None, "same"),
        ({"host": (RACE,)}, PASS, (), RACE, "same_on_second"),
        ({"host": (RACE,)}, WRONG, (), None, "equivalent"),
        ({"host": (RACE,)}, PASS, ("racecheck",), None, "inconclusive"),
        ({"host": (RACE,)}, PASS, (), UNCHECKED, "inconclusive"),
        ({"host": (RACE,)}, PASS, (), PASS, "gone"),
        ({"host": (RACE,)}, PASS, (), WRONG, "different"),
        ({"host": (RACE,)}, ERROR, (), RACE, "different"),
        ({"board": (RACE,), "host": ()}, PASS, ("racecheck",), PASS, "gone"),
        ({"board": (RACE,), "host": ()}, PASS, (), PASS, "inconclusive"),
        ({"board": (WRONG,)}, PASS, (), None, "gone"),
        ({"host": (ERROR,)}, PASS, (), None, "gone"),
    ],
)
def test_a_pass_counts_only_where_the_fault_could_show(stored, now, checks, second, standing):
    expected, now, second = (
        Expectation("open", stored),
        verdict(now, "board", checks),
        verdict(second, "host"),
    )
    assert cross_check.standing(now, expected, lambda: second)[0] == standing
    blind = cross_check.inconclusive_pass(
        cross_check.together(now, second), cross_check.sightings_in([expected])
    )
    assert (blind is not None) == (standing == "inconclusive")


@pytest.mark.parametrize(
    ("device", "sightings", "usual", "seconds"),
    [
        (0, {("board", HANG), ("host", RACE)}, 60, 5),
        (0, {("host", RACE)}, 2, 2),
        (1, {("host", RACE)}, 60, None),
        (0, set(), 60, None),
        (0, {("board", HANG)}, 60, 60),
        (0, {("host", HANG)}, 60, 60),
    ],
)
def test_only_a_kernel_that_the_host_got_through_gets_a_short_wait(
    fake_harness, device, sightings, usual, seconds
):
    assert cross_check.launch_seconds(fake_harness.devices[device], sightings, usual) == seconds


@pytest.mark.parametrize(
    ("scripts", "met"),
    [({"board": "wrong"}, True), ({"racecheck": "races"}, False), ({"host": "races"}, False)],
)
def test_users_meet_only_what_a_plain_run_on_hardware_shows(fake_harness, scripts, met):
    seen = fake_harness.check(case(**scripts), audit=True).verdict
    assert (seen.outcome, cross_check.users_would_meet(seen)) == ("fault", met)
