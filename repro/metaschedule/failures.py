"""A failed candidate: its diagnosis, its case file, and the message for the task's log."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from repro.check.judge import judge
from repro.check.matrix import Execution
from repro.metaschedule.candidates import Candidate
from repro.model.casefile import SUFFIX
from repro.model.errors import InputError
from repro.model.record import Record
from repro.model.verdict import Observation, Symptom
from repro.store.files import write_record

CASES_FOLDER = "cases"  # under the work directory


@dataclass(frozen=True)
class Failure:
    symptom: Symptom
    message: str  # as it stands in the task's log
    task: str | None
    case: Path | None


def record_failure(seen: Observation, candidate: Candidate | None, folder: Path | None) -> Failure:
    verdict = judge(None, Execution(seen))
    assert verdict.symptom is not None
    path = None
    try:
        if candidate is None or folder is None:
            raise InputError("the call did not come from tune_tir, tune_relax or tune_tasks")
        if verdict.fault == "unknown" and verdict.stage in ("init", "load"):
            raise InputError("the machine failed before the kernel ran")
        case = candidate.case()
        # No expectation yet: `repro run` and `repro shrink` confirm it, and say whose fault it is.
        provenance = {"metaschedule_task": candidate.task, "seen": str(verdict.symptom)}
        digest = hashlib.blake2b(msgspec.json.encode(case), digest_size=5).hexdigest()
        destination = folder / f"{verdict.fault}-{digest}{SUFFIX}"
        write_record(destination, Record(case, provenance=provenance, evidence=verdict.evidence))
        path, outcome = destination, f"saved as {destination}"
    except (InputError, OSError) as error:  # a full disk must not end hours of tuning
        outcome = f"not saved as a case: {error}"
    lines = [f"kernel-repro: {verdict.symptom}", verdict.evidence.message, *verdict.evidence.notes, outcome]
    return Failure(verdict.symptom, "\n".join(lines), candidate.task if candidate else None, path)
