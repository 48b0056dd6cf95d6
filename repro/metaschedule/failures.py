"""A failed candidate: its diagnosis, its case file, and the message for the task's log."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from repro.check.execution import Execution
from repro.check.judge import judge
from repro.devices.lost_workers import observe_loss
from repro.isolate.worker import WorkerLost
from repro.metaschedule.candidates import Candidate
from repro.model.casefile import SUFFIX
from repro.model.errors import HarnessError, InputError
from repro.model.record import Record
from repro.model.verdict import Observation, Symptom, Verdict, not_checked
from repro.store.files import write_record

T = TypeVar("T")
CASES_FOLDER = "cases"  # under the work directory
# The diagnosis table lists every CUDA error that a kernel can cause, so an unlisted one is the machine's.
_CUDA_ERROR = re.compile(r"CUDA_ERROR_|CUDA Runtime Error: |CUDA: ")
_NO_TOOLCHAIN = re.compile(r"Cannot find CUDA (?:path|headers)|No CUDA architecture was specified")


@dataclass(frozen=True)
class Failure:
    symptom: Symptom | None  # None where the machine failed, which says nothing about the candidate
    message: str  # as written to the task's log
    task: str | None
    case: Path | None


def observe_call(call: Callable[[], T]) -> T | Observation:
    """Return the call's result, or an Observation of the crash, hang or HarnessError that ended it."""
    try:
        try:
            return call()
        except WorkerLost as lost:
            return msgspec.convert(lost.note, Observation) if lost.note else observe_loss(lost)
    except HarnessError as error:
        return not_checked(str(error))


def record_failure(seen: Observation, candidate: Candidate | None, folder: Path | None) -> Failure:
    """Diagnose a failed candidate, and save it as a case in `folder` unless the machine was at fault."""
    verdict = judge(None, Execution(seen))
    task = candidate.task if candidate else None
    if _is_machine_failure(verdict):
        return Failure(
            None, f"kernel-repro could not try this candidate:\n{verdict.evidence.message}", task, None
        )
    path = None
    try:
        if candidate is None or folder is None:
            raise InputError("the builder or runner was not called by tune_tir, tune_relax or tune_tasks")
        case = candidate.case(verdict.stage)
        # No expectation yet: `repro run` and `repro shrink` confirm it, and say whose fault it is.
        provenance = {"metaschedule_task": candidate.task, "seen": str(verdict.symptom)}
        digest = hashlib.blake2b(msgspec.json.encode(case), digest_size=5).hexdigest()
        destination = folder / f"{verdict.fault}-{digest}{SUFFIX}"
        write_record(destination, Record(case, provenance=provenance, evidence=verdict.evidence))
        path, outcome = destination, f"saved as {destination}"
    except (InputError, OSError) as error:  # a full disk must not end hours of tuning
        outcome = f"not saved as a case: {error}"
    lines = [f"kernel-repro: {verdict.symptom}", verdict.evidence.message, *verdict.evidence.notes, outcome]
    return Failure(verdict.symptom, "\n".join(lines), task, path)


def _is_machine_failure(verdict: Verdict) -> bool:
    """Whether the machine or its toolchain failed, and not the candidate.

    The stage alone cannot tell: TVM compiles while it builds, and loads a module at its first call.
    """
    message = verdict.evidence.message
    if verdict.symptom is None or verdict.blame == "environment" or _NO_TOOLCHAIN.search(message):
        return True
    return verdict.fault == "unknown" and (verdict.stage == "load" or bool(_CUDA_ERROR.search(message)))
