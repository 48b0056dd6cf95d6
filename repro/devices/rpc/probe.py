"""Asking a server what GPU it has, and what its driver loads."""

import bisect
import re

from repro.devices.rpc.link import LinkError
from repro.devices.rpc.modules import Module
from repro.devices.rpc.session import RemoteError, Session
from repro.devices.rules import DEVICE_RULES
from repro.model.kernel import Launch
from repro.model.machine import Gpu

EMPTY_SOURCE = 'extern "C" __global__ void empty() {}'
_EMPTY_LAUNCH = Launch("empty", ())
_EMPTY_PTX = ".version {}\n.target sm_50\n.address_size 64\n.visible .entry empty()\n{{\nret;\n}}\n\0"
_EXISTS, _CAPABILITY, _NAME = 0, 4, 5  # DeviceAttrKind
# The CUDA release that brought each version of PTX. 12.6 brought none.
_PTX_OF = {
    (9, 0): "6.0",
    **{(10, minor): f"6.{minor + 3}" for minor in range(3)},
    **{(11, minor): f"7.{minor}" for minor in range(9)},
    **{(12, minor): f"8.{minor}" for minor in range(6)},
    (12, 8): "8.7",
    (12, 9): "8.8",
    **{(13, minor): f"9.{minor}" for minor in range(3)},
}
_LOADING = ("cuModuleLoadData", "cuModuleGetFunction")  # a lazy driver loads at the second
_BAD_IMAGE = re.compile(r"CUDA_ERROR_(\w*PTX\w*|NO_BINARY_FOR_GPU|INVALID_IMAGE|INVALID_SOURCE|JIT_\w+)")


def start_cuda(session: Session) -> str:
    """Create the session's CUDA context, which a launch does not, and return the GPU's architecture."""
    try:
        if not session.attribute(_EXISTS):
            raise LinkError(
                f"{session.link.peer} has no CUDA device",
                "run it with a TVM that was built with CUDA, as a user who can use the GPU",
            )
        session.free(session.allocate(1))
        return "sm_" + str(session.attribute(_CAPABILITY)).replace(".", "")
    except RemoteError as error:
        if (rule := DEVICE_RULES.match(error.said)) is None or rule.fault != "init_after_fork":
            raise
        raise LinkError(
            f"{session.link.peer} forks after it has initialised CUDA, so its sessions cannot ({error.said})",
            "importing TVM does that where PyTorch is installed; start the server with "
            "TVM_FFI_DISABLE_TORCH_C_DLPACK=1 in its environment, or else with --no-fork",
        ) from None


def find_gpu(session: Session, count: int) -> Gpu:
    """Describe the server's GPU. TVM gives no driver version, so the newest PTX that loads stands for it."""
    arch, releases = start_cuda(session), list(_PTX_OF)
    refusals: list[str] = []

    def refuses(release: tuple[int, int]) -> bool:
        why = refusal_of(session, _EMPTY_PTX.format(_PTX_OF[release]).encode())
        refusals.extend(filter(None, [why]))
        return why is not None

    taken = bisect.bisect_left(releases, True, key=refuses)
    if not taken:
        raise LinkError(
            f"{session.link.peer} loads no PTX at all ({refusals[-1]})", "install its driver's PTX compiler"
        )
    return Gpu(str(session.attribute(_NAME)), arch, releases[taken - 1], count, "0")


def refusal_of(session: Session, image: bytes) -> str | None:
    """Return the driver's error for this image of EMPTY_SOURCE, or None. Call `start_cuda` first."""
    module = Module(session, image, [_EMPTY_LAUNCH])
    try:
        module.launch(_EMPTY_LAUNCH, ())
    except RemoteError as error:
        if (refusal := _BAD_IMAGE.search(error.said)) is None:
            raise
        return refusal[0]
    session.synchronise()
    module.unload()
    return None


def is_from_loading(error: RemoteError) -> bool:
    return any(call in error.said for call in _LOADING)
