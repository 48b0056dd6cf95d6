"""The right answer for a task: what its unscheduled function means, computed once."""

import msgspec

from repro.execute.cpu.compiler import compiler_command
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.metaschedule.candidates import Candidate
from repro.model.errors import HarnessError, InputError
from repro.model.kernel import Kernel
from repro.model.messages.lowering import RunUnscheduled

_UNSCHEDULED_IS_SLOW = 10  # times the deadline
_REWRITES_AN_ARGUMENT = "meta_schedule.layout_rewrite_preproc"


class References:
    def __init__(self, pool: Pool, timeout: float) -> None:
        self._pool, self._timeout = pool, timeout
        self._by_context: dict[object, Kernel | str] = {}

    def for_candidate(self, candidate: Candidate) -> Kernel | str:
        """A Kernel with buffers and no code, or the reason why there is none."""
        if _REWRITES_AN_ARGUMENT in str(candidate.schedule.trace):
            return "the candidate takes an argument in a rewritten layout"
        if candidate.context not in self._by_context:
            self._by_context[candidate.context] = self._compute(candidate)
        return self._by_context[candidate.context]

    def _compute(self, candidate: Candidate) -> Kernel | str:
        try:
            request = RunUnscheduled(candidate.workload().plain(), 0, compiler_command())
            found = self._pool.ask(request, _UNSCHEDULED_IS_SLOW * self._timeout, fresh=True)
            if found.why_none:
                return found.why_none
            fields = {"source": "", "buffers": found.buffers, "launches": [], "tolerance": found.tolerance}
            return msgspec.convert(fields, Kernel)
        except WorkerLost as lost:
            return f"the unscheduled function ended with {lost.cause}"
        except (InputError, HarnessError, msgspec.ValidationError) as error:
            return str(error).strip().rpartition("\n")[2]
