"""The campaign's loop: threads that each sweep a case or investigate a failure, until the plan is done."""

import contextlib
import math
import queue
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from generators.drawing import Drawn, draw_forever, hypothesis_home, quick_thread_switches
from generators.families import load_families
from repro.check.harness import Harness
from repro.check.recovery import twice
from repro.compilers.diagnosis import rule_named
from repro.fuzz.events import AnyEvent, Failed, Joined, PassedOver, Remark
from repro.fuzz.failure import Failure, Investigator, Sweeper
from repro.fuzz.generator_worker import Drawer, DrawWatch
from repro.fuzz.known import Known
from repro.fuzz.rechecking import Rechecker
from repro.model.cause import Cause
from repro.model.errors import CaseError, HarnessError, InputError
from repro.model.plan import Plan
from repro.model.record import Record
from repro.model.retargeting import why_not_for
from repro.model.verdict import Symptom
from repro.store.expectations import with_causes

_BACKLOG_PER_JOB = 8  # past this every thread investigates, so that waiting failures cannot pile up
_LAST_SHRINK_SECONDS = 10  # for a symptom first met as time runs out
_ROUNDS = 3  # of shrinking for one failure, each twice as long as the one before
_OVERTIME = 3  # times the seconds for shrinking: how long after a timed sweep its failures are examined
_TRACED_HERE = (
    "the causes of {} stored cases were not in their files and come from this build, so a regression could "
    "hide behind them: run `repro mark` on them with a TVM that you trust"
)


