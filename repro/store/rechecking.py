"""Noticing that an open defect has been fixed, or that a fixed one is back."""

from repro.check import cross_check
from repro.check.harness import Harness
from repro.check.replay import as_it_was_stored
from repro.model.cell import FORK
from repro.model.errors import CaseError, InputError
from repro.model.record import Record, expectations_of
from repro.store.expectations import observe_and_mark

_PASSES_FOR_A_FIX = 12  # TVM can lower one case differently each time


def may_change(record: Record, release: str) -> bool:
    """A ready kernel does not depend on TVM, and a flaky fault's pass says nothing."""
    listed = record.expectation_for(release)
    is_a_defect = listed is not None and listed[1].status in ("open", "fixed") and listed[1].rate is None
    return is_a_defect and record.case.kernel is None


def recheck(harness: Harness, record: Record) -> Record | None:
    """The record as `repro mark` would write it, if it went from open to fixed or the reverse; else None.

    A case that does as expected costs one run in a warm worker. A change is confirmed in new processes.
    """
    try:
        if _is_as_expected(harness, record):
            return None
        now, _ = observe_and_mark(harness, record)
    except (CaseError, InputError):  # its own test says what is wrong with it
        return None
    return now if now is not None and now.changes != record.changes else None


def _is_as_expected(harness: Harness, record: Record) -> bool:
    listed = record.expectation_for(harness.tvm_release)
    assert listed is not None
    # Where the second device has shown the fault, it spares the hardware a trap or a hang.
    second, seen = harness.second_device, expectations_of(record)
    device = second if second and any(each.symptoms.get(second.name) for each in seen) else harness.device
    case = as_it_was_stored(harness, record.case, listed[1])

    def passes() -> bool:
        verdict = harness.check(case, executor=device.name, cells=[FORK]).verdict
        return verdict.outcome == "pass" and not cross_check.blind_pass([verdict], sightings)

    sightings = cross_check.sightings_in([listed[1]])
    return not all(passes() for _ in range(_PASSES_FOR_A_FIX)) if listed[1].fails else passes()
