"""Accepting a case as evidence of who meets a stored defect."""

from pathlib import Path

from repro.check.harness import Harness
from repro.model.case import Case
from repro.model.casefile import name_of, read_record
from repro.model.cell import FORK
from repro.model.errors import HarnessError, InputError
from repro.model.reach import reach_shown_by
from repro.render.verdicts import headline
from repro.store.dedup import title_of
from repro.store.expectations import known_name
from repro.store.folder import Store
from repro.store.index import Index


def require_reached_by(harness: Harness, case: Case, defect: Path, store: Path | None = None) -> None:
    """Run the case, and raise unless default users or the tuner meet it and it fails with that defect.

    `store` defaults to the defect's folder. A duplicate of the defect counts as the defect.
    """
    if reach_shown_by(case) == "manual":
        raise InputError(
            "that case shows no reach. It must be a Relax graph, a kernel that TVM ships, or have the single "
            "step apply_dlight (default) or sample_design_space, and it must set no option of a pass"
        )
    stored = Store(store or defect.parent).records()
    stored = {path: it for path, it in stored.items() if name_of(path) != name_of(defect)}
    stored[defect] = read_record(defect)
    checked = harness.confirm(case, cells=[FORK])
    if checked.verdict.outcome == "not_checked":
        raise HarnessError(f"the case that should reach {defect} was not checked: {checked.verdict.reason}")
    if checked.verdict.outcome != "fault":
        raise InputError(f"the case that should reach {defect} does not fail. {headline(checked.verdict)}")
    known = known_name(harness, checked, stored)
    if known not in {name_of(path) for path in Index(stored).duplicate_chain(defect)}:
        other = known or f"no stored defect ({title_of(checked.verdict)})"
        raise InputError(f"the case that should reach {defect} fails, but it matches {other}")
