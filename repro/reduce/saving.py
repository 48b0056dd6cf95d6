"""`repro shrink`'s search: the best case is on disk at all times, and is confirmed at the end."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.compilers.tvm.edits.handles import with_readable_names
from repro.model.case import Case
from repro.model.casefile import read_record
from repro.model.checked import Checked
from repro.model.complexity import largest_tensor
from repro.model.errors import HarnessError
from repro.model.record import Record
from repro.model.step import transformations
from repro.reduce.nearest import nearest_as_provenance, without_nearest
from repro.reduce.reduction import reduce_case
from repro.render.text import counted
from repro.store.dedup import defect_of
from repro.store.files import device_of, require_replaceable, update_record, write_record
from repro.store.recording import record_for

_OF_THE_DEFECT = ("duplicate_of", "filed", "wont_fix", "related", "usual", "changes")  # true of all its cases
_OF_THE_RUN = ("date", "kernel_repro", "ran_on", "cells")  # in a provenance


@dataclass(frozen=True)
class Shrunk:
    path: Path
    original: Case
    confirmed: Checked
    difference: str | None
    runs: int
    finished: bool

    def plain(self) -> dict[str, object]:
        return {
            "case": self.path,
            "steps_before": len(transformations(self.original.steps)),
            "steps": len(transformations(self.confirmed.case.steps)),
            "largest_tensor": largest_tensor(self.confirmed.case),
            "nearest_passing": self.difference,
            "runs": self.runs,
            "finished": self.finished,
        }

    def in_words(self) -> str:
        case = self.confirmed.case
        lines = ["", *(f"  {step.python()}" for step in case.steps), ""] if case.steps else [""]
        sizes = f"{size_in_words(case)} (was {size_in_words(self.original)})"
        lines.append(f"{self.path}: {sizes}, after {self.runs} runs.")
        if self.difference:
            lines.append(f"It {self.difference}.")
        if not self.finished:
            lines.append("A smaller case may exist: run `repro shrink` on this file to continue.")
        return "\n".join(lines)


def shrink_to_file(
    harness: Harness,
    record: Record,
    failing: Checked,
    path: Path,
    seconds: float,
    on_saved: Callable[[Case], None],
) -> Shrunk:
    """Shrink `failing`, the run of `record.case`, and write each smaller case to `path`.

    The file gets a verdict only once its case is confirmed. If no smaller case is found, the original keeps
    all of its expectations.
    """
    provenance = without_nearest(record.provenance)
    history = [with_readable_names(failing.case)]
    write = write_record  # only the first write can replace something that is not this search's own

    def save(checked: Checked) -> None:
        nonlocal write
        history.append(with_readable_names(checked.case))
        write(path, Record(history[-1], description=record.description, provenance=provenance))
        write = update_record
        on_saved(checked.case)

    if not _contains(path, record.case):
        save(failing)
    reduction = reduce_case(harness, failing, seconds, save, asked=record.case)
    history[-1] = reduction.best.case
    confirmed = _last_confirmed(harness, history, failing)
    if confirmed is None:
        raise HarnessError(f"the fault did not repeat in new processes, so the case in {path} is unconfirmed")
    is_best = confirmed.case.steps == history[-1].steps and confirmed.case.workload == history[-1].workload
    nearest = reduction.nearest_passing if is_best else None
    if nearest is not None and harness.confirm(nearest, explain=False).verdict.outcome != "pass":
        nearest = None
    provenance |= nearest_as_provenance(nearest, reduction.difference)
    if reduction.finished and is_best:
        provenance.pop("shrinking_cut_short", None)
    final = replace(record_for(confirmed, harness.tvm.release, provenance), description=record.description)
    final = replace(final, **{name: getattr(record, name) for name in _OF_THE_DEFECT})
    is_unchanged = confirmed.case == with_readable_names(record.case)
    write(path, _with_expectations_of(record, final) if is_unchanged else final)
    words = None if nearest is None else reduction.difference
    return Shrunk(path, failing.case, confirmed, words, reduction.runs, reduction.finished and is_best)


def require_free_output(path: Path, record: Record) -> None:
    """Raise InputError unless `path` is free, holds this case, or looks like an earlier shrink's output."""

    def is_ours(path: Path) -> bool:
        there = read_record(path)
        is_output = len(there.expect) <= 1 and there.description in (None, record.description)
        return is_output or there.case == record.case

    require_replaceable(path, is_ours)


def _contains(path: Path, case: Case) -> bool:
    return path.is_file() and path.stat().st_size > 0 and read_record(path).case == case


def _with_expectations_of(old: Record, new: Record) -> Record:
    """Merge two records of one case, keeping what only `old` knows about a release or a device."""
    ((release, now),) = new.expect.items()
    before = old.expect.get(release)
    if before:
        is_of_another_device = bool(before.symptoms.keys() - now.symptoms.keys())
        rate = now.rate or (before.rate if is_of_another_device else None)
        now = replace(now, symptoms=before.symptoms | now.symptoms, rate=rate)
    if device_of(old) and not device_of(new):  # this machine cannot make that evidence again
        seen = {key: old.provenance[key] for key in _OF_THE_RUN if key in old.provenance}
        new = replace(new, evidence=old.evidence, frozen=old.frozen, provenance=new.provenance | seen)
    return replace(
        new,
        case=old.case,
        signature=old.signature or new.signature,
        expect=old.expect | {release: now},
        duplicate_of=old.duplicate_of,
        targets=old.targets,
    )


def _last_confirmed(harness: Harness, history: list[Case], failing: Checked) -> Checked | None:
    """Return a late case of `history` that fails alike in new processes, stepping back in growing strides."""
    last, cause = len(history) - 1, defect_of(failing.verdict)
    for position in dict.fromkeys(max(0, last + 1 - 2**power) for power in range(last.bit_length() + 1)):
        checked = harness.confirm(history[position])
        is_same_defect = cause is None or cause.is_kept_by(checked.verdict.cause)
        if checked.verdict.symptom == failing.verdict.symptom and is_same_defect:
            return checked
    return None


def size_in_words(case: Case) -> str:
    if case.is_raw:
        return "a raw kernel"
    steps, elements = len(transformations(case.steps)), largest_tensor(case)
    return f"{counted(steps, 'step')} besides look-ups" + (
        f", largest tensor {elements:,}" if elements else ""
    )
