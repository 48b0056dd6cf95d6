"""The program on both sides of the guilty step, and what a test of that step needs to know."""

from collections.abc import Mapping
from typing import Any

import tvm
from tvm import s_tir, tirx

from repro.compilers.tvm.cause.snapshots import BARRIER_INSERTION_PASS, Snapshot, SnapshotRecorder
from repro.compilers.tvm.cause.verifier import Examiner
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import Node, kind, script_of, walk
from repro.compilers.tvm.lowering.expand import is_same
from repro.model.cause import IrDump, Probe

# A list of arguments for each time in a row that the pipeline runs the pass.
_ARGUMENTS: dict[str, list[list[object]]] = {
    BARRIER_INSERTION_PASS: [["shared"], ["shared.dyn"]],
    "tirx.NarrowDataType": [[32]],
}


def show(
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
    alone = _alone(culprit.name, before, after, context) if culprit.kind == "pass" else ()
    return IrDump(_script(before), _script(after) if after else None, alone, probe)


def probe_of(recorder: SnapshotRecorder, harmed: Snapshot, damage: Violation, examiner: Examiner) -> Probe:
    statements = [statement for statement, _ in walk(harmed.function.body)]
    attributes = {str(each.attr_key) for each in statements if kind(each) == "AttrStmt"}
    attributes |= {"match_buffer" for each in statements if kind(each) == "SBlock" and each.match_buffers}
    uses = tuple(sorted(examiner.program(harmed).calls | attributes | set(map(kind, statements))))
    after = harmed.name if harmed.kind == "pass" else None
    steps = (recorder.scheduling[-1] if after else harmed).step or 0
    names = (damage.name, *(str(site.buffer.name) for site in damage.sites))
    return Probe(damage.harm, after, steps, harmed.threads.name, uses, names, examiner.outputs)


def _script(snapshot: Snapshot) -> str:
    functions = snapshot.kernels.values() or [snapshot.function]
    return "\n\n".join(script_of(function).partition("\n\n")[2].strip() for function in functions)


def _alone(
    name: str, before: Snapshot, after: Snapshot | None, context: Mapping[str, Any]
) -> tuple[str, ...]:
    """None unless printing and parsing keep the program, and the pass by itself then does what it did."""
    package, _, short = name.partition(".")
    factory = getattr({"s_tir": s_tir, "tirx": tirx}.get(package, tvm).transform, short, None)
    rows = _ARGUMENTS.get(name, [[]])
    if before.kernels or factory is None:
        return ()
    try:
        module = _module(tvm.script.from_source(_script(before), {"T": tvm.script.tirx}))
        passes = [factory(*row) for row in rows]
    except Exception:
        return ()
    if not is_same(module, _module(before.function)):
        return ()
    calls = tuple(
        f"{package}.transform.{short}({', '.join(map(repr, row))})".replace("'", '"') for row in rows
    )
    try:
        with tvm.transform.PassContext(**context):
            module = tvm.transform.Sequential(passes)(module)
    except Exception:
        return calls if after is None else ()
    return calls if after is not None and is_same(module, _module(after.function)) else ()


def _module(function: Node) -> Node:
    return tvm.IRModule({"main": function})
