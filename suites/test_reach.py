"""Each stored defect's `reached_by` must still meet that defect, or its reach has no evidence."""

from pathlib import Path

import pytest

from repro.model.casefile import name_of
from repro.model.cell import FORK
from repro.store.dedup import is_open, known_as
from repro.store.folder import Store
from repro.store.recording import record_for

STORED = {
    name_of(path): each for path, each in Store(Path(__file__).with_name("regressions")).records().items()
}


@pytest.mark.parametrize("name", [name for name, record in STORED.items() if record.reached_by])
def test_the_case_that_shows_a_reach_meets_that_defect(repro_harness, name):
    record, release = STORED[name], repro_harness.tvm.release
    if repro_harness.target != "cuda" or repro_harness.settings.arch:
        pytest.skip("a reach is shown for CUDA, on the case's own architecture")
    if release != list(record.expect)[-1] or not is_open(record, release):
        pytest.skip("a reach is shown on the newest release of an open defect")
    # The CPU executor sees overruns that a GPU hides, and gives the same verdict on every machine.
    checked = repro_harness.with_cause(repro_harness.check(record.reached_by, executor="cpu", cells=[FORK]))
    verdict = checked.verdict
    assert verdict.outcome == "fault", f"{verdict.outcome}: {verdict.reason}"
    assert known_as(record_for(checked, release, {}), STORED, release) == name, (
        verdict.no_cause or verdict.cause
    )
