"""A defect that users meet is reported as they meet it, and is filed first."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from repro.model.case import Case
from repro.model.casefile import read_record
from repro.model.cause import Cause
from repro.model.cell import FORK
from repro.model.record import Record
from repro.model.verdict import Mismatch
from repro.model.workloads import Graph, Operation, Tensor
from repro.report import gathering, verifying
from repro.report.facts import FACTS, SCRIPT, Report, Verification, encode_report
from repro.report.index import index_for
from repro.report.pages import issue_for
from repro.report.script import script_for
from repro.report.writing import bugs_to_report, why_stale, write_report
from repro.store.folder import Store

STORED = Path(__file__).parents[2] / "suites" / "regressions" / "cross-thread-store-loses-guard.repro.json"


def matrix_by_vector(rows):
    return Case(Graph((Tensor((rows, 256)), Tensor((256,))), (Operation("matmul", (0, 1)),)))


@pytest.fixture(scope="module")
def report_with(harness, tmp_path_factory):
    """Writes the overrun's report with another `reached_by`, and runs none of its files."""
    record = replace(read_record(STORED), breaks=("a <b> model",))

    def write(reached_by):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(verifying, "run_command", lambda *arguments: verifying.Ran(125, "left out"))
            return write_report(
                harness, replace(record, reached_by=reached_by), tmp_path_factory.mktemp("it")
            )

    return write


@pytest.fixture(scope="module")
def written(report_with):
    return report_with(matrix_by_vector(10))


def test_the_issue_opens_with_what_the_user_sees_and_then_the_model(written):
    issue = (written.folder / "issue.md").read_text()
    assert issue.startswith("# [Bug] Plain R.matmul of (10, 256) by (256,) writes past its output on CUDA")
    parts = ("R.matmul(x0, x1)", r"a \<b\> model", "**Releases:**", "LowerCrossThreadReduction`", "passes if")
    places = [issue.index(part) for part in parts]
    assert places == sorted(places)
    assert 'tvm.compile(Module, target="cuda")' in issue and "s_tir.Schedule" not in issue.partition("**")[0]


def test_a_fault_of_the_toolchain_is_not_addressed_to_tvm(written):
    issue = issue_for(
        replace(written.report, cause=Cause("toolchain", "NVRTC", "wrong-output")), written.folder
    )
    assert "for the maker of NVRTC, and not for TVM's tracker" in issue and "### Triage" not in issue


def test_a_model_that_does_not_meet_the_defect_is_not_shown(report_with):
    written = report_with(matrix_by_vector(16))
    assert written.no_road.startswith("PASS") and written.report.road is None
    assert "R.matmul" not in (written.folder / SCRIPT).read_text()


def test_a_script_that_misses_a_wrong_result_against_llvm_is_tried_against_numpy(
    harness, tmp_path, monkeypatch
):
    def on_a_gpu(self):
        is_numpys = "from NumPy" in (self._folder / SCRIPT).read_text()
        return ("reproduced" if is_numpys else "not_reproduced"), "", ""

    monkeypatch.setattr(verifying._Verifier, "script", on_a_gpu)
    monkeypatch.setattr(verifying._Verifier, "program", lambda self: ("not_run", "", ""))
    monkeypatch.setattr(gathering, "_gpu_always_shows", lambda verdicts, stored: True)
    shapes = (1, 2, 2, 2), (2, 1, 1, 1), (2, 1, 1)
    operations = Operation("nn.conv2d", (0, 1), {"groups": 2}), Operation("add", (3, 2))
    report = write_report(
        harness, Record(Case(Graph(tuple(map(Tensor, shapes)), operations))), tmp_path
    ).report
    assert "with R.add silently gives wrong results" in report.title
    assert (report.verified[SCRIPT].result, report.unseen) == ("reproduced", ())


def test_a_model_that_returns_another_type_is_shown_to_with_no_gpu(harness, tmp_path):
    graph = Graph((Tensor((2, 4), "int32"),), (Operation("mean", (0,), {"axis": [1]}),))
    report = write_report(harness, Record(Case(graph)), tmp_path).report
    assert report.title == "Plain R.mean of int32 (2, 4) returns another type than it declares"
    assert report.verified[SCRIPT].result == "reproduced"
    assert "int64, not R.Tensor" in (tmp_path / "issue.md").read_text()


