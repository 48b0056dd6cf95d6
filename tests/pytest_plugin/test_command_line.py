"""The plugin among other people's options, configurations and xdist set-ups, with the commands of docs/."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
# Our own plugins alone, by the names that `-p` gives them: others are slow to load.
PLUGINS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "repro.pytest_plugin,xdist.plugin"}
# It is dealt out and marked as a fuzz test, but only writes down what it was given.
SPY = """
import json, os, uuid
from pathlib import Path
from repro.pytest_plugin.options import requires_gpu

def test_fuzz(repro_fuzz, request):
    config, timeout = request.config, request.node.get_closest_marker("timeout")
    seen = {name: value for name, value in vars(config.option).items() if "fuzz" in name or "tvm" in name}
    seen |= {
        "file": __file__,
        "worker": os.environ.get("PYTEST_XDIST_WORKER"),
        "root": str(config.rootpath),
        "ini": str(config.inipath),
        "gpu": [requires_gpu(config), config.getoption("require_gpu"), config.getoption("--require-gpu")],
        "timeout": timeout and timeout.args[0],
    }
    Path(os.environ["SEEN"], uuid.uuid4().hex).write_text(json.dumps(seen))
"""
NO_HARNESS = "import pytest\n\n@pytest.fixture\ndef repro_harness(): ...\n"
OWN_OPTIONS = """
def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true")
    parser.addoption("--fuzz-seed", default="theirs")
    for name in ("--tvm-python", "--fail-on-new", "--fuzz-minutes", "--fuzz-store", "--fuzz-out"):
        parser.addoption(name)
"""


def documented(page, word):
    """The arguments of the one pytest command on that page which has `word`."""
    commands = re.findall(r"^    pytest (.*)", (DOCS / page).read_text(), re.MULTILINE)
    (command,) = (each for each in commands if word in each)
    return shlex.split(command, comments=True)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project/suites").mkdir(parents=True)
    (tmp_path / "project/pytest.ini").write_text("[pytest]\ntestpaths = suites\n")
    (tmp_path / "project/suites/test_fuzz.py").write_text(SPY + NO_HARNESS)
    return tmp_path / "project"


@pytest.fixture
def run(processes, project, tmp_path):
    """Runs pytest in the project, and returns what each fuzz test saw."""

    def run(*arguments, **environment):
        seen = tmp_path / "seen"
        seen.mkdir()
        environment = PLUGINS | {"SEEN": str(seen)} | environment
        done = processes.run("-m", "pytest", *arguments, cwd=project, env=environment)
        assert done.returncode == 0, done.stdout + done.stderr
        found = [json.loads(path.read_text()) for path in seen.iterdir()]
        shutil.rmtree(seen)
        return found

    return run


def test_the_documented_command_for_several_machines(run, project, tmp_path):
    machines = [shutil.copytree(project, tmp_path / name / "kernel-repro") for name in ("gpu1", "gpu2")]
    command = [
        re.sub(r"ssh=(\w+)//chdir=", rf"popen//chdir={tmp_path}/\1/", word)
        for word in documented("campaigns.md", "--tx")
    ]
    (project / "store").mkdir()
    (project / "fuzz").mkdir()
    seen = run(*command, "--fuzz-store", "store", "-k", "fuzz")
    assert sorted(each["file"] for each in seen) == [f"{it}/suites/test_fuzz.py" for it in machines]
    assert {(each["repro_fuzz_minutes"], each["repro_fuzz_store"]) for each in seen} == {(240, "store")}


def test_paths_are_taken_from_the_workers_checkout(run, project, tmp_path):
    far = shutil.copytree(project, tmp_path / "far")
    (far / "only-there").mkdir()
    test = f"{project}/suites/test_fuzz.py::test_fuzz"
    (seen,) = run(test, "-d", "--tx", f"popen//chdir={far}", "--fuzz-out", "only-there")
    assert (seen["file"], seen["repro_fuzz_out"]) == (f"{far}/suites/test_fuzz.py", "only-there")


@pytest.mark.parametrize("mode", ["load", "loadfile", "loadscope", "loadgroup", "worksteal", "each"])
def test_each_worker_gets_one_share(run, project, mode):
    (project / "suites/test_others.py").write_text(
        "import pytest\n\n@pytest.mark.xdist_group('large')\n"
        "@pytest.mark.parametrize('n', range(8))\ndef test_other(n): ...\n"
    )
    # The later -n wins.
    seen = run(*documented("campaigns.md", "-n "), "-n", 2, "--dist", mode)
    assert sorted(each["worker"] for each in seen) == ["gw0", "gw1"]


def test_the_documented_command_for_a_gpu_runner(run):
    (seen,) = run(*documented("regressions.md", "--require-gpu"), "-n", 1)
    assert seen["gpu"] == [True, True, True]


@pytest.mark.parametrize("loaded_by_conftest", [False, True])
def test_a_project_keeps_its_own_options(run, project, loaded_by_conftest):
    (project / "conftest.py").write_text("pytest_plugins = ['repro.pytest_plugin']" * loaded_by_conftest)
    (project / "suites/conftest.py").write_text(OWN_OPTIONS)
    options = ("--require-gpu", "--fuzz-seed=abc", "--repro-fuzz-seed=3", "--fuzz-family=free")
    (seen,) = run(*options, **({"PYTEST_PLUGINS": ""} if loaded_by_conftest else {}))
    assert (seen["fuzz_seed"], seen["repro_fuzz_seed"], seen["repro_fuzz_family"]) == ("abc", 3, ["free"])
    assert seen["gpu"] == [True, True, True]


def test_so_does_a_conftest_that_is_found_during_collection(run, project):
    (project / "suites/conftest.py").write_text(OWN_OPTIONS)
    (seen,) = run(".")
    assert (seen["fuzz_seed"], seen["repro_fuzz_seed"], seen["gpu"]) == ("theirs", None, [False] * 3)


@pytest.mark.parametrize("from_environment", [False, True])
def test_an_existing_path_as_a_value_does_not_move_the_rootdir(run, project, from_environment):
    command = documented("regressions.md", "--tvm-python")
    python = project / command[-1]
    python.parent.mkdir(parents=True)
    python.symlink_to(sys.executable)
    (python.parent / "pytest.ini").write_text("[pytest]\n")
    (project / "suites/conftest.py").write_text("def pytest_addoption(parser): parser.addoption('--own')")
    (seen,) = (
        run("--own=1", PYTEST_ADDOPTS=shlex.join(command)) if from_environment else run(*command, "--own=1")
    )
    assert (seen["root"], seen["ini"]) == (str(project), f"{project}/pytest.ini")
    assert seen["repro_tvm_python"] == command[-1]


def test_a_value_does_not_hide_the_conftest_of_testpaths(run, project):
    (project / "suites/conftest.py").write_text("def pytest_addoption(parser): parser.addoption('--own')")
    (seen,) = run("--fuzz-seed", 5, "--fuzz-out", "two words", "--own=1")
    assert (seen["repro_fuzz_seed"], seen["repro_fuzz_out"]) == (5, "two words")


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        (("-p", "timeout", "--fuzz-minutes=1"), 0),
        (("-p", "pytest_timeout", "--fuzz-minutes=1"), 0),
        (("-p", "pytest_timeout"), None),
    ],
)
def test_a_campaign_alone_has_no_timeout_however_that_plugin_is_loaded(run, options, limit):
    (seen,) = run(*options)
    assert seen["timeout"] == limit
