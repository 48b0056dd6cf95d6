"""Whether two cases are the same defect. Campaigns, merging, `repro run --store` and reports all ask here.

A defect of the compiler is its Cause: the guilty step, with the kind of damage. Where neither case has one,
or the fault is the schedule's or the environment's, their signatures decide. A signature says little of a
user's own CUDA, so two such cases must also hold the same code.
"""

import hashlib
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from repro.check.titles import signature, title
from repro.compilers.diagnosis import RULES
from repro.model.casefile import name_of
from repro.model.cause import Cause
from repro.model.features import distinguishing_features
from repro.model.record import Record, case_as_found, symptoms_of
from repro.model.retargeting import record_on
from repro.model.verdict import ExecutorName, Fault, Verdict, is_run_time

Key = TypeVar("Key", bound=Hashable)


def defect_of(found: Record | Verdict) -> Cause | None:
    """The cause, where it is one that identifies a defect."""
    return found.cause if found.blame not in ("schedule", "environment") else None


def title_of(found: Record | Verdict) -> str | None:
    """One line that two cases share only if they are the same defect."""
    if cause := defect_of(found):
        return title(cause)
    if isinstance(found, Record) and found.signature and (digest := _own_code(found)):
        return f"{found.signature} [{digest[:8]}]"
    return found.signature


def is_own_kernel(record: Record) -> bool:
    """Whether it is a raw kernel, with a fault that lies in that kernel and not in the environment."""
    return record.case.is_raw and record.blame != "environment"


def lacks_cause(record: Record) -> bool:
    """Whether tracing could give it an identity that it does not have, as for a case file of format 1."""
    is_a_bug = any(expected.status == "open" for expected in record.expect.values())
    return record.cause is None and not record.case.is_raw and (is_a_bug or not record.expect)


def same_defect(one: Record, other: Record) -> bool:
    if defect_of(one) or defect_of(other):
        return _identity(one) == _identity(other)
    if _own_code(one) != _own_code(other):
        return False
    if signatures_of(one) & signatures_of(other):
        return True
    # A race on a laptop may be a wrong result on a GPU runner.
    return (
        not _executors(one) & _executors(other)
        and all(map(_fails_running, (one, other)))
        and distinguishing_features(one.case.steps) == distinguishing_features(other.case.steps)
    )


def clues_of(record: Record) -> set[Hashable]:
    """Keys for an index: two cases that are the same defect share at least one."""
    if defect_of(record):
        return {_identity(record)}
    return {
        *signatures_of(record),
        *([distinguishing_features(record.case.steps)] if _fails_running(record) else []),
    }


def known_as(record: Record, stored: Mapping[Key, Record], release: str) -> Key | None:
    """The stored case that is the same defect and still fails on `release`; never one marked a duplicate.

    A fixed case explains nothing: the same defect is then a regression.
    """
    twins = [key for key, other in stored.items() if explaining(record, other, release)]
    kind = record.case.target.kind
    twins.sort(key=lambda key: (stored[key].case != record.case, stored[key].case.target.kind != kind))
    return original_of(twins[0], stored, release) if twins else None


def explaining(record: Record, stored: Record, release: str) -> Record | None:
    """`stored`, as it is on `record`'s target or else on its own, where that fails with the same defect."""
    kind = record.case.target.kind
    faces = [record_on(stored, kind)] if kind in stored.targets else []
    # With no cause, a like symptom from another code generator proves nothing.
    if stored.case.target.kind == kind or stored.cause or stored.blame == "schedule":
        faces.append(stored)
    return next((face for face in faces if still_fails(face, release) and same_defect(face, record)), None)


def original_of(key: Key, stored: Mapping[Key, Record], release: str) -> Key:
    """The case that `key` is marked a duplicate of, while that is stored and still fails; else `key`."""
    if stored[key].duplicate_of is None:
        return key
    by_name = {name_of(Path(str(each))): each for each in stored if still_fails(stored[each], release)}
    chain = [key]
    while (original := by_name.get(stored[chain[-1]].duplicate_of or "")) is not None:
        if original in chain:  # cases that name each other still need one to stand for them
            return min(chain[chain.index(original) :], key=str)
        chain.append(original)
    return chain[-1]


def representatives(stored: Mapping[Key, Record], release: str) -> list[Key]:
    """One key for each defect: no duplicate, and the first of those with one cause."""
    firsts: dict[object, Key] = {}
    for key, record in stored.items():
        if original_of(key, stored, release) == key:
            firsts.setdefault(_identity(record) or key, key)
    return list(firsts.values())


def still_fails(record: Record, release: str) -> bool:
    listed = record.expectation_for(release)
    return listed[1].fails if listed else bool(symptoms_of(record))


def is_open(record: Record, release: str) -> bool:
    listed = record.expectation_for(release)
    return listed is not None and listed[1].status == "open"


def signatures_of(record: Record) -> set[str]:
    """Its own, and the one that it has on each other executor and release."""
    own = {record.signature} if record.signature else set()
    return {signature(symptom, record.case) for symptom in symptoms_of(record)} | own


def fault_of(record: Record) -> Fault | None:
    """That of the symptom which it is signed by, or else of any that it lists."""
    symptoms = symptoms_of(record)
    signing = [symptom for symptom in symptoms if signature(symptom, record.case) == record.signature]
    return min((symptom.fault for symptom in signing or symptoms), default=None)


def _identity(record: Record) -> Cause | str | None:
    cause = defect_of(record)
    is_shared = cause is not None and cause.damage in RULES and RULES[cause.damage].is_in_shared_code
    return cause.damage if cause and is_shared else cause


def _own_code(record: Record) -> str | None:
    """A digest of the source and launches that failed, if they are a user's own."""
    kernel = case_as_found(record).kernel
    if kernel is None or not is_own_kernel(record):
        return None
    return hashlib.sha256(msgspec.json.encode((kernel.source, kernel.launches))).hexdigest()


def _fails_running(record: Record) -> bool:
    return not record.case.is_raw and any(map(is_run_time, symptoms_of(record)))


def _executors(record: Record) -> set[ExecutorName]:
    return {executor for expected in record.expect.values() for executor in expected.symptoms}
