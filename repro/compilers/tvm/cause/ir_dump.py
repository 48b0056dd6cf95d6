"""The IR before and after the culprit, and what a regression test of that step needs to know."""

from repro.compilers.tvm.cause.snapshots import Snapshot, SnapshotRecorder
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import script_of
from repro.model.cause import IrDump, Probe


def dump_ir(recorder: SnapshotRecorder, culprit: Snapshot, probe: Probe | None) -> IrDump:
    snapshots = recorder.snapshots
    if culprit.kind == "rule":
        return IrDump(_script(snapshots[0]), _script(recorder.scheduling[-1]), probe)
    if culprit not in snapshots:  # it raised, or it is the code generator
        return IrDump(_script(snapshots[-1]), None, probe)
    at = snapshots.index(culprit)
    return IrDump(_script(snapshots[at - 1]) if at else "", _script(culprit), probe)


def probe_of(bad: Snapshot, violation: Violation) -> Probe:
    names = (violation.name, *(str(site.buffer.name) for site in violation.sites))
    sites = tuple(f"{site}{' = ' * site.writes}" for site in violation.sites)
    return Probe(violation.kind, bad.name if bad.kind == "pass" else None, names, sites)


def _script(snapshot: Snapshot) -> str:
    functions = snapshot.kernels.values() or [snapshot.function]
    return "\n\n".join(script_of(function).partition("\n\n")[2].strip() for function in functions)
