"""The handlers of a build worker, which call NVRTC and nvJitLink. None of them initialises CUDA."""

from pathlib import Path

from repro.devices.cuda.messages import Compile, LinkPtx, VersionOfNvrtc
from repro.devices.cuda.toolchain import nvrtc
from repro.devices.cuda.toolchain.prelude import without_unused_traits
from repro.devices.cuda.toolchain.ptx import check_ptx
from repro.devices.cuda.toolchain.toolkits import installed
from repro.devices.folder import IMAGE, IMAGE_WITH_LINES, write_kernel
from repro.isolate.serving import announce
from repro.model.verdict import Evidence, Observation


def version_of_nvrtc(request: VersionOfNvrtc) -> tuple[int, int]:
    return nvrtc.version(next(toolkit for toolkit in installed() if toolkit.major == request.major))


def compile_kernel(request: Compile) -> Observation:
    announce("compile")
    compiled = _compile(request)
    if compiled.image is None:
        evidence = Evidence(compiled.log, line=nvrtc.first_error_line(compiled.log))
        return Observation("fault", "compile", evidence=evidence)
    write_kernel(request.folder, request.kernel)
    for name in (IMAGE, *[IMAGE_WITH_LINES] * request.quick):
        Path(request.folder, name).write_bytes(compiled.image)
    return Observation("pass")


def _compile(request: Compile) -> nvrtc.Compiled:
    source, arch, image = request.kernel.source, request.arch, request.image
    if not request.quick and (lighter := without_unused_traits(source)):
        compiled = nvrtc.compile_source(lighter, arch, image, limits="INFINITY" in lighter)
        if compiled.image is not None:  # an error counts only if the whole source gives it
            return compiled
    return nvrtc.compile_source(source, arch, image, slim=request.quick, line_info=request.quick)


def link_ptx(request: LinkPtx) -> Observation:
    announce("load")
    return check_ptx(Path(request.folder, IMAGE).read_bytes(), request.device_arch)
