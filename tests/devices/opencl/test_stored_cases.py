"""Cases that TVM lowers for OpenCL, and what the store says of them."""

import dataclasses
import json
import shutil

import pytest
from msgspec.structs import replace

from repro import Case, Harness, InputError, Settings, load
from repro.check.doctor import examine
from repro.check.replay import replay, rule_on
from repro.check.titles import title
from repro.compilers.tvm.opencl_forms import wrong_form
from repro.fuzz.known import Known
from repro.fuzz.planning import Options, ledger_opener
from repro.model.case import Target
from repro.model.casefile import decode_record, encode_record, read_record
from repro.model.cell import FORK
from repro.model.record import Expectation, Record
from repro.model.retargeting import record_on, retargeted, with_record_on
from repro.model.step import Step
from repro.model.verdict import Evidence, Symptom, Verdict, is_run_time
from repro.model.workloads import Pool2d
from repro.store.dedup import known_as
from repro.store.expectations import observe_and_mark
from repro.store.folder import Store
from repro.store.lifecycle import with_lifecycle_of

# Both threads copy the tile onto itself.
REWRITES_ITS_TILE = Case(
    Pool2d("max", 1, 1, (1, 2), (1, 1)),
    (
        Step("get_sblock", {"name": "pool_max"}, ("pool",)),
        Step("get_loops", {"block": "pool"}, ("*_", "i", "j", "_", "_")),
        Step("bind", {"loop": "j", "thread_axis": "threadIdx.x"}),
        Step("cache_read", {"block": "pool", "read_buffer_index": 0, "storage_scope": "shared"}, ("tile",)),
        Step("compute_at", {"block": "tile", "loop": "i"}),
        Step("cache_read", {"block": "pool", "read_buffer_index": 0, "storage_scope": "shared"}),
        Step("bind", {"loop": "i", "thread_axis": "blockIdx.x"}),
    ),
)
BUILDS_FOR_OPENCL = """
import tvm
from tvm import s_tir, te

a = te.placeholder((64,), name="a")
b = te.compute((64,), lambda i: a[i] + 1, name="b")
sch = s_tir.Schedule(te.create_prim_func([a, b]).with_attr("target", tvm.target.Target("opencl")))
sch.bind(sch.get_loops("b")[0], "threadIdx.x")
with tvm.transform.PassContext(config={"tirx.disable_vectorize": True}):
    tvm.compile(sch.mod, target="opencl")
"""


@pytest.fixture
def stored(regressions):
    return lambda name: read_record(regressions / f"{name}.repro.json")


def test_oclgrind_shows_the_run_time_defects_that_it_is_said_to(oclgrind, regressions, monkeypatch):
    monkeypatch.setattr("repro.check.replay.SWEEP_CELLS", [FORK])  # Oclgrind runs alike in every cell
    shown = 0
    for path, record in Store(regressions).records().items():
        listed = record_on(record, "opencl").expect.get("0.27") if record.targets else None
        if listed and any(map(is_run_time, listed.symptoms.get("oclgrind", ()))):
            assert replay(oclgrind, record, path)[0].result == "xfail", path.name
            shown += 1
    assert shown >= 13


def test_a_race_that_changes_nothing_is_no_fault(oclgrind):
    verdict = oclgrind.confirm(REWRITES_ITS_TILE).verdict
    assert verdict.outcome == "pass" and "already there" in verdict.evidence.notes[0]


def test_the_code_generators_defects_stay_apart(oclgrind, stored):
    names = "int8-gather-of-eight-lanes", "vector-select-condition-type", "opencl-dynamic-shared-is-private"
    assert [title(oclgrind.confirm(stored(name).case).verdict.cause) for name in names] == [
        "OpenCL codegen: packs gathered int8 lanes into one integer",
        "OpenCL codegen: selects vector lanes by a condition whose top bit is clear",
        "OpenCL codegen: gives each work-item its own copy of a shared.dyn buffer",
    ]


