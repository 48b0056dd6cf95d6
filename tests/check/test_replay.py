"""How a replay is held against its expectation. Most verdicts here are made up."""

from pathlib import Path

import pytest
from fakes import case
from msgspec.structs import replace

from repro import Harness, Settings
from repro.check.replay import replay, rule_on
from repro.model.case import Case, Target
from repro.model.casefile import read_record
from repro.model.checked import Checked
from repro.model.machine import Gpu
from repro.model.record import Expectation, Record
from repro.model.verdict import Symptom, Verdict
from repro.model.workloads import Conv2d
from repro.store.expectations import marked

RACE = Symptom("data_race", "launch", "shared-race")
WRONG = Symptom("wrong_result", "compare", "wrong-values")
ERROR = Symptom("compiler_error", "lower", "odd-half-lanes")
NO_BINARY = Symptom("no_binary_for_gpu", "load", "cubin-for-other-arch")
PASS, UNCHECKED = "pass", "not_checked"


def verdict(what, executor):
    if isinstance(what, str):
        return Verdict(what, executor=executor, reason="why")
    return Verdict("fault", what.fault, what.stage, what.rule, "compiler", str(what), executor=executor)


def ruling(expected, executor, what, cpu=None, inherited=False):
    second = cpu and verdict(cpu, "cpu")
    return rule_on(verdict(what, executor), expected, inherited, Path("a b.repro.json"), lambda: second)


def is_open(**symptoms):
    return Expectation("open", symptoms)


@pytest.mark.parametrize(
    ("expected", "executor", "what", "cpu", "result"),
    [
        (is_open(cpu=(ERROR,)), "gpu", ERROR, None, "xfail"),
        (is_open(cpu=(ERROR,)), "cpu", WRONG, None, "fail"),
        (is_open(cpu=(ERROR,)), "gpu", PASS, None, "fail"),
        (is_open(cpu=(ERROR,)), "cpu", "rejected", None, "fail"),
        (is_open(cpu=(RACE,)), "cpu", UNCHECKED, None, "unchecked"),
        (is_open(cpu=(RACE,)), "cpu", WRONG, None, "fail"),
        # Stored on a laptop, replayed on a GPU.
        (is_open(cpu=(RACE,)), "gpu", WRONG, RACE, "xfail"),
        (is_open(cpu=(RACE,)), "gpu", WRONG, None, "xfail"),
        (is_open(cpu=(RACE,)), "gpu", Symptom("timeout", "launch", "deadline"), RACE, "xfail"),
        (is_open(cpu=(RACE,)), "gpu", PASS, RACE, "xfail"),
        (is_open(cpu=(RACE,)), "gpu", PASS, PASS, "fail"),
        (is_open(cpu=(RACE,)), "gpu", PASS, None, "unchecked"),
        (is_open(cpu=(RACE,)), "gpu", ERROR, None, "fail"),
        # Stored on a GPU, replayed on a laptop.
        (is_open(gpu=(WRONG,)), "cpu", RACE, None, "xfail"),
        (is_open(gpu=(WRONG,), cpu=()), "cpu", PASS, None, "unchecked"),
        (is_open(gpu=(WRONG,), cpu=(RACE,)), "cpu", PASS, None, "fail"),
        (Expectation("open", {"gpu": (WRONG,)}, rate=(3, 20)), "gpu", PASS, PASS, "xfail"),
        (Expectation("diagnosed", {"gpu": (ERROR,)}), "cpu", ERROR, None, "pass"),
        (Expectation("diagnosed", {"gpu": (ERROR,)}), "cpu", PASS, None, "fail"),
        (Expectation("fixed"), "cpu", PASS, None, "pass"),
        (Expectation("fixed"), "cpu", RACE, None, "fail"),
        (Expectation("fixed"), "gpu", PASS, RACE, "fail"),
    ],
)
def test_rulings(expected, executor, what, cpu, result):
    assert ruling(expected, executor, what, cpu).result == result


