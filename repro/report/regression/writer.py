"""Choosing a report's regression test: the first draft that fails for the defect, and passes on a control."""

import contextlib
import dataclasses
import itertools
import re
import signal
import time
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.compilers.tvm.messages.testing import Counterexample, FindCounterexample, RunTest
from repro.devices.cuda.toolchain.headers import toolkit_for_tvm
from repro.isolate.worker import WorkerLost
from repro.model.case import Case
from repro.model.cause import Cause, Traced
from repro.model.checked import Checked
from repro.model.verdict import Symptom
from repro.model.workloads import Graph, SavedFunction, TVMScript
from repro.report.commands import Ran
from repro.report.listing import without_regions
from repro.report.regression import expressions
from repro.report.regression.drafts import Draft, Drafts
from repro.report.regression.facts import Regression, Test
from repro.report.regression.layout import Code, file_for, length_of
from repro.report.regression.subjects import by_default, by_rule, unchecked
from repro.report.sources import snake_case
from repro.report.verifying import read_result, without_warnings

_SHORT, _LONGEST = 60, 100  # lines. A test of the first length ends the search, and none exceeds the second
_CONTROL_SECONDS = 12  # after which no further control of a draft is started
_NAME_LENGTH, _OUTPUT_LINES = 90, 6
_FILLERS = frozenset({"a", "an", "the", "it", "its", "is", "are", "s"})
_LINKS = frozenset({"and", "at", "by", "for", "from", "in", "into", "of", "on", "or", "that", "to", "with"})


def regression_for(
    harness: Harness,
    checked: Checked,
    traced: Traced,
    printed: Case,
    title: str,
    symptoms: Sequence[Symptom],
    nearest: Case | None = None,
) -> Regression:
    """Return the test of a failure, or why it has none, and the analyser's part in it.

    `printed` is the failing case with readable steps, and `nearest` a passing one close to it. Every test
    that this machine can run has failed for the defect. One with a check of its own has also passed on a
    control, since otherwise that check might be what is wrong.
    """
    cause = traced.cause or checked.verdict.cause
    traced = dataclasses.replace(traced, cause=cause)
    if checked.verdict.blame != "compiler" or printed.is_raw or (cause and cause.kind == "toolchain"):
        return Regression(no_test="the fault is not known to be TVM's")
    if printed.target.kind != "cuda" and checked.verdict.stage not in ("schedule", "lower"):
        return Regression(no_test="TVM's wheels can neither compile nor run OpenCL")
    drafts: list[Iterable[Draft]] = []
    if found := _counterexample(harness, checked, traced):
        says = found.gives if found.raises else "AssertionError"
        drafts.append(Draft(code, [control], says) for code, control in expressions.tests_of(found))
        title = f"sym.{found.call}: {title.partition(': ')[2] or title}"
    failures = [(checked, printed)]
    # A rule's error is best shown by the model, which calls that rule in fewer lines than its function.
    rule_raises = (
        cause is not None and cause.kind == "rule" and checked.verdict.stage in ("schedule", "lower")
    )
    function = harness.narrow(checked) if isinstance(printed.workload, Graph) and not rule_raises else None
    if function and not isinstance(function.case.workload, SavedFunction):  # which has no text
        failures.insert(0, (function, without_regions(by_default(function.case))))
    for failing, case in failures:
        subject, why_not = _subject(case, cause)
        found_here: Iterable[Draft] = Drafts(harness, failing, traced, subject, nearest) if subject else ()
        if failing is function:  # on a GPU, the model is the shorter test
            found_here = (draft for draft in found_here if not draft.needs_gpu)
        drafts.append(found_here)
    test = _Trial(harness, title, symptoms).best(itertools.chain.from_iterable(drafts))
    return Regression(test, None if test else why_not, expressions.described(found) if found else None)


def name_for(title: str) -> str:
    """Return a name for the test: the first clause of the report's title."""
    clause = re.sub(r"\b(?:\w+\.)+(?=\w)", "", title.split(", ")[0])  # without packages
    words = re.findall("[a-z0-9]+", snake_case(clause))
    words = ["test", *(word for word in words if word not in _FILLERS)]
    while len("_".join(words)) > _NAME_LENGTH or words[-1] in _LINKS:
        words.pop()
    return "_".join(words if words[1:] else ["test", "regression"])


