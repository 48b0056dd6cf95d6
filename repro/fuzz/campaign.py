"""The campaign's scheduler: its threads run drawn cases or investigate failures until the plan is done."""

import contextlib
import itertools
import math
import queue
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import msgspec
from msgspec.structs import replace

from generators.drawing import Drawn, draw_forever, hypothesis_home, quick_thread_switches
from generators.families import load_families
from repro.check.harness import Harness
from repro.check.recovery import twice
from repro.compilers.diagnosis import rule_named
from repro.fuzz.events import AnyEvent, Failed, Joined, Ran, Remark, Skipped
from repro.fuzz.failure import Failure, FirstRun, Investigation, first_run, investigate
from repro.fuzz.generator_worker import DrawWatch, GeneratorWorker
from repro.fuzz.known import Known
from repro.fuzz.rechecking import Rechecker
from repro.model.case import Case
from repro.model.cause import Cause
from repro.model.cell import FORK_AFTER_CUDA
from repro.model.checked import Checked
from repro.model.errors import CaseError, HarnessError, InputError
from repro.model.features import feature
from repro.model.plan import Plan
from repro.model.record import Record
from repro.model.retargeting import why_not_for
from repro.model.step import transformations
from repro.model.verdict import Symptom
from repro.store.expectations import with_causes

_AUDIT_ONE_IN = 10  # cases are also cross-checked, for the faults that hardware cannot show
_REASON_LENGTH = 200
_BACKLOG_PER_JOB = 8  # past this every thread investigates, so that waiting failures cannot pile up
_LAST_SHRINK_SECONDS = 10  # for a symptom first met as time runs out
_ROUNDS = 3  # of shrinking for one failure, each twice as long as the one before
_OVERTIME = 3  # times the seconds for shrinking: how long after its minutes a campaign examines failures
_TRACED_HERE = (
    "a regression could pass for known: the files of {} stored cases lack a cause or its evidence, which was "
    "traced on this build. Run `repro mark` on them with a TVM that you trust"
)


