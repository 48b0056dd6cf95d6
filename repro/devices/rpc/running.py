"""Running one kernel in a session, between guard bands, from each poison."""

import re
import time
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from repro.devices.guards import GuardedMemory
from repro.devices.poison import POISONS
from repro.devices.rpc.modules import Module
from repro.devices.rpc.probe import is_from_loading
from repro.devices.rpc.session import Expired, RemoteError, Session
from repro.devices.rules import DEVICE_RULES
from repro.model.architectures import STATIC_SHARED_BYTES, exceeded_limit
from repro.model.kernel import Kernel, Launch, Scalar
from repro.model.verdict import Evidence, Observation, Stage, not_checked

_NO_ROOM = re.compile(r"out of memory|OUT_OF_MEMORY")
_LIMIT_STAYS = "Failed to set the allowed dynamic shared memory"
_REFUSED = re.compile(rf"CUDALaunch Error: CUDA_ERROR_INVALID_VALUE|{_LIMIT_STAYS}")


class RemoteRun:
    """One kernel's run on a remote device. A failure of the server itself is raised as HarnessError.

    The kernel counts as hung if the server ends the session after it has run for `launch_seconds`.
    """

    def __init__(self, kernel: Kernel, image: bytes, arch: str, by_tvm: bool, launch_seconds: float) -> None:
        self._kernel, self._image, self._arch = kernel, image, arch
        self._by_tvm, self._launch_seconds = by_tvm, launch_seconds
        self._memory = GuardedMemory(kernel)
        self._launched: float | None = None
        self.session_is_reusable = False

    @property
    def copied_bytes(self) -> int:
        return 2 * len(POISONS) * int(self._memory.content.nbytes)

    def observe(self, session: Session) -> Observation:
        try:
            return self._from_each_poison(session)
        except Expired:
            if self._launched is None or time.monotonic() - self._launched < self._launch_seconds:
                raise
            message = f"no answer within {self._launch_seconds:g} s, and the server ended the session"
            return Observation("fault", "launch", "deadline", Evidence(message))
        except RemoteError as error:
            if _NO_ROOM.search(error.said):
                return not_checked(
                    f"the kernel does not fit in the remote device's memory: {error.said}", "load"
                )
            # The table lists every error that a kernel can cause, so any other is the machine's.
            rule = DEVICE_RULES.match(error.said)
            if self._launched is None or rule is None or rule.fault == "init_after_fork":
                raise
            stage: Stage = "load" if is_from_loading(error) else "launch"
            return Observation("fault", stage, None, Evidence(error.said))

    def _from_each_poison(self, session: Session) -> Observation:
        memory = self._memory
        base = session.allocate(max(1, memory.content.nbytes))
        module, addresses = Module(session, self._image, self._kernel.launches), memory.addresses(base)
        for poison in POISONS:
            memory.poison(poison)
            session.write(base, memory.content.data)
            self._launched = time.monotonic()
            for launch in self._kernel.launches:
                if refused := self._launch(module, launch, addresses):
                    return refused
            session.synchronise()
            self._launched = None
            after = np.frombuffer(session.read(base, memory.content.nbytes), np.uint8)
            if (seen := memory.judge(after, poison, self._by_tvm)).outcome != "pass":
                break
        module.unload()
        session.free(base)
        self.session_is_reusable = True
        return seen

    def _launch(self, module: Module, launch: Launch, addresses: Mapping[str, int]) -> Observation | None:
        # Checked here, because TVM would raise an extent of 0 to 1 and cut a huge one to 32 bits.
        if limit := exceeded_limit(replace(launch, dynamic_shared_bytes=0), self._arch):
            return _refused("launch-over-limit", limit)
        if launch.dynamic_shared_bytes >= 1 << 31:
            return _refused("launch-over-limit", str(exceeded_limit(launch, self._arch)))
        arguments = [addresses[each] if isinstance(each, str) else _bits(each) for each in launch.arguments]
        if (refusal := _refusal(module, launch, arguments)) is None:
            return None
        if not 0 < launch.dynamic_shared_bytes < STATIC_SHARED_BYTES:
            return _refused("launch-over-limit", refusal)
        # Static and dynamic memory may pass 48 KiB together. Asking for that much makes TVM raise the limit.
        again = _refusal(module, replace(launch, dynamic_shared_bytes=STATIC_SHARED_BYTES), arguments)
        if again is not None and _LIMIT_STAYS not in again:
            return _refused("launch-over-limit", refusal)
        if self._by_tvm:
            return _refused("shared-limit-not-raised", refusal)
        why = f"TVM's runtime cannot ask for this kernel's shared memory: {refusal}"
        return None if again is None else not_checked(why, "launch")


def _refusal(module: Module, launch: Launch, arguments: list[int]) -> str | None:
    try:
        module.launch(launch, arguments)
    except RemoteError as error:
        if not _REFUSED.search(error.said):
            raise
        return error.said
    return None


def _refused(rule: str, message: str) -> Observation:
    return Observation("fault", "launch", rule, Evidence(message))


def _bits(scalar: Scalar) -> int:
    return int.from_bytes(np.array(scalar.number, scalar.dtype).tobytes(), "little")
