"""What both replayers share: the options, running trials in parallel, and writing their cases."""

import re
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.isolate.threads import cancelling_pool
from repro.model.casefile import SUFFIX
from repro.model.checked import Checked
from repro.model.record import Record
from repro.model.verdict import Symptom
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
    """Call `replay` on each trial, and return the results that are not None, in the trials' order."""
    found = {}
    with cancelling_pool(harness.settings.jobs) as pool:
        for done, (trial, result) in enumerate(zip(trials, pool.map(replay, trials), strict=True), 1):
            options.on_progress(f"replayed {done} of {len(trials)}")
            if result is not None:
                found[trial] = result
    return found


def shrink_turns(
    failing: dict[Trial, Symptom | None], options: ReplayOptions
) -> Iterator[tuple[Trial, float, float]]:
    """Yield each trial to shrink, with the seconds left in all and its own share, until time runs out.

    One trial of each symptom comes first, so that a short budget covers every symptom.
    """
    deadline = time.monotonic() + options.shrink_seconds
    firsts = {symptom: trial for trial, symptom in reversed(failing.items())}
    for number, trial in enumerate(sorted(failing, key=lambda trial: trial not in firsts.values())):
        if (left := deadline - time.monotonic()) > 0:
            options.on_progress(f"shrinking {number + 1} of {len(failing)}")
            yield trial, left, left / max(1, len(firsts) - number)


class CaseFiles:
    """Writes the cases of replayed trials, each under a unique name made of its file and line or trial."""

    def __init__(self, folder: Path | None, trials: Collection[Trial], harness: Harness) -> None:
        self._folder, self._harness = folder, harness
        self._names: dict[Trial, str] = {}
        taken: set[str] = set()
        for trial in trials:
            source = "stdin" if trial.file == "-" else Path(trial.file).name
            source = re.sub(r"^tvm\.[\w.]*logging\.|(\.(log|json|txt|gz))+$", "", source)
            place = f"trial-{trial.trial}" if trial.is_numbered else f"line-{trial.line}"
            name = stem = f"{re.sub(r'[^A-Za-z0-9_]+', '-', source).strip('-')[:80] or 'log'}-{place}"
            while name in taken:
                name = f"{stem}-{len(taken)}" if name == stem else f"{name}x"
            taken.add(name)
            self._names[trial] = name

    def write(self, trial: Trial, checked: Checked, suffix: str = "", **more: Any) -> str | None:
        """Write a case, with `more` in its provenance. Return its path, or None if there is no folder."""
        if self._folder is None:
            return None
        source = {"file": Path(trial.file).name, "line": trial.line, "trial": trial.trial}
        provenance = {"triage": source | {"task": trial.task.name if trial.task else None}} | more
        if trial.replay and trial.replay.assumed:
            provenance["triage"]["assumed"] = "; ".join(trial.replay.assumed)
        record = Record(checked.case, provenance=provenance)  # with no verdict to expect
        if checked.verdict.outcome in ("pass", "fault"):
            record = record_for(checked, self._harness.tvm.release, provenance)
        path = self._folder / f"{self._names[trial]}{suffix}{SUFFIX}"
        # A real shape's expected output takes megabytes, so it is kept only where the case fails.
        write_record(path, record if checked.verdict.outcome == "fault" else replace(record, frozen=None))
        return str(path)
