"""Real `tune_tir` runs. Kernels run on LLVM here; benchmarks/tuning_run.py is the run on a GPU."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from repro.model.casefile import read_record

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    work = tmp_path_factory.mktemp("tuning")
    path = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("tuning_script.py"), work],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1]) | {"work": work}


def test_a_wrong_candidate_fails_and_the_others_are_timed(tuned):
    wrong = [seconds for trace, seconds in tuned["llvm"] if "loop_partition" in trace]
    right = [seconds for trace, seconds in tuned["llvm"] if "loop_partition" not in trace]
    assert wrong and set(wrong) == {1e10}
    assert right and all(0 <= seconds < 1 for seconds in right)
    assert tuned["wrong"] == ["wrong_result at compare (wrong-values)"] * len(wrong)
    assert tuned["unchecked"] == {}


def test_the_task_log_names_the_fault(tuned):
    log = "".join(path.read_text() for path in (tuned["work"] / "llvm" / "logs").iterdir())
    assert "kernel-repro: wrong_result at compare (wrong-values)\nMismatched elements: 1 / 1" in log


def test_a_failed_cuda_candidate_is_saved_with_its_trace(tuned):
    (path,) = map(Path, tuned["saved"])
    case = read_record(path).case
    assert path.parent == tuned["work"] / "cuda" / "cases"
    assert path.name.startswith("missing_thread_binding-")
    assert (case.target.arch, case.steps[-1].op) == ("sm_80", "bind")
    assert "thread_binding" not in case.workload.source


def test_a_crash_does_not_spoil_the_next_candidate(tuned):
    crashed, healthy = tuned["crash"]
    assert "SIGSEGV" in crashed
    assert healthy is None
