"""Cross-checking: what the results of several devices mean together. No other module decides that.

A machine has one *chosen* device, and perhaps a *second*, which sees the source where the chosen one sees
only effects. These rules rest on each device's Traits, never on its name:

- A fault on any device is a fault. The one that sees the source tells its cause best.
- A pass says that a known fault is gone only on a device that has shown that fault, with the tools that it
  took. Elsewhere the pass is inconclusive, and is `not_checked`.
- A wrong result, race or bad address on hardware may be the toolchain's, if the second device passes it.
- A load that overruns or races in such source, and that only an inspection sees, is no fault.
- Nor is a race on a device that ignores what is written, where the output and TVM's last IR are right.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from msgspec.structs import replace

from repro.compilers.diagnosis import RULES
from repro.devices.protocol import Device
from repro.devices.registry import traits_of
from repro.model.architectures import capability
from repro.model.record import Expectation
from repro.model.verdict import (
    Evidence,
    ExecutorName,
    Fault,
    Observation,
    Symptom,
    Verdict,
    is_lost_run,
    is_run_time,
)

# The second device's verdict on the same case; None where there is none. It is asked only if it matters.
AskSecond = Callable[[], Verdict | None]
Sightings = set[tuple[ExecutorName, Symptom]]  # the run-time symptoms that each device has shown of a case
# same: a stored symptom. same_on_second: only the second device shows one. equivalent: a run-time fault on a
# device with nothing stored, or another maker's wording.
# inconclusive: a pass that says nothing. different, gone: the expectation is broken.
Match = Literal["same", "same_on_second", "equivalent", "inconclusive", "different", "gone"]

_UP_TO_THE_MAKER = frozenset({"invalid_source", "resource_limit"})
_A_TOOLCHAIN_CAN_CAUSE = frozenset({"wrong_result", "data_race", "illegal_address", "misaligned_address"})
QUICK_SECONDS = 5.0  # hardware takes milliseconds over any kernel that a host can get through

# ---- Which device runs what


def choose(devices: Sequence[Device], wanted: str, arch: str | None = None) -> Device:
    """Return the named device, or this target's equivalent: gpu maps to opencl, and cpu to oclgrind.

    For `auto` it is the first that is available and loads code for `arch`, or else the last.
    """
    if wanted != "auto":
        alike = (each for each in devices if each.traits.is_hardware == traits_of(wanted).is_hardware)
        return next((each for each in devices if each.name == wanted), None) or next(alike)
    return next((each for each in devices if not each.unavailable() and loads(each, arch)), devices[-1])


def loads(device: Device, arch: str | None) -> bool:
    """Whether a run on the device stands for a GPU of that architecture. Hardware stands only for its own."""
    gpu = device.hardware()
    return arch is None or gpu is None or capability(gpu.arch) == capability(arch)


def second_to(chosen: Device, devices: Sequence[Device]) -> Device | None:
    """Return an available device that checks the source, unless the chosen one does so itself."""
    if chosen.traits.sees_the_source:
        return None
    return next((each for each in devices if each.traits.sees_the_source and not each.unavailable()), None)


def is_checked_by_second(device: Device) -> bool:
    """Whether every kernel that this device passes is cross-checked, since it has no sanitizer."""
    return device.traits.is_hardware and not device.traits.inspection_for


def would_trap(on_second: Observation) -> bool:
    """Whether the kernel would trap on hardware, which survives small overruns and races."""
    return on_second.rule == "misaligned-access"


def may_be_an_added_load(ran: Observation, inspected: Observation) -> bool:
    """Whether the sanitizer's report may concern a load that NVRTC added to the source.

    NVRTC widens loads past the end of a shared array, and loads elements that the source only stores.
    """
    accesses = inspected.evidence.accesses
    overruns = inspected.rule == "out-of-bounds-read" and all(each.space != "global" for each in accesses)
    races = inspected.rule == "shared-race" and any(each.kind == "read" for each in accesses)
    return ran.outcome == "pass" and (overruns or races)


def as_an_added_load(inspected: Observation) -> Observation:
    """Turn the sanitizer's report into a pass, once the second device has found the source right."""
    return Observation(
        "pass", evidence=Evidence(f"only a load that NVRTC added ({inspected.evidence.message})")
    )


