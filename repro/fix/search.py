"""Searching for one function's workaround: the fastest candidate that passes at every size."""

import contextlib
import dataclasses
import functools
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from repro.check.check_module import Surveyed, warm_check
from repro.check.harness import Harness
from repro.compilers.tvm.workarounds import Kind, Workaround, Workarounds
from repro.devices.protocol import Job
from repro.isolate.worker import WorkerLost
from repro.model.case import Case, Rewritten
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import HarnessError, InputError, MachineError
from repro.model.verdict import ExecutorName, Symptom
from repro.model.workloads import TVMScript

Sizes = dict[str, int | float]
_LEAST_GAIN = 1.05  # a later candidate, which changes more, must be faster by more than this factor
_NOISE_SECONDS = 3e-7
_MOST_STACKED = 3  # changes in one workaround


@dataclass(frozen=True)
class Verified:
    """A workaround that has passed every check."""

    kind: Kind
    sentence: str
    case: Rewritten  # with any steps that TVM chose written out
    checked: Checked  # at the size where the function failed
    seconds: float | None = None


@dataclass(frozen=True)
class Searched:
    best: Verified | None
    tried: int  # the candidates that applied
    seconds_before: float | None  # None unless the failing kernel runs on a GPU
    is_cut_short: bool = False  # its time ran out


@dataclass(frozen=True)
class _Failure:
    size: int  # the position of the size at which it fails
    symptom: Symptom | None


def search(
    harness: Harness,
    threads: Executor,
    rows: Sequence[Surveyed],
    more_sizes: Sequence[Sizes] = (),
    steps_only: bool = False,
) -> Searched:
    """Find a workaround that passes at the sizes of `rows`, whose worst is first, and at `more_sizes`.

    With no GPU it is the first candidate that passes. On a GPU the search ends after the first wave with one
    that is as fast as the failing kernel or, if that could not be timed, that keeps every step.
    """
    worst = rows[0]
    judged = [
        each.subject.sizes for each in rows if each is worst or each.checked.verdict.outcome != "not_checked"
    ]
    sizes = (*judged, *more_sizes)
    can_time = harness.device_for(worst.checked.case).traits.is_hardware and harness.runs_on_hardware
    before = seconds_of(harness, worst.checked) if can_time else None
    candidates = Workarounds(harness.tvm, worst.subject.record.case, worst.checked, steps_only)
    verify = functools.partial(_verify, functools.partial(warm_check, harness), sizes, len(judged))

    def attempt(candidate: Workaround) -> Verified | _Failure | None:
        with _skipping_errors():
            if isinstance(found := verify(candidate), Verified):
                return dataclasses.replace(found, seconds=seconds_of(harness, found.checked))
            return found
        return None

    return _best_of(candidates, worst.checked, attempt, threads if can_time else None, before)


def search_briefly(
    harness: Harness, row: Surveyed, executor: ExecutorName | None, seconds: float
) -> Searched:
    """Find the first workaround that passes on the executor, at one size. None begins after `seconds`."""
    deadline = time.monotonic() + seconds
    check = functools.partial(harness.check, executor=executor, cells=[FORK])

    def attempt(candidate: Workaround) -> Verified | _Failure | None:
        with _skipping_errors():
            return _verify(check, (row.subject.sizes,), 1, candidate) if time.monotonic() < deadline else None
        return None

    found = _best_of(Workarounds(harness.tvm, row.subject.record.case, row.checked), row.checked, attempt)
    return dataclasses.replace(found, is_cut_short=time.monotonic() >= deadline)


def _best_of(
    candidates: Workarounds,
    failing: Checked,
    attempt: Callable[[Workaround], Verified | _Failure | None],
    threads: Executor | None = None,
    before: float | None = None,
) -> Searched:
    """Try the candidates wave by wave: side by side for the fastest, or with no `threads` for the first."""
    each_of: Callable[..., Iterable[Verified | _Failure | None]] = threads.map if threads else map
    best: Verified | None = None
    applied, helpful, seen = 0, list[Workaround](), {_Failure(0, failing.verdict.symptom)}
    for wave in candidates.waves(helpful):
        for _ in range(_MOST_STACKED):
            known = len(helpful)
            for candidate, found in zip(wave, each_of(attempt, wave), strict=True):
                applied += found is not None
                if isinstance(found, Verified) and (best is None or _is_faster(found.seconds, best.seconds)):
                    best = found
                if best and not threads:
                    return Searched(best, applied, None)
                if isinstance(found, _Failure) and found not in seen and found.symptom:
                    seen.add(found)
                    helpful.append(candidate)
            wave = [] if best else [more for each in helpful[known:] for more in candidates.extended(each)]
        if best and _is_good_enough(best, before):
            break
    return Searched(best, applied, before)


def at_sizes(case: Case, sizes: Sizes) -> Case:
    workload = case.workload
    return replace(case, workload=replace(workload, sizes=sizes)) if isinstance(workload, TVMScript) else case


def _verify(
    check: Callable[[Case], Checked], sizes: tuple[Sizes, ...], allowed: int, candidate: Workaround
) -> Verified | _Failure | None:
    """Check a candidate at each size, or return None if it does not apply. An invalid schedule fails.

    Only the first `allowed` sizes are known to be valid for the function, so it may be undefined at the rest.
    """
    first = check(candidate.make())
    if first.verdict.outcome != "pass" or not first.verdict.is_sound:
        has_applied = first.verdict.outcome == "fault" or first.kernel is not None
        return _Failure(0, first.verdict.symptom) if has_applied else None
    for at, each in enumerate(sizes[1:], 1):
        checked = check(at_sizes(first.case, each))
        verdict, is_skipped = checked.verdict, at >= allowed and checked.bad_sizes
        if verdict.outcome != "pass" and not is_skipped:
            return _Failure(at, verdict.symptom)
    assert isinstance(first.case, Rewritten)
    return Verified(candidate.kind, candidate.sentence, first.case, first)


@contextlib.contextmanager
def _skipping_errors() -> Iterator[None]:
    """Ignore the errors of a candidate that cannot be built or checked, but not those of the machine."""
    try:
        yield
    except MachineError:
        raise
    except (WorkerLost, InputError, HarnessError, msgspec.ValidationError):
        pass


def _is_faster(one: float | None, other: float | None) -> bool:
    return one is not None and (other is None or one * _LEAST_GAIN + _NOISE_SECONDS < other)


def _is_good_enough(best: Verified, before: float | None) -> bool:
    if before is not None and best.seconds is not None:
        return not _is_faster(before, best.seconds)
    return best.kind in ("rewrite", "hint") or bool(best.case.before)


def seconds_of(harness: Harness, checked: Checked) -> float | None:
    """Return the time of all the kernel's launches, or None if it did not run on hardware."""
    case, verdict = checked.case, checked.verdict
    device, arch = harness.device_for(case), verdict.ran_on.get("arch", "")
    if checked.kernel is None or not device.traits.is_hardware or device.name not in verdict.checks:
        return None
    with tempfile.TemporaryDirectory(dir=harness.scratch.path, ignore_cleanup_errors=True) as folder:
        job = Job(folder, checked.kernel, case.target, arch, arch, by_tvm=True, fresh=False)
        return device.time(job) if device.compile(job).outcome == "pass" else None
