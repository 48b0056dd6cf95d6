"""Measuring candidates on a remote device."""

import contextlib
import dataclasses
from typing import Any

import msgspec
from msgspec.structs import replace
from tvm.s_tir.meta_schedule.runner import RPCConfig

from repro.devices.poison import POISONS
from repro.devices.rpc import probe
from repro.devices.rpc.link import LinkError
from repro.devices.rpc.session import connect, whole_seconds
from repro.devices.rpc.sharing import BYTES_A_SECOND, patience_for
from repro.devices.rpc.tracker import Address
from repro.devices.rules import DEVICE_RULES
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.metaschedule.measuring import Measure, Measured
from repro.model.errors import HarnessError, InputError
from repro.model.settings import Settings
from repro.model.verdict import Evidence, Observation, not_checked


def address_of(rpc: str | None, rpc_key: str | None, rpc_config: Any) -> Address | None:
    """Return the address that the Runner's arguments name, or None to measure on this machine."""
    if rpc_config is not None:
        if rpc or rpc_key:
            raise InputError("give either rpc_config, or rpc and rpc_key")
        config = RPCConfig._normalized(rpc_config)
        host = f"[{config.tracker_host}]" if ":" in config.tracker_host else config.tracker_host
        rpc, rpc_key = f"{host}:{config.tracker_port}", config.tracker_key
    Settings(rpc=rpc, rpc_key=rpc_key)  # which checks them
    return None if rpc is None else Address(rpc, rpc_key)


def _seconds_to_check(request: Measure) -> float:
    """Return the time to allow for making, copying and comparing the buffers, once for each poison."""
    buffers = request.reference.buffers if request.reference else ()
    return 2 * len(POISONS) * sum(buffer.nbytes for buffer in buffers) / BYTES_A_SECOND


class RemoteGpu:
    """A remote device whose server runs each candidate in a new process, and ends it on a timeout."""

    def __init__(self, address: Address, timeout: float) -> None:
        self._address, self._timeout, self._patience = address, timeout, patience_for(timeout)

    def require(self, device_type: str) -> str | None:
        """Raise HarnessError unless the device is usable. Return its architecture, if it is for CUDA.

        A device that has gone would otherwise fail every remaining trial, each after a deadline.
        """
        with contextlib.closing(connect(self._address, self._patience, self._patience)) as session:
            if session.is_legacy:  # this TVM's client would crash it
                raise LinkError(
                    f"{session.link.peer} has a TVM from before 0.21, which cannot load these candidates",
                    "run this machine's release there",
                )
            return probe.start_cuda(session) if device_type == "cuda" else None

    def measure(self, pool: Pool, request: Measure) -> Measured:
        """Measure one candidate. This uses a worker, since TVM's own RPC client has no deadlines."""
        server = self._address.next_server(self._patience)
        seconds = whole_seconds(self._timeout + _seconds_to_check(request))
        request = dataclasses.replace(
            request, server=server, session_seconds=seconds, hang_seconds=self._timeout / 2
        )
        try:
            measured = pool.ask(request, patience_for(seconds), retire_if=lambda reply: not reply.seconds)
        except WorkerLost as lost:
            unanswered = not_checked(f"the RPC server at {self._address} did not measure it: {lost.cause}")
            measured = Measured(msgspec.convert(lost.note, Observation) if lost.note else unanswered)
        except HarnessError as error:
            measured = Measured(not_checked(str(error)))
        seen, rule = measured.seen, DEVICE_RULES.match(measured.seen.evidence.message)
        cannot_load = rule is not None and rule.fault in ("no_binary_for_gpu", "invalid_ptx")
        if measured.seconds or (seen.outcome == "fault" and not cannot_load):
            return measured
        arch = self.require(request.device_type)
        if cannot_load:
            advice = f'The remote device is {arch}: build for it, with Builder(arch="{arch}").'
            seen = replace(seen, evidence=Evidence(f"{seen.evidence.message}\n{advice}"))
        return Measured(seen)
