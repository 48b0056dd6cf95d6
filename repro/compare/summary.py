"""A comparison's result as plain data: what `repro compare --json` prints, and every page shows."""

from pathlib import Path

from repro.model.cause import Cause
from repro.model.kernel import Data
from repro.model.verdict import Fault
from repro.render.text import counted

RESULTS_IN_WORDS = {
    "same": "gave the same CUDA and launches, or the same error",
    "both_pass": "gave different kernels, and pass on both builds",
    "both_fail": "gave different kernels or errors, and fail on both builds",
    "regression": "fail only on the new build",
    "fix": "fail only on the old build",
    "unsound": "have invalid schedules, which pass on one build by luck",
    "unsteady": "failed on only one build, but not reliably when run again",
    "not_checked": "were not checked",
}


class Entry(Data, frozen=True, omit_defaults=False):
    """A regression or a fix: one defect that only one of the builds has."""

    title: str
    fault: Fault | None  # None where a primitive refuses the schedule
    cause: Cause | None
    case: str  # its file
    hits: int  # the cases that were traced to it
    is_shrunk: bool  # no edit was left to try
    error: str
    diff: str  # from the old build's program after the culprit to the new one's
    looks_like: str | None  # the stored defect with the same symptom and traced cause


class Comparison(Data, frozen=True, omit_defaults=False):
    cases: int  # generated and stored
    regressions: tuple[Entry, ...]
    fixes: tuple[Entry, ...]
    stored: int
    results: dict[str, int]  # cases, by the keys of RESULTS_IN_WORDS
    unexamined: int  # changed cases that were not traced, since many with their symptom had been
    not_checked_because: dict[str, int]
    seconds: float
    seed: int
    date: str
    old: dict[str, str]
    new: dict[str, str]
    ran_on: dict[str, str]
    out: str
    remarks: tuple[str, ...]
    nothing_checked: str | None  # why the run cannot be called green, if so
    error: str | None = None  # why it ended early
    damaged: tuple[str, ...] = ()  # the stored files that could not be read

    @property
    def headline(self) -> str:
        regressions, fixes = len(self.regressions), len(self.fixes)
        return f"{counted(regressions, 'regression')}, {fixes} fix{'es' * (fixes != 1)}"

    def caveats(self) -> list[str]:
        """Return the remarks, the count of each result, and the commonest skip reasons, as lines."""
        lines = [*self.remarks]
        lines += [
            f"{self.results[key]} {words}" for key, words in RESULTS_IN_WORDS.items() if self.results[key]
        ]
        lines += [f"{count} not checked: {why}" for why, count in list(self.not_checked_because.items())[:3]]
        if self.unexamined:
            lines.append(f"{self.unexamined} changed cases were not traced, since their symptom is common")
        return lines

    def in_words(self) -> list[str]:
        builds = {"old": self.old, "new": self.new}
        return [
            *(f"{name} build: TVM {it['tvm']} in {it['folder']}" for name, it in builds.items()),
            *self.caveats(),
            f"{self.cases} cases ({self.stored} stored) in {self.seconds:.0f} s on the "
            f"{self.ran_on.get('executor')} executor: {self.headline}",
            f"report: {Path(self.out, 'report.html')}",
        ]