class Campaign:
    """Runs a plan, and reports all that happens through `emit`, which is called from several threads.

    No single case ends it: only a MachineError, an error of `emit`, or an error in a user's family does.
    `stream` tells apart the processes that share a seed.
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
        self._generator = GeneratorWorker(harness.fleet)
        if any(family.is_built_in for family in self._families):
            self._generator.start_ahead()
        harness.require_executor()
        harness.tvm.require_working()
        traced = with_causes(harness, stored)
        self._traced_here = sum(traced[path].cause is not record.cause for path, record in stored.items())
        self.known = Known(traced, harness.tvm.release)
        self._stored = dict(stored)
        self._first_run = FirstRun(harness, self.known, plan.seed, self._emit_or_end)
        self._numbers = itertools.count()
        self._owes_fork_check = harness.device.offers(FORK_AFTER_CUDA)
        self._jobs = harness.settings.jobs
        self._drawn: queue.Queue[Drawn | None] = queue.Queue(maxsize=2 * self._jobs + 32)
        self._changed = threading.Condition()
        self._waiting: list[Failure] = []
        self._investigating: Counter[Cause | Symptom] = Counter()
        self._running = 0
        self._all_drawn = False
        self._overtime_ends = math.inf
        self._errors: list[BaseException] = []

    def run(self, left_open: Iterable[Failed] = ()) -> None:
        """Fuzz, and raise what any thread raised. `left_open` are failures from before a resumption."""
        self._emit(Joined(self._harness.tvm.release, self._harness.describe()))
        for caveat in self._harness.caveats():
            self._emit(Remark(caveat))
        if self._traced_here:
            self._emit(Remark(_TRACED_HERE.format(self._traced_here)))
        self._waiting = [Failure(event) for event in left_open]
        # A case that waits for the GPU uses no core.
        lanes = self._jobs * (3 if self._harness.device.traits.is_hardware else 1)
        rechecker = Rechecker(self._harness, self._plan, self.known, self._emit_or_end)
        with hypothesis_home(self._harness.scratch.path), quick_thread_switches():
            try:
                self._wait_for([self._start(lambda: rechecker.recheck(self._stored, self._families))])
                self._start(self._draw)
                self._wait_for([self._start(self._work) for _ in range(lanes)])
            finally:
                self._errors.append(_Ended())
        if not isinstance(self._errors[0], _Ended):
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
            lambda text: self._emit_or_end(Remark(text)),
            self._generator.batch,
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
                is_drawing_over = self._all_drawn or time.monotonic() >= self._deadline
                if is_drawing_over and not self._running and self._plan.seconds is not None:
                    overtime = _OVERTIME * self._plan.shrink_seconds
                    self._overtime_ends = min(self._overtime_ends, time.monotonic() + overtime)
                failure = self._next_failure(is_drawing_over)
                if failure is not None:
                    self._investigating[failure.dedup_key] += 1
                elif not is_drawing_over:
                    self._running += 1
                elif self._running or self._investigating.total():
                    self._changed.wait(0.2)
                    continue
                else:
                    return
            if failure is None:
                self._run_next_case()
            else:
                self._investigate(failure, is_drawing_over)
            with self._changed:
                if failure is None:
                    self._running -= 1
                else:
                    self._investigating[failure.dedup_key] -= 1
                self._changed.notify_all()

    def _next_failure(self, is_drawing_over: bool) -> Failure | None:
        """Take the failure to investigate next, or None if this thread should run a new case or wait.

        Those that look new come first, and only one for each dedup key at a time, since the first usually
        makes the rest known. Half of the jobs keep running new cases unless the queue is long.
        """
        is_behind = is_drawing_over or len(self._waiting) > _BACKLOG_PER_JOB * self._jobs
        if not is_behind and self._investigating.total() >= max(1, self._jobs // 2):
            return None
        out_of_time = time.monotonic() >= self._overtime_ends
        for failure in sorted(self._waiting, key=lambda each: (each.rounds, self._is_likely_known(each))):
            if out_of_time and (failure.rounds or self._is_likely_known(failure)):
                continue  # it stays in the journal, and is reported as unexamined
            if self._is_likely_known(failure) or not self._investigating[failure.dedup_key]:
                self._waiting.remove(failure)
                return failure
        return None

    def _is_likely_known(self, failure: Failure) -> bool:
        """Whether it has no cause and a known symptom, so that only shrinking can show it to be new."""
        event = failure.event
        needs_reduction = rule_named(event.symptom.rule, event.symptom.fault).signed_by_primitives
        is_untraced = event.cause is None and not event.case.is_raw
        return is_untraced and needs_reduction and self.known.has_seen(event.symptom)

    def _investigate(self, failure: Failure, is_drawing_over: bool) -> None:
        """Investigate one failure, and queue it again if time ran out. One left open is unexamined."""
        now, seconds = time.monotonic(), self._plan.shrink_seconds
        if failure.rounds or self._is_likely_known(failure):
            seconds = min(seconds * 2**failure.rounds, self._overtime_ends - now)
        else:
            seconds = min(seconds, max(self._deadline - now, _LAST_SHRINK_SECONDS))
        jobs = max(1, self._jobs // (self._investigating.total() if is_drawing_over else 4))
        try:
            result = twice(
                lambda: investigate(Investigation(self._harness, self.known, failure, seconds, jobs))
            )
        except CaseError as error:
            self._emit_or_end(Skipped(failure.event.id, failure.event.case, str(error)))
            return
        if not isinstance(result, Failure):
            self._emit_or_end(result)
        elif result.rounds < _ROUNDS:
            with self._changed:
                self._waiting.append(result)

    def _run_next_case(self) -> None:
        """Give the next drawn case its first run, and emit one `Ran` for it whatever it does."""
        try:
            drawn = self._drawn.get(timeout=0.2)
        except queue.Empty:
            return
        if drawn is None:
            self._all_drawn = True
            return
        audit = next(self._numbers) % _AUDIT_ONE_IN == 0
        try:
            checked, failure = twice(lambda: first_run(self._first_run, drawn, audit))
        except CaseError as error:
            self._skip(drawn.draw.case, error)
            self._emit_or_end(Ran(drawn.family.name, "not_checked", reason=error.reason[:_REASON_LENGTH]))
            return
        self._emit_or_end(_ran(drawn, checked, self._harness.executor))
        if checked.verdict.outcome == "pass" and self._owes_fork_check:
            self._owes_fork_check = False  # that cell fails for every kernel, so one case is enough
            forked = replace(checked.case, cell=str(FORK_AFTER_CUDA))
            try:
                failure = twice(lambda: self._first_run.dedup(self._harness.check(forked), None))
            except CaseError as error:
                self._skip(forked, error)
        if failure is not None:
            with self._changed:
                self._waiting.append(failure)

    def _skip(self, case: Case | None, error: CaseError) -> None:
        try:
            case = msgspec.json.decode(msgspec.json.encode(case), type=Case)
        except (TypeError, msgspec.MsgspecError):  # it would make the journal unreadable
            case = None
        self._emit_or_end(Skipped(secrets.token_hex(6), case, str(error)))

    def _emit_or_end(self, event: AnyEvent) -> None:
        """Emit the event. If that fails, end the campaign, so that the error is not blamed on one case."""
        try:
            self._emit(event)
        except (OSError, HarnessError, InputError) as error:
            self._errors.append(error)
            raise _Ended from None


class _Ended(BaseException):
    """Tells the threads that the campaign has ended."""


def _ran(drawn: Drawn, checked: Checked, executor: str) -> Ran:
    verdict = checked.verdict
    checks, unanswered = ((), {}) if checked.repeated else (verdict.checks, verdict.unanswered)
    ran = bool(checks) and verdict.outcome != "not_checked"
    return Ran(
        drawn.family.name,
        verdict.outcome,
        tuple(sorted({feature(step) for step in transformations(checked.case.steps)})),
        wrong_on_purpose=drawn.draw.wrong_on_purpose is not None,
        executed=ran and executor in checks,
        spared=ran and executor not in checks,
        repeated=checked.repeated,
        reason=verdict.reason and verdict.reason[:_REASON_LENGTH],
        seconds={stage: round(seconds, 4) for stage, seconds in checked.seconds.items()},
        checks=checks,
        unanswered={tool: _last_line(why) for tool, why in unanswered.items()},
        retried=checked.retried and _last_line(checked.retried),
    )


def _last_line(text: str) -> str:
    """Return the last line, which in a traceback is the error."""
    return text.rpartition("\n")[2][:_REASON_LENGTH]
