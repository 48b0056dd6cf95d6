"""When a run on one architecture says nothing of a case that was stored on another."""

import re

from repro.diagnose.cuda_rules import NO_ASYNC_COPY
from repro.model.record import Expectation, Record
from repro.model.verdict import Verdict
from repro.toolchain.architectures import DEFAULT_ARCH, capability

_EMULATED_BEFORE = {"bfloat16": 80, "float8": 89}  # as TVM's have_bf16 and have_fp8 say
_AMPERE = 80
_ARCH = re.compile(r"sm_\d{2,3}[af]?")


def why_not_comparable(record: Record, expected: Expectation, verdict: Verdict) -> str | None:
    """What sets this run's architecture apart from the stored one, for this case; None if nothing does.

    Only a case that names no architecture can have such a reason, and never on the one it was stored on.
    """
    case, arch, stored_arch = record.case, verdict.ran_on.get("arch", ""), _stored_on(record)
    if case.target.arch != "native" or "arch" in case.target.attributes or not _ARCH.fullmatch(arch):
        return None
    here, stored = capability(arch), capability(stored_arch)
    if here == stored:
        return None
    if case.workload is None:
        # The text cannot have been mended, so the compiler made the difference, as by where it puts an array.
        is_latent = expected.fails and verdict.outcome == "pass"
        return f"this ready kernel fails for {stored_arch}, but passes for {arch}" if is_latent else None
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


def _stored_on(record: Record) -> str:
    ran_on = record.provenance.get("ran_on")
    arch = str(ran_on.get("arch")) if isinstance(ran_on, dict) else ""
    return arch if _ARCH.fullmatch(arch) else DEFAULT_ARCH
