"""Real `tune_tir` runs. Kernels run on LLVM here; benchmarks/tuning_run.py is the run on a GPU."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from repro.model.casefile import read_record

ROOT = Path(__file__).parents[2]
LOADING = "CUDAError: cuModuleLoadData(&(module_[device_id]), code_.data()) failed with error: "
# In TVM's words, each with the candidate's fault, or None for the machine's.
ERRORS = {
    ("launch", f"{LOADING}CUDA_ERROR_OUT_OF_MEMORY"): None,
    ("launch", "CUDALaunch Error: CUDA_ERROR_ECC_UNCORRECTABLE"): None,
    ("launch", "InternalError: Check failed: (e == cudaSuccess): CUDA: out of memory"): None,
    ("launch", "CUDA Runtime Error: initialization error"): None,
    ("lower", "RuntimeError: Cannot find CUDA path"): None,
    ("load", "RuntimeError: Cannot find CUDA headers in /opt/cuda"): None,
    ("launch", "CUDA Runtime Error: misaligned address"): "misaligned_address",
    ("launch", "CUDALaunch Error: CUDA_ERROR_INVALID_VALUE"): "resource_limit",
    (
        "launch",
        "InternalError: Check failed: (e == cudaSuccess): CUDA: hardware stack error",
    ): "launch_failure",
    ("launch", "ValueError: an argument has the wrong shape"): "unknown",
}


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    work = tmp_path_factory.mktemp("tuning")
    path = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("tuning_script.py"), work, json.dumps(list(ERRORS))],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1]) | {"work": work, "stderr": done.stderr}


def test_by_default_a_wrong_candidate_fails_and_the_others_are_timed(tuned):
    run = tuned["llvm"]
    wrong = [seconds for trace, seconds in run["records"] if "loop_partition" in trace]
    right = [seconds for trace, seconds in run["records"] if "loop_partition" not in trace]
    assert wrong and set(wrong) == {1e10}
    assert right and all(0 <= seconds < 1 for seconds in right)
    assert run["symptoms"] == ["wrong_result at compare (wrong-values)"] * len(wrong)
    assert run["unchecked"] == {}
    assert ["loop_partition" in trace for trace in run["best"]] == [False]


def test_a_task_with_only_wrong_candidates_has_no_best(tuned):
    assert (len(tuned["all_wrong"]["symptoms"]), tuned["all_wrong"]["best"]) == (2, [])


def test_a_tasks_wrong_outputs_are_logged_once(tuned):
    assert tuned["stderr"].count("a candidate of main gives a wrong output") == 1


def test_a_read_of_unwritten_output_that_nan_hides_is_found(tuned):
    rule, note = tuned["poisons"]
    assert rule == "wrong-values"
    assert "a huge positive number" in note


def test_a_candidate_with_rewritten_weights_is_checked(tuned):
    run = tuned["rewritten"]
    assert (run["symptoms"], run["unchecked"]) == ([], {})
    assert "layout_rewrite_preproc" in run["best"][0]


@pytest.mark.parametrize(
    ("name", "words"), [("reshaped", "changes the shape of an argument"), ("flawed", "is itself at fault")]
)
def test_a_candidate_that_cannot_be_compared_is_timed_and_reported(tuned, name, words):
    ((reason, count),) = tuned[name]["unchecked"].items()
    assert (words in reason, count, len(tuned[name]["best"])) == (True, 1, 1)
    assert f"timed without checking the output. {reason}" in tuned["stderr"]


def test_a_direct_call_is_timed_unchecked(tuned):
    (reason,) = tuned["crash"]["unchecked"]
    assert "did not come from TVM's task scheduler" in reason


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


def test_a_crash_does_not_affect_the_next_candidate(tuned):
    crashed, healthy = tuned["crash"]["errors"]
    assert "SIGSEGV" in crashed
    assert healthy is None


def test_a_case_is_for_the_device_once_tvm_has_compiled_it(tuned):
    assert tuned["architectures"] == {"lower": "sm_80", "compile": "native", "compare": "native"}


def test_only_the_hooks_of_tvms_builder_and_runner_are_not_offered(tuned):
    assert {name for name in tuned["not_offered"] if not name.startswith("f_")} == {"initializer"}


def test_the_builder_knows_each_function_that_the_intrinsics_register(tuned):
    source = Path(tuned["tvm"], "s_tir/tensor_intrin/cuda.py").read_text()
    assert set(re.findall(r'register_global_func\("(.+?)"', source)) == set(tuned["mma_functions"])


def test_the_machines_failures_are_not_the_candidates(tuned):
    assert dict(zip(ERRORS, tuned["symptoms"], strict=True)) == ERRORS
