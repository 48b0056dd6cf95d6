"""The messages that ask for a TIR function's inputs and reference."""

from dataclasses import dataclass

from repro.compilers.tvm.messages.lowering import Plain
from repro.isolate.messages import Request
from repro.model.reference import HostReference


@dataclass(frozen=True)
class RunUnscheduled(Request[HostReference]):
    """Choose inputs for a function, and run it on the host. `compiler` is a C++ compiler's command."""

    handler = "repro.compilers.tvm.reference.service:reference_for"

    workload: Plain
    seed: int
    compiler: list[str]
