"""The message that asks whether a kernel that TVM ships is wrong as it is written."""

from dataclasses import dataclass

from repro.compilers.tvm.messages.lowering import Plain
from repro.isolate.messages import Request
from repro.model.cause import Cause


@dataclass(frozen=True)
class FindOwnFault(Request[Cause | None]):
    """Run a shipped kernel's function on the host. `compiler` is a C++ compiler's command."""

    handler = "repro.compilers.tvm.reference.shipped:own_fault"

    workload: Plain
    parameters: list[Plain]  # these two of the Kernel that failed
    seed: int
    compiler: list[str]
