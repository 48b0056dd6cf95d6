"""The campaign's loop: threads that each sweep a case or investigate a failure, until the plan is done."""

import contextlib
import math
import queue
import secrets
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from hypothesis import configuration
from msgspec.structs import replace

from generators.families import load_families
from repro.campaign.drawing import Drawn, draw_forever
from repro.campaign.events import AnyEvent, Attributed, Failed, Joined, Plan, Ran
from repro.campaign.investigation import Failure, Investigator
from repro.campaign.known import Known, needs_reduction_to_sign
from repro.check.harness import Harness
from repro.diagnose.signature import feature
from repro.model.cell import FORK_AFTER_CUDA
from repro.model.checked import Checked
from repro.model.record import Record
from repro.model.step import transformations
from repro.model.verdict import Symptom

_BACKLOG_PER_JOB = 8  # past this every thread investigates, so that waiting failures cannot pile up
_LAST_SHRINK_SECONDS = 10  # for a symptom first met as time runs out


class Campaign:
    """`stream` tells apart the processes that share a seed. `emit` is called from several threads."""

    def __init__(
        self,
        harness: Harness,
        plan: Plan,
        records: Iterable[Record],
        emit: Callable[[AnyEvent], object],
        stream: str = "",
    ) -> None:
        self._deadline = time.monotonic() + (math.inf if plan.seconds is None else plan.seconds)
        self._harness, self._plan, self._emit, self._stream = harness, plan, emit, stream
        harness.workers.start_tvm()
        self._families = load_families(plan.families)
        harness.require_executor()
        self.known = Known(records, harness.tvm_release)
        self._investigator = Investigator(harness, self.known)
        self._jobs = harness.settings.jobs
        self._drawn: queue.Queue[Drawn | None] = queue.Queue(maxsize=2 * self._jobs + 32)
        self._changed = threading.Condition()
        self._waiting: list[Failure] = []
        self._investigating: Counter[Symptom] = Counter()
        self._sweeping = 0
        self._all_drawn = False
        self._owes_fork_check = harness.device.offers(FORK_AFTER_CUDA)
        self._errors: list[BaseException] = []

    def run(self, left_open: Iterable[Failed] = ()) -> None:
        """`left_open` are failures from an earlier part of the campaign. It raises what any thread raised."""
        self._emit(Joined(self._harness.tvm_release, self._harness.describe()))
        self._waiting = [Failure(event) for event in left_open]
        # A case that waits for the GPU uses no core.
        lanes = self._jobs * (2 if self._harness.device.traits.is_hardware else 1)
        tasks = [self._draw, *[self._work] * lanes]
        threads = [threading.Thread(target=self._guarded, args=(task,), daemon=True) for task in tasks]
        with self._hypothesis_home(), _quick_thread_switches():
            for thread in threads:
                thread.start()
            try:
                while not self._errors and any(thread.is_alive() for thread in threads[1:]):
                    next((thread for thread in threads[1:] if thread.is_alive()), threads[1]).join(0.2)
            finally:
                self._errors.append(_Over())
        if not isinstance(self._errors[0], _Over):
            raise self._errors[0]

    @contextlib.contextmanager
    def _hypothesis_home(self) -> Iterator[None]:
        """Hypothesis caches files in the current folder unless it is given another."""
        configuration.set_hypothesis_home_dir(self._harness.workers.scratch.path / "hypothesis")
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(None)

    def _guarded(self, task: Callable[[], None]) -> None:
        try:
            task()
        except BaseException as error:
            self._errors.append(error)

    def _draw(self) -> None:
        source = draw_forever(self._families, self._plan.seed, self._stream)
        left = math.inf if self._plan.cases is None else self._plan.cases
        while not self._errors:
            drawn = next(source, None) if left > 0 else None
            left -= 1
            while not self._errors:
                with contextlib.suppress(queue.Full):
                    self._drawn.put(drawn, timeout=0.2)
                    break
            if drawn is None:
                return

    def _work(self) -> None:
        while not self._errors:
            with self._changed:
                sweep_is_over = self._all_drawn or time.monotonic() >= self._deadline
                failure = self._next_failure(sweep_is_over)
                if failure is not None:
                    self._investigating[failure.event.symptom] += 1
                elif not sweep_is_over:
                    self._sweeping += 1
                elif self._sweeping or self._investigating.total():
                    self._changed.wait(0.2)
                    continue
                else:
                    return
            if failure is None:
                self._sweep_one()
            else:
                self._investigate(failure, sweep_is_over)
            with self._changed:
                if failure is None:
                    self._sweeping -= 1
                else:
                    self._investigating[failure.event.symptom] -= 1
                self._changed.notify_all()

    def _next_failure(self, sweep_is_over: bool) -> Failure | None:
        """Unseen symptoms first, and one at a time: the first failure usually explains the rest."""
        is_behind = sweep_is_over or len(self._waiting) > _BACKLOG_PER_JOB * self._jobs
        if not is_behind and self._investigating.total() >= max(1, self._jobs // 2):
            return None
        out_of_time = time.monotonic() >= self._deadline
        for failure in sorted(self._waiting, key=lambda each: self.known.has_seen(each.event.symptom)):
            symptom, case = failure.event.symptom, failure.event.case
            is_seen = self.known.has_seen(symptom)
            if is_seen and out_of_time and needs_reduction_to_sign(symptom, case):
                continue  # it stays in the journal, and is reported as unexamined
            if is_seen or not self._investigating[symptom]:
                self._waiting.remove(failure)
                return failure
        return None

    def _investigate(self, failure: Failure, sweep_is_over: bool) -> None:
        seconds = min(self._plan.shrink_seconds, max(self._deadline - time.monotonic(), _LAST_SHRINK_SECONDS))
        jobs = max(1, self._jobs // (self._investigating.total() if sweep_is_over else 4))
        self._emit(self._investigator.investigate(failure, seconds, jobs))

    def _sweep_one(self) -> None:
        try:
            drawn = self._drawn.get(timeout=0.2)
        except queue.Empty:
            return
        if drawn is None:
            self._all_drawn = True
            return
        case = drawn.draw.case
        checked = self._harness.check(case, spare_gpu=self.known.may_trap(case))
        self._note_failure(checked, drawn)
        self._emit(_ran(drawn, checked, self._harness.executor))
        if checked.verdict.outcome == "pass" and self._owes_fork_check:
            self._owes_fork_check = False  # that cell fails for every kernel, so one case speaks for all
            self._note_failure(self._harness.check(replace(checked.case, cell=str(FORK_AFTER_CUDA))), None)

    def _note_failure(self, checked: Checked, drawn: Drawn | None) -> None:
        symptom = checked.verdict.symptom
        if symptom is None:
            return
        if not needs_reduction_to_sign(symptom, checked.case) and (known := self.known.by_signature(checked)):
            self._emit(Attributed(None, known.signature))
            return
        provenance: dict[str, object] = {"seed": self._plan.seed}
        if drawn is not None:
            provenance |= {
                "family": drawn.family.name,
                "batch_seed": drawn.batch_seed,
                "knobs": drawn.draw.knobs,
            }
            if drawn.draw.wrong_on_purpose:
                provenance["wrong_on_purpose"] = drawn.draw.wrong_on_purpose
        failure = Failure(Failed(secrets.token_hex(6), checked.case, symptom, provenance), checked, drawn)
        self._emit(failure.event)
        with self._changed:
            self._waiting.append(failure)


@contextlib.contextmanager
def _quick_thread_switches() -> Iterator[None]:
    """A case wakes its thread a dozen times, and by default waits 5 ms for the drawing thread each time."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 10)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


class _Over(Exception):
    """Tells the threads that the campaign has ended."""


def _ran(drawn: Drawn, checked: Checked, executor: str) -> Ran:
    verdict = checked.verdict
    ran = len(verdict.cells) > 1 and verdict.outcome != "not_checked" and not checked.repeated
    return Ran(
        drawn.family.name,
        verdict.outcome,
        tuple(sorted({feature(step) for step in transformations(checked.case.steps)})),
        wrong_on_purpose=drawn.draw.wrong_on_purpose is not None,
        executed=ran and verdict.executor == executor,
        spared=ran and verdict.executor != executor,
        repeated=checked.repeated,
        reason=verdict.reason[:200] if verdict.reason and verdict.outcome == "not_checked" else None,
        seconds={stage: round(seconds, 4) for stage, seconds in checked.seconds.items()},
    )
