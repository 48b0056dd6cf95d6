"""Choosing between CUDA 13 and 12: among made-up wheels, and then for real where CUDA 12 is installed."""

import tomllib
from types import SimpleNamespace

import pytest

from repro.check.doctor import check_nvrtc
from repro.devices.cuda.probe import why_unusable
from repro.devices.cuda.toolchain import toolkits
from repro.devices.cuda.toolchain.headers import include_directories
from repro.devices.cuda.toolchain.nvrtc import compile_source
from repro.devices.cuda.toolchain.options import options_for
from repro.devices.cuda.toolchain.ptx import check_ptx
from repro.devices.cuda.toolchain.toolkits import environment_for, toolkit_for, why_cannot_build
from repro.model.architectures import shared_bytes_per_block
from repro.model.casefile import read_record
from repro.model.errors import HarnessError, InputError
from repro.model.machine import Gpu

HEADERS = ("cuda_fp16.h", "crt/host_defines.h", "cuda/std/cstdint")


def put(root, major, library=True, headers=True):
    files = {f"lib/libnvrtc.so.{major}": ""} if library else {}
    if headers:
        files |= {f"include/{name}": f"#define CUDA_VERSION {major}000" for name in ("cuda.h", *HEADERS)}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Call it with the majors whose wheels there are. A whole CUDA 13 toolkit is there if `system`."""

    def install(*majors, system=False, headers=True):
        for major in majors:
            put(tmp_path / {13: "cu13", 12: "cuda_nvrtc"}[major], major, headers=headers)
        if system:
            put(tmp_path / "system", 13)
        toolkits.installed.cache_clear()

    package = SimpleNamespace(submodule_search_locations=[tmp_path])
    monkeypatch.setattr(
        toolkits, "importlib", SimpleNamespace(util=SimpleNamespace(find_spec=lambda _: package))
    )
    monkeypatch.setattr(toolkits, "_system_roots", lambda: [tmp_path / "system"])
    monkeypatch.delenv(toolkits.VARIABLE, raising=False)
    yield install
    toolkits.installed.cache_clear()


def test_cuda_12_builds_only_what_13_cannot(machine):
    machine(13, 12)
    asked = [("sm_75", None), ("sm_72", None), ("sm_87", (13, 0)), ("sm_87", (12, 2))]
    assert [toolkit_for(*each).major for each in asked] == [13, 12, 13, 12]
    assert [environment_for(driver) for driver in ((13, 0), (12, 2))] == [{}, {"REPRO_CUDA": "12"}]


@pytest.mark.parametrize(
    ("arch", "driver", "words"),
    [
        ("sm_72", None, "CUDA 13 cannot build for sm_72, since it starts at sm_75: pip install .*cuda12"),
        ("sm_87", (12, 6), "driver is for CUDA 12.6.*: pip install .*cuda12"),
        ("sm_72", (11, 4), "update the driver to 525.*--arch sm_72 --executor cpu"),
        ("sm_35", None, "no CUDA from 12 on builds for sm_35"),
    ],
)
def test_what_cannot_be_built_has_a_remedy(machine, arch, driver, words):
    machine(13)
    with pytest.raises(HarnessError, match=words):
        toolkit_for(arch, driver)


def test_an_old_architecture_is_the_environments_trouble_and_not_the_sources(machine):
    machine(13)
    with pytest.raises(HarnessError, match="cuda12"):
        compile_source("", "sm_53", "cubin")


def test_an_old_driver_gets_all_of_its_remedy_at_once(machine, monkeypatch):
    machine(13)
    monkeypatch.setattr("repro.devices.cuda.probe._is_installed", lambda name: name == "cupy-cuda13x")
    remedy = why_unusable(Gpu("card", "sm_80", (12, 4), 1, "0"), 0, False).remedy
    assert "kernel-repro[cuda12]" in remedy and remedy.endswith("pip install cupy-cuda12x")


def test_the_user_may_name_one(machine, monkeypatch):
    machine(13, 12)
    monkeypatch.setenv("REPRO_CUDA", "12")
    assert toolkit_for("sm_90").major == 12
    monkeypatch.setenv("REPRO_CUDA", "13")
    assert why_cannot_build("sm_70").remedy == "unset REPRO_CUDA"
    monkeypatch.setenv("REPRO_CUDA", "11")
    with pytest.raises(InputError, match="must be 12 or 13"):
        toolkit_for()


def test_a_toolkit_on_the_machine_never_lends_its_headers_to_another_version(machine, tmp_path):
    machine(12, system=True, headers=False)
    assert toolkit_for().major == 12
    with pytest.raises(HarnessError, match="headers for CUDA 12 are missing"):
        include_directories()
    put(tmp_path / "cuda_runtime", 12, library=False)
    assert include_directories() == (tmp_path / "cuda_runtime/include",)


def test_an_old_nvrtc_gets_no_option_that_it_refuses():
    ours = {"--minimal", "--no-cache"}
    given = [
        ours & set(options_for(release, "sm_70", "cubin", slim=True))
        for release in ((12, 3), (12, 8), (12, 9))
    ]
    assert given == [set(), {"--minimal"}, ours]


def test_the_limits_of_old_gpus():
    assert [shared_bytes_per_block(f"sm_{number}") >> 10 for number in (53, 62, 70, 72)] == [48, 48, 96, 96]


def test_a_newer_nvrtc_of_the_drivers_major_version_costs_only_ptx():
    found = check_nvrtc((12, 9), Gpu("card", "sm_87", (12, 2), 1, "0"))
    assert found.status == "note"
    assert all(f"nvidia-cuda-{part}-cu12==12.2.*" in found.remedy for part in ("nvrtc", "runtime"))


def test_the_second_distribution_differs_only_in_its_cuda(regressions):
    usual, other = (
        tomllib.loads((regressions.parents[1] / folder / "pyproject.toml").read_text())["project"]
        for folder in (".", "packaging/cuda12")
    )
    extras = usual["optional-dependencies"]
    shared = {each for each in usual["dependencies"] if "cuda" not in each and "nvidia" not in each}
    assert set(other["dependencies"]) - {"cuda-bindings>=12.9,<13", "cupy-cuda12x>=14"} == shared | set(
        extras["cuda12"]
    )
    assert other["optional-dependencies"] == {
        name: extras[name] for name in extras.keys() - {"cuda12", "dev"}
    }
    assert all(other[key] == usual[key] for key in ("version", "requires-python", "scripts", "entry-points"))


@pytest.mark.parametrize("arch", ["sm_53", "sm_62", "sm_72"])
def test_cuda_12_really_builds(regressions, arch):
    if why := why_cannot_build(arch):
        pytest.skip(str(why))
    source = (
        "#include <cuda_fp16.h>\n"
        + read_record(regressions / "misaligned-vector-store.repro.json").frozen.source
    )
    assert compile_source(source, arch, "cubin").image.startswith(b"\x7fELF")
    ptx = compile_source(source, arch, "ptx", slim=True).image
    assert f".target {arch}".encode() in ptx
    assert check_ptx(ptx, arch).outcome == "pass"
    assert compile_source("wrong", arch, "cubin", slim=True).log.startswith("kernel.cu(1): error")
