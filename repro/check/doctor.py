"""Checking the installation: each finding comes with its remedy."""

import importlib.metadata
import importlib.util
import platform
from collections.abc import Callable
from typing import Literal

from repro.check.harness import Harness
from repro.execute.cpu.compiler import missing_compiler
from repro.execute.sanitizer.tool import find_sanitizer
from repro.model.case import Case
from repro.model.errors import HarnessError, InputError
from repro.model.kernel import Data
from repro.model.machine import Gpu, Unavailable
from repro.model.record import release_of
from repro.model.step import Step
from repro.model.workloads import Conv2d
from repro.toolchain.headers import include_directories

# The apache-tvm-ffi versions that each release works with. The last is the one to install.
WORKING_FFI = {
    "0.25": ("0.1.12",),
    "0.26": ("0.1.13", "0.1.14", "0.1.14.post0", "0.1.14.post1"),
    "0.27": ("0.1.14.post0", "0.1.14.post1"),
}
TUNING_PACKAGES = ("cloudpickle", "psutil", "xgboost")  # the extra `tune`
_SMALLEST_CASE = Case(
    Conv2d(1, 1, 1, (2, 2), (1, 1)),
    (
        Step("get_sblock", {"name": "pad_temp"}, ("pad",)),
        Step("compute_inline", {"block": "pad"}),
        Step("get_sblock", {"name": "conv2d_nchw"}, ("conv",)),
        Step("get_loops", {"block": "conv"}, ("batch", "*_")),
        Step("bind", {"loop": "batch", "thread_axis": "threadIdx.x"}),
    ),
)


class Check(Data, frozen=True, omit_defaults=False):
    name: str
    status: Literal["ok", "note", "problem"]
    detail: str
    remedy: str | None = None


def examine(harness: Harness) -> list[Check]:
    workers = harness.workers
    workers.start_tvm()
    checks = [Check("python", "ok", platform.python_version())]
    for name, remedy, check in (
        (
            "tvm",
            "pip install apache-tvm, with the ffi that it needs",
            lambda: check_tvm(workers.tvm_versions),
        ),
        ("gpu", None, lambda: check_gpu(harness.gpu or _why_no_gpu(harness))),
        ("nvrtc", None, lambda: check_nvrtc(workers.nvrtc_version, harness.gpu)),
        ("headers", None, lambda: Check("headers", "ok", str(include_directories()[0]))),
        ("cupy", None, lambda: _check_cupy(harness.gpu)),
        ("c++", None, lambda: _check_compiler(harness.gpu)),
        ("sanitizer", None, lambda: _check_sanitizer(harness.gpu)),
        ("tuning", None, check_tuning),
        ("one case", "mend the problems above", lambda: _check_one_case(harness)),
    ):
        checks.append(_attempt(name, remedy, check))
    return checks


def check_tvm(versions: dict[str, str]) -> Check:
    detail = f"{versions['tvm']} with apache-tvm-ffi {versions['tvm_ffi']}"
    working = WORKING_FFI.get(release_of(versions["tvm"]))
    if working is None:
        return Check(
            "tvm", "note", f"{detail}: an untested release", f"the tested ones are {', '.join(WORKING_FFI)}"
        )
    if versions["tvm_ffi"] not in working and versions["tvm_ffi"].partition(".post")[0] not in working:
        problem = f"{detail}: this pair may import, and then crash in MetaSchedule and save_json"
        return Check("tvm", "problem", problem, f"pip install apache-tvm-ffi=={working[-1]}")
    return Check("tvm", "ok", detail)


def _why_no_gpu(harness: Harness) -> Unavailable:
    reasons = (device.unavailable() for device in harness.devices if device.traits.is_hardware)
    return next(filter(None, reasons))


def check_gpu(gpu: Gpu | Unavailable) -> Check:
    if isinstance(gpu, Unavailable):
        if gpu.remedy:
            return Check("gpu", "problem", gpu.reason, gpu.remedy)
        remedy = "kernels run on the cpu executor; for a GPU, check nvidia-smi and CUDA_VISIBLE_DEVICES"
        return Check("gpu", "note", gpu.reason, remedy)
    detail = "{} ({}), {} visible, driver for CUDA {}.{}".format(
        gpu.name, gpu.arch, gpu.count, *gpu.driver_cuda
    )
    return Check("gpu", "ok", detail)


def check_nvrtc(version: tuple[int, int], gpu: Gpu | None) -> Check:
    detail = "{}.{}".format(*version)
    if gpu is None or version <= gpu.driver_cuda:
        return Check("nvrtc", "ok", detail)
    driver = "{}.{}".format(*gpu.driver_cuda)
    remedy = f"update the driver to one for CUDA {detail}"
    if version[0] == gpu.driver_cuda[0]:
        remedy += f", or pip install 'nvidia-cuda-nvrtc=={driver}.*'"
    return Check(
        "nvrtc", "problem", f"{detail} is newer than the driver ({driver}), which will refuse its PTX", remedy
    )


def _check_cupy(gpu: Gpu | None) -> Check:
    installed = importlib.metadata.packages_distributions().get("cupy")
    if not installed:
        return Check("cupy", "problem" if gpu else "note", "not installed", "pip install cupy-cuda13x")
    return Check("cupy", "ok", f"{installed[0]} {importlib.metadata.version(installed[0])}")


def _check_compiler(gpu: Gpu | None) -> Check:
    if remedy := missing_compiler():
        return Check("c++", "note" if gpu else "problem", "no compiler for the cpu executor", remedy)
    return Check("c++", "ok", "found")


def _check_sanitizer(gpu: Gpu | None) -> Check:
    if gpu is None or find_sanitizer():
        return Check("sanitizer", "ok", "found" if gpu else "not needed without a GPU")
    return Check(
        "sanitizer",
        "note",
        "compute-sanitizer is not installed",
        "install the CUDA toolkit, to see more faults",
    )


def check_tuning() -> Check:
    """In this interpreter, which is where a user's tuning script runs. Nothing else needs them."""
    if missing := [name for name in TUNING_PACKAGES if importlib.util.find_spec(name) is None]:
        detail = f"MetaSchedule cannot tune without {', '.join(missing)}"
        return Check("tuning", "note", detail, "pip install 'kernel-repro[tune]'")
    return Check("tuning", "ok", ", ".join(TUNING_PACKAGES))


def _check_one_case(harness: Harness) -> Check:
    verdict = harness.check(_SMALLEST_CASE).verdict
    if verdict.outcome != "pass":
        return Check("one case", "problem", verdict.signature or verdict.reason or "", verdict.advice)
    return Check("one case", "ok", f"a small conv2d passes on the {verdict.executor} executor")


def _attempt(name: str, remedy: str | None, check: Callable[[], Check]) -> Check:
    try:
        return check()
    except (HarnessError, InputError) as error:
        return Check(name, "problem", str(error).strip().rpartition("\n")[2], remedy)