def test_a_pass_gives_the_command_and_only_warns_on_an_unlisted_release():
    strict, lenient = (ruling(is_open(cpu=(ERROR,)), "cpu", PASS, inherited=flag) for flag in (False, True))
    assert (strict.result, lenient.result) == ("fail", "warn")
    assert strict.message.endswith("repro mark 'a b.repro.json'")


def test_a_fault_that_the_gpu_hides_is_said_to_be_real():
    assert "real in the source" in ruling(is_open(cpu=(RACE,), gpu=()), "gpu", PASS, RACE).message


def test_marking_keeps_other_releases_and_executors():
    record = Record(Case(Conv2d(1, 1, 1, (1, 1), (1, 1))), expect={"0.27": is_open(gpu=(WRONG,))})
    assert marked(record, "0.27", verdict(RACE, "cpu")).expect == {"0.27": is_open(gpu=(WRONG,), cpu=(RACE,))}
    record = marked(marked(record, "0.28", verdict(PASS, "cpu")), "0.25", verdict(PASS, "cpu"))
    assert [(r, e.status) for r, e in record.expect.items()] == [
        ("0.25", "passes"),
        ("0.27", "open"),
        ("0.28", "fixed"),
    ]


def test_a_case_for_a_newer_architecture_does_not_apply_to_the_newest(fake_harness):
    fake_harness.device.hardware = lambda: Gpu("card", "sm_121", (13, 0), 1, "0")
    record = Record(replace(case(), target=Target("newer", "ptx")))
    assert replay(fake_harness, record, Path("a"))[0].result == "inapplicable"


@pytest.mark.parametrize(
    ("arch", "stored", "result"),
    [("sm_75", WRONG, "inapplicable"), ("sm_75", NO_BINARY, "xfail"), ("native", WRONG, "fail")],
)
def test_a_case_for_another_gpu_does_not_apply_to_this_one(harness, monkeypatch, arch, stored, result):
    foreign = replace(case(), target=Target(arch))
    monkeypatch.setattr(harness, "confirm", lambda *_, **__: Checked(foreign, verdict(NO_BINARY, "gpu")))
    record = Record(foreign, expect={harness.tvm.release: is_open(gpu=(stored,))})
    assert replay(harness, record, Path("a"))[0].result == result


def test_a_stored_limit_of_ptxas_still_holds_where_tvm_would_pick_a_laxer_architecture(regressions):
    record = read_record(regressions / "shared-tile-larger-than-its-tensor.repro.json")
    with Harness(Settings(executor="cpu", jobs=1)) as harness:
        harness.devices[0].hardware = lambda: Gpu("card", "sm_90", (13, 0), 1, "0")
        verdict = harness.check(record.case).verdict
        assert (verdict.ran_on["arch"], verdict.outcome) == ("sm_90a", "pass")
        assert replay(harness, record, Path("a"))[0].result == "xfail"


@pytest.fixture(scope="module")
def for_sm_75():
    with Harness(Settings(arch="sm_75", executor="cpu", jobs=1)) as harness:
        yield harness


@pytest.mark.parametrize(
    ("name", "result", "words"),
    [
        ("healthy/near-async-copy-ignores-stride", "inapplicable", "sm_75 lacks asynchronous copies"),
        ("healthy/near-reinterpreted-constant-has-no-address", "inapplicable", "sm_75 lacks bfloat16"),
        ("healthy/tensor-core-batch-matmul-c9a68c", "inapplicable", "sm_75 lacks the resources"),
        ("regressions/misaligned-vector-store", "fail", "must pass: misaligned_address"),
    ],
)
def test_an_older_gpu_excuses_only_what_it_lacks(for_sm_75, name, result, words):
    path = Path(__file__).parents[2] / f"suites/{name}.repro.json"
    found, _ = replay(for_sm_75, Record(read_record(path).case), path)
    assert (found.result, words in found.message) == (result, True), found.message
