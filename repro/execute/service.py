"""What the harness calls in build workers and in a cell's workers. A case's files live in one folder."""

import importlib
from pathlib import Path
from typing import Any, cast

import msgspec

from repro.execute.protocol import Executor
from repro.isolate.serving import announce
from repro.model.case import Target
from repro.model.kernel import Kernel
from repro.model.verdict import Evidence, Observation, Stage
from repro.model.workloads import Workload
from repro.toolchain import nvrtc
from repro.toolchain.ptx import check_ptx

_KERNEL, _IMAGE = "kernel.json", "image"


def nvrtc_version() -> tuple[int, int]:
    return nvrtc.version()


def numpy_reference(kernel: dict[str, Any], workload: dict[str, Any]) -> Any:
    from repro.execute.reference import with_reference  # spawned workers start sooner without it

    operator: Any = msgspec.convert(workload, cast(Any, Workload))
    return msgspec.to_builtins(with_reference(msgspec.convert(kernel, Kernel), operator))


def build(folder: str, kernel: dict[str, Any], target: dict[str, Any], arch: str, slim: bool) -> Any:
    """Compile once for all cells. An Observation, which passes when the image is there."""
    announce("compile")
    built = msgspec.convert(kernel, Kernel)
    compiled = nvrtc.compile_source(built.source, arch, msgspec.convert(target, Target).image, slim=slim)
    if compiled.image is None:
        evidence = Evidence(compiled.log, line=nvrtc.first_error_line(compiled.log))
        return msgspec.to_builtins(Observation("fault", "compile", evidence=evidence))
    Path(folder, _KERNEL).write_bytes(msgspec.json.encode(built))
    Path(folder, _IMAGE).write_bytes(compiled.image)
    return msgspec.to_builtins(Observation("pass"))


def link_ptx(folder: str, device_arch: str) -> Any:
    announce("load")
    return msgspec.to_builtins(check_ptx(Path(folder, _IMAGE).read_bytes(), device_arch))


def prepare(folder: str, executor: str, arch: str) -> Any:
    """A path for `run`, or an Observation."""
    prepared = _executor(executor).prepare(_kernel(folder), Path(folder, _IMAGE), arch)
    return str(prepared) if isinstance(prepared, Path) else msgspec.to_builtins(prepared)


def run(folder: str, executor: str, prepared: str) -> Any:
    def enter(stage: Stage) -> None:
        announce(stage, starting_up=stage == "init")  # CUDA contexts queue behind those of other processes

    return msgspec.to_builtins(_executor(executor).run(_kernel(folder), Path(prepared), enter))


def sanitize(folder: str, arch: str) -> Any:
    sanitizer = importlib.import_module("repro.execute.sanitizer")
    kernel, image = _kernel(folder), Path(folder, "lineinfo.cubin")
    compiled = nvrtc.compile_source(kernel.source, arch, "cubin", slim=True, line_info=True)
    if not sanitizer.available() or compiled.image is None:
        reason = (
            "compute-sanitizer needs a cubin"
            if compiled.image is None
            else "compute-sanitizer is not installed"
        )
        return msgspec.to_builtins(Observation("not_checked", evidence=Evidence(reason)))
    image.write_bytes(compiled.image)
    return msgspec.to_builtins(sanitizer.sanitize(kernel, image))


def _kernel(folder: str) -> Kernel:
    return msgspec.json.decode(Path(folder, _KERNEL).read_bytes(), type=Kernel)


def _executor(name: str) -> Executor:
    return cast(Executor, importlib.import_module(f"repro.execute.{name}"))
