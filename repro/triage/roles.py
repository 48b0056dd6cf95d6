"""Deciding whether a failed trial is an offender or a victim.

After a kernel faults, every CUDA call in its process fails with the same message. The offender is the trial
whose kernel faulted, and the victims are the later ones that shared its CUDA context.
"""

import re
from typing import Literal

from repro.triage.finding import Finding
from repro.triage.rules import log_rules
from repro.triage.rules.machine import CONNECTION_LOST

Site = Literal["allocating", "running"]

_ALLOCATING = re.compile(
    rb"alloc_argument|random_fill|AllocDataSpace|TVMArrayAlloc|(?:nd|ndarray|runtime)\.empty\(|cudaMalloc"
)
_RUNNING = re.compile(rb"run_evaluator|time_f\(|TimeEvaluator|CUDALaunch|StreamSync|CUDAWrappedFunc")
# An RPC server starts a process for each session, and a tuner opens a session for each trial.
_OVER_RPC = re.compile(rb"RPCRunner|rpc_runner\.py|_rpc_run|RPCError|RPCcall")
_OWN_PROCESS = "Each trial had a process of its own, so this one failed by itself."
ENDED_WHILE_BROKEN = "An earlier trial had broken its CUDA context; the next trial got a new worker."
_HARMLESS_TO_CONTEXT = ("resource_limit", "wrong_result", "data_race")


def _site_of(error: bytes) -> Site | None:
    """Return what the runner was doing, from a traceback without its white space."""
    # A kernel's own workspace is allocated under the evaluator, so that frame decides.
    if b"run_evaluator" in error:
        return "running"
    if b"alloc_argument" in error:
        return "allocating"
    return "running" if _RUNNING.search(error) else "allocating" if _ALLOCATING.search(error) else None


class RoleTracker:
    """Assigns roles to one runner's trials in order, by tracking whether its CUDA context is broken."""

    def __init__(self) -> None:
        self._broken = False
        self._offender: Finding | None = None

    def recover(self) -> None:
        self._broken, self._offender = False, None

    def judge(self, finding: Finding, error: bytes = b"", *, dies_silently: bool = False) -> None:
        """Set the role and blame of the next failed trial, whose flattened traceback is `error`.

        `dies_silently`: in this release a faulting kernel ends its worker and prints nothing else.
        """
        if finding.rule is log_rules.WORKER_ENDED and finding.phase == "build":
            finding.rule = log_rules.BUILDER_DIED
        rule, site = finding.rule, _site_of(error)
        tool = finding.task.tool if finding.task else None
        is_isolated = tool == "AutoTVM" or _OVER_RPC.search(error) is not None
        if is_isolated and finding.phase != "build":
            self.recover()
        chosen_by_tvm = tool in ("Ansor", "MetaSchedule")
        finding.blame = rule.blame or "unknown"
        if finding.phase == "build":
            finding.reason = "A failed build affects no other trial."
            if rule.blame is None and rule.fault != "unknown":
                finding.suspect = True
                finding.blame = "compiler" if chosen_by_tvm else "unknown"
        elif finding.breaks_context:
            self._judge_broken_context(finding, site, is_isolated)
            finding.blame = "compiler" if chosen_by_tvm else "unknown"
        elif rule is log_rules.WORKER_ENDED:
            self._judge_death(finding, dies_silently)
        elif rule is log_rules.CUT_OFF and site == "allocating" and self._offender:
            finding.rule = self._offender.rule
            self.judge(finding, error)
        elif rule is log_rules.RUN_FAILED or rule is log_rules.NO_MESSAGE:
            self._judge_without_message(finding, site, is_isolated)
        elif rule is CONNECTION_LOST:
            finding.suspect = True
            finding.reason = "If other trials ran, this one's kernel may have ended the server."
        elif rule.fault in _HARMLESS_TO_CONTEXT:
            finding.role, finding.suspect = "offender", True
            finding.reason = "Its own kernel failed, in a way that affects no other trial."
        elif rule.fault == "timeout":
            self.recover()  # the worker is killed, and the next trial gets a new one

    def _judge_broken_context(self, finding: Finding, site: Site | None, is_isolated: bool) -> None:
        if site == "allocating" and is_isolated:
            finding.suspect = True
            finding.reason = "It failed while allocating, but in its own process, so it is no victim."
        elif site == "allocating":
            finding.role, finding.after = "victim", self._offender
            finding.reason = "It failed in allocation, and never ran."
        elif site == "running" or not self._broken:
            finding.role, finding.suspect, self._offender = "offender", True, finding
            first = _OWN_PROCESS if is_isolated else "It is the first of consecutive trials with this error."
            finding.reason = "CUDA reported it while the trial's own kernel ran." if site else first
        else:
            self._follow(finding, "It has the same error as the trial before")
        self._broken = True

    def _judge_death(self, finding: Finding, dies_silently: bool) -> None:
        if self._broken:
            finding.after = self._offender
            finding.reason = ENDED_WHILE_BROKEN
        elif dies_silently:
            finding.role, finding.suspect = "offender", True
            finding.reason = "In this TVM release, a kernel that faults ends its worker with no message."
        else:
            finding.suspect = True
            finding.reason = "No error comes before, so the trial's own kernel may have ended the worker."
        self.recover()

    def _judge_without_message(self, finding: Finding, site: Site | None, is_isolated: bool) -> None:
        if site == "allocating" and is_isolated:
            finding.reason = "It failed while allocating in its own process, so its kernel never ran."
            return
        if self._broken and site != "running":
            self._follow(finding, "It comes straight after a failed trial")
            return
        self._broken, self._offender, finding.suspect = True, finding, True
        if finding.phase == "run":
            finding.role = "offender"
            first = "It is the first of consecutive failures on the device."
            finding.reason = _OWN_PROCESS if is_isolated else first
        else:
            finding.reason = "It is the first of consecutive failures, but may only have failed to build."

    def _follow(self, finding: Finding, how: str) -> None:
        finding.after = self._offender
        if finding.task is not None and finding.task.tool != "MetaSchedule":
            finding.suspect = True
            finding.reason = (
                f"{how}. Under `LocalRunner`, that trial had broken its CUDA context; under "
                "`LocalRPCMeasureContext` or `RPCRunner` it had a new process, and failed by itself."
            )
        elif finding.phase == "run":
            finding.role = "victim"
            finding.reason = f"{how}, so its own kernel probably never ran."
        else:
            finding.reason = f"{how}, which may have broken the CUDA context."
