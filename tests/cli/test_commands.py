"""The commands as a user runs them."""

import json
import random
import resource
import shutil
import signal
import time

import pytest

from repro.fuzz.events import Found, Ran
from repro.fuzz.journal import read_journal
from repro.model.casefile import read_record

FAMILY = ("--family", "few_cases:endless", "--executor", "cpu", "--jobs", "1")


def events(out, kind):
    exists = (out / "journal.jsonl").exists()
    return [event for _, event in read_journal(out) if isinstance(event, kind)] if exists else []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "absent.repro.json"], "absent.repro.json: No such file"),
        (["run", "cut.repro.json"], "cut.repro.json: the JSON is truncated"),
        (["run", "cut.repro.json", "--cell", "fork"], "not a cell"),
        (["run", "--exector", "cpu"], "No such option"),
        (["fuzz", "--cases", "1", "--minutes", "1"], "not both"),
        (["fuzz", "--minutes", "nan"], "positive number"),
        (["fuzz", "--resume"], "no campaign to resume"),
        (["list", "--store", "."], "cut.repro.json: the JSON is truncated"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, tmp_path, arguments, cause):
    (tmp_path / "cut.repro.json").write_text('{"format": 1, "steps": [')
    done = cli(*arguments, "--json")
    assert done.returncode == 2
    assert cause in json.loads(done.stdout)["error"]
    assert "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["cut.repro.json"]


def test_run_imports_neither_tvm_nor_cuda_and_leaves_nothing(processes, regressions):
    done = processes.run(
        "-X", "importtime", "-m", "repro", "run", regressions / "misaligned-vector-store.repro.json", "--json"
    )
    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["fault"], verdict["stage"]) == (1, "misaligned_address", "launch")
    assert verdict["cells"][0].keys() >= {"start", "parent", "outcome", "fault", "runs", "failures"}
    imported = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "repro.check.harness" in imported
    assert not imported & {"tvm", "cupy", "cuda"}
    assert not processes.alive()


@pytest.mark.parametrize(
    ("options", "env", "cause"),
    [
        (["--executor", "cpu"], {"CXX": "/no/such/compiler"}, "g++ or clang++"),
        (["--executor", "gpu"], {"CUDA_VISIBLE_DEVICES": ""}, "not launched"),
    ],
)
def test_what_cannot_run_exits_3(cli, regressions, options, env, cause):
    done = cli("run", regressions / "historic-aligned-twin.repro.json", *options, env=env)
    assert done.returncode == 3
    assert cause in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_mark_records_a_fix(cli, regressions, tmp_path):
    case = json.loads((regressions / "misaligned-vector-store.repro.json").read_text())
    case["steps"] = [step for step in case["steps"] if step["op"] != "vectorize"]
    path = tmp_path / "a.repro.json"
    path.write_text(json.dumps(case))
    assert cli("mark", path).returncode == 0
    assert read_record(path).expect["0.27"].status == "fixed"
    assert json.loads(cli("list", "--store", tmp_path, "--json").stdout)["cases"][0]["status"] == "fixed"


def test_two_campaigns_share_a_store_and_only_one_finds_the_fault_new(processes, tmp_path):
    common = ("-m", "repro", "fuzz", *FAMILY, "--cases", 20, "--store", "store", "--fail-on-new", "--json")
    running = [processes.start(*common, "--seed", seed, "--shrink-seconds", 3) for seed in (1, 2)]
    summaries = [json.loads(process.communicate()[0]) for process in running]
    assert sorted(process.returncode for process in running) == [0, 1]
    (stored,) = (tmp_path / "store").glob("*.repro.json")
    assert read_record(stored).provenance["hypothesis_runs"] > 0
    for summary in summaries:
        assert summary["cases"] == 20
        assert [(f["fault"], f["case"]) for f in summary["findings"]] == [
            ("misaligned_address", f"store/{stored.name}")
        ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["reports", "store"]


def test_a_campaign_killed_at_random_moments_loses_nothing(processes, cli, regressions, tmp_path):
    store, out = tmp_path / "store", tmp_path / "out"
    store.mkdir()
    earlier = shutil.copy(regressions / "fork-after-cuda.repro.json", store)
    moments = random.Random(1)
    arguments = (
        "fuzz",
        *FAMILY,
        "--cases",
        10**6,
        "--seed",
        1,
        "--store",
        store,
        "--out",
        out,
        "--shrink-seconds",
        2,
    )
    resume = ("fuzz", "--resume", "--out", out, *FAMILY[2:])
    for kill in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM):
        target = len(events(out, Ran)) + moments.randint(1, 8)
        campaign = processes.start(
            "-m", "repro", *arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
        processes.wait_for(lambda target=target: len(events(out, Ran)) >= target)
        time.sleep(moments.random())
        campaign.send_signal(kill)
        errors = campaign.communicate()[1]
        assert "Traceback" not in errors
        assert kill == signal.SIGKILL or errors.endswith("repro: interrupted\n")
        assert campaign.returncode == (-9 if kill == signal.SIGKILL else 130)
        processes.assert_none_left()
        assert all(read_record(path) for path in store.glob("*.json"))
        arguments = resume
    total = len(events(out, Ran)) + 10
    summary = json.loads(cli(*resume, "--cases", total, "--json").stdout)
    assert (summary["cases"], summary["unexamined"]) == (total, 0)
    assert [(f["status"], f["fault"]) for f in summary["findings"]] == [("new", "misaligned_address")]
    stored = [read_record(path) for path in store.glob("*.json")]
    assert len(stored) == 2
    assert events(out, Found)[0].record in stored
    assert read_record(regressions / "fork-after-cuda.repro.json") == read_record(tmp_path / earlier)


def test_a_full_disk_ends_a_campaign_cleanly_and_it_resumes(processes, cli, tmp_path):
    out = tmp_path / "out"
    arguments = ("--store", "store", "--out", out, "--json")
    campaign = processes.start(
        "-m", "repro", "fuzz", *FAMILY, "--cases", 10**6, "--shrink-seconds", 1, *arguments
    )
    processes.wait_for(lambda: events(out, Ran))
    # From here on the campaign's own process cannot make the journal longer.
    resource.prlimit(campaign.pid, resource.RLIMIT_FSIZE, ((out / "journal.jsonl").stat().st_size + 30,) * 2)
    assert "File too large" in json.loads(campaign.communicate()[0])["error"]
    assert campaign.returncode == 3
    processes.assert_none_left()
    assert (out / "journal.jsonl").read_bytes().endswith(b"\n")
    assert not list(tmp_path.rglob("*.partial"))
    total = len(events(out, Ran)) + 2
    assert (
        json.loads(cli("fuzz", "--resume", "--cases", total, *FAMILY[2:], *arguments).stdout)["cases"]
        == total
    )
