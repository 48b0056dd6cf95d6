"""Replaying a stored case, and comparing the result with its expectation."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from repro.check import cross_check
from repro.check.harness import Harness
from repro.devices.cuda.rules import NO_ASYNC_COPY
from repro.devices.registry import traits_of
from repro.model.architectures import DEFAULT_ARCH, capability
from repro.model.case import Case
from repro.model.cell import ALL_CELLS, FORK, SWEEP_CELLS
from repro.model.checked import Checked
from repro.model.record import Expectation, Record, expectations_of, release_order
from repro.model.retargeting import record_on, why_not_for
from repro.model.settings import ARCH_PATTERN
from repro.model.verdict import Verdict


@dataclass(frozen=True)
class Ruling:
    """The result of a replay, as pytest reports it.

    `unchecked` means that this machine cannot tell, and `inapplicable` that the case says nothing of this TVM
    or GPU.
    """

    result: Literal["pass", "xfail", "warn", "fail", "unchecked", "inapplicable"]
    message: str = ""
    is_fix: bool = False  # an open defect is gone


def replay(harness: Harness, record: Record, path: Path) -> tuple[Ruling, Checked | None]:
    """Run a stored case, and rule on it. An `inapplicable` case may have no run.

    It runs in new processes, unless it has only ever passed and passes in warm ones.
    """
    if why := _why_inapplicable(harness, record, path):
        return Ruling("inapplicable", why), None
    record = record_on(record, harness.settings.target)
    if record.case.is_raw and record.expect:
        release = max(record.expect, key=release_order)  # a raw kernel does not depend on TVM
    else:
        release = harness.tvm.release if record.expect else "0.0"
    listed = record.expectation_for(release) if record.expect else (release, Expectation("passes"))
    if listed is None:
        return Ruling("inapplicable", f"the case has no expectation for TVM {release} or earlier"), None
    if harness.arch_for(record.case) is None:
        return Ruling(
            "inapplicable",
            "the case needs an architecture newer than this GPU's, and the installed NVRTC knows none",
        ), None
    if runs_warm(record):
        warm = harness.check(record.case, cells=[FORK])
        if warm.verdict.outcome == "pass":
            return Ruling("pass"), warm
    checked = harness.confirm(
        as_it_was_stored(harness, record.case, listed[1]),
        cells=ALL_CELLS if record.case.cell else SWEEP_CELLS,
        explain=False,
        run_timeout=cross_check.launch_seconds(
            harness.device_for(record.case), cross_check.sightings_in([listed[1]]), harness.settings.timeout
        ),
    )
    verdict, kind = checked.verdict, record.case.target.kind
    ruling = rule_on(
        checked.verdict, listed[1], listed[0] != release, path, lambda: cross_check_stored(harness, record)
    )
    if ruling.result == "unchecked" and kind != harness.target:  # nobody asked for a device of that kind
        return Ruling("inapplicable", f"the case is for {kind}: {ruling.message}"), checked
    if why := _skip_reason(ruling, record, listed[1], verdict, harness.settings.arch):
        return Ruling("inapplicable", why), checked
    return _with_other_cells(ruling, checked.verdict), checked


def _skip_reason(
    ruling: Ruling, record: Record, expected: Expectation, verdict: Verdict, asked_arch: str | None
) -> str | None:
    """Return why a case that did not behave as stored is skipped, if the architecture is the reason."""
    if ruling.result == "unchecked" and verdict.stage == "lower":
        return why_not_comparable(record, expected, verdict)
    if ruling.result not in ("fail", "warn"):
        return None
    if asked_arch and expected.fails:
        return f"for {asked_arch} it does not fail as stored: {verdict.signature or verdict.outcome}"
    arch = record.case.target.arch
    if ruling.result == "fail" and verdict.rule == "cubin-for-other-arch" and arch.startswith("sm_"):
        return f"the case is for {arch}, whose cubin this GPU does not run"
    return why_not_comparable(record, expected, verdict)


def _why_inapplicable(harness: Harness, record: Record, path: Path) -> str | None:
    kind, arch = harness.settings.target or record.case.target.kind, harness.settings.arch
    if why := why_not_for(record.case, kind):
        return why
    if record.expect and not record_on(record, kind).expect:
        return f"the case has no expectation for {kind}: repro mark --target {kind} {shlex.quote(str(path))}"
    if arch and record.case.target.arch not in ("native", "newer", arch):
        return f"the case is for {record.case.target.arch}"
    return None


def runs_warm(record: Record) -> bool:
    statuses = {expected.status for expected in expectations_of(record)}
    return statuses == {"passes"} and not record.case.cell


def as_it_was_stored(harness: Harness, case: Case, expected: Expectation) -> Case:
    """Pin a case that exceeds a limit of ptxas to the GPU's plain architecture, as when it was stored.

    For sm_90a, which TVM picks on such a GPU, ptxas allows more static shared memory.
    """
    is_native = (case.target.kind, case.target.arch) == ("cuda", "native")
    if not _is_limit_of_ptxas(expected) or not is_native or harness.gpu is None:
        return case
    return replace(case, target=replace(case.target, arch=harness.gpu.arch))


def cross_check_stored(harness: Harness, record: Record) -> Verdict | None:
    """Run a stored case on the second device, but only if it has had a run-time fault: it is slow there."""
    return (
        harness.on_second_device(record.case) if cross_check.sightings_in(expectations_of(record)) else None
    )


def rule_on(
    verdict: Verdict, expected: Expectation, inherited: bool, path: Path, ask_second: cross_check.AskSecond
) -> Ruling:
    """Compare a verdict with an expectation. If that is `inherited` from an earlier release, a fix warns."""
    if verdict.outcome == "not_checked":
        return Ruling("unchecked", verdict.reason or "")
    if verdict.outcome == "rejected":
        return Ruling("fail", f"TVM now rejects the schedule: {verdict.reason}")
    if expected.fails:
        return _rule_on_failing(verdict, expected, inherited, path, ask_second)
    if verdict.outcome == "pass" and expected.status == "fixed":
        verdict = cross_check.together(verdict, ask_second())[0]  # this device may never have shown it
    if verdict.outcome == "fault":
        return Ruling(
            "fail", f"{'regressed' if expected.status == 'fixed' else 'must pass'}: {verdict.signature}"
        )
    return Ruling("pass")


def _rule_on_failing(
    verdict: Verdict, expected: Expectation, inherited: bool, path: Path, ask_second: cross_check.AskSecond
) -> Ruling:
    as_stored: Literal["xfail", "pass"] = "xfail" if expected.status == "open" else "pass"
    standing, shown = cross_check.standing(verdict, expected, ask_second)
    match standing:
        case "same":
            return Ruling(as_stored, shown.signature or "")
        case "same_on_second":
            here = f"{verdict.fault} on the {traits_of(verdict.executor).title}"
            return Ruling(
                as_stored,
                f"{shown.signature} ({here if verdict.fault else cross_check.latent(verdict, shown)})",
            )
        case "equivalent":
            return Ruling(as_stored, f"{shown.signature} (as the {shown.executor} executor shows it)")
        case "inconclusive":
            return Ruling(
                "unchecked",
                f"it passes, but the {shown.executor} executor, as it is here, has never shown this fault",
            )
        case "different":
            wanted = sorted({str(symptom) for row in expected.symptoms.values() for symptom in row})
            return Ruling("fail", f"expected {' or '.join(wanted)}, but got {shown.symptom}")
    if expected.rate is not None:
        return Ruling(
            as_stored, "it passed this time; it failed in {} of {} runs when stored".format(*expected.rate)
        )
    message = f"it passes now. To mark it fixed, run: repro mark {shlex.quote(str(path))}"
    return Ruling("warn" if inherited else "fail", message, is_fix=expected.status == "open")


def _with_other_cells(ruling: Ruling, verdict: Verdict) -> Ruling:
    """Fail a case of the error after fork if any other cell fails too."""
    failing = [f"{cell.start}:{cell.parent}" for cell in verdict.cells if cell.outcome != "pass"]
    if verdict.fault == "init_after_fork" and ruling.result == "pass" and len(failing) > 1:
        return Ruling("fail", f"only one cell should fail, but these do: {', '.join(failing)}")
    return ruling


_EMULATED_BEFORE = {"bfloat16": 80, "float8": 89}  # as TVM's have_bf16 and have_fp8 say
_AMPERE = 80
_ARCH = re.compile(ARCH_PATTERN)


def why_not_comparable(record: Record, expected: Expectation, verdict: Verdict) -> str | None:
    """Return how this GPU or NVRTC differs from the stored one in a way that matters here, or None.

    A case has no such reason if it names its architecture, or on the one and the NVRTC it was stored with.
    """
    case, arch, then = record.case, verdict.ran_on.get("arch", ""), _stored_on(record)
    if case.target.arch != "native" or "arch" in case.target.attributes or not _ARCH.fullmatch(arch):
        return None
    stored_arch = then["arch"] if _ARCH.fullmatch(then.get("arch", "")) else DEFAULT_ARCH
    here, stored = capability(arch), capability(stored_arch)
    if expected.fails and verdict.outcome == "pass":
        nvrtc = verdict.ran_on.get("nvrtc")
        if here != stored and _rests_on_nvrtc(record):
            return f"it fails as NVRTC builds it for {stored_arch}, but passes for {arch}"
        if then.get("nvrtc", nvrtc) != nvrtc and (_rests_on_nvrtc(record) or _is_limit_of_ptxas(expected)):
            return f"it fails as NVRTC {then['nvrtc']} builds it, but passes with {nvrtc}"
    if here == stored or case.is_raw:
        return None
    assert case.workload is not None
    if case.scheduled_by_tvm and (verdict.outcome, verdict.stage) == ("not_checked", "lower"):
        return f"for {arch}, TVM's rules give no schedule: {verdict.reason}"
    is_before_ampere = here < _AMPERE <= stored
    if is_before_ampere and verdict.rule in NO_ASYNC_COPY:
        return f"{arch} lacks asynchronous copies"
    workload = str(case.workload.plain())
    for dtype, since in _EMULATED_BEFORE.items():
        if dtype in workload and here < since <= stored:
            return f"{arch} lacks {dtype}, which TVM then emulates"
        if dtype in workload and stored < since <= here and expected.fails:
            return f"it was stored on {stored_arch}, where TVM emulates {dtype}"
    if is_before_ampere and verdict.fault == "resource_limit":
        return f"{arch} lacks the resources for this kernel"
    return None


def _rests_on_nvrtc(record: Record) -> bool:
    """Whether the fault can depend on NVRTC alone, as a raw kernel's does on where its arrays are put."""
    return record.case.is_raw or (record.cause is not None and record.cause.kind == "toolchain")


def _is_limit_of_ptxas(expected: Expectation) -> bool:
    """Whether the stored fault is a limit of ptxas. That of 12.4 allows more shared memory."""
    symptoms = {(symptom.fault, symptom.stage) for row in expected.symptoms.values() for symptom in row}
    return symptoms == {("resource_limit", "compile")}


def _stored_on(record: Record) -> dict[str, str]:
    ran_on = record.provenance.get("ran_on")
    return {name: str(value) for name, value in ran_on.items()} if isinstance(ran_on, dict) else {}
