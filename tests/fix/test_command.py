"""`repro fix MODEL`, and what `repro run` says of workarounds and of accepted faults."""

import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from fix.layers import BROKEN, HEALTHY, INCURABLE, OWN_RACE, SCALED, model
from msgspec.structs import replace

from benchmarks.mutants import interpreter_for
from repro.check.accepting import Accepted
from repro.model.cause import Cause
from repro.model.checked import Row
from repro.model.verdict import Verdict

ROOT = Path(__file__).parents[2]
TWO = model("relax.Tuple([R.cosh(x), R.sinh(y)])", x=((4, 8), "float16"), y=((2, 8), "float16"))
# It prints the CUDA of each function that the script's `mod` builds, with no kernel-repro at hand.
PLAIN_BUILD = """
import json, re, runpy, sys
sys.modules["repro"] = sys.modules["torch"] = None
import tvm

CUDA = tvm.target.Target({"kind": "cuda", "arch": "sm_90", "max_shared_memory_per_block": 49152})

def kernels(path):
    built = tvm.compile(runpy.run_path(path)["mod"], CUDA)
    source = built.mod.imports[0].imports[0].inspect_source()
    return dict(re.findall(r"(?ms)^extern [^\\n]* (\\w+)\\([^\\n]*\\{$(.*?)^\\}", source))

print(json.dumps([kernels(path) for path in sys.argv[1:]]))
"""


@pytest.mark.parametrize(("script", "kind"), BROKEN.values(), ids=BROKEN)
def test_a_broken_layer_is_cured(repro, script, kind):
    status, answer = repro("fix", script, "-o", "fixed.py")
    (function,) = answer["functions"]
    assert (status, function["before"]["outcome"], function["outcome"]) == (0, "fault", "pass")
    assert (function["kind"], function["seconds"]) == (kind, None) and function["workaround"].endswith(".")


def test_the_example_goes_from_a_verdict_to_a_plain_build(cli, tmp_path):
    example = ROOT / "examples/scaled_channels.py"
    ran = cli("run", example, "--executor", "cpu")
    assert ran.returncode == 1 and "scale" in ran.stdout.splitlines()[1]
    assert f"`repro fix {example} -o fixed.py --executor cpu`" in ran.stdout
    fixed = cli("fix", example, "-o", "fixed.py", "--executor", "cpu")
    assert fixed.returncode == 0 and "not timed" in fixed.stdout
    assert cli("run", "fixed.py", "--executor", "cpu").returncode == 0

    command = [sys.executable, "-c", PLAIN_BUILD, example, tmp_path / "fixed.py"]
    environment = os.environ | {"TVM_COMPILE_FORCE_FALLBACK": "1"}
    before, after = json.loads(
        subprocess.run(command, capture_output=True, check=True, env=environment).stdout
    )
    assert len(before) > 3 and before.keys() == after.keys()
    assert [name for name in before if before[name] != after[name]] == ["fused_conv2d1_add_kernel"]


def test_a_healthy_model_is_left_alone(repro, tmp_path):
    status, answer = repro("fix", HEALTHY, "-o", "fixed.py")
    assert status == 0 and [each["workaround"] for each in answer["functions"]] == [None]
    assert "Schedule" not in (tmp_path / "fixed.py").read_text()


def test_a_dynamic_model_keeps_its_axis_and_remembers_the_sizes(repro):
    script = model("R.cosh(x)", x=(("n", 8), "float16"))
    assert repro("fix", script, "-o", "fixed.py", "--size", "n=3,200")[0] == 0
    status, answer = repro("run", "fixed.py")
    assert status == 0 and [each["sizes"] for each in answer["functions"]] == [{"n": 3}, {"n": 200}]


def test_a_product_with_two_dynamic_axes_is_checked_under_dlights_own_schedule(repro):
    script = model("R.matmul(x, w)", x=(("n", "m", 16), "float32"), w=(16, 8))
    status, answer = repro("fix", script, "-o", "fixed.py", "--size", "n=2", "--size", "m=3")
    assert (status, answer["functions"][0]["workaround"]) == (0, None)


def test_a_script_that_builds_is_cured_as_it_builds(repro):
    build = 'tvm.compile(mod, tvm.target.Target({"kind": "cuda", "arch": "sm_80"}))\ndel mod\n'
    assert repro("fix", SCALED + build, "-o", "fixed.py")[0] == 0
    status, answer = repro("run", "fixed.py", env={"CUDA_VISIBLE_DEVICES": ""})  # a GPU would set the arch
    assert (status, answer["ran_on"]["arch"]) == (0, "sm_80")


def test_a_case_file_keeps_its_options(repro, regressions, tmp_path):
    status, answer = repro("fix", regressions / "async-copy-read-too-early.repro.json", "-o", "fixed.py")
    assert (status, answer["functions"][0]["kind"]) == (0, "hint")
    assert '"tirx.use_async_copy": True' in (tmp_path / "fixed.py").read_text()


