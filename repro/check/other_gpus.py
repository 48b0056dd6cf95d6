"""When a run with one GPU and NVRTC says nothing of a case that was stored with others."""

import re

from repro.devices.cuda.rules import NO_ASYNC_COPY
from repro.model.architectures import DEFAULT_ARCH, capability
from repro.model.record import Expectation, Record
from repro.model.settings import ARCH_PATTERN
from repro.model.verdict import Verdict

_EMULATED_BEFORE = {"bfloat16": 80, "float8": 89}  # as TVM's have_bf16 and have_fp8 say
_AMPERE = 80
_ARCH = re.compile(ARCH_PATTERN)


def why_not_comparable(record: Record, expected: Expectation, verdict: Verdict) -> str | None:
    """What sets this run apart from the one that was stored, for this case; None if nothing does.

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
    if here == stored or case.workload is None:
        return None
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
    """No change to TVM mends a ready kernel. Whether it traps can depend on where its arrays are put."""
    return record.case.workload is None or (record.cause is not None and record.cause.kind == "toolchain")


def _is_limit_of_ptxas(expected: Expectation) -> bool:
    """Whether the stored fault is a limit of ptxas. That of 12.4 allows more shared memory."""
    symptoms = {(symptom.fault, symptom.stage) for row in expected.symptoms.values() for symptom in row}
    return symptoms == {("resource_limit", "compile")}


def _stored_on(record: Record) -> dict[str, str]:
    ran_on = record.provenance.get("ran_on")
    return {name: str(value) for name, value in ran_on.items()} if isinstance(ran_on, dict) else {}
