"""`repro compare` and `repro run --bisect`, on real TVM with a change made in a checkout of it."""

import importlib.util
import json
import os
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchmarks.mutants import interpreter_for
from repro.model.casefile import read_record
from repro.model.complexity import complexity

CPU = ("--executor", "cpu")
ROOT = Path(__file__).parents[2]
NEEDS_A_BARRIER = Path(__file__).with_name("needs_a_barrier.json")
HAS_A_VECTOR = ROOT / "suites/healthy/near-volatile-vector-store.repro.json"
KNOWN_BUG = ROOT / "suites/regressions/misaligned-vector-store.repro.json"
WRAPPING = """
def _wrap(package, name, change):
    factory = getattr(package.transform, name)
    def changed(*arguments):
        real = factory(*arguments)
        run = lambda module, context: change(real, module)
        return transform.module_pass(run, opt_level=0, name=str(real.info.name))
    setattr(package.transform, name, changed)
"""
HARMLESS = """
_noted = lambda real, module: IRModule({"main": real(module)["main"].with_attr("note", 1)})
_wrap(tirx, "FlattenBuffer", _noted)
"""
NO_BARRIERS = """
_wrap(s_tir, "ThreadSync", lambda real, module: module)
"""
REFUSES_VECTORS = """
def _refuse(self, loop):
    raise s_tir.schedule.ScheduleError("ScheduleError: Error message: no <b>vectors</b> ``` today")
s_tir.Schedule.vectorize = _refuse
"""
NEVER_LOWERS = """
_wrap(tirx, "FlattenBuffer", lambda real, module: 1 / 0)
"""
# The harness tries a convolution first, and the stored cases here are pools.
LOWERS_NO_POOL = """
_wrap(tirx, "FlattenBuffer", lambda real, module: real(module) if "conv2d" in module.script() else 1 / 0)
"""


def checkout(folder, change):
    """The environment of a user whose changed copy of TVM is on PYTHONPATH."""
    installed = Path(importlib.util.find_spec("tvm").origin).parent
    copy = shutil.copytree(installed, folder / "checkout/tvm", copy_function=os.symlink)
    (copy / "__init__.py").unlink()
    imports = "\nfrom tvm import s_tir, tirx\nfrom tvm.ir import IRModule, transform\n"
    (copy / "__init__.py").write_text((installed / "__init__.py").read_text() + imports + WRAPPING + change)
    return {"PYTHONPATH": os.pathsep.join([str(copy.parent), str(ROOT)])}


@pytest.fixture
def compare(cli, tmp_path):
    def run(*options, stored=(NEEDS_A_BARRIER, KNOWN_BUG), python=sys.executable, env=None):
        (tmp_path / "store").mkdir(exist_ok=True)
        for path in stored:
            shutil.copy(path, tmp_path / f"store/{path.stem}.repro.json")
        words = ("--tvm-python", python, "--store", "store", "--out", "out", "--cases", 0, "--json", *CPU)
        done = cli("compare", *words, *options, env=env)
        return done.returncode, json.loads(done.stdout)

    return run


def test_the_culprit_is_named_beside_a_harmless_change_and_its_case_serves_git_bisect(compare, cli, tmp_path):
    env = checkout(tmp_path, HARMLESS + NO_BARRIERS)
    status, summary = compare(env=env)
    (entry,) = summary["regressions"]
    assert (status, entry["fault"], summary["fixes"]) == (1, "data_race", [])
    assert (entry["cause"]["kind"], entry["cause"]["name"]) == ("pass", "s_tir.ThreadSync")
    assert any(line.startswith("-") and "tvm_storage_sync" in line for line in entry["diff"].splitlines())
    assert summary["new"]["folder"] == str(tmp_path / "checkout/tvm") != summary["old"]["folder"]
    assert json.loads((tmp_path / "out/summary.json").read_text()) == summary
    assert len(list(ElementTree.parse(tmp_path / "out/junit.xml").iter("failure"))) == 1

    def bisect(case, *options, env=None):
        return cli("run", case, "--bisect", *CPU, *options, env=env).returncode

    assert bisect(entry["case"]) == 0
    assert bisect(entry["case"], env=env) == 1
    assert bisect(NEEDS_A_BARRIER, env=env) == 1
    assert bisect(entry["case"], env=checkout(tmp_path / "other", NEVER_LOWERS)) == 125
    assert bisect(entry["case"], "--tvm-python", "/bin/false") == 125
    assert bisect("missing.repro.json") == 125


def test_one_build_twice_is_green_and_silent_about_its_known_bugs(compare):
    status, summary = compare("--cases", 6, "--seed", 1)
    assert (status, summary["regressions"], summary["fixes"]) == (0, [], [])
    assert summary["results"]["same"] == summary["cases"] == 8


def test_a_fix_is_green_and_names_the_step_that_changed(compare, tmp_path):
    mutant = interpreter_for("no-thread-sync", tmp_path)
    status, summary = compare("--baseline-python", mutant, "--shrink-seconds", 0)
    assert (status, [entry["cause"]["name"] for entry in summary["fixes"]]) == (0, ["s_tir.ThreadSync"])


def test_a_new_refusal_is_a_shrunk_regression_and_its_message_stays_text(compare, tmp_path):
    env = checkout(tmp_path, REFUSES_VECTORS)
    status, summary = compare("--shrink-seconds", 10, stored=(NEEDS_A_BARRIER, HAS_A_VECTOR), env=env)
    (entry,) = summary["regressions"]
    assert (status, entry["fault"], entry["cause"]["name"]) == (1, None, "vectorize")
    shrunk, given = (read_record(path).case for path in (tmp_path / entry["case"], HAS_A_VECTOR))
    assert complexity(shrunk) < complexity(given)
    assert "vectorize" in [step.op for step in shrunk.steps]
    assert "no &lt;b&gt;vectors" in (tmp_path / "out/report.html").read_text()
    assert "\n````text\n" in (tmp_path / "out/summary.md").read_text()


def test_a_build_that_checks_nothing_is_not_green(compare, tmp_path):
    status, summary = compare("--shrink-seconds", 0, env=checkout(tmp_path, LOWERS_NO_POOL))
    assert (status, "no kernel of the new build ran" in summary["nothing_checked"]) == (3, True)
    assert len(list(ElementTree.parse(tmp_path / "out/junit.xml").iter("error"))) == 1


@pytest.mark.parametrize("python", ["/bin/false", "no-such-python"])
def test_a_build_that_does_not_import_is_not_green(compare, python):
    status, summary = compare(python=python)
    assert (status, summary["error"].startswith("the new build does not import TVM")) == (3, True)


def test_a_baseline_path_without_tvm_does_not_fall_back_to_ours(compare, tmp_path):
    status, summary = compare("--baseline-path", tmp_path)
    assert (status, "is not on its path" in summary["error"]) == (3, True)


def test_it_takes_no_page_that_is_not_a_comparisons(compare, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/summary.json").write_text('{"mine": 1}')
    assert compare()[0] == 2
    assert (tmp_path / "out/summary.json").read_text() == '{"mine": 1}'
