"""Whether a TVM works at all where it is installed, and which package is to blame if it does not."""

import msgspec

from repro.compilers.tvm.messages.lowering import Lower, PackageVersions
from repro.isolate.pool import Pool
from repro.isolate.worker import START_SECONDS, WorkerLost
from repro.model.architectures import DEFAULT_ARCH
from repro.model.case import Case
from repro.model.record import release_order
from repro.model.step import Step
from repro.model.workloads import Conv2d

# Every working TVM from 0.25 on builds this. It uses as few primitives as a convolution can.
KNOWN_GOOD_CONVOLUTION = Case(
    Conv2d(1, 1, 1, (2, 2), (1, 1)),
    (
        Step("get_sblock", {"name": "pad_temp"}, ("pad",)),
        Step("compute_inline", {"block": "pad"}),
        Step("get_sblock", {"name": "conv2d_nchw"}, ("conv",)),
        Step("get_loops", {"block": "conv"}, ("batch", "*_")),
        Step("bind", {"loop": "batch", "thread_axis": "threadIdx.x"}),
    ),
)
_FIRST_BROKEN_NUMPY = (2, 6)


def why_tvm_is_broken(workers: Pool, python: str) -> str | None:
    """Return the error and a remedy if TVM cannot lower a known-good convolution, and otherwise None.

    `python` is their interpreter. The kernel is not run: a wrong one is a defect, not a broken setup.
    """
    case = KNOWN_GOOD_CONVOLUTION
    assert case.workload is not None
    target, context = case.target.tvm_attributes(DEFAULT_ARCH), case.target.pass_context()
    request = Lower(case.workload.plain(), msgspec.to_builtins(case.steps), target, context, None)
    try:
        if (stopped := workers.ask(request, START_SECONDS).stopped) is None:
            return None
        error = stopped.message.strip().partition("\n")[0][:300]
    except WorkerLost as lost:
        error = lost.cause
    remedy = _remedy(workers.ask(PackageVersions(), START_SECONDS), python)
    return f"the TVM of {python} cannot build a known-good convolution ({error}). {remedy}"


def _remedy(versions: dict[str, str], python: str) -> str:
    if release_order(versions["numpy"]) >= _FIRST_BROKEN_NUMPY:
        return (
            f"It has numpy {versions['numpy']}, whose scalars apache-tvm-ffi takes for tensors: "
            f"run {python} -m pip install 'numpy<2.6'"
        )
    packages = ", ".join(f"{name} {version}" for name, version in versions.items())
    return f"That build, or a package beside it, is broken. It has {packages}"
