"""Reports of real TVM bugs, written and run."""

import ast
import json
import shutil
import subprocess
import sys

import pytest
from msgspec.structs import replace

from repro.model.case import Case
from repro.model.casefile import read_record
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.record import Expectation, Record
from repro.model.step import Step
from repro.model.workloads import Pool2d
from repro.report import gathering, verifying
from repro.report.commands import Ran
from repro.report.facts import Report
from repro.report.index import write_index
from repro.report.program import program_for
from repro.report.script import script_for
from repro.report.writing import verify_again, write_report

THREE_HALF_LANES = Case(
    Pool2d("max", 1, 3, (1, 1), (1, 1), dtype="float16"),
    (
        Step("get_sblock", {"name": "pool_max"}, ("pool",)),
        Step("get_loops", {"block": "pool"}, ("n", "c", "*_")),
        Step("bind", {"loop": "n", "thread_axis": "blockIdx.x"}),
        Step("vectorize", {"loop": "c"}),
    ),
)
MAXIMUM_RESTARTS = Case(
    Pool2d("max", 1, 4, (1, 2), (1, 2)),
    (
        Step("get_sblock", {"name": "pool_max"}, ("pool",)),
        Step("get_loops", {"block": "pool"}, ("n", "*_", "window")),
        Step("bind", {"loop": "n", "thread_axis": "blockIdx.x"}),
        Step("loop_partition", {"loop": "window", "factors": [1, None]}),
    ),
)


@pytest.fixture(scope="module")
def written(harness, tmp_path_factory):
    record = Record(
        THREE_HALF_LANES,
        description='Lanes """ <b> in /home/ada/x.py',
        expect={"0.25": Expectation("passes")},
        related=(),
    )
    return write_report(harness, record, tmp_path_factory.mktemp("reports") / "half lanes")


def only_running(monkeypatch, *names):
    """Each run of a reproducer imports TVM or starts nvcc, so a test leaves out those that it ignores."""
    for name in {"test", "script", "program"} - set(names):
        monkeypatch.setattr(verifying._Verifier, name, lambda self: ("not_run", "", "left out"))


def test_a_compile_time_bug_is_reproduced_without_a_gpu(written):
    assert {name: run.result for name, run in written.report.verified.items()} == {"repro.py": "reproduced"}
    assert not (written.folder / "repro.cu").exists()


def test_the_script_is_short_and_needs_only_tvm(written):
    text = (written.folder / "repro.py").read_text()
    imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {getattr(node, "module", node.names[0].name) for node in imports} == {"tvm"}
    assert text.count("\n") < 40


def test_the_issue_follows_tvms_template(written):
    issue = (written.folder / "issue.md").read_text()
    assert [line for line in issue.splitlines() if line.startswith("#")] == [
        r'# [Bug] CUDA codegen: lanes """ \<b\> in x.py',
        *(
            f"### {name}"
            for name in ("Steps to reproduce", "Expected behavior", "Actual behavior", "Cause", "Workaround")
        ),
        "### Environment",
        "### Related threads",
        "### Triage",
    ]
    for fact in (
        "even number of lanes for half type",
        "`tirx.disable_vectorize=True`",
        "and not on 0.25",
        "apache-tvm-ffi==",
        "own backtrace has the error at `src/backend/cuda/codegen/codegen_cuda.cc:",
    ):
        assert fact in issue
    assert "Start method" not in issue and issue.count("\n") < 80
    assert not any("ada" in path.read_text() for path in written.folder.iterdir())


def test_the_index_links_each_report(written):
    write_index(written.folder.parent)
    assert "(half%20lanes/issue.md) | compiler_error |" in (written.folder.parent / "README.md").read_text()


def test_an_earlier_result_stands_only_while_its_file_is_unchanged(harness, written, tmp_path, monkeypatch):
    folder = shutil.copytree(written.folder, tmp_path / "copy")
    monkeypatch.setattr(verifying, "run_command", lambda *arguments: Ran(125, "not tested: this needs a GPU"))
    assert verify_again(harness, folder).report.verified["repro.py"].result == "reproduced"
    (folder / "repro.py").write_text("pass\n")
    assert verify_again(harness, folder).report.verified["repro.py"].result == "not_run"


def test_a_raw_kernels_script_finds_the_program_that_it_builds(harness, regressions, tmp_path, monkeypatch):
    seen = []
    only_running(monkeypatch)
    monkeypatch.setattr(
        verifying._Verifier,
        "script",
        lambda self: seen.append((self._folder / "repro.cu").exists()) or ("not_run", "", ""),
    )
    write_report(harness, read_record(regressions / "historic-unaligned-shared.repro.json"), tmp_path)
    assert seen == [True]


def test_a_passing_case_writes_nothing(harness, tmp_path):
    healthy = replace(THREE_HALF_LANES, steps=THREE_HALF_LANES.steps[:-1])
    assert write_report(harness, Record(healthy), tmp_path / "out").report is None
    assert not (tmp_path / "out").exists()


