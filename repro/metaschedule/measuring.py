"""The worker side of the runner: load a candidate, check its output, and time it."""

import dataclasses
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import tvm
from msgspec.structs import replace
from tvm import rpc
from tvm.s_tir.meta_schedule.runner import EvaluatorConfig, rpc_runner
from tvm.s_tir.meta_schedule.runner.local_runner import default_alloc_argument, default_run_evaluator

from repro.compilers.tvm.ir.nodes import describe
from repro.devices.messages import ModelRequest
from repro.devices.outputs import compare
from repro.devices.poison import POISONS, initial_memory
from repro.devices.rpc.session import has_expired
from repro.devices.rpc.tracker import Server
from repro.isolate.serving import announce, leave_note
from repro.model.errors import HarnessError
from repro.model.kernel import Kernel
from repro.model.verdict import Evidence, Observation, Stage, not_checked

# A worker's parent is held to one thread, so that it is safe to fork. A CPU kernel is timed with the user's.
THREAD_VARIABLES = ("TVM_NUM_THREADS", "OMP_NUM_THREADS")


class Measured(msgspec.Struct, frozen=True):
    seen: Observation
    seconds: list[float] = []


@dataclass(frozen=True)
class Measure(ModelRequest[Measured]):
    handler = f"{__name__}:measure"

    artifact: str
    device_type: str
    arguments: list[tuple[str, list[int]]]  # dtype and shape
    evaluator: dict[str, Any]
    alloc_repeat: int
    threads: dict[str, str | None]
    reference: Kernel | None
    server: Server | None = None  # to measure on, in a session that it ends after `session_seconds`
    session_seconds: int = 0
    hang_seconds: float = 0  # a kernel that has run this long when the session ends counts as hung


def measure(asked: Measure) -> Measured:
    for name, value in asked.threads.items():
        os.environ.pop(name, None)
        if value is not None:
            os.environ[name] = value
    if asked.server is None:
        return _Trial(asked, None).measure()
    announce("init")
    try:
        remote = rpc.connect(*dataclasses.astuple(asked.server), session_timeout=asked.session_seconds)
        trial = _Trial(asked, remote)
        remote.upload(asked.artifact)
    except Exception as error:
        raise HarnessError(f"the RPC server does not take the candidate: {describe(error)}") from None
    return trial.measure()


class _Trial:
    """Loads, checks and times one candidate, here or in the RPC session `remote`."""

    def __init__(self, asked: Measure, remote: Any) -> None:
        self._asked, self._remote = asked, remote
        self._stage: Stage = "load"
        self._stage_began = time.monotonic()
        self._session_ends = self._stage_began + asked.session_seconds

    def measure(self) -> Measured:
        try:
            measured = self._load_check_and_time()
        except Exception as error:
            seen = Observation("fault", self._stage, evidence=Evidence(describe(error)))
            if self._stage == "compare":
                seen = not_checked(f"its inputs or outputs could not be copied: {describe(error)}")
            elif self._remote is not None:
                seen = self._over_rpc(seen)
            leave_note(msgspec.to_builtins(seen))  # freeing the tensors may abort, if the context is lost
            self._hang_up()  # while `error` holds the tensors, so that the server does not free them either
            return Measured(seen)
        self._hang_up()
        return measured

    def _hang_up(self) -> None:
        if self._remote is not None:
            self._remote.get_function("CloseRPCConnection")()

    def _load_check_and_time(self) -> Measured:
        asked, remote = self._asked, self._remote
        self._enter("load")
        if remote is None:
            module, device = tvm.runtime.load_module(asked.artifact), tvm.runtime.device(asked.device_type, 0)
            allocate = default_alloc_argument
        else:
            module = remote.load_module(Path(asked.artifact).name)
            device = remote.device(asked.device_type, 0)
            allocate = partial(rpc_runner.default_alloc_argument, remote)
        seen = self._check(module, device, asked.reference) if asked.reference else Observation("pass")
        if seen.outcome == "fault":
            return Measured(_worded_like_numpy(seen))
        self._enter("load")
        arguments = allocate(device, [("TENSOR", *each) for each in asked.arguments], asked.alloc_repeat)
        # One plain call first: when a kernel traps under TVM's timer, a destructor aborts the process.
        self._call(module, device, arguments[0])
        self._enter("launch")
        evaluator = EvaluatorConfig(**asked.evaluator)
        return Measured(seen, default_run_evaluator(module, device, evaluator, arguments))

    def _check(self, module: Any, device: Any, reference: Kernel) -> Observation:
        """Run from each poison, and compare the outputs. Its tensors are freed before the timing."""
        self._enter("compare")
        tensors: dict[str, Any] = {}
        outputs = {buffer.name for buffer in reference.outputs}
        for poison in POISONS:
            for name, array in initial_memory(reference, poison).items():
                if name not in tensors:
                    tensors[name] = tvm.runtime.tensor(array, device)
                elif name in outputs:
                    tensors[name].copyfrom(array)
            self._call(module, device, tensors.values())
            self._enter("compare")
            seen = compare(reference, {name: tensors[name].numpy() for name in outputs}, poison, by_tvm=True)
            if seen.outcome != "pass":
                break
        return seen

    def _call(self, module: Any, device: Any, arguments: Iterable[Any]) -> None:
        self._enter("launch")
        module(*arguments)
        device.sync()

    def _enter(self, stage: Stage) -> None:
        """Begin a stage. "compare" is the runner's own work, so the candidate's deadline is lifted."""
        self._stage, self._stage_began = stage, time.monotonic()
        announce(stage, starting_up=stage == "compare")

    def _over_rpc(self, seen: Observation) -> Observation:
        """Reclassify an error over RPC: it is a fault only if the server reported it or the kernel hung."""
        message, seconds = seen.evidence.message, time.monotonic() - self._stage_began
        is_reported = "Error caught from RPC call" in message
        # The C++ server ends a session without sending an error.
        is_over = "RPCSessionTimeoutError" in message or (not is_reported and has_expired(self._session_ends))
        if is_over and seen.stage == "launch" and seconds >= self._asked.hang_seconds:
            evidence = Evidence(f"no answer within {seconds:.3g} s, and the server ended the session")
            return replace(seen, rule="deadline", evidence=evidence)
        if is_over:
            return not_checked(
                f"the RPC session's {self._asked.session_seconds} s ran out: raise timeout_sec"
            )
        return seen if is_reported else not_checked(f"the connection to the RPC server ended: {message}")


def _worded_like_numpy(seen: Observation) -> Observation:
    """Word a mismatch as numpy.testing does, which is how `repro triage` recognises it in a log."""
    first = seen.evidence.mismatch
    assert first is not None
    message = (
        f"Mismatched elements: {first.differing} / {first.total}; "
        f"{first.buffer}{list(first.index)} is {first.got}, expected {first.expected}"
    )
    return replace(seen, evidence=replace(seen.evidence, message=message))