def test_a_defect_is_known_on_the_target_that_has_it(stored):
    record = stored("vector-select-condition-type")
    found = record_on(record, "opencl")
    assert found.cause != record.cause
    assert Known({"select": record}, "0.27").attribute(found).cause == found.cause
    assert known_as(replace(found, case=record.case), {"select": record}, "0.27") is None


def test_a_pass_defect_is_known_on_opencl_with_no_expectation_there(stored):
    record = replace(stored("no-barrier-for-equal-indices"), targets={})
    assert known_as(replace(record, case=retargeted(record.case, "opencl")), {"it": record}, "0.27") == "it"


def test_retargeting_keeps_only_what_the_new_target_has():
    options = ("tirx.use_async_copy", "tirx.disable_vectorize")
    target = Target("sm_80", "ptx", options, attributes={"arch": "sm_80"}, opt_level=3)
    case = replace(REWRITES_ITS_TILE, target=target)
    assert retargeted(case, "opencl").target == Target(pass_options=options[1:], opt_level=3, kind="opencl")
    assert retargeted(case, None, "sm_72").target == replace(target, arch="sm_72", attributes={})
    assert retargeted(case, "cuda") == case


def test_opencl_is_written_in_format_2_and_survives_a_merge():
    plain = Record(REWRITES_ITS_TILE)
    there = replace(record_on(plain, "opencl"), expect={"0.27": Expectation("passes")})
    both = with_record_on(plain, there)
    for record, version in ((plain, 1), (there, 2), (both, 2)):
        assert json.loads(text := encode_record(record))["format"] == version
        assert decode_record(text) == record
    assert record_on(with_lifecycle_of(plain, both, "case"), "opencl") == there


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("fork-after-cuda", "CUDA's processes"),
        ("historic-aligned-twin", "raw kernel"),
        ("misaligned-vector-store", "repro mark --target opencl"),
    ],
)
def test_a_case_that_says_nothing_of_opencl_is_inapplicable(oclgrind, stored, tmp_path, name, words):
    ruling, _ = replay(oclgrind, replace(stored(name), targets={}), tmp_path)
    assert ruling.result == "inapplicable" and words in ruling.message


@pytest.mark.parametrize(
    "settings",
    [
        {"target": "opencl", "arch": "sm_80"},
        {"target": "cuda", "executor": "oclgrind"},
        {"executor": "opencl", "rpc": "127.0.0.1:1"},
        {"target": "metal"},
        {"arch": "80"},
    ],
)
def test_settings_that_cannot_be_met_are_refused(settings):
    with pytest.raises(InputError):
        Settings(**settings)


def test_mark_shrink_and_pytest_take_the_target(oclgrind, cli, inner_pytest, stored, tmp_path):
    cuda = replace(stored("no-barrier-for-equal-indices"), targets={})
    (path := tmp_path / "race.repro.json").write_text(encode_record(cuda))
    assert cli("mark", "--target", "opencl", path).returncode == 0
    marked = read_record(path)
    assert replace(marked, targets={}) == cuda and marked.targets["opencl"].cause == cuda.cause
    small = tmp_path / "small.repro.json"
    assert cli("shrink", path, "-o", small, "--target", "opencl", "--seconds", 2).returncode == 0
    assert (read_record(small).case.target.kind, read_record(small).cause) == ("opencl", cuda.cause)
    assert "2 xfailed" in inner_pytest("--target", "opencl", path, small).stdout


def test_a_campaign_changes_no_cuda_expectation_and_resumes_for_its_target(
    oclgrind, cli, regressions, tmp_path
):
    (store := tmp_path / "store").mkdir()
    path = shutil.copy(regressions / "misaligned-vector-store.repro.json", store)  # it passes on OpenCL
    options = "--family", "pooling", "--seed", 1, "--cases", 4, "--recheck", "--store", store, "--out", "run"
    summary = json.loads(cli("fuzz", "--executor", "oclgrind", "--json", *options).stdout)
    assert (summary["cases"], summary["ran_on"]["executor"]) == (4, "oclgrind")
    assert read_record(store / path).expect["0.27"].status == "open"
    with pytest.raises(InputError, match="began with --target opencl"):
        ledger_opener(Options(resume=True, out=tmp_path / "run"))