def maximum_restarts(**options):
    return replace(MAXIMUM_RESTARTS, workload=replace(MAXIMUM_RESTARTS.workload, **options))


def test_a_silent_bug_has_its_workaround_and_a_test_that_can_be_verified(
    harness, installed, tmp_path, monkeypatch
):
    only_running(monkeypatch, "test")
    report = write_report(harness, Record(MAXIMUM_RESTARTS), tmp_path).report
    assert report.title == "loop_partition: gives a wrong output"
    assert report.workaround.drops_a_step and report.nearest_passing == "passes without loop_partition"
    issue, test = (tmp_path / "issue.md").read_text(), tmp_path / "test_regression.py"
    assert "inferred from the culprit's name: `src/s_tir/schedule/primitive/loop_transformation.cc`" in issue
    assert "The same case passes without loop_partition.\n" in issue
    (tmp_path / "repro.cu").unlink()
    test.write_text(test.read_text() + "\n")
    assert verify_again(harness, tmp_path).report.verified[test.name].result == "reproduced"


def test_a_wrong_result_script_fails_with_the_bug_and_passes_without(harness, tmp_path):
    """The scripts are pointed at LLVM, where this bug shows too. Each runs in one interpreter, in turn."""
    scripts = []
    for case, fault in (
        (MAXIMUM_RESTARTS, "wrong_result"),  # with NumPy's answer
        (MAXIMUM_RESTARTS, "launch_failure"),  # with the unscheduled function
        (maximum_restarts(batch=2, dynamic_batch=True), "launch_failure"),
        (maximum_restarts(dtype="bfloat16"), "wrong_result"),  # with the harness's own inputs
    ):
        checked = harness.check(case, cells=[FORK])
        assert checked.verdict.fault == "wrong_result"
        report = Report("", checked.case.target, replace(checked.verdict, fault=fault))
        for steps in (case.steps, case.steps[:-1]):
            text = script_for(report, replace(case, steps=steps), checked.kernel)
            text = text.replace("sch.bind(", "print(").replace("tvm.cuda()", "tvm.cpu()")
            scripts.append(text.replace('target="cuda"', 'target="llvm"'))
    driver = (
        "import json, sys\nsys.modules['torch'] = None\n"
        "for text in json.load(sys.stdin):\n"
        "    try: exec(text, {}); print('right', file=sys.stderr)\n"
        "    except AssertionError: print('wrong', file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", driver], input=json.dumps(scripts), capture_output=True, text=True
    )
    assert done.stderr.split() == ["wrong", "right"] * 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.repro.json", "-o", "out"], "No such file"),
        (["."], "-o"),
        ([".", "-o", "out"], "no open compiler bug"),
        ([".", "-o", "."], "would be overwritten"),
        (["empty", "--verify"], "holds no report"),
    ],
)
def test_bad_input_is_named(cli, tmp_path, arguments, cause):
    (tmp_path / "README.md").write_text("# My project\n")
    (tmp_path / "empty").mkdir()
    done = cli("report", *arguments, "--json")
    assert done.returncode == 2
    assert cause in json.loads(done.stdout)["error"]


def test_a_wrong_maximum_starts_from_infinity_since_max_swallows_nan(harness):
    checked = harness.check(MAXIMUM_RESTARTS, cells=[FORK])
    report = Report("", checked.case.target, checked.verdict)
    assert "np.inf" in script_for(report, checked.case, checked.kernel)
    assert "d_pool_max = host::infinite<float>(4);" in program_for(report, checked.kernel)


def test_a_hang_is_reported_by_its_cause_where_the_cpu_knows_it(harness, monkeypatch):
    checked = harness.check(MAXIMUM_RESTARTS, cells=[FORK])
    hung = replace(checked.verdict, fault="timeout", stage="launch", rule="deadline", executor="gpu")
    monkeypatch.setattr(harness, "confirm", lambda case, **how: Checked(case, hung, checked.kernel))
    monkeypatch.setattr(harness, "on_second_device", lambda case, fresh=True: checked.verdict)
    seen = gathering.observe(harness, Record(MAXIMUM_RESTARTS))
    assert (seen.checked.verdict, seen.other) == (harness.with_cause(checked).verdict, hung)


def test_writing_a_report_again_keeps_only_what_was_edited(
    harness, written, regressions, tmp_path, monkeypatch
):
    only_running(monkeypatch)
    folder = shutil.copytree(written.folder, tmp_path / "report")
    record = read_record(regressions / "three-float16-lanes.repro.json")
    for name in ("repro.py", "issue.md"):
        (folder / name).write_text((folder / name).read_text() + "# my own line\n")
    verify_again(harness, folder)
    for _ in range(2):
        write_report(harness, record, folder)
    kept = sorted(folder.glob("*.orig"))
    assert [path.name.rsplit(".", 2)[0] for path in kept] == ["issue.md", "repro.py"]
    assert all(path.read_text().endswith("# my own line\n") for path in kept)
