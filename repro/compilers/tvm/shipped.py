"""The harness's side of a kernel that TVM ships: asking for the faults that are its own."""

import msgspec

from repro.compilers.tvm.messages.shipped import FindOwnFault
from repro.devices.cpu.compiler import compiler_command
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.model.cause import Cause, Damage
from repro.model.checked import Checked
from repro.model.settings import Settings
from repro.model.verdict import is_run_time
from repro.model.workloads.shipped import Shipped


def own_fault(workers: Pool, settings: Settings, failing: Checked) -> Cause | None:
    """Return the cause if the case is a shipped kernel that is wrong before any step has touched it."""
    workload, verdict, kernel = failing.case.workload, failing.verdict, failing.kernel
    if not isinstance(workload, Shipped):
        return None
    if not failing.case.steps and (
        rule := next((it for it in verdict.broken_rules if not it.undecided), None)
    ):
        return Cause("workload", "workload", str(Damage("unsound-schedule", workload.place)), str(rule))
    has_run = is_run_time(verdict.symptom) and verdict.fault != "misaligned_address"
    if not (kernel and has_run and (compiler := compiler_command())):
        return None
    parameters = msgspec.to_builtins([buffer for buffer in kernel.buffers if buffer.role != "workspace"])
    request = FindOwnFault(workload.plain(), parameters, kernel.seed, compiler)
    try:
        # Each function becomes a library that its worker would never unload.
        return workers.ask(request, settings.hang_seconds, fresh=True)
    except WorkerLost:
        return None
