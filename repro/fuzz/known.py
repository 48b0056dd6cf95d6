"""The defects that a campaign knows, and whether a failure is one of them."""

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
from repro.model.record import Record, symptoms_of
from repro.model.verdict import Evidence, Symptom
from repro.store.dedup import (
    explaining,
    fault_of,
    is_own_kernel,
    known_as,
    original_of,
    signatures_of,
    still_fails,
    title_of,
)
from repro.store.recording import record_for

_TRAP = Symptom("misaligned_address", "launch", "misaligned-access")


class Known:
    """The stored cases, by path, that still fail on one TVM release, and the findings learnt since.

    Any thread may ask while another learns; it then sees the record whole or not at all.
    """

    def __init__(self, stored: Mapping[str, Record], release: str) -> None:
        self._release = release
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._variants: set[tuple[str | None, str]] = (
            set()
        )  # titles, each with a template that has that fault
        self._hold(
            {
                path: record
                for path, record in stored.items()
                if still_fails(record, release) or record.targets
            }
        )

    def learn(self, record: Record) -> None:
        with self._lock:
            if record not in self._records.values():
                # A finding has a number for its key, since only the ledger knows where it is kept.
                self._hold(self._records | {next(self._numbers): record})

    def forget(self, path: str) -> None:
        """It has been fixed, so whatever still has its cause is another defect."""
        with self._lock:
            self._hold({key: record for key, record in self._records.items() if key != path})

    def add_variant(self, title: str | None, case: Case) -> None:
        """Note that the fault of a user's own kernel with this title was also shown in `case`'s template."""
        if case.kernel is not None:
            self._variants.add((title, template_of(case.kernel.source)))

    def has_seen(self, symptom: Symptom) -> bool:
        return symptom in self._symptoms

    def may_trap(self, case: Case) -> bool:
        """Whether it has the primitives of a known misaligned access."""
        features = set(map(feature, case.steps))
        return any(trapping <= features for trapping in self._trapping)

    def _hold(self, records: dict[str | int, Record]) -> None:
        """What every case asks about is worked out here, once."""
        failing = [record for record in records.values() if still_fails(record, self._release)]
        self._records = records
        self._symptoms = {symptom for record in failing for symptom in symptoms_of(record)}
        self._trapping = [
            distinguishing_features(record.case.steps)
            for record in failing
            if not record.case.is_raw and _TRAP in symptoms_of(record)
        ]

    def attribute(self, found: Checked | Record) -> Attributed | None:
        """The event that puts a failure down to a known defect, if it is one. It needs its cause by now."""
        records = self._records
        record = found if isinstance(found, Record) else record_for(found, self._release, {})
        key = known_as(record, records, self._release)
        if key is None and (key := self._of_the_same_template(record, records)) is None:
            return None
        known, path = (
            explaining(record, records[key], self._release) or records[key],
            key if isinstance(key, str) else None,
        )
        signature = known.signature or record.signature
        return Attributed(None, signature, 0, fault_of(known), title_of(known), known.cause, path)

    def _of_the_same_template(self, found: Record, records: Mapping[str | int, Record]) -> str | int | None:
        """The key of a user's own kernel that differs only in its numbers, and fails at the same site."""
        if (kernel := found.case.kernel) is None or not is_own_kernel(found):
            return None
        template, site = template_of(kernel.source), site_of(kernel, found.evidence)
        for key, other in records.items():
            if (
                (theirs := other.case.kernel)
                and still_fails(other, self._release)
                and signatures_of(found) & signatures_of(other)
                and site.agrees_with(site_of(theirs, other.evidence))
                and (template == template_of(theirs.source) or (title_of(other), template) in self._variants)
            ):
                return original_of(key, records, self._release)
        return None


_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_NUMBER = re.compile(r"-?\b\d[\w.]*")


class Site(NamedTuple):
    """Where and how a kernel goes wrong, whatever its sizes. A part is None where the device did not say."""

    line: str | None  # as a template
    output: str | None
    is_unwritten: bool | None  # the first wrong element of that output

    def agrees_with(self, other: "Site") -> bool:
        return all(None in pair or pair[0] == pair[1] for pair in zip(self, other, strict=True))


def template_of(source: str) -> str:
    """CUDA source without its numbers, comments and layout, so that a template's instances are equal."""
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
