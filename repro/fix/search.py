"""Finding the cure for one function: the candidate that passes at every size, and is the fastest of those."""

import contextlib
import functools
import tempfile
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
from repro.model.checked import Checked
from repro.model.errors import HarnessError, InputError, MachineError
from repro.model.soundness import UNDEFINED, WRITES_NOTHING
from repro.model.verdict import Symptom
from repro.model.workloads import TVMScript

Sizes = dict[str, int | float]
_CLOSE = 1.05  # a blunter cure must be faster by more than this
_NOISE_SECONDS = 3e-7
_MOST_STACKED = 3  # changes in one cure


@dataclass(frozen=True)
class Cure:
    kind: Kind
    sentence: str
    case: Rewritten  # with primitives for steps
    checked: Checked  # at the size where the function failed
    seconds: float | None = None


@dataclass(frozen=True)
class Searched:
    cure: Cure | None
    tried: int  # the candidates that applied
    seconds_before: float | None  # None unless the failing kernel runs on a GPU


@dataclass(frozen=True)
class _Failure:
    size: int  # among those that are tried
    symptom: Symptom | None


def search(
    harness: Harness,
    threads: Executor,
    rows: Sequence[Surveyed],
    more_sizes: Sequence[Sizes] = (),
    steps_only: bool = False,
) -> Searched:
    """`rows` are one function's, the worst first. A cure passes at all their sizes, and at `more_sizes`.

    With no GPU it is the first candidate that does. On a GPU the search ends with the first wave that loses
    no time against the failing kernel, or that keeps every step of a function that could not be timed.
    """
    worst = rows[0]
    judged = [
        each.subject.sizes for each in rows if each is worst or each.checked.verdict.outcome != "not_checked"
    ]
    sizes = (*judged, *more_sizes)
    has_clock = harness.device_for(worst.checked.case).traits.is_hardware and harness.runs_on_hardware
    before = seconds_of(harness, worst.checked) if has_clock else None
    candidates = Workarounds(harness.tvm, worst.subject.record.case, worst.checked, steps_only)
    attempt = functools.partial(_tried, harness, sizes, len(judged))
    each_of: Callable[..., Iterable[Cure | _Failure | None]] = threads.map if has_clock else map
    best: Cure | None = None
    applied, helpful, met = 0, list[Workaround](), {_Failure(0, worst.checked.verdict.symptom)}
    for wave in candidates.waves(helpful):
        for _ in range(_MOST_STACKED):
            known = len(helpful)
            for candidate, found in zip(wave, each_of(attempt, wave), strict=True):
                applied += found is not None
                if isinstance(found, Cure) and (best is None or _is_faster(found.seconds, best.seconds)):
                    best = found
                if best and not has_clock:
                    return Searched(best, applied, None)
                if isinstance(found, _Failure) and found not in met and found.symptom:
                    met.add(found)
                    helpful.append(candidate)
            wave = [] if best else [more for each in helpful[known:] for more in candidates.upon(each)]
        if best and _is_good_enough(best, before):
            break
    return Searched(best, applied, before)


def at_sizes(case: Case, sizes: Sizes) -> Case:
    workload = case.workload
    return replace(case, workload=replace(workload, sizes=sizes)) if isinstance(workload, TVMScript) else case


def _tried(
    harness: Harness, sizes: tuple[Sizes, ...], allowed: int, candidate: Workaround
) -> Cure | _Failure | None:
    """None for a candidate that does not apply. One that breaks a soundness rule fails, whatever it computes.

    Only the first `allowed` sizes are known to be ones that the function allows.
    """
    with _ruling_out():
        first = warm_check(harness, candidate.make())
        if first.verdict.outcome != "pass" or any(not rule.undecided for rule in first.verdict.broken_rules):
            has_applied = first.verdict.outcome == "fault" or first.kernel is not None
            return _Failure(0, first.verdict.symptom) if has_applied else None
        for at, each in enumerate(sizes[1:], 1):
            verdict = warm_check(harness, at_sizes(first.case, each)).verdict
            is_excused = at >= allowed and (verdict.reason or "").startswith((UNDEFINED, WRITES_NOTHING))
            if verdict.outcome != "pass" and not is_excused:
                return _Failure(at, verdict.symptom)
        assert isinstance(first.case, Rewritten)
        return Cure(candidate.kind, candidate.sentence, first.case, first, seconds_of(harness, first))
    return None


@contextlib.contextmanager
def _ruling_out() -> Iterator[None]:
    """A candidate that cannot even be made or checked is merely no cure."""
    try:
        yield
    except MachineError:
        raise
    except (WorkerLost, InputError, HarnessError, msgspec.ValidationError):
        pass


def _is_faster(one: float | None, other: float | None) -> bool:
    return one is not None and (other is None or one * _CLOSE + _NOISE_SECONDS < other)


def _is_good_enough(best: Cure, before: float | None) -> bool:
    if before is not None and best.seconds is not None:
        return not _is_faster(before, best.seconds)
    return best.kind in ("rewrite", "hint") or bool(best.case.before)


def seconds_of(harness: Harness, checked: Checked) -> float | None:
    """The time of all its launches. None if it did not run, or its device has no clock to go by."""
    case, verdict = checked.case, checked.verdict
    device, arch = harness.device_for(case), verdict.ran_on.get("arch", "")
    if checked.kernel is None or not device.traits.is_hardware or device.name not in verdict.checks:
        return None
    with tempfile.TemporaryDirectory(dir=harness.scratch.path, ignore_cleanup_errors=True) as folder:
        job = Job(folder, checked.kernel, case.target, arch, arch, by_tvm=True, fresh=False)
        return device.time(job) if device.compile(job).outcome == "pass" else None
