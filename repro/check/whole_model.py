"""The verdict on a whole model, against the framework that it came from."""

import contextlib
import copy
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from repro.check.check_module import Surveyed
from repro.check.harness import Harness
from repro.check.loading import Loaded, verdict_without_a_case
from repro.compilers.tvm.messages.graph import (
    Agreement,
    Blamed,
    CompareModel,
    ExplainModel,
    HasCuda,
    WholeModel,
)
from repro.devices.lost_workers import observe_loss
from repro.isolate.messages import Reply, Request
from repro.isolate.worker import WorkerLost
from repro.model.architectures import DEFAULT_ARCH
from repro.model.case import Case, Target
from repro.model.checked import Row
from repro.model.verdict import Evidence, ExecutorName, Observation, Verdict

NAME = "whole model"
_SLOW = 4  # times a hang's deadline: a model is many kernels
_ADVICE = {
    "importer": "Write that operator in another way, or export in the other format, and report it to TVM.",
    "pass": "Build without that pass, or write that operator in another way, and report it to TVM.",
}


class Comparison:
    """Compares a model with its framework, built for the GPU if TVM has one here, or else through LLVM.

    `case` is that of any of its functions, and gives the target. Rounding is never a fault: outputs that
    differ are one only where a kernel, an operator or a pass is shown to be wrong, or numbers turn to NaN.
    """

    def __init__(self, harness: Harness, model: WholeModel, case: Case | None, is_fused: bool = True) -> None:
        self._harness, self._model = harness, model
        target = harness.retargeted(case).target if case and case.target.kind == "cuda" else Target()
        self._target = target.tvm_attributes((case and harness.arch_for(case)) or DEFAULT_ARCH)
        self._context, self._is_fused = target.pass_context(), is_fused
        self._is_on_gpu = (
            model.is_as_imported
            and not (model.blamed and model.blamed.cause)
            and harness.runs_on_hardware
            and harness.target == "cuda"
            and not harness.settings.rpc
            and harness.fleet.fact(harness.tvm.workers(), HasCuda())
        )

    def through_llvm(self) -> Self:
        """Return the same comparison on the host, in which no GPU kernel has a part."""
        other = copy.copy(self)
        other._is_on_gpu = False
        return other

    def row(self, kernels_fail: Callable[[], bool], script: Path | None = None) -> Row:
        """Run the comparison. A `script` from `repro fix` stands in for the model.

        `kernels_fail` says whether any of the model's functions fails, and may wait for their verdicts.
        """
        verdict = self._verdict(kernels_fail, script)
        if self._is_on_gpu and verdict.outcome == "fault" and kernels_fail():
            # A failing kernel must not hide a mistake in the graph.
            graph = self.through_llvm().row(kernels_fail)
            if graph.verdict.cause:
                return graph
        executor: ExecutorName = "gpu" if self._is_on_gpu else "cpu"
        return Row(NAME, replace(verdict, executor=executor, reference="framework", cells=()), function=NAME)

    def _verdict(self, kernels_fail: Callable[[], bool], script: Path | None) -> Verdict:
        model, is_on_gpu = self._model, self._is_on_gpu
        if model.why_not:
            return _unchecked(model.why_not)
        built, target = (str(script) if script else None, self._target) if is_on_gpu else (None, None)
        request = CompareModel(model.folder, built, target, self._context, self._is_fused)
        try:
            seen = model.seen if model.seen and not is_on_gpu else self._ask(request)
        except WorkerLost as lost:
            if lost.timed_out or not is_on_gpu:
                return _unchecked(f"its build or its run ended with {lost.cause}")
            return self._fault(observe_loss(lost), kernels_fail())
        if seen.error is None:
            return self._agreeing(seen)
        if seen.stage != "compare":
            if not is_on_gpu:
                return _unchecked(f"it does not build and run through LLVM: {_first_line(seen.error)}")
            return self._fault(
                Observation("fault", seen.stage, evidence=Evidence(seen.error)), kernels_fail()
            )
        if is_on_gpu and kernels_fail():
            return self._wrong(seen, f"against {model.framework}, {seen.error}", has_failing_kernel=True)
        return self._differing(seen, self._explained(seen.sample, operators_only=False))

    def _agreeing(self, seen: Agreement) -> Verdict:
        model = self._model
        way = "on the GPU" if self._is_on_gpu else "through LLVM, with no GPU kernel"
        said = f"within {seen.distance:.2g} of {model.framework}, on values up to {seen.scale:.2g}, {way}"
        gaps = [] if model.is_as_imported else ["what the script does to the graph after importing it"]
        if seen.is_loose or not model.is_conclusive:
            blamed = self._explained(0, operators_only=True)
            if blamed.cause:
                return self._caused(
                    seen, f"its outputs agree with {model.framework}, but hide a mistake", blamed
                )
            closer = (
                f"could not be compared one by one: {blamed.error}" if blamed.error else "agree one by one"
            )
            why = "are random or rest on rounding" if seen.is_loose else "hardly follow its inputs"
            gaps.append(f"its outputs {why}, so they say little; its operators {closer}")
            if seen.is_loose and blamed.error:
                return _unchecked(gaps[-1])
        return Verdict("pass", evidence=Evidence(said), inputs=tuple(seen.inputs), unexercised=tuple(gaps))

    def _differing(self, seen: Agreement, blamed: Blamed) -> Verdict:
        if blamed.cause:
            return self._caused(seen, f"against {self._model.framework}, {seen.error}", blamed)
        if self._is_on_gpu and seen.is_lost and not blamed.error:
            return self._wrong(
                seen, f"against {self._model.framework}, {seen.error}", has_failing_kernel=False
            )
        if blamed.is_rounding:
            said = Evidence(f"each operator agrees with {self._model.framework}")
            gap = f"its outputs, since the model amplifies rounding: {seen.error}"
            return Verdict("pass", evidence=said, inputs=tuple(seen.inputs), unexercised=(gap,))
        why = "no operator or Relax pass is wrong by itself"
        if blamed.error:
            why = f"the search for a wrong operator failed with {blamed.error}"
        return replace(
            _unchecked(f"against {self._model.framework}, {seen.error}; but {why}"), stage="compare"
        )

    def _caused(self, seen: Agreement, message: str, blamed: Blamed) -> Verdict:
        assert blamed.cause is not None
        verdict = self._wrong(seen, message, has_failing_kernel=False)
        return replace(
            verdict, blame="compiler", cause=blamed.cause, no_cause=None, advice=_ADVICE[blamed.cause.kind]
        )

    def _wrong(self, seen: Agreement, message: str, has_failing_kernel: bool) -> Verdict:
        verdict = self._fault(
            Observation("fault", "compare", "wrong-values", Evidence(message)), has_failing_kernel
        )
        return replace(verdict, inputs=tuple(seen.inputs[:1]))

    def _fault(self, seen: Observation, has_failing_kernel: bool) -> Verdict:
        verdict = verdict_without_a_case(seen, self._harness)
        if verdict.blame == "environment":
            return _unchecked(f"TVM cannot build or run it here: {_first_line(seen.evidence.message)}")
        why = "a function of the model fails" if has_failing_kernel else "each function passes by itself"
        return replace(verdict, blame="unknown", no_cause=why, advice=None)

    def _explained(self, sample: int, operators_only: bool) -> Blamed:
        model = self._model
        try:
            return model.blamed or self._ask(ExplainModel(model.folder, model.source, sample, operators_only))
        except WorkerLost as lost:
            return Blamed(error=lost.cause)

    def _ask(self, request: Request[Reply]) -> Reply:
        return self._harness.tvm.workers().ask(
            request, _SLOW * self._harness.settings.hang_seconds, fresh=True
        )


@contextlib.contextmanager
def comparing(
    harness: Harness, loaded: Loaded
) -> Iterator[Callable[[Sequence[Surveyed]], dict[str, Verdict]]]:
    """Compare the whole model, if there is one, while the caller checks its functions.

    It yields a function that takes their results, and returns the model's verdict by the name of its row.
    """
    if loaded.whole is None:
        yield lambda found: {}
        return
    model, kernels_fail, thread = loaded.whole, Future[bool](), ThreadPoolExecutor(1)
    case = loaded.subjects[0].record.case if loaded.subjects else None
    row = thread.submit(lambda: Comparison(harness, model, case).row(kernels_fail.result))

    def finish(found: Sequence[Surveyed]) -> dict[str, Verdict]:
        kernels_fail.set_result(
            bool(loaded.failures) or any(each.row.verdict.outcome == "fault" for each in found)
        )
        return {NAME: row.result().verdict}

    try:
        yield finish
    finally:
        kernels_fail.cancel()
        thread.shutdown(wait=False)


def _unchecked(reason: str) -> Verdict:
    return Verdict("not_checked", reason=reason)


def _first_line(message: str) -> str:
    return message.partition("\n")[0][:300]
