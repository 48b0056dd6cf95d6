"""An old interpreter that lacks a part, crashes or hangs. The worker is the real one; its tvm is a fake."""

import ast
import sys
from pathlib import Path

import pytest

from repro.check.doctor import examine_old_tvm
from repro.compilers.tvm import legacy, old_tvm
from repro.compilers.tvm.old_tvm import OldTvm
from repro.model.errors import HarnessError, InputError
from repro.triage.replay.old.records import old_record
from repro.triage.replay.old.runner import RecordRunner

WHOLE = {
    "__init__": "__version__ = '0.12.0'\nget_global_func = register_func = lambda *given, **options: print",
    "auto_scheduler": (
        "class SearchTask:\n  def __init__(self, **options): pass\n"
        "class TaskScheduler: pass\nclass LocalRPCMeasureContext: pass\nHardwareParams = max"
    ),
    "autotvm": "class tuner:\n  class Tuner: pass",
}
CRASH, HANG = "import os; os.kill(os.getpid(), 11)", "import time; time.sleep(3600)"


@pytest.fixture
def python_with(tmp_path):
    """An interpreter whose only package is a tvm of these modules."""

    def python_with(modules):
        for name, source in modules.items():
            (tmp_path / "site/tvm").mkdir(parents=True, exist_ok=True)
            (tmp_path / f"site/tvm/{name}.py").write_text(source)
        path = tmp_path / "python"
        path.write_text(f'#!/bin/sh\nPYTHONPATH="{tmp_path}/site" exec "{sys.executable}" -S "$@"\n')
        path.chmod(0o755)
        return str(path)

    return python_with


@pytest.mark.parametrize(
    ("modules", "detail", "remedy"),
    [
        ({}, "No module named 'tvm'", "PYTHONPATH"),
        ({"__init__": "raise OSError('libcuda.so.1: cannot open shared object file')"}, "libcuda", "stubs"),
        (
            {"__init__": "print('loading', flush=True); " + CRASH},
            "SIGSEGV (Segmentation fault)\nloading",
            "import",
        ),
        ({"__init__": "__version__ = '0.21.0'"}, "0.21.0 no longer has Ansor", "that wrote the records"),
        (WHOLE | {"auto_scheduler": "import xgboost"}, "No module named 'xgboost'", "install"),
    ],
)
def test_a_missing_part_is_named_with_its_remedy(modules, detail, remedy, python_with):
    problem = next(check for check in examine_old_tvm(python_with(modules)) if check.status == "problem")
    assert detail in problem.detail and remedy in problem.remedy


def test_a_current_tvm_is_not_the_old_tvms_business(python_with):
    assert examine_old_tvm(python_with({"__init__": "__version__ = '0.25.0.post1'"})) == []


def test_an_import_that_hangs_has_a_deadline(python_with, monkeypatch):
    monkeypatch.setattr(old_tvm, "_LEAST_START_SECONDS", 0)
    with (
        OldTvm(python_with({"__init__": HANG}), 0.1) as tvm,
        pytest.raises(HarnessError, match="no answer within"),
    ):
        _ = tvm.installation


@pytest.mark.parametrize(
    ("source", "fault"), [(CRASH, "compiler_crash"), (HANG, "timeout")], ids=["crash", "hang"]
)
def test_a_crash_or_hang_in_lowering_is_the_records_and_the_next_has_a_new_worker(
    source, fault, python_with, read, records
):
    record = old_record(read(records.staged_product(4, 3), for_replay=True).successes[0])
    with OldTvm(python_with(WHOLE | {"topi": source}), 2 if source == HANG else 60) as tvm:
        verdict = RecordRunner(tvm, None).check(record, "fitted").verdict
        assert (verdict.fault, verdict.stage) == (fault, "lower")
        assert tvm.ask("describe")["version"] == "0.12.0"


def test_the_users_script_runs_as_main_and_ends_where_it_would_tune(python_with, tmp_path):
    script = tmp_path / "tune.py"
    script.write_text(
        "from pathlib import Path\nfrom tvm import auto_scheduler\ntask = auto_scheduler.SearchTask()\n"
        "Path(__file__).with_name(__name__).touch()\ntry: task.tune()\nexcept Exception: pass\n1 / 0"
    )
    with OldTvm(python_with(WHOLE), 60, script) as tvm:
        assert tvm.installation.is_old and (tmp_path / "__main__").exists()
    script.write_text("\n1 / 0")
    with (
        OldTvm(python_with(WHOLE), 60, script) as tvm,
        pytest.raises(InputError, match="line 2: ZeroDivisionError"),
    ):
        _ = tvm.installation


@pytest.mark.parametrize(
    ("modules", "options", "status", "message"),
    [
        ({}, (), 3, "cannot import tvm"),
        ({"__init__": "__version__ = '0.21.0'"}, (), 3, "no longer has Ansor"),
        ({"__init__": "__version__ = '0.27.0'"}, ("--tasks", __file__), 2, "--tasks is for a TVM with Ansor"),
        ({"__init__": "__version__ = '0.27.0'"}, (), 0, "only a TVM up to 0.19 has Ansor"),
        (WHOLE, ("--tasks", "absent.py"), 2, "no such file"),
    ],
)
def test_the_command_says_what_is_wrong(
    modules, options, status, message, python_with, processes, records, tmp_path
):
    (tmp_path / "log.json").write_text(records.ansor("product", 4))
    done = processes.repro(
        "triage", tmp_path / "log.json", "--replay", "--tvm-python", python_with(modules), *options
    )
    assert (done.returncode, message in " ".join((done.stdout + done.stderr).split())) == (status, True)
    processes.assert_none_left()


@pytest.mark.parametrize(
    "path", sorted(Path(legacy.__file__).parent.glob("*.py")), ids=lambda path: path.name
)
def test_what_runs_there_needs_only_python_3_8_and_tvm(path):
    tree = ast.parse(path.read_text(), feature_version=(3, 8))
    imported = {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names}
    imported |= {
        node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and not node.level
    }
    assert {name.partition(".")[0] for name in imported} <= {"tvm", *sys.stdlib_module_names}
    assert "__future__" in imported or not imported  # today's annotations must not be evaluated
