"""The workflows' own steps, run against the commands, with stand-ins for the GPU and for TVM's build."""

import os
import re
import shlex
import tomllib
from pathlib import Path

import pytest
import typer.main
from github_runner import ROOT, GitHub, Job, git, install_repro, parse, write_program

from repro.cli.main import app
from repro.model.casefile import read_record

NIGHTLY, GPU, PULL_REQUEST = (
    ROOT / f".github/workflows/{it}.yml" for it in ("nightly", "gpu", "pull-request")
)
COMPARE = ROOT / "examples/compare-with-base.yml"
each_workflow = pytest.mark.parametrize("path", [NIGHTLY, GPU, PULL_REQUEST, COMPARE], ids=lambda it: it.name)


@each_workflow
def test_a_workflow_stays_within_what_github_allows(path):
    # The first major version of each that runs on Node 24.
    oldest = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6, "download-artifact": 7}
    for job in parse(path.read_text())["jobs"].values():
        assert (
            sum(int(step.get("timeout-minutes", 0)) for step in job["steps"])
            < int(job["timeout-minutes"])
            <= 360
        )
        for step in job["steps"]:
            assert "shell" not in step  # one is looked up on PATH, never in the workspace
            if "uses" in step:
                action, major = re.fullmatch(r"actions/([\w-]+)(?:/\w+)?@v(\d+)", step["uses"]).groups()
                assert int(major) >= oldest[action]
    assert not re.search(r"\b(vars|secrets)\.\w", path.read_text())  # a fork's pull request gets neither


@pytest.mark.parametrize("path", [NIGHTLY, GPU, COMPARE], ids=lambda it: it.name)
def test_the_commands_take_the_arguments_that_a_workflow_gives(path, pytestconfig):
    jobs = parse(path.read_text())["jobs"].values()
    scripts = "\n".join(step.get("run", "") for job in jobs for step in job["steps"])
    calls = re.findall(r"\.venv/bin/(repro|pytest) (.*)", re.sub(r"\$\w+", "1", scripts))
    assert calls
    for program, line in calls:
        first, *rest = shlex.split(line)
        if program == "repro":
            typer.main.get_command(app).commands[first].make_context(first, rest)
        else:
            assert (ROOT / first).is_dir()
            long_names = [re.sub("^--", "--repro-", word) for word in rest]
            assert pytestconfig._parser.parse_known_and_unknown_args(long_names)[1] == []


