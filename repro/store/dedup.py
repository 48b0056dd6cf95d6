"""Dedup: whether two cases are one defect, for campaigns, merges, `repro run --store` and reports.

The same culprit and damage make two failures candidates, and evidence decides. For an error that is the frame
in TVM that raised it. For anything else it is the stored defect's trigger, whose facts must all hold of the
failure. If neither case has a cause, or the schedule or the environment is to blame, they are compared by
signature. A signature says little about a user's raw kernel, so two such cases must also hold the same code.
"""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from repro.check.titles import signature, title
from repro.model.casefile import name_of
from repro.model.cause import Cause
from repro.model.facts import firm
from repro.model.features import distinguishing_features
from repro.model.record import Record, case_as_found, release_order, symptoms_of
from repro.model.retargeting import record_on
from repro.model.verdict import ExecutorName, Fault, Verdict, is_run_time

Key = TypeVar("Key", bound=Hashable)


def defect_of(found: Record | Verdict) -> Cause | None:
    """Return the cause if it identifies a defect, which it does not for a schedule or an environment."""
    return found.cause if found.blame not in ("schedule", "environment") else None


def title_of(found: Record | Verdict) -> str | None:
    """Return a one-line name that two cases of a store share only if they are the same defect."""
    if cause := defect_of(found):
        number = found.namesake if isinstance(found, Record) else 1
        return title(cause) + (f" ({number})" if number > 1 else "")
    if isinstance(found, Record) and found.signature and (digest := _own_code(found)):
        return f"{found.signature} [{digest[:8]}]"
    return found.signature


def is_own_kernel(record: Record) -> bool:
    """Whether the case is a raw kernel whose fault lies in that kernel and not in the environment."""
    return record.case.is_raw and record.blame != "environment"


def lacks_cause(record: Record) -> bool:
    """Whether the case is an open defect that can be traced, and its file has no cause or no evidence."""
    is_a_bug = any(expected.status == "open" for expected in record.expect.values())
    is_traced = record.cause is not None and record.cause.has_evidence
    return not is_traced and not record.case.is_raw and (is_a_bug or not record.expect)


def trigger_of(record: Record) -> frozenset[str]:
    """Return the facts that a failure needs to be this defect: those in its file, or else its firm ones."""
    if record.trigger is not None:
        return frozenset(record.trigger)
    return firm((record.cause and record.cause.facts) or ())


def with_own_title(record: Record, others: Iterable[Record]) -> Record:
    """Return a new defect's record, numbered so that none of the `others` that still fail has its title."""
    release = newest_release(record)
    if not (defect_of(record) and still_fails(record, release)):
        return record
    taken = {
        each.namesake for each in others if defect_of(each) == record.cause and still_fails(each, release)
    }
    return replace(record, namesake=next(it for it in itertools.count(record.namesake) if it not in taken))


def same_defect(one: Record, other: Record) -> bool:
    """Whether the failure `other` is the defect that is stored as `one`."""
    ours, theirs = defect_of(one), defect_of(other)
    if ours and theirs:
        return _same_traced_defect(one, ours, other, theirs)
    if ours or theirs:
        return False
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


def how_it_differs(verdict: Verdict, stored: Mapping[Path, Record]) -> Iterator[str]:
    """Yield a sentence for each stored case that has the verdict's culprit and damage, and other evidence."""
    for path, record in stored.items():
        ours, theirs = defect_of(record), defect_of(verdict)
        if ours and theirs and ours == theirs and not _evidence_agrees(record, ours, theirs):
            lacking = "; ".join(sorted(trigger_of(record).difference(theirs.facts or ())))
            why = "is raised elsewhere" if ours.site != theirs.site else f"needs these facts: {lacking}"
            yield f"{name_of(path)} has the same culprit and damage, but {why}"


def dedup_keys(record: Record) -> set[Hashable]:
    """Return keys for an index. Two cases that are the same defect share at least one."""
    if cause := defect_of(record):
        return _cause_keys(cause)
    primitives = [distinguishing_features(record.case.steps)] if _fails_running(record) else []
    return {*signatures_of(record), *primitives}


def known_as(record: Record, stored: Mapping[Key, Record], release: str) -> Key | None:
    """Return the stored case that has the same defect and still fails on `release`, or its original.

    A fixed case matches nothing, since the same defect is then a regression. It compares `record` with every
    stored case: for many look-ups, use an Index.
    """
    match = closest_match(record, stored, release)
    return None if match is None else duplicate_chain(match, stored, _failing(stored, release).get)[-1]


def closest_match(record: Record, stored: Mapping[Key, Record], release: str) -> Key | None:
    """Return a failing case with the same defect, preferring the same case, target and then more evidence."""

    def distance(key: Key) -> tuple[bool, bool, int]:
        other = stored[key]
        is_elsewhere = other.case.target.kind != record.case.target.kind
        return other.case != record.case, is_elsewhere, -len(trigger_of(other))

    matches = (key for key, other in stored.items() if matching_record(record, other, release))
    return min(matches, key=distance, default=None)


