"""What a GPU saw survives a machine that has none, and no folder of the user's gets into a report."""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from repro.model.casefile import read_record
from repro.model.checked import Checked
from repro.report import verifying
from repro.report.commands import Ran
from repro.report.facts import FACTS, PROGRAM, SCRIPT, Verification, anonymised, read_report
from repro.report.folder import ReportFolder, verdicts_still_hold
from repro.report.pages import issue_for
from repro.report.verifying import result_to_keep
from repro.report.writing import write_report
from repro.store.layout import ISSUE

NAME = "rfactor-loses-split-guard"
SHIPPED = Path(__file__).parents[2] / "reports" / NAME
ON_GPU = read_report(SHIPPED)
GPU = ON_GPU.verdict.ran_on["device"]
NO_GPU = "No GPU took part"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / NAME)


@pytest.fixture
def rewrite(harness, regressions, folder, monkeypatch):
    """Writes the shipped report again, as a machine with no GPU on which none of its files can run."""
    monkeypatch.setattr(type(harness), "gpu", None)
    monkeypatch.setattr(verifying, "run_command", lambda *arguments: Ran(125, "not tested: this needs a GPU"))
    record = read_record(regressions / f"{NAME}.repro.json")
    versions = {name: harness.tvm.versions()[name] for name in ("tvm", "tvm_ffi")}
    if not versions.items() <= ON_GPU.verdict.ran_on.items():
        pytest.skip("the shipped report is of another TVM")
    return lambda **changes: write_report(harness, replace(record, **changes), folder).report


def copies(folder):
    return {path.name.rsplit(".", 2)[0]: path.read_text() for path in folder.glob("*.orig")}


def shipped(*names):
    return {name: (SHIPPED / name).read_text() for name in names}


def test_writing_it_again_with_no_gpu_keeps_all_that_the_gpu_saw(rewrite, folder):
    report = rewrite()
    assert report.verdicts == ON_GPU.verdicts
    assert all(report.verified[name] == ON_GPU.verified[name] for name in (SCRIPT, PROGRAM))
    assert f"reproduced on {GPU}" in (folder / ISSUE).read_text()
    assert not copies(folder)


def test_a_changed_reproducer_loses_its_result_to_a_copy_and_the_verdict_stays(rewrite, folder):
    report = rewrite(description="Another title.")
    assert report.verdict == ON_GPU.verdict
    assert {(run.result, run.device) for run in map(report.verified.get, (SCRIPT, PROGRAM))} == {
        ("not_run", None)
    }
    assert copies(folder) == shipped(FACTS, ISSUE, SCRIPT, PROGRAM)
    assert NO_GPU not in (folder / ISSUE).read_text()


def test_the_report_of_another_case_inherits_nothing(rewrite, folder, regressions, monkeypatch):
    monkeypatch.setenv("TVM_CUDA_NVRTC_EXTRA_OPTS", "-I/home/ada/include")
    case = read_record(regressions / f"{NAME}.repro.json").case
    report = rewrite(case=replace(case, workload=replace(case.workload, batch=2)), provenance={})
    assert not report.gpus and NO_GPU in (folder / ISSUE).read_text()
    assert shipped(FACTS, ISSUE, SCRIPT).items() <= copies(folder).items()
    assert report.verdict.ran_on["TVM_CUDA_NVRTC_EXTRA_OPTS"] == "-Iinclude"
    assert not any("/home/ada" in path.read_text() for path in folder.iterdir())


def test_verdicts_hold_only_for_the_same_tvm_fault_and_kernel(regressions):
    record, program = read_record(regressions / f"{NAME}.repro.json"), (SHIPPED / "repro.cu").read_text()
    kernel, now = replace(record.frozen, source="main_kernel"), ON_GPU.second_opinion

    def holds(verdict=now, kernel=kernel, cause=ON_GPU.cause):
        return verdicts_still_hold(ON_GPU, program, Checked(record.case, verdict, kernel), cause)

    assert holds()
    assert not holds(replace(now, ran_on=now.ran_on | {"tvm": "0.28.0"}))
    assert not holds(replace(now, rule="shared-race"))
    assert not holds(cause=None)
    assert not holds(kernel=replace(kernel, source="another_kernel"))


@pytest.mark.parametrize(
    ("changes", "stays"),
    [
        ({}, True),
        ({"result": "not_run", "tvm": "0.28"}, True),
        ({"result": "not_reproduced"}, False),
        ({"tvm": "0.28"}, False),
        ({"digest": "edited", "result": "not_run"}, False),
        ({"device": "another GPU"}, False),
    ],
)
def test_a_gpus_run_stays_unless_this_one_says_more(changes, stays):
    earlier = Verification("reproduced", "python repro.py", "", "digest", "2026-01-01", GPU, "0.27")
    now = replace(earlier, **{"date": "2026-02-02", "device": None} | changes)
    assert result_to_keep(earlier, now) == (earlier if stays else now)


@pytest.mark.parametrize(("own_gpu", "kept"), [(None, (FACTS, ISSUE)), ("other", (FACTS, ISSUE)), (GPU, ())])
def test_a_result_that_this_machine_cannot_make_again_is_copied_first(folder, own_gpu, kept):
    run = replace(ON_GPU.verified[SCRIPT], result="not_reproduced", device=own_gpu)
    ReportFolder(folder, own_gpu).save(replace(ON_GPU, verified=ON_GPU.verified | {SCRIPT: run}))
    assert copies(folder) == shipped(*kept)


def test_a_report_from_a_laptop_that_a_gpu_verified_does_not_deny_it():
    issue = issue_for(replace(ON_GPU, verdict=ON_GPU.second_opinion, second_opinion=None), SHIPPED)
    assert f"reproduced on {GPU}" in issue and NO_GPU not in issue


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("-I/home/bob/include -DA=1", "-Iinclude -DA=1"),
        ("-I/scratch/ada --include-path=/nfs/people/ada", "-I/home --include-path=/home"),
        ("PATH=bin:/data/secret/bin", "PATH=bin:bin"),
        ("at file:///home/bob/x.py", "at file://x.py"),
        ("a[-n/k/2] in src/a/b.cc, see https://example.org/home/ada/1", None),
    ],
)
def test_no_field_keeps_a_folder(monkeypatch, text, left):
    monkeypatch.setenv("HOME", "/nfs/people/ada")
    monkeypatch.setattr("socket.gethostname", lambda: "compiler")

    def saying(text):
        verdict = replace(ON_GPU.verdict, ran_on={"a": text}, unanswered={"a": text}, no_cause=text)
        return replace(ON_GPU, verdict=verdict, ir_diff=text)

    assert anonymised(saying(text)) == saying(left or text)
