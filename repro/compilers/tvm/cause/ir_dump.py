"""The IR before and after the culprit, and what a regression test of that step needs to know."""

import json
from collections.abc import Mapping
from typing import Any

import tvm
from tvm import s_tir, tirx

from repro.compilers.tvm.cause.snapshots import BARRIER_INSERTION_PASS, Snapshot, SnapshotRecorder
from repro.compilers.tvm.cause.verifier import Verifier
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import kind, script_of, walk
from repro.compilers.tvm.lowering.expand import is_same
from repro.model.cause import IrDump, Probe

# The arguments of a pass, with one list for each consecutive run in the pipeline.
_ARGUMENTS: dict[str, list[list[object]]] = {
    BARRIER_INSERTION_PASS: [["shared"], ["shared.dyn"]],
    "tirx.NarrowDataType": [[32]],
}


def dump_ir(
    recorder: SnapshotRecorder, culprit: Snapshot, probe: Probe | None, context: Mapping[str, Any]
) -> IrDump:
    snapshots = recorder.snapshots
    if culprit.kind == "rule":
        return IrDump(_script(snapshots[0]), _script(recorder.scheduling[-1]), probe=probe)
    if culprit not in snapshots:  # it raised, or it is the code generator
        before, after = snapshots[-1], None
    elif culprit is snapshots[0]:
        return IrDump("", _script(culprit), probe=probe)
    else:
        before, after = snapshots[snapshots.index(culprit) - 1], culprit
    alone = _standalone_calls(culprit.name, before, after, context) if culprit.kind == "pass" else ()
    return IrDump(_script(before), _script(after) if after else None, alone, probe)


def probe_of(recorder: SnapshotRecorder, bad: Snapshot, violation: Violation, verifier: Verifier) -> Probe:
    statements = [statement for statement, _ in walk(bad.function.body)]
    attributes = {str(each.attr_key) for each in statements if kind(each) == "AttrStmt"}
    attributes |= {"match_buffer" for each in statements if kind(each) == "SBlock" and each.match_buffers}
    uses = tuple(sorted(verifier.program(bad).calls | attributes | set(map(kind, statements))))
    after = bad.name if bad.kind == "pass" else None
    steps = (recorder.scheduling[-1] if after else bad).step or 0
    names = (violation.name, *(str(site.buffer.name) for site in violation.sites))
    sites = tuple(f"{site}{' = ' * site.writes}" for site in violation.sites)
    return Probe(violation.kind, after, steps, bad.threads.name, uses, names, verifier.outputs, sites)


def _script(snapshot: Snapshot) -> str:
    functions = snapshot.kernels.values() or [snapshot.function]
    return "\n\n".join(script_of(function).partition("\n\n")[2].strip() for function in functions)


def _standalone_calls(
    name: str, before: Snapshot, after: Snapshot | None, context: Mapping[str, Any]
) -> tuple[str, ...]:
    """Return the calls that run the pass by itself, if they do the same to the printed and parsed input."""
    package, _, short = name.partition(".")
    factory = getattr({"s_tir": s_tir, "tirx": tirx}.get(package, tvm).transform, short, None)
    rows = _ARGUMENTS.get(name, [[]])
    if before.kernels or factory is None:
        return ()
    try:
        parsed = tvm.script.from_source(_script(before), {"T": tvm.script.tirx})
        module = tvm.IRModule({"main": parsed})
        passes = [factory(*row) for row in rows]
    except Exception:
        return ()
    if not is_same(parsed, before.function):
        return ()
    calls = tuple(f"{package}.transform.{short}({', '.join(map(json.dumps, row))})" for row in rows)
    try:
        with tvm.transform.PassContext(**context):
            module = tvm.transform.Sequential(passes)(module)
    except Exception:
        return calls if after is None else ()
    return calls if after is not None and is_same(module["main"], after.function) else ()
