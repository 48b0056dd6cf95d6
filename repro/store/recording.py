"""Making a Record from confirmed runs."""

import dataclasses
import datetime
from typing import Any

import repro
from repro.model.cell import FORK_AFTER_CUDA
from repro.model.checked import Checked
from repro.model.plain import with_each_text
from repro.model.record import Expectation, Record
from repro.model.verdict import ExecutorName, Symptom, Verdict
from repro.render.text import without_folders


def record_for(checked: Checked, release: str, provenance: dict[str, Any], *others: Verdict) -> Record:
    """Return a checked case's record, with no local paths. `others` are its verdicts on other executors."""
    verdict = checked.verdict
    evidence, cause = with_each_text(verdict.evidence, without_folders), verdict.cause
    seen = {
        "date": datetime.date.today().isoformat(),
        "kernel_repro": repro.__version__,
        "ran_on": {"executor": verdict.executor, **with_each_text(verdict.ran_on, without_folders)},
        "cells": {
            f"{c.start}:{c.parent}": f"{c.failures} of {c.runs} failed" for c in verdict.cells if c.runs
        },
    }
    return Record(
        checked.case,
        signature=verdict.signature,
        blame=verdict.blame,
        expect={release: expectation_from(checked.case.cell, verdict, *others)},
        provenance=provenance | seen,
        evidence=evidence if verdict.outcome == "fault" else None,
        frozen=None if checked.case.is_raw else checked.kernel,
        cause=cause and dataclasses.replace(cause, detail=without_folders(cause.detail)),
    )


def expectation_from(selected_cell: str | None, verdict: Verdict, *others: Verdict) -> Expectation:
    if verdict.symptom is None:
        return Expectation("passes")
    symptoms: dict[ExecutorName, tuple[Symptom, ...]] = {
        each.executor: () if each.symptom is None else (each.symptom,)
        for each in (*others, verdict)
        if each.executor is not None and each.outcome in ("pass", "fault")
    }
    # A raw kernel never changes, so nobody can fix it: it can only be diagnosed.
    is_open = verdict.blame in ("compiler", "unknown") and verdict.reference != "stored"
    return Expectation("open" if is_open else "diagnosed", symptoms, _rate(selected_cell, verdict))


def _rate(selected_cell: str | None, verdict: Verdict) -> tuple[int, int] | None:
    """Return the failures and runs of a fault that showed in only some of its runs."""
    cells = {f"{cell.start}:{cell.parent}": cell for cell in verdict.cells}
    if selected_cell in cells:
        counted = [cells[selected_cell]]
    else:
        counted = [cell for name, cell in cells.items() if name != str(FORK_AFTER_CUDA)]
    failures, runs = sum(cell.failures for cell in counted), sum(cell.runs for cell in counted)
    return (failures, runs) if 0 < failures < runs else None  # no failure: a static check found it