class Nights:
    def __init__(self, folder, remote):
        self.folder, self.remote, self.number = folder, remote, 0
        self.github = GitHub(remote, folder / "artifacts")
        install_repro(folder)
        write_program(folder / "bin/sleep", "true")

    def run(self, pytest_script, before_push=lambda: None):
        """Returns the failed steps of both jobs."""
        self.number += 1
        write_program(self.folder / ".venv/bin/pytest", pytest_script)
        context = {"github.run_id": str(self.number), "github.event_name": "schedule"}
        env = {"VENV": str(self.folder / ".venv"), "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        failed = []
        for name in ("campaign", "push"):
            workspace = self.folder / f"{name}{self.number}"
            job = Job(parse(NIGHTLY.read_text()), name, workspace, self.github.actions, context, env)
            failed.append(job.run())
            print(job.log)
            for key, value in job.filled(job.definition.get("outputs", {})).items():
                context[f"needs.{name}.outputs.{key}"] = value
            before_push()
        return failed

    def state(self):
        return git(self.remote, "ls-tree", "-r", "--name-only", "nightly-state").split()


@pytest.fixture
def nights(tmp_path, remote):
    return Nights(tmp_path, remote)


def test_a_red_night_is_reported_and_kept_and_outlives_a_failed_restore(
    nights, tmp_path, play_campaign, monkeypatch
):
    (tmp_path / "played").mkdir()
    monkeypatch.chdir(tmp_path / "played")
    bug = read_record(Path(__file__).with_name("released") / "own-kernel.json")  # its report is the quickest
    play_campaign(Path("suites/regressions"), Path("reports/runs/nightly"), bug)
    assert nights.run(f"cp -r {tmp_path}/played/. . && exit 1") == [["Fuzz"], []]
    (issue,) = tmp_path.glob("artifacts/new-reports-1-1/*/issue.md")
    name, kept = issue.parent.name, nights.state()
    assert {f"reports/{name}/issue.md", f"store/{name}.repro.json"} < set(kept)
    assert name in (tmp_path / "artifacts/nightly-1-1/kept/history/index.html").read_text()
    assert "1 new" in (tmp_path / "campaign1.summary").read_text()

    def unreachable(job, inputs):
        raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setitem(nights.github.actions, "actions/checkout", unreachable)
        assert nights.run("true") == [["actions/checkout@v7"], None]
    assert nights.run(f"test -f suites/regressions/{name}.repro.json") == [[], []]
    assert nights.state() == kept
    assert git(nights.remote, "rev-list", "--count", "nightly-state") == "2"


def test_a_night_never_replaces_a_state_that_it_did_not_see(nights):
    def appear():
        git(nights.remote, "branch", "--force", "nightly-state", "main")

    assert nights.run("true", before_push=appear) == [[], ["Push the state"]]
    assert "Makefile" in nights.state()


@pytest.mark.parametrize(("branch", "pushes"), [("main", True), ("experiment", False)])
def test_a_night_that_is_started_by_hand_pushes_only_from_the_default_branch(tmp_path, branch, pushes):
    context = {"github.event_name": "workflow_dispatch", "github.ref_name": branch}
    context |= {"github.event.repository.default_branch": "main", "needs.campaign.outputs.state": "1"}
    job = Job(parse(NIGHTLY.read_text()), "push", tmp_path / "job", {}, context)
    assert job.value(job.definition["if"]) is pushes


@pytest.fixture
def compare(tmp_path, remote):
    """Runs the example with programs that only log their arguments. Returns the job, and what was called."""
    git(remote, "commit", "--allow-empty", "--message=A change")
    github, calls, tools = GitHub(remote, tmp_path / "artifacts"), tmp_path / "calls", tmp_path / "bin"
    log = f'echo "$(basename "$0") $*" >>{calls}'
    for name in ("sudo", "make", "pip"):
        write_program(tools / name, log)
    write_program(tools / "cmake", f'{log}; exit "$BUILD_STATUS"')
    write_program(tools / "python", f'mkdir -p "$3/bin" && cp {tools}/pip "$3/bin"')

    def checkout(job, inputs):
        if inputs.get("repository") != "owner/kernel-repro":
            return github.checkout(job, inputs)
        script = f"{log}; mkdir comparison; echo 1 regression >comparison/summary.md; exit 1"
        return write_program(job.workspace / inputs["path"] / ".venv/bin/repro", script)

    actions = github.actions | {
        "actions/checkout": checkout,
        "actions/setup-python": lambda job, inputs: None,
        "actions/cache/restore": lambda job, inputs: {"cache-primary-key": inputs["key"]},
        "actions/cache/save": lambda job, inputs: job.context.update(saved=inputs["key"]),
    }

    def compare(event, build_status="0"):
        env = {"KERNEL_REPRO": "owner/kernel-repro", "BUILD_STATUS": build_status}
        env["PATH"] = f"{tools}:{os.environ['PATH']}"
        job = Job(
            parse(COMPARE.read_text()),
            "compare",
            tmp_path / "job",
            actions,
            {"github.event_name": event},
            env,
        )
        job.run()
        return job, [line.split() for line in calls.read_text().splitlines()]

    return compare


def test_a_pull_request_is_compared_with_its_base(compare, remote):
    job, calls = compare("pull_request")
    assert (job.failed, job.summary.read_text()) == (["Compare"], "1 regression\n")
    assert git(job.workspace / "old", "rev-parse", "HEAD") == git(remote, "rev-parse", "main^")
    assert [call[2] for call in calls if call[:2] == ["cmake", "--build"]] == ["old/build", "new/build"]
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    bounds = {
        re.sub(r">=[^,]*,", "", it) for it in ours if it.startswith(("numpy", "ml_dtypes")) and "<" in it
    }
    assert [bounds <= set(call) for call in calls if call[0] == "pip"] == [True, True]
    assert "saved" not in job.context


@pytest.mark.parametrize(("status", "failed"), [("0", []), ("1", ["Build"])])
def test_a_push_fills_the_cache_that_pull_requests_read(compare, status, failed):
    job, calls = compare("push", status)
    assert (job.failed, job.context["saved"]) == (failed, "ccache-1-1")
    assert {call[0] for call in calls} == {"sudo", "cmake"}