def may_be_a_harmless_race(verdict: Verdict) -> bool:
    """Whether the race may only rewrite what is there, as when all threads fetch the same tile."""
    kinds = {access.kind for access in verdict.evidence.accesses}
    is_race = verdict.rule in ("shared-race", "global-race") and "read" in kinds
    is_right = verdict.evidence.mismatch is None and verdict.reference != "none"
    return is_race and is_right and traits_of(verdict.executor).flags_harmless_races


def as_a_harmless_race(verdict: Verdict) -> Verdict:
    """Turn the race into a pass, once the IR evaluator has found that no racing write changes a value."""
    note = f"a {verdict.evidence.message} writes only what was already there"
    cells = tuple(replace(cell, outcome="pass", fault=None, failures=0) for cell in verdict.cells)
    ran = {name: getattr(verdict, name) for name in ("executor", "reference", "ran_on", "checks")}
    return Verdict("pass", evidence=Evidence(notes=(note,)), cells=cells, **ran)


def names_a_cause(on_second: Observation) -> bool:
    """Whether the second device saw a fault of the source, and not just the host's limits or slowness."""
    if (
        on_second.outcome != "fault"
        or not on_second.rule
        or on_second.rule not in RULES
        or is_lost_run(on_second)
    ):
        return False
    return is_run_time(Symptom(RULES[on_second.rule].fault, on_second.stage or "launch", on_second.rule))


def launch_seconds(device: Device, sightings: Sightings, usual: float) -> float | None:
    """Return the deadline for launching a kernel with these known symptoms, or None for the longest.

    A kernel that the host got through is not merely slow on hardware, and one that is known to hang needs
    no more than the `usual` wait to show it again.
    """
    got_through = any(traits_of(name).sees_the_source and seen.fault != "timeout" for name, seen in sightings)
    if device.traits.is_hardware and got_through:
        return min(usual, QUICK_SECONDS)
    return usual if any(seen.fault == "timeout" for _, seen in sightings) else None


def unless_only_slow(on_second: Verdict) -> Verdict:
    """Turn the second device's timeout into `not_checked`, since a host is far slower than a GPU."""
    if (on_second.fault, on_second.stage) != ("timeout", "launch"):
        return on_second
    reason = f"the {on_second.executor} executor gave {on_second.evidence.message}"
    return Verdict("not_checked", reason=reason, executor=on_second.executor, ran_on=on_second.ran_on)


# ---- Two verdicts on one case


def together(verdict: Verdict, *others: Verdict | None) -> list[Verdict]:
    """Return `verdict` and the conclusive ones among `others`, with any fault first."""
    said = [other for other in others if other is not None and other.outcome != "not_checked"]
    return sorted([verdict, *said], key=lambda each: each.outcome != "fault")


def clearest(verdict: Verdict, ask_second: AskSecond) -> Verdict:
    """Return the verdict to shrink against.

    The CPU executor's is preferred: it matches machines with no GPU, and a fault there loses no CUDA context.
    """
    if is_run_time(verdict.symptom) and not traits_of(verdict.executor).sees_the_source:
        second = ask_second()
        if second is not None and is_run_time(second.symptom):
            return second
    return verdict


def settles_it(on_second: Verdict) -> bool:
    """Whether the second device's fault is enough. Hardware would show the same, and lose a process."""
    return is_run_time(on_second.symptom) and on_second.fault != "timeout"


def of_the_source(verdict: Verdict, ask_second: AskSecond) -> Verdict | None:
    """Return the verdict of a device that checks the source, or None if this machine has none."""
    return verdict if traits_of(verdict.executor).sees_the_source else ask_second()


def to_report(verdict: Verdict, second: Verdict | None) -> tuple[Verdict, Verdict | None]:
    """Return the verdict that should lead a report, and then the other. A hang never leads a real fault."""
    if second is not None and second.outcome == "fault" and verdict.fault in (None, "timeout"):
        return second, verdict
    return verdict, second


def for_variants(verdict: Verdict, other: Verdict | None, second: Device | None) -> Verdict:
    """Return the verdict whose executor should run edited cases: the stricter and quicker one."""
    if other is not None and other.outcome == "fault" and traits_of(other.executor).sees_the_source:
        return other
    if second is not None and verdict.stage in ("schedule", "lower", "compile"):
        return replace(verdict, executor=second.name)
    return verdict


def users_would_meet(verdict: Verdict) -> bool:
    """Whether a plain run on hardware showed the fault, and not only a stricter check."""
    return traits_of(verdict.executor).is_hardware and any(cell.failures for cell in verdict.cells)


