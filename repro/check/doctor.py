"""Checking the installation, with a remedy for each problem."""

import importlib.metadata
import importlib.util
import platform
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from repro.check.harness import Harness
from repro.compilers.tvm.compiler import Tvm
from repro.compilers.tvm.environment import KNOWN_GOOD_CONVOLUTION
from repro.compilers.tvm.old_tvm import OldTvm
from repro.devices.cpu.compiler import missing_compiler
from repro.devices.cuda.messages import VersionOfNvrtc
from repro.devices.cuda.sanitizer.tool import REQUIREMENT, installed_sanitizers
from repro.devices.cuda.toolchain.headers import include_directories, version_of_headers
from repro.devices.cuda.toolchain.toolkits import INSTALL, Toolkit, installed, toolkit_for
from repro.devices.protocol import Device
from repro.devices.rpc.tracker import Address
from repro.isolate.worker import WorkerLost
from repro.model.errors import HarnessError, InputError, MachineError
from repro.model.formats import FORMATS
from repro.model.kernel import Data
from repro.model.machine import Gpu, Unavailable
from repro.model.record import release_of
from repro.model.settings import DEFAULT_TIMEOUT

# The apache-tvm-ffi versions that each release works with. The last is the one to install.
WORKING_FFI = {
    "0.25": ("0.1.12",),
    "0.26": ("0.1.13", "0.1.14", "0.1.14.post0", "0.1.14.post1"),
    "0.27": ("0.1.14.post0", "0.1.14.post1"),
}
TUNING_PACKAGES = ("cloudpickle>=3", "psutil>=5.9.4", "xgboost>=2.1")  # the extra `tune`
_INSTALL_TVM = "pip install apache-tvm, with the ffi that it needs"


class Check(Data, frozen=True, omit_defaults=False):
    name: str
    status: Literal["ok", "note", "problem"]
    detail: str
    remedy: str | None = None


Checker = tuple[str, str | None, Callable[[], Check]]  # its name, the remedy if it raises, and itself


def examine(harness: Harness) -> list[Check]:
    """Check each part of the installation, and then run one kernel through all of them."""
    harness.tvm.start_ahead()
    tvm = _attempt("tvm", _INSTALL_TVM, lambda: _check_installed_tvm(harness.tvm))
    checkers: list[Checker] = [
        *(_for_cuda(harness) if harness.target == "cuda" else []),
        *_for_opencl(harness),
        *((each.extra, None, partial(check_format, suffix)) for suffix, each in FORMATS.items()),
        ("tuning", None, check_tuning),
        ("one case", "fix the problems above", lambda: _check_one_case(harness)),
    ]
    return [Check("python", "ok", platform.python_version()), tvm, *(_attempt(*each) for each in checkers)]


def _for_cuda(harness: Harness) -> list[Checker]:
    settings = harness.settings

    def found() -> Gpu | Unavailable:
        return (harness.device.unavailable() if settings.rpc else None) or harness.gpu or _why_no_gpu(harness)

    def gpu() -> Gpu | None:
        return usable if isinstance(usable := found(), Gpu) else None

    def toolkit() -> Toolkit:
        if usable := gpu():
            return toolkit_for(settings.arch or usable.arch, usable.driver_cuda)
        return toolkit_for(settings.arch)

    def version() -> tuple[int, int]:
        return harness.fleet.fact(harness.building, VersionOfNvrtc(toolkit().major))

    remote = str(Address(settings.rpc, settings.rpc_key)) if settings.rpc else None
    for_a_local_gpu: list[Checker] = [
        ("cupy", None, lambda: _check_cupy(gpu())),
        ("sanitizer", None, lambda: check_sanitizer(gpu())),
    ]
    return [
        ("gpu", None, lambda: check_gpu(found(), remote)),
        ("nvrtc", None, lambda: check_nvrtc(version(), gpu())),
        ("headers", None, lambda: _check_headers(toolkit())),
        ("cuda 12", None, check_cuda_12),
        ("c++", None, lambda: _check_compiler(gpu())),
        *([] if remote else for_a_local_gpu),
    ]


def _for_opencl(harness: Harness) -> list[Checker]:
    """Check both OpenCL devices. Either is enough, and neither is needed unless OpenCL is the target."""
    devices = harness.devices_of("opencl")

    def check(device: Device) -> Check:
        if (why := device.unavailable()) is None:
            return Check(device.name, "ok", "{device}, {driver}".format(**device.facts()))
        is_needed = device in harness.devices_of(harness.target) and harness.device.unavailable()
        remedy = why.remedy or "for --target opencl, install your GPU maker's OpenCL driver, or PoCL"
        return Check(device.name, "problem" if is_needed else "note", why.reason, remedy)

    return [(device.name, None, partial(check, device)) for device in devices]


