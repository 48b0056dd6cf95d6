"""Reading a CASE argument: a `*.repro.json` file, or a script that leaves a Schedule in `sch`."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from repro.check.execution import Execution
from repro.check.harness import Harness
from repro.check.judge import judge
from repro.devices.losses import observe_loss
from repro.diagnose.table import match
from repro.isolate.worker import WorkerLost
from repro.model import limits
from repro.model.case import Case
from repro.model.casefile import read_record
from repro.model.cell import FORK, Cell
from repro.model.errors import InputError
from repro.model.messages.lowering import Captured, CaptureScript
from repro.model.record import Record
from repro.model.text import read_text, without_fence
from repro.model.verdict import Evidence, Observation, Verdict


class ScriptFault(InputError):
    """A script met a fault outside any primitive, so there is a verdict but no case."""

    def __init__(self, path: Path, verdict: Verdict) -> None:
        super().__init__(f"{path}: the script fails before it has a schedule ({verdict.signature})")
        self.verdict = verdict


def load(path: Path, harness: Harness, cell: Cell | None = None) -> Record:
    """`cell` becomes the case's selected cell, and is where a script's builder runs if the machine can."""
    record = _run_script(path, harness, cell or FORK) if path.suffix == ".py" else read_record(path)
    return record if cell is None else replace(record, case=replace(record.case, cell=str(cell)))


def _run_script(path: Path, harness: Harness, cell: Cell) -> Record:
    source = without_fence(read_text(path, limits.TVMSCRIPT_BYTES))
    if cell.parent == "cuda" and harness.gpu is None:
        cell = FORK  # the kernel's run in that cell will say that it was not checked
    try:
        request = CaptureScript(str(path), source)
        captured = harness.workers.builder(cell).ask(request, harness.settings.timeout, fresh=True)
    except WorkerLost as lost:
        if lost.exited:
            raise InputError(f"{path}: the script ended its process with {lost.cause}") from None
        if lost.note is None:
            raise _fault(path, observe_loss(lost), cell, harness) from None
        captured = msgspec.convert(lost.note, Captured)  # the case up to the primitive that crashed
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if captured.error is not None:
        where = f"{path}, line {captured.line}" if captured.line else str(path)
        rule = match(captured.error)
        if rule is not None and rule.fault == "init_after_fork":
            evidence = Evidence(captured.error, notes=(f"raised in the builder, at {where}",))
            raise _fault(path, Observation("fault", "schedule", rule.name, evidence), cell, harness)
        raise InputError(f"{where}: {captured.error[:1000]}")
    try:
        data = {
            "workload": {"operator": "tvmscript", "source": captured.source},
            "steps": captured.steps,
        }
        return Record(msgspec.convert(data, Case), provenance={"script": path.name})
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}") from None


def _fault(path: Path, seen: Observation, cell: Cell, harness: Harness) -> ScriptFault:
    verdict = judge(None, Execution(seen, {cell: [seen]}))
    verdict = replace(verdict, executor=harness.executor, ran_on=harness.workers.tvm_versions)
    return ScriptFault(path, verdict)
