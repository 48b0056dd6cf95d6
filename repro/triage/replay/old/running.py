"""From a record, through the old TVM, to a raw Kernel with its right answer, and to its verdict."""

import dataclasses
import re
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from repro.check.execution import Execution
from repro.check.harness import Harness
from repro.check.judge import judge
from repro.compilers.tvm.old_tvm import OldLowering, OldTvm, Size
from repro.devices.lost_workers import observe_loss
from repro.isolate.worker import WorkerLost
from repro.model import limits
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import InputError
from repro.model.kernel import Kernel
from repro.model.verdict import Evidence, Observation, Verdict
from repro.model.workloads import TVMScript
from repro.triage.replay.old.records import OldRecord

_UNALIGNED_SHARED = re.compile(r"^(\s*__shared__) (?!__align__|alignas)", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    """One record's verdict. `checked` is None where the old TVM gave no kernel."""

    record: OldRecord
    size: Size
    lowering: OldLowering
    verdict: Verdict
    checked: Checked | None = None
    why_unanswered: str | None = None  # why the kernel has no right answer


class RecordRunner:
    """Any thread may call it. InputError says why a record cannot be run."""

    def __init__(self, tvm: OldTvm, harness: Harness) -> None:
        self._tvm, self._harness = tvm, harness

    def check(self, record: OldRecord, size: Size) -> Run:
        """In a warm worker, for speed."""
        try:
            lowering = self._tvm.lower(record.tool, record.content, size, record.logged)
        except WorkerLost as lost:
            stopped = observe_loss(dataclasses.replace(lost, stage="lower"))
            return Run(record, size, OldLowering(), judge(None, Execution(stopped)))
        if lowering.kernel is None:
            stopped = Observation("fault", lowering.stage, evidence=Evidence(lowering.error))
            return Run(record, size, lowering, judge(None, Execution(stopped)))
        kernel, why_unanswered = self._with_answer(lowering)
        checked = self._harness.check(Case(kernel=kernel), cells=[FORK])
        return Run(record, size, lowering, checked.verdict, checked, why_unanswered)

    def confirmed(self, run: Run) -> Run:
        """The same kernel in a new process."""
        if run.checked is None or run.verdict.fault == "timeout":
            return run
        checked = self._harness.confirm(run.checked.case, cells=[FORK], explain=False)
        return dataclasses.replace(run, verdict=checked.verdict, checked=checked)

    def is_mended_by_alignment(self, run: Run) -> bool:
        """Whether its misaligned address is gone with the shared arrays aligned, as TVM declares them now."""
        kernel = run.checked.kernel if run.checked else None
        if kernel is None or run.verdict.fault != "misaligned_address":
            return False
        aligned = replace(kernel, source=_UNALIGNED_SHARED.sub(r"\1 __align__(16) ", kernel.source))
        return self._harness.check(Case(kernel=aligned), cells=[FORK]).verdict.outcome == "pass"

    def _with_answer(self, lowering: OldLowering) -> tuple[Kernel, str | None]:
        """The kernel, and why it has no right answer if so."""
        try:
            kernel = msgspec.convert(lowering.kernel, Kernel)
        except msgspec.ValidationError as error:
            raise InputError(f"its kernel is beyond what a case can hold: {error}") from None
        if lowering.function is None:
            return kernel, lowering.no_function
        # The function's parameters have made-up names, which the launches do not know.
        numbered = tuple(replace(buffer, name=f"b{at}") for at, buffer in enumerate(kernel.buffers))
        try:
            function = TVMScript(lowering.function)
            referenced = self._harness.tvm.with_reference(Kernel("", numbered, ()), function)
        except InputError as error:
            return kernel, str(error).splitlines()[0]
        assert referenced.on_host is not None
        packed = sum(len(each.expected or "") + len(each.slack or "") for each in referenced.kernel.outputs)
        if packed + 2 * len(kernel.source) > limits.CASE_FILE_BYTES - limits.MIB:
            return kernel, "its output is larger than a case file holds"
        named = zip(referenced.kernel.buffers, kernel.buffers, strict=True)
        buffers = tuple(replace(answered, name=own.name) for answered, own in named)
        return replace(
            kernel, buffers=buffers, tolerance=referenced.kernel.tolerance
        ), referenced.on_host.why_none or None