@pytest.mark.parametrize(
    ("stored_as", "now", "result"),
    [
        (("resource_limit", "launch"), ("resource_limit", "compile"), "xfail"),
        (("invalid_source", "compile"), ("invalid_source", "compile"), "xfail"),
        (("resource_limit", "launch"), None, "unchecked"),
        (("invalid_source", "compile"), None, "unchecked"),
        (("compiler_error", "lower"), None, "fail"),
        (("invalid_source", "compile"), ("resource_limit", "compile"), "fail"),
    ],
)
def test_another_makers_limits_and_words_break_no_expectation(stored_as, now, result, tmp_path):
    expected = Expectation("open", {"oclgrind": (Symptom(*stored_as, "Oclgrind's words"),)})
    verdict = (
        Verdict("fault", *now, "other words", executor="opencl")
        if now
        else Verdict("pass", executor="opencl")
    )
    assert rule_on(verdict, expected, False, tmp_path, lambda: None).result == result


def test_the_doctor_asks_for_a_platform_only_where_it_is_the_target(monkeypatch):
    monkeypatch.setattr("repro.devices.opencl.oclgrind.find_library", lambda: None)
    monkeypatch.setenv("PYOPENCL_CTX", "no such platform")
    for target, status in ((None, "note"), ("opencl", "problem")):
        with Harness(Settings(target=target, jobs=1)) as harness:
            checks = [check for check in examine(harness) if check.name in ("opencl", "oclgrind")]
        assert [(check.status, bool(check.remedy)) for check in checks] == [(status, True)] * 2


def test_a_lenient_driver_marks_nothing_fixed(opencl, stored):
    refused = Expectation("open", {"oclgrind": (Symptom("invalid_source", "compile", "a cast"),)})
    record = Record(
        retargeted(stored("misaligned-vector-store").case, "opencl"), expect={opencl.tvm.release: refused}
    )
    assert opencl.check(record.case).verdict.outcome == "pass"
    assert observe_and_mark(opencl, record)[0] is None


def test_a_race_that_a_wrong_form_makes_is_that_forms_defect(stored):
    record = stored("opencl-dynamic-shared-is-private")
    races = Verdict("fault", "data_race", "launch", "shared-race", evidence=record.evidence)
    assert wrong_form(races, record.frozen) == "dynamic-shared-as-private"
    assert wrong_form(replace(races, evidence=Evidence()), record.frozen) is None


def test_a_wrong_form_is_the_cause_with_no_oclgrind_to_ask(oclgrind, stored):
    record = stored("opencl-dynamic-shared-is-private")
    failing = oclgrind.check(record.case)
    on_a_gpu = dataclasses.replace(failing, verdict=replace(failing.verdict, executor="opencl"))
    assert oclgrind.tvm.trace(on_a_gpu, lambda: None).cause == record.cause


def test_a_failure_goes_to_a_case_of_its_own_target_and_crosses_only_with_a_cause(stored):
    names = "winograd-weights-unbound-for-opencl", "winograd-weights-with-cpu-schedule"
    found = replace(stored(names[1]), case=REWRITES_ITS_TILE)
    assert known_as(found, {name: stored(name) for name in names}, "0.27") == names[1]
    untraced = replace(stored("opencl-dynamic-shared-is-private"), cause=None)
    assert known_as(untraced, {"it": untraced}, "0.27") == "it"
    assert known_as(replace(untraced, case=REWRITES_ITS_TILE), {"it": untraced}, "0.27") is None


def test_a_script_that_builds_for_opencl_keeps_its_function_and_context(oclgrind, tmp_path):
    (path := tmp_path / "script.py").write_text(BUILDS_FOR_OPENCL)
    case = load(path, oclgrind).case
    assert case.target == Target(kind="opencl", pass_options=("tirx.disable_vectorize",))
    assert oclgrind.check(case).verdict.outcome == "pass"
