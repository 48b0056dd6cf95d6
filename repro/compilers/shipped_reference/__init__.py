"""Inputs for the kernels that TVM ships, as its KV cache would make them, and what each should compute.

The meanings are written in NumPy from the published definitions. They share no code with TVM, so they also
show a kernel that is wrong as written, which a run of the same function on the host cannot.
"""

from dataclasses import dataclass

from msgspec.structs import replace

from repro.compilers.shipped_reference import attention, cache, rotation, sampling
from repro.compilers.shipped_reference.call import Call
from repro.devices.messages import ModelRequest
from repro.model.arrays import pack
from repro.model.kernel import Buffer, InputSet, Kernel, Values
from repro.model.workloads.shipped import Shipped

_MEANINGS = attention.MEANINGS | cache.MEANINGS | rotation.MEANINGS | sampling.MEANINGS


def input_sets(kernel: Kernel, workload: Shipped) -> tuple[InputSet, ...]:
    """Return one set, with valid tables, fractions in every other input, and each output's reference."""
    call = Call(kernel, workload)
    _MEANINGS[workload.kernel](call)
    parameters = (buffer for buffer in kernel.buffers if buffer.role != "workspace")
    return (InputSet("fractions", tuple(_filled(buffer, call) for buffer in parameters)),)


@dataclass(frozen=True)
class ShippedReference(ModelRequest[tuple[InputSet, ...]]):
    """Ask for the `input_sets` of a shipped kernel."""

    handler = "repro.compilers.shipped_reference:shipped_reference"

    kernel: Kernel
    workload: Shipped


def shipped_reference(request: ShippedReference) -> tuple[InputSet, ...]:
    return input_sets(request.kernel, request.workload)


def _filled(buffer: Buffer, call: Call) -> Buffer:
    name, dtype = buffer.name, buffer.dtype
    if name in call.given:
        buffer = replace(buffer, values=Values(0, 0, data=pack(call.given[name].astype(dtype))))
    elif name in call.drawn:
        buffer = replace(buffer, values=call.drawn[name])
    if buffer.role != "output":
        return buffer
    expected, slack = call.expected[name]
    return replace(
        buffer,
        expected=pack(expected.astype(dtype)),
        slack=None if slack is None else pack(slack.astype("float32")),
        in_place=name in call.drawn,
    )