def failure_of(harness: Harness, text: str, on_gpu: bool = False) -> Ran:
    """Run a test's text in a new process that has imported TVM already."""
    visible = harness.gpu.selector if on_gpu and harness.gpu else ""
    environment = toolkit_for_tvm() | {"CUDA_VISIBLE_DEVICES": visible}
    try:
        error = harness.tvm.workers().ask(
            RunTest(text, on_gpu, environment), harness.settings.timeout, fresh=True
        )
    except WorkerLost as lost:
        status = None if lost.timed_out else 1 if lost.exited else -signal.SIGSEGV
        return Ran(1, lost.note) if lost.note else Ran(status, f"Its process ended with {lost.cause}")
    return Ran(0, "") if error is None else Ran(1, without_warnings(error))


def excerpt(output: str) -> str:
    """Return the first lines of a test's error, as a report keeps them."""
    return "\n".join([line.rstrip()[:200] for line in output.split("\n") if line.strip()][:_OUTPUT_LINES])


def _counterexample(harness: Harness, checked: Checked, traced: Traced) -> Counterexample | None:
    shown, cause = traced.shown, traced.cause
    if not (shown and cause and cause.kind in ("primitive", "pass")):
        return None
    with contextlib.suppress(WorkerLost):
        after = shown.after and unchecked(shown.after)
        request = FindCounterexample(unchecked(shown.before), after, checked.verdict.evidence.message)
        return harness.tvm.workers().ask(request, harness.settings.timeout)
    return None


def _subject(case: Case, cause: Cause | None) -> tuple[Case | None, str]:
    """Return the case from which tests are drafted, if any, and the reason to give if none is kept."""
    if cause and cause.kind == "rule" and not isinstance(case.workload, Graph):
        if ruled := by_rule(case, cause):
            return ruled, "no short test of the rule failed for this defect, and passed on a control"
        return None, "a test would hold the steps that the rule chose, and fail after the rule is fixed"
    if cause is None and case.scheduled_by_tvm and case.steps and len(case.steps) > 1:
        return None, "a test would hold the steps that TVM chose, and fail after TVM chooses better"
    is_in_the_function = cause.kind == "workload" if cause else not case.steps
    if isinstance(case.workload, TVMScript) and case.workload.by_tvm and is_in_the_function:
        return None, "a test would hold a copy of TVM's function, and fail after that function is fixed"
    return case, "no short test failed for this defect, and passed on a control"


class _Trial:
    """Runs the drafts of one defect's test."""

    def __init__(self, harness: Harness, title: str, symptoms: Sequence[Symptom]) -> None:
        self._harness, self._title, self._name, self._symptoms = harness, title, name_for(title), symptoms

    def best(self, drafts: Iterable[Draft]) -> Test | None:
        """Return the first short test that passes on a control, or else the best of the others."""
        kept: list[Test] = []
        for draft in drafts:
            text = self._text(draft.code, draft)
            is_no_better = any(
                each.control and (draft.needs_gpu or length_of(each.text) <= length_of(text)) for each in kept
            )
            if length_of(text) <= _LONGEST and not is_no_better and (test := self._tried(draft, text)):
                if (test.control and length_of(text) <= _SHORT) or not (test.failed or kept):
                    return test
                kept.append(test)
        return min(kept, key=lambda test: (test.control is None, length_of(test.text)), default=None)

    def _tried(self, draft: Draft, text: str) -> Test | None:
        test = Test(text, self._name, draft.needs_gpu, False, "", None)
        if draft.needs_gpu and self._harness.gpu is None:
            return test
        ran = failure_of(self._harness, text, draft.needs_gpu)
        if not (
            draft.says in ran.output if draft.says else read_result(ran, self._symptoms)[0] == "reproduced"
        ):
            return None
        deadline = time.monotonic() + _CONTROL_SECONDS
        in_time = itertools.takewhile(lambda _: time.monotonic() < deadline, draft.controls)
        passes = (words for words, code in in_time if self._passes(code, draft))
        control = next(passes, None)
        if control is None and (draft.says or draft.needs_gpu):
            return None
        return replace(test, failed=True, output=excerpt(ran.output), control=control)

    def _passes(self, code: Code, draft: Draft) -> bool:
        return failure_of(self._harness, self._text(code, draft), draft.needs_gpu).status == 0

    def _text(self, code: Code, draft: Draft) -> str:
        return file_for(code, self._name, self._title, draft.needs_gpu)