def test_a_models_script_compares_with_llvm_or_else_with_numpy(harness, tmp_path):
    """The scripts are pointed at LLVM. Each must pass there, and fail once its result is disturbed."""
    case = Case(
        Graph((Tensor(("n", 300)),), (Operation("nn.relu", (0,)), Operation("negative", (0,))), {"n": 2})
    )
    checked = harness.check(case, cells=[FORK])
    wrong = replace(checked.verdict.evidence, mismatch=Mismatch("output0", (1, 7), "", "", 1, 600))
    verdict = replace(checked.verdict, fault="wrong_result", stage="compare", evidence=wrong)
    paths = []
    for kind, reference in (("pass", "llvm"), ("workload", "NumPy")):
        text = script_for(Report("", case.target, verdict, cause=Cause(kind, "x", "y")), case, checked.kernel)
        assert reference in text
        text = text.replace("tvm.cuda()", "tvm.cpu(0)").replace('target="cuda"', 'target="llvm"')
        for change in ("", "[x + 1 for x in run(lib, tvm.cpu(0))]"):
            paths.append(tmp_path / f"{kind}{len(paths)}.py")
            paths[-1].write_text(text.replace("run(lib, tvm.cpu(0))", change) if change else text)
    driver = (
        "import runpy, sys\nsys.modules['torch'] = None\n"
        "for path in sys.argv[1:]:\n"
        "    try: runpy.run_path(path); print('right')\n"
        "    except AssertionError: print('wrong')"
    )
    done = subprocess.run([sys.executable, "-c", driver, *paths], capture_output=True, text=True)
    assert done.stdout.split() == ["right", "wrong"] * 2, done.stderr


def test_the_index_opens_with_those_to_file_first(written, tmp_path):
    ran = {SCRIPT: Verification("reproduced", "", "", "", "2026-01-01")}
    silent = replace(written.report, verified=ran, breaks=(), second_opinion=None)
    error = replace(silent, verdict=replace(silent.verdict, fault="compiler_error", stage="lower", rule="x"))
    first = {
        "f-silent-in-a-model": replace(silent, breaks=("a",)),
        "e-silent": silent,
        "d-silent-in-one-operator": replace(silent, cause=Cause("workload", "workload", "wrong-output in x")),
        "d-error-in-a-model": replace(error, breaks=("a",)),
        "c-error": error,
        "b-tuner": replace(silent, reach="tuner"),
        "a-manual": replace(silent, reach="manual"),
    }
    passed_over = {
        "filed": replace(silent, filed="https://example.org/1"),
        "refused": replace(silent, wont_fix=True),
        "duplicate": replace(silent, duplicate_of="e-silent"),
        "nvidias": replace(silent, cause=Cause("toolchain", "NVRTC", "wrong-output")),
        "unverified": replace(silent, verified={}),
        "too-long": silent,
    }
    for name, report in (first | passed_over | {"stale": silent}).items():
        (tmp_path / name).mkdir()
        (tmp_path / name / FACTS).write_text(encode_report(report))
        (tmp_path / name / "issue.md").write_text("x" * (70_000 if name == "too-long" else 1))
    top, _, rest = index_for(tmp_path, [tmp_path / "stale"]).partition("## All 13 reports")
    assert re.findall(r"\]\((.*?)/issue.md\)", top) == list(first)
    assert set(re.findall(r"\]\((.*?)/issue.md\)", rest)) == {*first, *passed_over}


def test_each_distinct_defect_is_reported_unless_it_will_not_be_fixed(regressions):
    stored = Store(regressions).records()
    path = regressions / STORED.name
    bugs = bugs_to_report(stored, "0.27")
    assert {"opencl", "cuda"} == {each.case.target.kind for each in bugs.values()}
    assert any(each.cause and each.cause.kind == "toolchain" for each in bugs.values())
    assert path in bugs and not any(each.duplicate_of for each in bugs.values())
    refused = replace(stored[path], wont_fix=True)
    assert path not in bugs_to_report(stored | {path: refused}, "0.27")
    assert "won't be fixed" in why_stale(refused)
