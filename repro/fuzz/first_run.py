"""One drawn case through warm workers, and the events that account for it."""

import itertools
import secrets
from collections import Counter
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from generators.drawing import Drawn
from repro.check.harness import Harness
from repro.check.matrix import timed
from repro.check.recovery import twice
from repro.compilers.diagnosis import rule_named
from repro.fuzz.events import AnyEvent, Attributed, Failed, Mistake, PassedOver, Ran
from repro.fuzz.investigation import Failure
from repro.fuzz.known import Known
from repro.model.case import Case
from repro.model.cell import FORK_AFTER_CUDA
from repro.model.checked import Checked
from repro.model.errors import CaseError
from repro.model.features import feature
from repro.model.step import transformations
from repro.model.verdict import Verdict
from repro.store.dedup import defect_of

AUDIT_ONE_IN = 10  # cases also run on the second device, for the faults that hardware cannot show
_REASON_LENGTH = 200


class Sweeper:
    """Emits one `Ran` for every case that it is given, whatever the case does. Any thread may call it."""

    def __init__(self, harness: Harness, known: Known, seed: int, emit: Callable[[AnyEvent], None]) -> None:
        self._harness, self._known, self._seed, self._emit = harness, known, seed, emit
        self._mistakes: set[str] = set()
        self._hits: Counter[tuple[str | None, str]] = Counter()
        self._numbers = itertools.count()
        self._owes_fork_check = harness.device.offers(FORK_AFTER_CUDA)

    def sweep(self, drawn: Drawn) -> list[Failure]:
        """The failures that need investigation. They are in the journal by then."""
        audit = next(self._numbers) % AUDIT_ONE_IN == 0
        try:
            checked, failures = twice(lambda: self._check(drawn, audit))
        except CaseError as error:
            self._pass_over(drawn.draw.case, error)
            self._emit(Ran(drawn.family.name, "not_checked", reason=_last_line(str(error))))
            return []
        self._emit(self._ran(drawn, checked))
        if checked.verdict.outcome == "pass" and self._owes_fork_check:
            self._owes_fork_check = False  # that cell fails for every kernel, so one case speaks for all
            forked = replace(checked.case, cell=str(FORK_AFTER_CUDA))
            try:
                failures += twice(lambda: self._noted(self._harness.check(forked), None))
            except CaseError as error:
                self._pass_over(forked, error)
        return failures

    def _check(self, drawn: Drawn, audit: bool) -> tuple[Checked, list[Failure]]:
        case = drawn.draw.case
        checked = self._harness.check(case, spare_gpu=self._known.may_trap(case), audit=audit)
        with timed(checked.seconds, "cause"):
            checked = self._harness.with_cause(checked)
        return checked, self._noted(checked, drawn)

    def _noted(self, checked: Checked, drawn: Drawn | None) -> list[Failure]:
        symptom = checked.verdict.symptom
        if symptom is None:
            return []
        if drawn is not None and _is_mistake(checked.verdict, drawn):
            signature = str(checked.verdict.signature)
            self._emit(
                Mistake(
                    signature, checked.verdict.cause, None if signature in self._mistakes else checked.case
                )
            )
            self._mistakes.add(signature)
            return []
        if attributed := self._known.attribute(checked):
            self._emit(self._with_origin(attributed, drawn, checked.case) if drawn else attributed)
            return []
        provenance: dict[str, object] = {"seed": self._seed}
        if drawn is not None:
            provenance |= {
                "family": drawn.family.name,
                "batch_seed": drawn.batch_seed,
                "knobs": drawn.draw.knobs,
            }
            if drawn.draw.wrong_on_purpose:
                provenance["wrong_on_purpose"] = drawn.draw.wrong_on_purpose
        failure = Failure(
            Failed(secrets.token_hex(6), checked.case, symptom, provenance, defect_of(checked.verdict)),
            checked,
            drawn,
        )
        self._emit(failure.event)
        return [failure]

    def _with_origin(self, hit: Attributed, drawn: Drawn, case: Case) -> Attributed:
        """The 1st, 2nd, 4th and so on have their case, so that a surge has an example and the journal few."""
        key = hit.title, drawn.family.name
        self._hits[key] += 1
        example = case if self._hits[key].bit_count() == 1 else None
        return replace(hit, family=drawn.family.name, batch_seed=drawn.batch_seed, case=example)

    def _pass_over(self, case: Case | None, error: CaseError) -> None:
        try:
            case = msgspec.json.decode(msgspec.json.encode(case), type=Case)
        except (TypeError, msgspec.MsgspecError):  # it would make the journal unreadable
            case = None
        self._emit(PassedOver(secrets.token_hex(6), case, str(error)))

    def _ran(self, drawn: Drawn, checked: Checked) -> Ran:
        verdict = checked.verdict
        checks = () if checked.repeated else verdict.checks
        ran = bool(checks) and verdict.outcome != "not_checked"
        return Ran(
            drawn.family.name,
            verdict.outcome,
            tuple(sorted({feature(step) for step in transformations(checked.case.steps)})),
            wrong_on_purpose=drawn.draw.wrong_on_purpose is not None,
            executed=ran and self._harness.executor in checks,
            spared=ran and self._harness.executor not in checks,
            repeated=checked.repeated,
            reason=verdict.reason and verdict.reason[:_REASON_LENGTH],
            seconds={stage: round(seconds, 4) for stage, seconds in checked.seconds.items()},
            checks=checks,
            unanswered={}
            if checked.repeated
            else {tool: _last_line(why) for tool, why in verdict.unanswered.items()},
            retried=checked.retried and _last_line(checked.retried),
        )


def _is_mistake(verdict: Verdict, drawn: Drawn) -> bool:
    """A limit that was passed, or a form that TVM refuses; and in our own families any accident.

    An unsound or unbound schedule is what the author of another family wants to hear of.
    """
    # NVRTC is slow on a few valid kernels, and the machine's load decides whether it passes the deadline.
    if (verdict.fault, verdict.stage) == ("timeout", "compile") and drawn.family.is_built_in:
        return True
    if verdict.blame != "schedule" or verdict.symptom is None:
        return False
    if verdict.fault == "missing_thread_binding" or verdict.stage == "load":
        return drawn.family.is_built_in and not drawn.draw.wrong_on_purpose
    return (
        drawn.family.is_built_in
        or rule_named(verdict.symptom.rule, verdict.symptom.fault).blame == "schedule"
    )


def _last_line(text: str) -> str:
    """That of a traceback is its error."""
    return text.rpartition("\n")[2][:_REASON_LENGTH]
