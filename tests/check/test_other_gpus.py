"""The shipped cases, built for other GPUs and run on the CPU executor. Only the card's name is faked."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from repro import Harness, Settings
from repro.check.replay import replay, why_not_comparable
from repro.model.casefile import read_record
from repro.model.machine import Gpu
from repro.model.record import Expectation
from repro.model.verdict import Symptom, Verdict
from repro.store.expectations import observe_and_mark, recheck

BFLOAT16 = "metaschedule-bfloat16-vector-of-three"
FLOAT8 = "float8-sum-has-no-operator"
MISCOMPILED = "int8-depthwise-wrong-only-on-gpu"
OVERSIZED = "shared-tile-larger-than-its-tensor"
READY = "ansor-vector-fetch-behind-odd-array"


@pytest.fixture
def on():
    with Harness(Settings(executor="cpu", jobs=1)) as harness:

        def on(arch):
            harness.devices[0].hardware = lambda: Gpu("card", arch, (13, 0), 1, "0")
            return harness

        yield on


@pytest.fixture
def stored(regressions):
    def stored(name, **provenance):
        record = read_record(regressions / f"{name}.repro.json")
        return replace(record, provenance=provenance or record.provenance)

    return stored


@pytest.mark.parametrize(
    ("name", "arch", "words"),
    [
        (BFLOAT16, "sm_75", "sm_75 lacks bfloat16"),
        (FLOAT8, "sm_80", "sm_80 lacks float8"),
        (FLOAT8, "sm_86", "sm_86 lacks float8"),
        (READY, "sm_100", "for sm_90, but passes for sm_100a"),
        (READY, "sm_120", "for sm_90, but passes for sm_120a"),
    ],
)
def test_another_architecture_neither_fails_a_case_nor_rewrites_it(on, stored, name, arch, words):
    harness, record = on(arch), stored(name)
    ruling, _ = replay(harness, record, Path("a"))
    assert (ruling.result, words in ruling.message) == ("inapplicable", True), ruling.message
    now, verdict = observe_and_mark(harness, record)
    assert (now, verdict.outcome, verdict.reason) == (None, "not_checked", ruling.message)


@pytest.mark.parametrize(("name", "arch"), [(BFLOAT16, "sm_80"), (FLOAT8, "sm_89"), (READY, "sm_86")])
def test_a_defect_that_shows_on_another_architecture_is_held_there(on, stored, name, arch):
    record = replace(stored(name), expect={"0.25": Expectation("fixed")})
    ruling, _ = replay(on(arch), record, Path("a"))
    assert (ruling.result, ruling.message.startswith("regressed")) == ("fail", True)


def test_a_sample_that_metaschedule_cannot_draw_for_another_gpu_does_not_apply(on, regressions):
    record = read_record(regressions.parent / "healthy/near-metaschedule-int8-vector-too-wide.repro.json")
    ruling, _ = replay(on("sm_75"), record, Path("a"))
    assert (ruling.result, "refused 200 samples" in ruling.message) == ("inapplicable", True)
    stored_there = replace(record, provenance={"ran_on": {"arch": "sm_75"}})
    assert replay(on("sm_75"), stored_there, Path("a"))[0].result == "unchecked"


def test_a_campaign_on_an_older_gpu_takes_emulation_for_no_fix(on, stored):
    assert recheck(on("sm_75"), stored(BFLOAT16)) is None


def test_a_case_is_never_excused_on_the_architecture_that_it_was_stored_on(on, stored):
    harness, record = on("sm_75"), stored(BFLOAT16, ran_on={"arch": "sm_75"})
    assert replay(harness, record, Path("a"))[0].is_fix
    assert recheck(harness, record).expect[harness.tvm.release].status == "fixed"


def test_a_defect_of_emulation_says_nothing_where_the_type_is_native(on, stored):
    wrong = Expectation("open", {"cpu": (Symptom("wrong_result", "compare", "wrong-values"),)})
    record = replace(stored(FLOAT8, ran_on={"arch": "sm_86"}), expect={"0.25": wrong})
    ruling, _ = replay(on("sm_90"), record, Path("a"))
    assert ruling.result == "inapplicable"
    assert ruling.message == "it was stored on sm_86, where TVM emulates float8"


@pytest.mark.parametrize("ran_on", [None, "sm_75", {"arch": 75}, {"arch": "sm_"}, {}])
def test_a_provenance_that_names_no_architecture_stands_for_the_default(on, stored, ran_on):
    assert replay(on("sm_86"), stored(FLOAT8, ran_on=ran_on), Path("a"))[0].result == "inapplicable"


@pytest.mark.parametrize(
    ("name", "arch", "nvrtc", "why"),
    [
        (MISCOMPILED, "sm_80", "13.0", "it fails as NVRTC builds it for sm_90a, but passes for sm_80"),
        (MISCOMPILED, "sm_90a", "12.8", "it fails as NVRTC 13.0 builds it, but passes with 12.8"),
        (READY, "sm_90a", "12.8", "it fails as NVRTC 13.0 builds it, but passes with 12.8"),
        (OVERSIZED, "sm_90", "12.4", "it fails as NVRTC 13.0 builds it, but passes with 12.4"),
        (OVERSIZED, "sm_86", "13.0", None),
        (MISCOMPILED, "sm_90a", "13.0", None),
        ("misaligned-vector-store", "sm_80", "12.8", None),
    ],
)
def test_a_pass_by_another_nvrtc_excuses_only_what_rests_on_it(stored, name, arch, nvrtc, why):
    record, made_up = stored(name), Verdict("pass", ran_on={"arch": arch, "nvrtc": nvrtc})
    assert why_not_comparable(record, record.expect["0.27"], made_up) == why
