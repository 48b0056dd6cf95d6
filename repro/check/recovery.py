"""Telling a case's error from the machine's: run the case again, and then try a known-good kernel."""

import dataclasses
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from repro.model.case import Case, Target
from repro.model.checked import Checked
from repro.model.errors import CaseError, HarnessError, InputError, MachineError, describe_os_error
from repro.model.kernel import Buffer, Kernel, Launch
from repro.model.settings import TargetKind

T = TypeVar("T")
# Before each try of the known-good kernel, on a machine that has worked: a neighbour's peak may pass.
PAUSES_SECONDS = (0, 3, 15)

# Told whether it is a retry. Beside its result it says whether that is a hang or a death with no known cause.
Attempt = Callable[[bool], tuple[Checked, bool]]


class Recovery:
    """Runs attempts side by side, and retries one that goes wrong while the others go on.

    Others wait only for a machine that fails a known-good kernel. Its devices are then freed, and the case
    has a third try. InputError passes through. Any other exception that remains leaves as CaseError if the
    machine passes that kernel, and as MachineError if it does not. An attempt must not start another.
    """

    def __init__(self, free_devices: Callable[[], None], closed: threading.Event) -> None:
        self._free_devices, self._closed = free_devices, closed
        self._lock = _ReadWriteLock()
        self._has_worked = False
        self._repairs = 0
        self._breakdown: MachineError | None = None

    def run(self, attempt: Attempt, try_known_good: Callable[[], None]) -> Checked:
        """Return the attempt's result, after up to two retries. `try_known_good` raises on a bad machine."""
        repairs, breakdown = self._repairs, self._breakdown
        result, first_trouble = self._try(attempt, is_retry=False)
        if first_trouble is not None:
            result, trouble = self._try(attempt, is_retry=True)
            if trouble is not None:
                self._require_sound_machine(try_known_good, breakdown)
                if self._repairs != repairs:  # by this thread or another
                    result, _ = self._try(attempt, is_retry=True)
        if isinstance(result, Exception):
            raise CaseError(describe(result)) from result
        return result if first_trouble is None else dataclasses.replace(result, retried=first_trouble)

    def _try(self, attempt: Attempt, is_retry: bool) -> tuple[Checked | Exception, str | None]:
        """Return the attempt's result or error, and the reason for a retry if there is one."""
        try:
            with self._lock.shared():
                checked, is_doubtful = attempt(is_retry)
        except (InputError, MachineError):
            raise
        except Exception as error:
            if self._closed.is_set():
                raise
            return error, describe(error)
        self._has_worked |= not is_doubtful
        return checked, checked.verdict.evidence.message if is_doubtful else None

    def _require_sound_machine(
        self, try_known_good: Callable[[], None], earlier: MachineError | None
    ) -> None:
        """Return once the machine passes a known-good kernel, freeing its devices if need be, or raise.

        `earlier` is the last breakdown from before this case began, which says nothing of the present.
        """
        with suppress(Exception), self._lock.shared():
            if self._breakdown is earlier:
                return try_known_good()
        with self._lock.exclusive():
            if self._breakdown is not earlier:  # found out while this one waited
                raise MachineError(str(self._breakdown))
            self._repair(try_known_good)
            self._repairs += 1
        return None

    def _repair(self, try_known_good: Callable[[], None]) -> None:
        for pause in PAUSES_SECONDS if self._has_worked else (0,):
            if self._closed.wait(pause):
                raise HarnessError("the harness is shutting down")
            try:
                self._free_devices()
                return try_known_good()
            except Exception as error:
                cause = describe(error)
        self._breakdown = MachineError(f"this machine fails a known-good kernel: {cause}")
        raise self._breakdown


def describe(error: Exception) -> str:
    """Return an error as text: the message of one that we raise, and the traceback of any other."""
    if isinstance(error, OSError):
        return describe_os_error(error)
    if isinstance(error, HarnessError | InputError):
        return str(error).strip()
    return "".join(traceback.format_exception(error)).strip()


class _ReadWriteLock:
    """Admits many shared holders or one exclusive one. Nobody new enters while a writer waits."""

    def __init__(self) -> None:
        self._door = threading.Lock()
        self._changed = threading.Condition()
        self._running = 0

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._door, self._changed:
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with self._door:
            with self._changed:
                self._changed.wait_for(lambda: not self._running)
            yield


def twice(work: Callable[[], T]) -> T:
    """Call `work`, and again if it raises, unless the harness has retried already. Then raise CaseError."""
    tries_left = 2
    while True:
        try:
            return work()
        except (CaseError, MachineError):
            raise
        except Exception as error:
            if not (tries_left := tries_left - 1):
                raise CaseError(describe(error)) from error


_SOURCES: dict[TargetKind, str] = {
    "cuda": 'extern "C" __global__ void known_good(int* a, int* b) { b[threadIdx.x] = a[threadIdx.x]; }',
    "opencl": "kernel void known_good(global int* a, global int* b) {int i = get_local_id(0); b[i] = a[i];}",
}


def known_good(kind: TargetKind) -> Case:
    """Return a raw kernel that copies 32 integers, and passes on any working device of that target."""
    buffers = Buffer("a", "input", "int32", (32,)), Buffer("b", "output", "int32", (32,))
    kernel = Kernel(_SOURCES[kind], buffers, (Launch("known_good", ("a", "b"), block=(32, 1, 1)),))
    return Case(kernel=kernel.expecting([kernel.input_arrays()["a"]]), target=Target(kind=kind))
