"""The runner, which times as LocalRunner does, in a worker that is replaced after any fault."""

import logging
import math
import os
import time
import weakref
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from tvm.ir.utils import derived_object
from tvm.s_tir.meta_schedule.runner import EvaluatorConfig, PyRunner
from tvm.s_tir.meta_schedule.runner.local_runner import LocalRunnerFuture

from repro.devices.cuda.toolchain.headers import toolkit_for_tvm
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.metaschedule.candidates import Candidate, TuningRun
from repro.metaschedule.failures import CASES_FOLDER, Failure, observe_call, record_failure
from repro.metaschedule.measuring import THREAD_VARIABLES, Measure, Measured
from repro.metaschedule.references import References
from repro.metaschedule.remote import RemoteGpu, address_of
from repro.model.errors import InputError
from repro.model.kernel import Kernel
from repro.model.settings import Settings

_WORKER = "repro.metaschedule.measuring"
_LIFETIME = 1000  # candidates; a loaded module is never unloaded
_logger = logging.getLogger("repro.metaschedule")


@derived_object
class Runner(PyRunner):  # type: ignore[misc]
    """Times each candidate, unless it traps, hangs, or gives another output than its unscheduled function.

    A candidate with no reference is timed all the same, and counted in `unchecked`. `check_output=False`
    compares no output.
    `rpc` and `rpc_key`, or else TVM's `rpc_config`, name a remote device to measure on. `run` raises if
    that has gone. `cases` is as for the Builder; the other arguments are LocalRunner's.
    """

    def __init__(
        self,
        *,
        check_output: bool = True,
        timeout_sec: float = 30.0,
        evaluator_config: Any = None,
        cooldown_sec: float = 0.0,
        alloc_repeat: int = 1,
        cases: str | os.PathLike[str] | None = None,
        rpc: str | None = None,
        rpc_key: str | None = None,
        rpc_config: Any = None,
    ) -> None:
        super().__init__()
        if alloc_repeat < 1:
            raise InputError("alloc_repeat must be at least 1")
        if not 0 <= cooldown_sec < math.inf:
            raise InputError("cooldown_sec must be finite and not negative")
        self.failures: list[Failure] = []
        self.unchecked: dict[str, int] = {}  # why an output was not compared, and how often
        self._tasks_with_wrong_output: set[str | None] = set()
        self._timeout = Settings(timeout=timeout_sec).timeout
        self._evaluator = EvaluatorConfig._normalized(evaluator_config)._asdict()
        self._alloc_repeat, self._cooldown = alloc_repeat, cooldown_sec
        self._cases = None if cases is None else Path(cases)
        address = address_of(rpc, rpc_key, rpc_config)
        self._remote = None if address is None else RemoteGpu(address, self._timeout)
        host = Host([_WORKER], environment=toolkit_for_tvm())  # TVM may put off compiling until it loads
        self._pool = Pool(host, "fork", 1, _LIFETIME)
        self._references = References(self._pool, self._timeout) if check_output else None
        for part in (self._pool, host):
            weakref.finalize(self, part.close)
        host.launch()

    def run(self, runner_inputs: list[Any]) -> list[Any]:
        tuning = TuningRun()
        folder = self._cases or (tuning.work_dir and tuning.work_dir / CASES_FOLDER)
        futures = []
        if self._remote and runner_inputs:
            self._remote.require(str(runner_inputs[0].device_type))
        for each in runner_inputs:
            candidate = tuning.built_into(str(each.artifact_path))
            arguments = [(str(tensor.dtype), [int(n) for n in tensor.shape]) for tensor in each.args_info]
            request = Measure(
                artifact=str(each.artifact_path),
                device_type=str(each.device_type),
                arguments=arguments,
                evaluator=self._evaluator,
                alloc_repeat=self._alloc_repeat,
                threads={name: os.environ.get(name) for name in THREAD_VARIABLES},
                reference=self._reference(candidate, arguments),
            )
            measured = self._measure(request)
            time.sleep(self._cooldown)
            if not measured.seconds:
                failure = record_failure(measured.seen, candidate, folder)
                self._note_failure(failure)
                futures.append(LocalRunnerFuture(error_message=failure.message))
                continue
            if measured.seen.outcome == "not_checked":
                self._note_unchecked(measured.seen.evidence.message)
            futures.append(LocalRunnerFuture(res=measured.seconds))
        return futures

    def _reference(
        self, candidate: Candidate | None, arguments: list[tuple[str, list[int]]]
    ) -> Kernel | None:
        if self._references is None:
            return None
        if candidate is None:
            self._note_unchecked(
                "the call did not come from TVM's task scheduler, so its function is unknown"
            )
            return None
        found = self._references.for_candidate(candidate, arguments)
        if isinstance(found, str):
            self._note_unchecked(f"{candidate.task}: {found}")
            return None
        return found

    def _note_failure(self, failure: Failure) -> None:
        """Record the failure. Log a task's first wrong output, since TVM's console shows no failed trial."""
        self.failures.append(failure)
        is_wrong = failure.symptom is not None and failure.symptom.fault == "wrong_result"
        if is_wrong and failure.task not in self._tasks_with_wrong_output:
            self._tasks_with_wrong_output.add(failure.task)
            _logger.warning(
                "kernel-repro: a candidate of %s gives a wrong output, so its trial fails. "
                "The task's log has this one and any others.",
                failure.task,
            )

    def _note_unchecked(self, reason: str) -> None:
        if reason not in self.unchecked:
            _logger.warning("kernel-repro: timed without checking the output. %s", reason)
        self.unchecked[reason] = self.unchecked.get(reason, 0) + 1

    def _measure(self, request: Measure) -> Measured:
        """Measure the candidate, and confirm any fault but a hang in a new process."""
        first = self._attempt(request, fresh=False)
        if first.seen.outcome != "fault" or first.seen.rule == "deadline":
            return first
        second = self._attempt(request, fresh=True)
        if second.seen.outcome != "fault" and first.seen.rule == "wrong-values":
            # No earlier kernel can have caused that, and a race need not show twice.
            evidence = replace(first.seen.evidence, notes=("wrong in 1 of 2 runs",))
            return Measured(replace(first.seen, evidence=evidence))
        return second

    def _attempt(self, request: Measure, fresh: bool) -> Measured:
        if self._remote is not None:
            return self._remote.measure(self._pool, request)
        result = observe_call(
            lambda: self._pool.ask(
                request, self._timeout, fresh=fresh, retire_if=lambda reply: reply.seen.outcome == "fault"
            )
        )
        return result if isinstance(result, Measured) else Measured(result)