def matching_record(record: Record, stored: Record, release: str) -> Record | None:
    """Return `stored` as it is on `record`'s target, or else on its own, if it fails there alike."""
    kind = record.case.target.kind
    views = [record_on(stored, kind)] if kind in stored.targets else []
    # With no cause, the same symptom from another code generator proves nothing.
    if stored.case.target.kind == kind or stored.cause or stored.blame == "schedule":
        views.append(stored)
    return next((view for view in views if still_fails(view, release) and same_defect(view, record)), None)


def duplicate_chain(key: Key, stored: Mapping[Key, Record], named: Callable[[str], Key | None]) -> list[Key]:
    """Return `key`, the case that it is marked a duplicate of, and so on while `named` finds the next.

    The last key stands for them all. If the marks form a cycle, the cycle's smallest key is repeated there.
    """
    chain = [key]
    while (name := stored[chain[-1]].duplicate_of) and (original := named(name)) is not None:
        if original in chain:
            return [*chain, min(chain[chain.index(original) :], key=str)]
        chain.append(original)
    return chain


def case_name(key: Hashable) -> str:
    """Return the name by which `duplicate_of` refers to the case with this key."""
    return name_of(Path(str(key)))


def representatives(stored: Mapping[Key, Record], release: str) -> list[Key]:
    """Return one key for each defect: the first of its cases that is not marked a duplicate."""
    firsts: list[Key] = []
    candidates: defaultdict[Hashable, list[Record]] = defaultdict(list)
    failing = _failing(stored, release)
    for key, record in stored.items():
        keys = _cause_keys(cause) if (cause := defect_of(record)) else set()
        earlier = (other for each in keys for other in candidates[each])
        is_repeat = any(same_defect(other, record) and same_defect(record, other) for other in earlier)
        if duplicate_chain(key, stored, failing.get)[-1] == key and not is_repeat:
            firsts.append(key)
            for each in keys:
                candidates[each].append(record)
    return firsts


def newest_release(record: Record) -> str:
    return max(record.expect, key=release_order, default="0.0")


def still_fails(record: Record, release: str) -> bool:
    listed = record.expectation_for(release)
    return listed[1].fails if listed else bool(symptoms_of(record))


def is_open(record: Record, release: str) -> bool:
    listed = record.expectation_for(release)
    return listed is not None and listed[1].status == "open"


def signatures_of(record: Record) -> set[str]:
    """Return the record's own signature, and those that it has on other executors and releases."""
    own = {record.signature} if record.signature else set()
    return {signature(symptom, record.case) for symptom in symptoms_of(record)} | own


def fault_of(record: Record) -> Fault | None:
    """Return the fault of the symptom in the record's signature, or else of any symptom that it lists."""
    symptoms = symptoms_of(record)
    signing = [symptom for symptom in symptoms if signature(symptom, record.case) == record.signature]
    return min((symptom.fault for symptom in signing or symptoms), default=None)


def _failing(stored: Mapping[Key, Record], release: str) -> dict[str, Key]:
    return {case_name(key): key for key, record in stored.items() if still_fails(record, release)}


def _cause_keys(cause: Cause) -> set[Hashable]:
    """Return the cause, and the check that failed, since that is one defect whichever step reached it."""
    return (
        {cause, (cause.frame.site, cause.damage)} if cause.frame and not cause.frame.is_generic else {cause}
    )


def _same_traced_defect(stored: Record, ours: Cause, other: Record, theirs: Cause) -> bool:
    if not theirs.has_evidence:  # it is from an old file, and this machine could not trace it
        return ours == theirs and stored.namesake == other.namesake
    was_told_apart = other.trigger is not None or other.namesake > 1  # in the store that it comes from
    if was_told_apart and ours.facts is not None and not trigger_of(other).issubset(ours.facts):
        return False
    return bool(_cause_keys(ours) & _cause_keys(theirs)) and _evidence_agrees(stored, ours, theirs)


def _evidence_agrees(stored: Record, ours: Cause, theirs: Cause) -> bool:
    if ours.has_evidence and (ours.frame or theirs.frame):
        return ours.site == theirs.site
    return trigger_of(stored).issubset(theirs.facts or ())


def _own_code(record: Record) -> str | None:
    """Return a digest of the source and launches that failed, if they are a user's raw kernel."""
    kernel = case_as_found(record).kernel
    if kernel is None or not is_own_kernel(record):
        return None
    return hashlib.sha256(msgspec.json.encode((kernel.source, kernel.launches))).hexdigest()


def _fails_running(record: Record) -> bool:
    return not record.case.is_raw and any(map(is_run_time, symptoms_of(record)))


def _executors(record: Record) -> set[ExecutorName]:
    return {executor for expected in record.expect.values() for executor in expected.symptoms}