def _check_installed_tvm(tvm: Tvm) -> Check:
    """Whether TVM imports, builds a known-good convolution, and has an ffi that it is known to work with."""
    by_version = check_tvm(tvm.versions())
    try:
        tvm.require_working()
    except MachineError as error:
        remedy = "fix the package that is named; until then, every command that needs this TVM exits 3"
        return Check(
            "tvm", "problem", str(error), by_version.remedy if by_version.status == "problem" else remedy
        )
    return by_version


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


def check_gpu(gpu: Gpu | Unavailable, remote: str | None = None) -> Check:
    if isinstance(gpu, Unavailable):
        if gpu.remedy:
            return Check("gpu", "problem", gpu.reason, gpu.remedy)
        remedy = "kernels run on the cpu executor; for a GPU, check nvidia-smi and CUDA_VISIBLE_DEVICES"
        return Check("gpu", "note", gpu.reason, remedy)
    several = f", one of {gpu.count} servers" * (gpu.count > 1)
    where = f" behind {remote}{several}" if remote else f", {gpu.count} visible"
    return Check(
        "gpu", "ok", "{} ({}){}, driver for CUDA {}.{}".format(gpu.name, gpu.arch, where, *gpu.driver_cuda)
    )


def check_nvrtc(version: tuple[int, int], gpu: Gpu | None) -> Check:
    """Check NVRTC against the driver, which loads cubins of its own major version but no newer PTX."""
    detail = "{}.{}".format(*version)
    if gpu is None or version <= gpu.driver_cuda:
        return Check("nvrtc", "ok", detail)
    driver = "{}.{}".format(*gpu.driver_cuda)
    detail += f" is newer than the driver ({driver}), which will refuse its PTX"
    remedy = "update the driver to one for CUDA {}.{}".format(*version)
    if version[0] > gpu.driver_cuda[0]:
        return Check("nvrtc", "problem", detail, remedy)
    suffix, crt = ("-cu12", "cuda-nvcc") if version[0] == 12 else ("", "cuda-crt")
    pins = " ".join(
        f"'nvidia-{part}{suffix}=={driver}.*'" for part in ("cuda-nvrtc", "nvjitlink", "cuda-runtime", crt)
    )
    return Check(
        "nvrtc", "note", f"{detail}; cubins load", f"for cases built as PTX, {remedy}, or pip install {pins}"
    )


def _check_headers(toolkit: Toolkit) -> Check:
    include = include_directories(toolkit)[0]
    return Check("headers", "ok", "{}.{} in {}".format(*version_of_headers(include), include))


def check_cuda_12() -> Check:
    """Say whether CUDA 12 is installed. Where it is needed and missing, `gpu` or `nvrtc` is a problem."""
    uses = "sm_50 to sm_72, and drivers before 580"
    toolkit = next((each for each in installed() if each.major == 12), None)
    if toolkit is None:
        return Check("cuda 12", "note", f"not installed; only {uses} need it", INSTALL[12])
    include_directories(toolkit)
    return Check("cuda 12", "ok", f"installed, for {uses}")


def _check_cupy(gpu: Gpu | None) -> Check:
    names = importlib.metadata.packages_distributions().get("cupy")
    if not names:
        major = min(gpu.driver_cuda[0], 13) if gpu else 13
        return Check("cupy", "problem" if gpu else "note", "not installed", f"pip install cupy-cuda{major}x")
    return Check("cupy", "ok", f"{names[0]} {importlib.metadata.version(names[0])}")


def _check_compiler(gpu: Gpu | None) -> Check:
    if remedy := missing_compiler():
        return Check("c++", "note" if gpu else "problem", "no compiler for the cpu executor", remedy)
    return Check("c++", "ok", "found")


def check_sanitizer(gpu: Gpu | None) -> Check:
    """List the installed copies of compute-sanitizer. `one case` shows whether one works on this GPU."""
    if gpu is None:
        return Check("sanitizer", "ok", "not needed without a GPU")
    if programs := installed_sanitizers():
        return Check("sanitizer", "ok", ", or else ".join(programs))
    install = f"pip install '{REQUIREMENT}'" if gpu.driver_cuda[0] >= 13 else "install the CUDA 12 toolkit"
    return Check("sanitizer", "note", "compute-sanitizer is not installed", f"to see more faults, {install}")


