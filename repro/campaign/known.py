"""The faults that a campaign knows, and whether one of them explains a failure."""

import threading
from collections.abc import Iterable

from repro.check.harness import Harness
from repro.diagnose.signature import SCAFFOLDING, feature, signature, telling_features
from repro.diagnose.table import rule_named
from repro.model.case import Case
from repro.model.checked import Checked
from repro.model.record import Record, symptoms_of
from repro.model.verdict import Symptom
from repro.shrink.reduction import without_features
from repro.store.duplicates import same_fault, still_fails

_TRAP = Symptom("misaligned_address", "launch", "misaligned-access")


def needs_reduction_to_sign(symptom: Symptom, case: Case) -> bool:
    return rule_named(symptom.rule, symptom.fault).signed_by_primitives and case.kernel is None


class Known:
    """The stored faults that still fail on one TVM release, by symptom, and those learnt since.

    It only grows. Any thread may ask while another learns; it then sees the record whole or not at all.
    """

    def __init__(self, records: Iterable[Record], release: str) -> None:
        self._release = release
        self._lock = threading.Lock()
        self._by_symptom: dict[Symptom, list[Record]] = {}
        for record in records:
            self.learn(record)

    def learn(self, record: Record) -> None:
        if record.signature and still_fails(record, self._release):
            with self._lock:
                for symptom in symptoms_of(record):
                    if record not in (known := self._by_symptom.get(symptom, [])):
                        self._by_symptom[symptom] = [*known, record]

    def has_seen(self, symptom: Symptom) -> bool:
        return symptom in self._by_symptom

    def may_trap(self, case: Case) -> bool:
        """Whether it has the primitives of a known misaligned access."""
        features = set(map(feature, case.steps))
        return any(
            r.case.workload and telling_features(r.case.steps) <= features
            for r in self._by_symptom.get(_TRAP, [])
        )

    def by_signature(self, failing: Checked) -> Record | None:
        symptom = failing.verdict.symptom
        if symptom is None:
            return None
        wanted = signature(symptom, failing.case)
        return next(
            (r for r in self._by_symptom.get(symptom, []) if signature(symptom, r.case) == wanted), None
        )

    def twin_of(self, record: Record) -> Record | None:
        with self._lock:
            records = [known for row in self._by_symptom.values() for known in row]
        return next((known for known in records if same_fault(known, record)), None)

    def explain(self, harness: Harness, failing: Checked) -> Record | Checked:
        """The known fault that goes when its primitives are taken out; or a failing case without them."""
        symptom = failing.verdict.symptom
        # Any edit to a wrong schedule of TVM's own changes the blame, and would pass for a cure.
        is_uneditable = failing.case.scheduled_by_tvm and bool(failing.verdict.unsound)
        if symptom is None or is_uneditable or not needs_reduction_to_sign(symptom, failing.case):
            return self.by_signature(failing) or failing
        suspects = [
            (telling_features(r.case.steps), r) for r in self._by_symptom.get(symptom, []) if r.case.workload
        ]
        for features, record in sorted(suspects, key=lambda suspect: -len(suspect[0])):
            # Any schedule stops failing without its scaffolding, so such a suspect proves nothing.
            if features - SCAFFOLDING and features <= set(map(feature, failing.case.steps)):
                rest = without_features(harness, failing, features)
                if rest is None:
                    return record
                failing = rest
        return self.by_signature(failing) or failing
