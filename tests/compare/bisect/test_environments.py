"""Nothing here downloads: the commands that would are replaced."""

import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from repro.compare.bisect import environments
from repro.compare.bisect.environments import BESIDE_TVM, open_release, parse_releases
from repro.compare.bisect.releases import bisect_cases, with_expectations
from repro.compilers.tvm.compiler import Tvm
from repro.model.casefile import read_record
from repro.model.errors import HarnessError, InputError, MachineError
from repro.model.settings import Settings


@pytest.fixture
def commands(tmp_path, monkeypatch):
    def run(what, *command):
        ran.append(command)
        if "venv" in command:
            Path(command[-1], "bin").mkdir(parents=True)
            Path(command[-1], "bin", "python").touch(0o755)
        if "pip" in command and (tmp_path / "offline").exists():
            raise HarnessError("pip install failed: no network")

    ran = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(environments, "_run", run)
    return ran


def working(python):
    """Stands for the harness, which refuses an environment that has been marked as broken."""
    if Path(python).with_name("broken").exists():
        raise MachineError("it cannot build a known-good convolution")
    return Path(python)


def open_old_release(_=None):
    return open_release("0.25", working, lambda message: None)


def installs(commands):
    return [command for command in commands if "pip" in command]


def test_an_environment_is_made_once_with_its_pins_and_our_bounds(commands, regressions):
    with ThreadPoolExecutor(4) as threads:
        (python,) = set(threads.map(open_old_release, range(4)))
    (install,) = installs(commands)
    assert install[-4:] == (*BESIDE_TVM, "apache-tvm==0.25.0.post1", "apache-tvm-ffi==0.1.12")
    assert python.exists()
    ours = tomllib.loads((regressions.parents[1] / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(BESIDE_TVM) == {each for each in ours if each.startswith(("numpy", "ml_dtypes"))}


def test_a_broken_environment_is_installed_again_by_one_of_the_runs_that_meet_it(commands):
    python = open_old_release()
    python.with_name("broken").touch()
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(open_old_release, range(4))) == {python}
    assert len(installs(commands)) == 2


@pytest.mark.parametrize("release", ["0.25", "the one that we run in"])
def test_a_release_that_stays_broken_is_not_checked_and_nothing_is_written(
    commands, regressions, monkeypatch, release
):
    def refuse(workers):
        raise MachineError("it has numpy 2.6.0")

    monkeypatch.setattr(Tvm, "require_working", refuse)
    if is_ours := release != "0.25":
        release = "0.27"
        monkeypatch.setattr(environments, "_installed", environments.PINS[release].get)
    path = regressions / "misaligned-vector-store.repro.json"
    (row,) = bisect_cases([path], [release], [], Settings(), True, lambda message: None)
    (point,) = row.releases
    assert (row.outcomes, point.change, point.verdict.reason) == ({"not_checked"}, None, "it has numpy 2.6.0")
    assert with_expectations(read_record(path), row.releases) == read_record(path)
    assert len(installs(commands)) == (0 if is_ours else 1)
    with pytest.raises(MachineError, match="numpy"):
        bisect_cases([path], [], [sys.executable], Settings(), True, lambda message: None)


def test_a_python_that_another_user_could_have_put_in_the_cache_is_not_run(commands, tmp_path):
    planted = open_old_release()
    (tmp_path / "kernel-repro").chmod(0o777)
    assert not open_old_release().is_relative_to(tmp_path / "kernel-repro")
    assert planted.exists()


def test_a_failed_install_leaves_nothing_and_is_not_checked(commands, tmp_path):
    (tmp_path / "offline").touch()
    (row,) = bisect_cases([Path("case.py")], ["0.25"], [], Settings(), True, lambda message: None)
    assert (row.outcomes, row.releases[0].verdict.reason) == (
        {"not_checked"},
        "pip install failed: no network",
    )
    assert not [path for path in (tmp_path / "kernel-repro").iterdir() if path.is_dir()]


def test_an_unknown_release_is_refused():
    assert parse_releases("0.26, 0.25,0.26") == ["0.26", "0.25"]
    with pytest.raises(InputError, match="--tvm-python"):
        parse_releases("0.24")