def check_format(suffix: str) -> Check:
    """Check that this interpreter has the packages that a model in that format needs."""
    known = FORMATS[suffix]
    if missing := [name for name in known.packages if importlib.util.find_spec(name) is None]:
        return Check(
            known.extra, "note", f"checking a {suffix} model needs {', '.join(missing)}", known.remedy
        )
    return Check(known.extra, "ok", ", ".join(known.packages))


def check_tuning() -> Check:
    """Check that this interpreter has the packages that MetaSchedule needs for tuning."""
    names = [requirement.partition(">")[0] for requirement in TUNING_PACKAGES]
    if missing := [name for name in names if importlib.util.find_spec(name) is None]:
        detail = f"MetaSchedule cannot tune without {', '.join(missing)}"
        return Check("tuning", "note", detail, "pip install 'kernel-repro[tune]'")
    return Check("tuning", "ok", ", ".join(names))


def _check_one_case(harness: Harness) -> Check:
    try:
        harness.tvm.require_working()
    except HarnessError:
        return Check("one case", "problem", "not run, because TVM does not work", "fix the problems above")
    verdict = harness.check(KNOWN_GOOD_CONVOLUTION).verdict
    if verdict.outcome != "pass":
        return Check("one case", "problem", verdict.signature or verdict.reason or "", verdict.advice)
    detail = f"a small conv2d passes on the {verdict.executor} executor"
    if verdict.unanswered:
        tool, why = next(iter(verdict.unanswered.items()))
        remedy = "to see more faults, put the compute-sanitizer of your driver's CUDA toolkit on PATH"
        return Check("one case", "note", f"{detail}, but {tool} gave no answer: {why}", remedy)
    return Check("one case", "ok", detail)


def _attempt(name: str, remedy: str | None, check: Callable[[], Check]) -> Check:
    try:
        return check()
    except (HarnessError, InputError) as error:
        return Check(name, "problem", str(error).strip().rpartition("\n")[2], remedy)


_NAME = "old tvm"
_TARGET = "cuda -arch=sm_80"
_TENSORS = [["TENSOR", [1, 1, 2, 2], "float32"], ["TENSOR", [1, 1, 1, 1], "float32"]]
_KNOBS = [
    *([f"tile_{axis}", "sp", [-1, 1, 1, 1]] for axis in "fyx"),
    *([name, "ot", 0] for name in ("auto_unroll_max_step", "unroll_explicit")),
]
_SMALLEST_RECORDS: dict[str, dict[str, Any]] = {
    "Ansor": {
        "i": [
            ['["max_pool", 1, 1, 2, 2, 1, 1, 0]', _TARGET],
            [[], [["FU", 1, [0, 1, 2, 3]], ["SP", 1, 0, 4, [2], 1], ["AN", 1, 0, 5], ["AN", 1, 1, 6]]],
        ]
    },
    "AutoTVM": {
        "input": [_TARGET, "depthwise_conv2d_nchw.cuda", [*_TENSORS, [1, 1], [0, 0], [1, 1], "float32"]],
        "config": {"index": 0, "code_hash": None, "entity": _KNOBS},
    },
}


def examine_old_tvm(python: str, timeout: float = DEFAULT_TIMEOUT) -> list[Check]:
    """Check that each tuner of an old TVM lowers a record. Empty if `python` has TVM 0.25 or later."""
    with OldTvm(python, timeout) as tvm:
        try:
            found = tvm.installation
        except (HarnessError, InputError) as error:
            return [Check(_NAME, "problem", str(error), f"see whether {python} -c 'import tvm' works")]
        if "tvm" in found.missing:
            return [Check(_NAME, "problem", *(found.obstacle("tvm") or ("", None)))]
        if not found.is_old:
            return []
        detail = f"{found.version} on Python {found.python}; only `repro triage --replay` uses it"
        return [Check(_NAME, "ok", detail), *(check_tuner(tvm, tool) for tool in _SMALLEST_RECORDS)]


def check_tuner(tvm: OldTvm, tool: str) -> Check:
    name = tool.lower()
    if obstacle := tvm.installation.obstacle(tool):
        return Check(name, "problem", *obstacle)
    try:
        why = tvm.lower(tool, _SMALLEST_RECORDS[tool], "whole").error
    except InputError as error:
        why = str(error)
    except WorkerLost as lost:
        why = lost.cause
    if not why:
        return Check(name, "ok", "it lowers a record to CUDA")
    detail = f"it does not lower the smallest record: {why.strip().splitlines()[-1][:300]}"
    return Check(name, "problem", detail, "use a stock TVM from 0.8 to 0.19")
