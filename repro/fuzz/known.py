"""Dedup during a campaign: whether a failure is a stored defect, or one that the campaign has found."""

import itertools
import re
import threading
from collections.abc import Mapping
from typing import NamedTuple

from repro.devices.poison import FIRST_POISON, poisoned
from repro.fuzz.events import Attributed
from repro.model.case import Case
from repro.model.checked import Checked
from repro.model.features import distinguishing_features, feature
from repro.model.kernel import Buffer, Kernel
from repro.model.record import Record
from repro.model.verdict import Evidence, Symptom
from repro.store.dedup import (
    fault_of,
    is_own_kernel,
    matching_record,
    signatures_of,
    title_of,
    with_own_title,
)
from repro.store.index import Index
from repro.store.recording import record_for

_TRAP = Symptom("misaligned_address", "launch", "misaligned-access")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_NUMBER = re.compile(r"-?\b\d[\w.]*")


class Known:
    """The defects that a campaign knows on one TVM release, in an Index that its threads share."""

    def __init__(self, stored: Mapping[str, Record], release: str) -> None:
        self._release = release
        self._lock = threading.Lock()
        # A stored case's key is its path. A new defect's is a number, since only the ledger knows its path.
        self._index = Index[str | int](dict(stored.items()))
        self._numbers = itertools.count()
        self._variants: set[tuple[str | None, str]] = set()  # (title, template)

    def learn(self, record: Record) -> None:
        with self._lock:
            if record not in self._index.with_case_of(record).values():
                self._index.put(next(self._numbers), record)

    def with_own_title(self, record: Record) -> Record:
        """Return a new defect's record, with a title that no known defect has."""
        with self._lock:
            return with_own_title(record, self._index.with_dedup_key_of(record).values())

    def forget(self, path: str) -> None:
        """Drop a stored case that has been fixed, so that a failure with its cause counts as new."""
        with self._lock:
            self._index.discard(path)

    def add_variant(self, title: str | None, case: Case) -> None:
        """Note that the template of the raw kernel in `case` also has the defect with this title."""
        if case.kernel is not None:
            self._variants.add((title, template_of(case.kernel.source)))

    def has_seen(self, symptom: Symptom) -> bool:
        with self._lock:
            return bool(self._index.with_symptom(symptom, self._release))

    def may_trap(self, case: Case) -> bool:
        """Whether `case` has the distinguishing primitives of a known misaligned access."""
        with self._lock:
            traps = [record.case for record in self._index.with_symptom(_TRAP, self._release).values()]
        features = set(map(feature, case.steps))
        return any(distinguishing_features(trap.steps) <= features for trap in traps if not trap.is_raw)

    def attribute(self, found: Checked | Record) -> Attributed | None:
        """Return the event that attributes a traced failure to a known defect, or None if it matches none."""
        record = found if isinstance(found, Record) else record_for(found, self._release, {})
        with self._lock:
            key = self._index.with_defect_of(record, self._release)
            if key is None and (key := self._with_template_of(record)) is None:
                return None
            stored = self._index.records[key]
        known = matching_record(record, stored, self._release) or stored
        signature, path = known.signature or record.signature, key if isinstance(key, str) else None
        return Attributed(None, signature, 0, fault_of(known), title_of(known), known.cause, path)

    def _with_template_of(self, found: Record) -> str | int | None:
        """Return the known raw kernel that has the same template and signature, and fails at the same site.

        A user's own kernel has no cause in TVM to dedup by, and a stored one is one instance of its template.
        """
        if (kernel := found.case.kernel) is None or not is_own_kernel(found):
            return None
        template, site = template_of(kernel.source), site_of(kernel, found.evidence)
        for key, other in self._index.with_title(signatures_of(found), self._release).items():
            if (
                (theirs := other.case.kernel)
                and site.agrees_with(site_of(theirs, other.evidence))
                and (template == template_of(theirs.source) or (title_of(other), template) in self._variants)
            ):
                return self._index.original_of(key, self._release)
        return None


class Site(NamedTuple):
    """Where and how a raw kernel goes wrong, whatever its sizes. What the device did not say is None."""

    line: str | None  # the faulting source line, as a template
    output: str | None
    is_unwritten: bool | None  # whether the first wrong element of that output was never written

    def agrees_with(self, other: "Site") -> bool:
        return all(None in pair or pair[0] == pair[1] for pair in zip(self, other, strict=True))


def template_of(source: str) -> str:
    """Return the source without numbers, comments and layout, so that a template's instances are equal."""
    return "".join(_NUMBER.sub("#", _COMMENT.sub("", source)).split())


def site_of(kernel: Kernel, evidence: Evidence | None) -> Site:
    evidence = evidence or Evidence()
    lines, number = kernel.source.split("\n"), evidence.source_line
    line = template_of(lines[number - 1]) if number and 0 < number <= len(lines) else None
    wrong = evidence.mismatch
    output = next((each for each in kernel.outputs if wrong and each.name == wrong.buffer), None)
    if wrong is None or output is None:
        return Site(line, None, None)
    unwritten = poisoned(Buffer(output.name, "output", output.dtype, (1,)), FIRST_POISON)[0]
    return Site(line, output.name, wrong.got == str(unwritten))