def test_a_defect_that_was_never_stored_is_cured(repro, tmp_path):
    script = model("R.sum(x, axis=1)", x=(3, 500))
    mutant = ("--tvm-python", interpreter_for("allreduce-skips-last-step", tmp_path))
    status, answer = repro("fix", script, "-o", "fixed.py", *mutant)
    assert (status, answer["functions"][0]["before"]["fault"]) == (0, "wrong_result")


def test_the_users_own_fault_is_not_papered_over(repro, tmp_path):
    status, answer = repro("fix", OWN_RACE, "-o", "fixed.py")
    (function,) = answer["functions"]
    assert (status, function["workaround"], answer["written"]) == (1, None, None)
    assert "as written, not in TVM" in function["reason"] and not list(tmp_path.glob("fixed*"))
    assert repro("run", "model.py")[1]["fix"] is None


def test_what_has_no_workaround_is_written_only_if_it_is_accepted(repro, tmp_path):
    status, answer = repro("fix", INCURABLE, "-o", "fixed.py")
    assert status == 1 and "changes that apply to it passes" in answer["functions"][0]["reason"]
    assert not list(tmp_path.glob("fixed*"))
    status, answer = repro("fix", "model.py", "-o", "fixed.py", "--accept", "median")
    assert (status, answer["written"], answer["functions"][0]["outcome"]) == (0, "fixed.py", "fault")


def test_a_script_that_stops_inside_a_model_is_not_cut_down_to_one_function(repro):
    rules = """
from tvm.s_tir import dlight
with tvm.target.Target({"kind": "cuda", "arch": "sm_90", "max_shared_memory_per_block": 49152}):
    mod = dlight.ApplyDefaultSchedule(dlight.gpu.GEMV())(relax.get_pipeline("zero")(mod))
"""
    status, answer = repro("fix", BROKEN["depthwise"][0] + rules, "-o", "fixed.py")
    assert status == 1 and "before its module is whole" in answer["functions"][0]["reason"]


@pytest.mark.parametrize(
    ("out", "words"),
    [("model.py", "is the input"), ("mine.py", "overwritten"), ("data.py", "overwritten"), ("x.txt", ".py")],
)
def test_no_file_of_the_users_is_replaced(repro, tmp_path, out, words):
    for name in ("mine.py", "data.tvm.json"):
        (tmp_path / name).write_text("mine")
    status, answer = repro("fix", HEALTHY, "-o", out)
    assert status == 2 and words in answer["error"]
    assert (tmp_path / "mine.py").read_text() == (tmp_path / "data.tvm.json").read_text() == "mine"


def test_an_earlier_script_is_set_aside_only_if_it_was_edited(repro, tmp_path):
    for script in (HEALTHY, SCALED):
        assert repro("fix", script, "-o", "fixed.py")[0] == 0
    assert not list(tmp_path.glob("*.orig"))
    with (tmp_path / "fixed.py").open("a") as file:
        file.write("mine = 1\n")
    assert repro("fix", HEALTHY, "-o", "fixed.py")[0] == 0
    assert [path.read_text().endswith("mine = 1\n") for path in tmp_path.glob("*.orig")] == [True]


def test_only_a_fault_that_is_not_accepted_is_red(repro):
    status, answer = repro("run", TWO, "--accept", "tir_cosh")
    assert status == 1
    assert [(each["name"], each["accepted"]) for each in answer["functions"]] == [
        ("tir_sinh", False),
        ("tir_cosh", True),
    ]
    assert repro("run", TWO, "--accept", "tir_cosh", "--accept", "tir_sinh")[0] == 0
    status, answer = repro("run", TWO, "--accept", "cosh")
    assert status == 2 and "there is tir_cosh, tir_sinh" in answer["error"]


def test_a_baseline_accepts_the_same_faults_and_no_others(repro, tmp_path):
    earlier = repro("run", TWO)[1]
    baseline = tmp_path / "known.json"
    baseline.write_text(json.dumps(earlier), encoding="utf-16")  # as PowerShell redirects
    assert repro("run", TWO, "--baseline", baseline)[0] == 0
    earlier["functions"][0]["cause"]["damage"] = "another"
    baseline.write_text(json.dumps(earlier))
    assert repro("run", TWO, "--baseline", baseline)[0] == 1
    baseline.write_text("[]")
    assert "not what `repro run --json` prints" in repro("run", TWO, "--baseline", baseline)[1]["error"]


def test_a_whole_model_is_accepted_with_its_functions_unless_it_has_a_cause_of_its_own():
    wrong = Verdict("fault", "wrong_result")
    whole = Row("whole model", replace(wrong, reference="framework"), function="whole model")
    importers = dataclasses.replace(
        whole, verdict=replace(whole.verdict, cause=Cause("importer", "from_onnx", ""))
    )

    def red(*rows):
        return [row.name for row in Accepted(["a"]).marked(rows) if not row.is_accepted]

    assert red(Row("a", wrong), whole) == []
    assert red(Row("a", wrong), Row("b", wrong), whole) == ["b", "whole model"]
    assert red(Row("a", wrong), importers) == red(whole) == ["whole model"]
