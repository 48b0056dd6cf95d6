"""pytest run on a user's own folder."""

import json
import os
import re
import shutil
import signal

import execnet.script.socketserver
import pytest

from repro.fuzz.events import Joined, Ran
from repro.fuzz.journal import read_journal

FUZZ_TEST = """
import os

def test_fuzz(repro_fuzz):
    with open("pids", "a") as file:
        print(os.getpid(), file=file)
    repro_fuzz()
"""
CPU = ("--repro-executor", "cpu")
FAMILY = ("--fuzz-family", "few_cases:finite", "--fuzz-seed", 1, *CPU)
ENDLESS = ("--fuzz-family", "few_cases:endless", "--fuzz-seed", 1, *CPU)
PYTEST = ("-m", "pytest", "-p", "repro.pytest_plugin", "-p", "no:cacheprovider", "-ra")


def count(out, kind):
    return (
        sum(isinstance(event, kind) for _, event in read_journal(out))
        if (out / "journal.jsonl").exists()
        else 0
    )


@pytest.fixture
def fuzz_test(tmp_path):
    (tmp_path / "test_fuzz.py").write_text(FUZZ_TEST)


def test_case_files_are_tests(inner_pytest, regressions, tmp_path):
    case = json.loads((regressions / "misaligned-vector-store.repro.json").read_text())
    case["expect"] = {"0.27": case["expect"]["0.27"]}
    healed = case | {"steps": [step for step in case["steps"] if step["op"] != "vectorize"]}
    files = {
        "open": case,
        "healed": healed,
        "healed-upstream": healed | {"expect": {"0.25": case["expect"]["0.27"]}},
        "regressed": case | {"expect": {"0.27": {"status": "fixed"}}},
        "damaged": {"format": 99},
    }
    for name, content in files.items():
        (tmp_path / f"{name}.repro.json").write_text(json.dumps(content))
    shutil.copy(regressions / "fork-after-cuda.repro.json", tmp_path)
    out = inner_pytest("-ra", "--repro-executor", "cpu").stdout
    assert "2 failed, 1 passed, 1 skipped, 1 xfailed, 1 warning, 1 error" in out
    for expected in (
        "repro mark healed.repro.json",
        "regressed: misaligned",
        "format 99 is newer",
        "needs a GPU",
    ):
        assert expected in out
    assert not (tmp_path / "reports").exists()


def test_require_gpu_makes_errors_of_skips(inner_pytest, regressions, tmp_path):
    shutil.copy(regressions / "fork-after-cuda.repro.json", tmp_path)
    done = inner_pytest("--require-gpu", env={"CUDA_VISIBLE_DEVICES": ""})
    assert (done.returncode, "1 error" in done.stdout) == (1, True)


@pytest.mark.parametrize(("options", "status"), [((), 0), (("--fail-on-new",), 1)])
def test_the_short_fuzz_test_writes_only_under_reports_runs(
    inner_pytest, fuzz_test, tmp_path, options, status
):
    done = inner_pytest(*FAMILY, *options)
    assert done.returncode == status
    assert ("new defects:" if status else "NewFaultWarning: misaligned_address") in done.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["pids", "reports", "test_fuzz.py"]
    assert len(list(tmp_path.glob("reports/runs/*/cases/*.repro.json"))) == 1


def test_any_error_in_the_controller_fails_the_workers_test(processes, fuzz_test, tmp_path):
    (tmp_path / "breaking.py").write_text("import repro.store.folder\ndel repro.store.folder.Store.read\n")
    done = processes.run(*PYTEST, "-p", "breaking", "-n", 1, *FAMILY)
    assert done.returncode == 1
    assert "fuzzing could not go on: AttributeError" in done.stdout


def test_a_campaign_over_socket_gateways_needs_no_shared_disk(processes, fuzz_test, tmp_path):
    gateways = []
    for name in ("far", "farther"):
        (tmp_path / name).mkdir()
        server = processes.start(
            "-u", execnet.script.socketserver.__file__, "127.0.0.1:0", cwd=tmp_path / name
        )
        port = next(found[1] for line in server.stdout if (found := re.search(r"127\.0\.0\.1', (\d+)", line)))
        gateways += ["--tx", f"socket=127.0.0.1:{port}//chdir={tmp_path / name}"]
    home = tmp_path / "home"
    home.mkdir()
    for folder in (home, tmp_path / "far", tmp_path / "farther"):
        shutil.copy(tmp_path / "test_fuzz.py", folder)
    options = ("--fuzz-minutes", 10, "--fuzz-store", "store", "--fuzz-out", "out")
    done = processes.run(*PYTEST, "test_fuzz.py", "-d", *gateways, *FAMILY, *options, cwd=home)
    assert "2 passed" in done.stdout, done.stdout + done.stderr
    assert count(home / "out", Joined) == 2
    assert [path.parent for path in tmp_path.rglob("*.repro.json") if path.parent.name != "unsettled"] == [
        home / "store"
    ]
    assert all(len((tmp_path / name / "pids").read_text().split()) == 1 for name in ("far", "farther"))


def test_a_dead_xdist_worker_loses_nothing(processes, inner_pytest, fuzz_test, tmp_path):
    out = tmp_path / "out"
    session = processes.start(
        *PYTEST, "-n", 2, *ENDLESS, "--fuzz-minutes", 10, "--fuzz-store", "store", "--fuzz-out", out
    )
    processes.wait_for(lambda: count(out, Joined) == 2 and list(tmp_path.glob("store/*.json")))
    before = count(out, Ran)
    os.kill(int((tmp_path / "pids").read_text().split()[0]), signal.SIGKILL)
    processes.wait_for(lambda: count(out, Ran) > before + 3)
    session.kill()
    for pid in (tmp_path / "pids").read_text().split()[1:]:
        processes.wait_for(lambda pid=pid: int(pid) not in processes.alive(), 60)
    processes.assert_none_left()
    done = inner_pytest(*CPU, "--fuzz-resume", "--fuzz-out", out, "--fuzz-minutes", 0.01)
    assert done.returncode == 0, done.stdout
    summary = json.loads((out / "summary.json").read_text())
    assert summary["cases"] > before
    assert [finding["status"] for finding in summary["findings"]] == ["new"]
