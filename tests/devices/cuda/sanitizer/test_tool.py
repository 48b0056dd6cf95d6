"""Finding compute-sanitizer among made-up toolkits and wheels."""

import shutil
import tomllib
from pathlib import Path

import pytest

from repro.check.doctor import check_sanitizer
from repro.devices.cuda.sanitizer import tool
from repro.model.machine import Gpu


@pytest.fixture
def put(tmp_path, monkeypatch):
    """Puts a program into a folder. `toolkit/bin` is on PATH, and the wheels are in `cu13`."""
    which = shutil.which
    monkeypatch.setattr(  # this machine may have a toolkit of its own
        shutil, "which", lambda name, path: which(name, path=path.replace("/usr/local/cuda", "/missing"))
    )
    monkeypatch.setattr(tool, "wheel_folders", lambda major: [tmp_path / "cu13"])
    monkeypatch.setenv("PATH", str(tmp_path / "toolkit/bin"))
    monkeypatch.setenv("CUDA_PATH", str(tmp_path / "cu13"))
    monkeypatch.delenv("CUDA_HOME", raising=False)

    def put(folder):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "compute-sanitizer").touch(0o755)
        return str(tmp_path / folder / "compute-sanitizer")

    return put


def test_a_toolkits_copy_comes_before_the_wheels(put):
    put("cu13/bin")
    of_wheel = put("cu13/compute-sanitizer")
    assert tool.installed_sanitizers() == [of_wheel]
    assert [put("toolkit/bin"), of_wheel] == tool.installed_sanitizers()


def test_a_wheel_that_cannot_start_a_program_is_not_found(put):
    put("cu13/bin")
    assert tool.find_sanitizer() is None


def test_doctor_names_the_wheel_that_we_require_unless_the_driver_is_too_old_for_it(put):
    new, old = (check_sanitizer(Gpu("card", "sm_80", driver, 1, "0")) for driver in ((13, 0), (12, 4)))
    assert f"pip install '{tool.REQUIREMENT}'" in new.remedy
    assert "CUDA 12 toolkit" in old.remedy
    project = tomllib.loads((Path(__file__).parents[4] / "pyproject.toml").read_text())["project"]
    assert tool.REQUIREMENT in project["dependencies"]
