"""What every way of replaying shares: the options, running trials side by side, and their case files."""

import re
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.model.casefile import SUFFIX
from repro.model.checked import Checked
from repro.model.record import Record
from repro.store.files import write_record
from repro.store.recording import record_for
from repro.triage.finding import Trial

T = TypeVar("T")


@dataclass(frozen=True)
class ReplayOptions:
    out: Path | None = None
    everything: bool = False
    limit: int = 300
    shrink_seconds: float = 120
    on_progress: Callable[[str], None] = lambda text: None


def in_parallel(
    replay: Callable[[Trial], T | None], trials: Collection[Trial], harness: Harness, options: ReplayOptions
) -> dict[Trial, T]:
    """The results that are not None, in the trials' order."""
    found = {}
    pool = ThreadPoolExecutor(harness.settings.jobs)
    try:
        for done, (trial, result) in enumerate(zip(trials, pool.map(replay, trials), strict=True), 1):
            options.on_progress(f"replayed {done} of {len(trials)}")
            if result is not None:
                found[trial] = result
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return found


class CaseFiles:
    """Each trial has a name of its own in the folder, after its file and its place there."""

    def __init__(self, folder: Path | None, trials: Collection[Trial]) -> None:
        self._folder = folder
        self._names: dict[Trial, str] = {}
        taken: set[str] = set()
        for trial in trials:
            source = "stdin" if trial.file == "-" else Path(trial.file).name
            source = re.sub(r"^tvm\.[\w.]*logging\.|(\.(log|json|txt|gz))+$", "", source)
            by_line = trial.task is None or trial.task.from_records or trial.trial is None
            place = f"line-{trial.line}" if by_line else f"trial-{trial.trial}"
            name = stem = f"{re.sub(r'[^A-Za-z0-9_]+', '-', source).strip('-')[:80] or 'log'}-{place}"
            while name in taken:
                name = f"{stem}-{len(taken)}" if name == stem else f"{name}x"
            taken.add(name)
            self._names[trial] = name

    def write(
        self,
        trial: Trial,
        checked: Checked,
        release: str,
        suffix: str = "",
        more: dict[str, Any] | None = None,
    ) -> str | None:
        """The path, or None with no folder. `more` goes into the provenance."""
        if self._folder is None:
            return None
        source = {"file": Path(trial.file).name, "line": trial.line, "trial": trial.trial}
        provenance = {"triage": source | {"task": trial.task.name if trial.task else None}} | (more or {})
        if trial.replay and trial.replay.assumed:
            provenance["triage"]["assumed"] = "; ".join(trial.replay.assumed)
        record = Record(checked.case, provenance=provenance)  # where nothing was seen that could be expected
        if checked.verdict.outcome in ("pass", "fault"):
            record = record_for(checked, release, provenance)
        path = self._folder / f"{self._names[trial]}{suffix}{SUFFIX}"
        # A real shape's expected output runs to megabytes, and is evidence of nothing where the case passes.
        write_record(path, record if checked.verdict.outcome == "fault" else replace(record, frozen=None))
        return str(path)
