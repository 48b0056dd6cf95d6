"""Nothing here downloads: the commands that would are replaced."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from repro.bisect import environments
from repro.bisect.environments import interpreter_for, parse_releases
from repro.bisect.table import bisect_cases
from repro.model.errors import HarnessError, InputError
from repro.model.settings import Settings


@pytest.fixture
def commands(tmp_path, monkeypatch):
    def run(what, *command):
        ran.append(command)
        if "venv" in command:
            Path(command[-1], "bin").mkdir(parents=True)
            Path(command[-1], "bin", "python").touch()
        if "pip" in command and (tmp_path / "offline").exists():
            raise HarnessError("pip install failed: no network")

    ran = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(environments, "_run", run)
    return ran


def test_an_environment_is_made_once_with_its_ffi_pin(commands):
    with ThreadPoolExecutor(4) as threads:
        (python,) = set(threads.map(interpreter_for, ["0.25"] * 4))
    (install,) = [command for command in commands if "pip" in command]
    assert install[-2:] == ("apache-tvm==0.25.0.post1", "apache-tvm-ffi==0.1.12")
    assert Path(python).exists()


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
