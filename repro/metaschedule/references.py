"""The right answer for a task: what its unscheduled function means, computed once."""

import msgspec

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.messages.reference import RunUnscheduled
from repro.devices.cpu.compiler import compiler_command
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.metaschedule.candidates import Candidate
from repro.metaschedule.layouts import in_layout_of
from repro.model.errors import HarnessError, InputError
from repro.model.input_sets import InputSet
from repro.model.kernel import Kernel

_UNSCHEDULED_IS_SLOW = 10  # times the deadline


class References:
    def __init__(self, pool: Pool, timeout: float) -> None:
        self._pool, self._timeout = pool, timeout
        self._by_context: dict[object, Kernel | str] = {}

    def for_candidate(self, candidate: Candidate, arguments: list[tuple[str, list[int]]]) -> Kernel | str:
        """A Kernel with no code, whose buffers match `arguments`; or the reason why there is none."""
        if candidate.context not in self._by_context:
            self._by_context[candidate.context] = self._compute(candidate)
        found = self._by_context[candidate.context]
        if isinstance(found, str):
            return found
        (function,) = candidate.schedule.mod.functions.values()
        try:
            found = in_layout_of(function, found)
        except (Unsupported, InputError) as error:
            return f"its inputs cannot be put in the candidate's layout: {error}"
        if [(buffer.dtype, list(buffer.shape)) for buffer in found.buffers] != arguments:
            return "the schedule changes the shape of an argument"
        return found

    def _compute(self, candidate: Candidate) -> Kernel | str:
        if len(candidate.context.mod.functions) != 1:
            return "its module has several functions"
        try:
            request = RunUnscheduled(candidate.workload().plain(), 0, compiler_command())
            found = self._pool.ask(request, _UNSCHEDULED_IS_SLOW * self._timeout, fresh=True)
            if found.why_none:
                return found.why_none
            if found.flaw:  # no schedule could be relied on to give the same output
                return f"the unscheduled function is itself at fault: {found.flaw.detail}"
            return msgspec.convert(found.sets[0], InputSet).applied_to(Kernel("", (), ()))
        except WorkerLost as lost:
            return f"the unscheduled function ended with {lost.cause}"
        except (InputError, HarnessError, msgspec.ValidationError) as error:
            return str(error).strip().rpartition("\n")[2]