class Campaign:
    """Sweeps and investigates until its plan is done, and says all that happens through `emit`.

    No one case ends it: only a MachineError, an error of `emit`, or an error in a user's family does.
    `stream` tells apart the processes that share a seed. `emit` is called from several threads.
    """

    def __init__(
        self,
        harness: Harness,
        plan: Plan,
        stored: Mapping[str, Record],
        emit: Callable[[AnyEvent], object],
        stream: str = "",
    ) -> None:
        self._deadline = time.monotonic() + (math.inf if plan.seconds is None else plan.seconds)
        self._harness, self._plan, self._emit, self._stream = harness, plan, emit, stream
        harness.start_ahead()
        self._draw_watch = DrawWatch(harness.settings.hang_seconds)
        self._families = list(map(self._draw_watch.watching, load_families(plan.families)))
        self._drawer = Drawer(harness.fleet)
        if any(family.is_built_in for family in self._families):
            self._drawer.start_ahead()
        harness.require_executor()
        harness.tvm.require_working()
        traced = with_causes(harness, stored)
        self._traced_here = sum(traced[path].cause != record.cause for path, record in stored.items())
        self.known = Known(traced, harness.tvm.release)
        self._stored = dict(stored)
        self._investigator = Investigator(harness, self.known)
        self._sweeper = Sweeper(harness, self.known, plan.seed, self._tell)
        self._jobs = harness.settings.jobs
        self._drawn: queue.Queue[Drawn | None] = queue.Queue(maxsize=2 * self._jobs + 32)
        self._changed = threading.Condition()
        self._waiting: list[Failure] = []
        self._investigating: Counter[Cause | Symptom] = Counter()
        self._sweeping = 0
        self._all_drawn = False
        self._overtime_ends = math.inf
        self._errors: list[BaseException] = []

    def run(self, left_open: Iterable[Failed] = ()) -> None:
        """`left_open` are failures from an earlier part of the campaign. It raises what any thread raised."""
        self._emit(Joined(self._harness.tvm.release, self._harness.describe()))
        for caveat in self._harness.caveats():
            self._emit(Remark(caveat))
        if self._traced_here:
            self._emit(Remark(_TRACED_HERE.format(self._traced_here)))
        self._waiting = [Failure(event) for event in left_open]
        # A case that waits for the GPU uses no core.
        lanes = self._jobs * (3 if self._harness.device.traits.is_hardware else 1)
        rechecker = Rechecker(self._harness, self._plan, self.known, self._tell)
        with hypothesis_home(self._harness.scratch.path), quick_thread_switches():
            try:
                self._wait_for([self._start(lambda: rechecker.recheck(self._stored, self._families))])
                self._start(self._draw)
                self._wait_for([self._start(self._work) for _ in range(lanes)])
            finally:
                self._errors.append(_Over())
        if not isinstance(self._errors[0], _Over):
            raise self._errors[0]

    def _start(self, task: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=self._guarded, args=(task,), daemon=True)
        thread.start()
        return thread

    def _wait_for(self, threads: list[threading.Thread]) -> None:
        for thread in threads:
            while thread.is_alive() and not self._errors:
                thread.join(0.2)
                self._draw_watch.require_progress()

    def _guarded(self, task: Callable[[], None]) -> None:
        try:
            task()
        except BaseException as error:
            self._errors.append(error)

    def _draw(self) -> None:
        source = draw_forever(
            self._families,
            self._plan.seed,
            self._stream,
            lambda text: self._tell(Remark(text)),
            self._drawer.batch,
        )
        target = self._harness.target
        source = (it for it in source if not (it.family.is_built_in and why_not_for(it.draw.case, target)))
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
                if sweep_is_over and not self._sweeping and self._plan.seconds is not None:
                    overtime = _OVERTIME * self._plan.shrink_seconds
                    self._overtime_ends = min(self._overtime_ends, time.monotonic() + overtime)
                failure = self._next_failure(sweep_is_over)
                if failure is not None:
                    self._investigating[failure.kind] += 1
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
                    self._investigating[failure.kind] -= 1
                self._changed.notify_all()

    def _next_failure(self, sweep_is_over: bool) -> Failure | None:
        """What looks new first, and one of a kind at a time: the first failure usually explains the rest."""
        is_behind = sweep_is_over or len(self._waiting) > _BACKLOG_PER_JOB * self._jobs
        if not is_behind and self._investigating.total() >= max(1, self._jobs // 2):
            return None
        out_of_time = time.monotonic() >= self._overtime_ends
        for failure in sorted(self._waiting, key=lambda each: (each.rounds, self._is_likely_known(each))):
            if out_of_time and (failure.rounds or self._is_likely_known(failure)):
                continue  # it stays in the journal, and is reported as unexamined
            if self._is_likely_known(failure) or not self._investigating[failure.kind]:
                self._waiting.remove(failure)
                return failure
        return None

    def _is_likely_known(self, failure: Failure) -> bool:
        """For one with no cause, which only a reduction can tell from the others with its symptom."""
        event = failure.event
        needs_reduction = rule_named(event.symptom.rule, event.symptom.fault).signed_by_primitives
        is_untraced = event.cause is None and not event.case.is_raw
        return is_untraced and needs_reduction and self.known.has_seen(event.symptom)

    def _investigate(self, failure: Failure, sweep_is_over: bool) -> None:
        """Settle it, or put it back as far as it was shrunk. One left open is reported as unexamined."""
        now, seconds = time.monotonic(), self._plan.shrink_seconds
        if failure.rounds or self._is_likely_known(failure):
            seconds = min(seconds * 2**failure.rounds, self._overtime_ends - now)
        else:
            seconds = min(seconds, max(self._deadline - now, _LAST_SHRINK_SECONDS))
        jobs = max(1, self._jobs // (self._investigating.total() if sweep_is_over else 4))
        try:
            result = twice(lambda: self._investigator.investigate(failure, seconds, jobs))
        except CaseError as error:
            self._tell(PassedOver(failure.event.id, failure.event.case, str(error)))
            return
        if not isinstance(result, Failure):
            self._tell(result)
        elif result.rounds < _ROUNDS:
            with self._changed:
                self._waiting.append(result)

    def _sweep_one(self) -> None:
        try:
            drawn = self._drawn.get(timeout=0.2)
        except queue.Empty:
            return
        if drawn is None:
            self._all_drawn = True
        elif failures := self._sweeper.sweep(drawn):
            with self._changed:
                self._waiting += failures

    def _tell(self, event: AnyEvent) -> None:
        """A journal that cannot be written ends the campaign, and must not pass for one case's trouble."""
        try:
            self._emit(event)
        except (OSError, HarnessError, InputError) as error:
            self._errors.append(error)
            raise _Over from None


class _Over(BaseException):
    """Tells the threads that the campaign has ended."""