def doubting_the_toolchain(verdict: Verdict, ask_second: AskSecond) -> Verdict:
    """Change the blame to `unknown` if the same source is right on the second device."""
    is_tvms = verdict.fault in _A_TOOLCHAIN_CAN_CAUSE and verdict.blame == "compiler"
    second = ask_second() if is_tvms and traits_of(verdict.executor).is_hardware else None
    if second is None or second.outcome != "pass":
        return verdict
    compiler = traits_of(verdict.executor).compiler
    note = f"the same source is right on the {second.executor} executor, so {compiler} may be at fault"
    return replace(_with_note(verdict, note), blame="unknown")


def noting_latent_fault(verdict: Verdict, ask_second: AskSecond) -> Verdict:
    """Add a note to a pass on hardware if the second device finds a fault, such as a lucky race."""
    second = ask_second() if verdict.outcome == "pass" else None
    if second is None or second.outcome != "fault":
        return verdict
    return _with_note(verdict, f"{latent(verdict, second)}: {second.evidence.message}")


def latent(passing: Verdict, failing: Verdict) -> str:
    return (
        f"the fault is real in the source, and the {failing.executor} executor shows it, "
        f"but this {traits_of(passing.executor).title} run did not"
    )


# ---- Verdicts against what was seen before


def sightings_in(expectations: Iterable[Expectation], verdicts: Iterable[Verdict] = ()) -> Sightings:
    """Collect the run-time symptoms that each device has shown, in stored expectations and live verdicts."""
    stored = {(name, seen) for each in expectations for name, row in each.symptoms.items() for seen in row}
    live = {(each.executor, each.symptom) for each in verdicts if each.executor and each.symptom}
    return {(name, seen) for name, seen in stored | live if is_run_time(seen)}


def inconclusive_pass(verdicts: Sequence[Verdict], sightings: Sightings) -> Verdict | None:
    """Return a `not_checked` verdict if all pass but none could have shown the known fault, else None."""
    if not sightings or any(each.outcome != "pass" or _could_show(each, sightings) for each in verdicts):
        return None
    witnesses = {
        traits_of(name).inspection_for.get(seen.rule, f"the {name} executor") for name, seen in sightings
    }
    reason = f"it passes, but only {' and '.join(sorted(witnesses))} has shown this fault"
    return replace(verdicts[0], outcome="not_checked", reason=reason)


def standing(verdict: Verdict, expected: Expectation, ask_second: AskSecond) -> tuple[Match, Verdict]:
    """Compare a verdict with a failing expectation. Return the Match, and the verdict that shows it."""
    accepted = {symptom for row in expected.symptoms.values() for symptom in row}
    sightings, passed = sightings_in([expected]), verdict.outcome == "pass"
    if verdict.symptom in accepted:
        return "same", verdict
    if (faults := up_to_the_maker(verdict, expected)) and (passed or verdict.fault in faults):
        return "inconclusive" if passed else "equivalent", verdict
    if not sightings or not (passed or is_run_time(verdict.symptom)):
        return "gone" if passed else "different", verdict
    second = ask_second()
    if second is not None and second.symptom in accepted:
        return "same_on_second", second
    verdicts = together(verdict, second)
    if not any(_could_show(each, sightings) for each in verdicts):
        return "inconclusive" if passed else "equivalent", verdict
    return "different" if verdicts[0].outcome == "fault" else "gone", verdicts[0]


def up_to_the_maker(verdict: Verdict, expected: Expectation) -> set[Fault]:
    """Return the stored faults that depend on the OpenCL vendor, so that this device may differ on them."""
    is_its_own = verdict.executor in expected.symptoms and not traits_of(verdict.executor).varies_by_maker
    if is_its_own or not any(
        traits_of(name).varies_by_maker for name in (verdict.executor, *expected.symptoms)
    ):
        return set()
    return {symptom.fault for row in expected.symptoms.values() for symptom in row} & _UP_TO_THE_MAKER


def _could_show(verdict: Verdict, sightings: Sightings) -> bool:
    needed = traits_of(verdict.executor).inspection_for
    return any(
        name == verdict.executor and (seen.rule not in needed or needed[seen.rule] in verdict.checks)
        for name, seen in sightings
    )


def _with_note(verdict: Verdict, note: str) -> Verdict:
    return replace(verdict, evidence=replace(verdict.evidence, notes=(*verdict.evidence.notes, note)))
