"""A campaign's result as plain data: what `repro fuzz --json` prints, and every page shows."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from repro.fuzz.events import Returned
from repro.fuzz.surges import Surge, surge_of, usual_rates
from repro.fuzz.tally import Hits, Tally
from repro.model.case import Case
from repro.model.casefile import SUFFIX
from repro.model.cause import Blame, Cause
from repro.model.kernel import Data
from repro.model.record import Record
from repro.model.verdict import CellResult
from repro.render.text import counted
from repro.store.dedup import fault_of, is_open, title_of
from repro.store.folder import file_stem
from repro.store.index import Index
from repro.store.layout import MISTAKES, SURGES, UNSETTLED


class Counts(Data, frozen=True, omit_defaults=False):
    cases: int
    passed: int
    faults: int
    rejected: int
    not_checked: int


class SeenDefect(Data, frozen=True, omit_defaults=False):
    """A defect that the campaign hit, or saw fixed."""

    status: Literal["new", "known", "fixed"]
    fault: str | None
    blame: Blame | None
    signature: str
    case: str | None  # its file
    hits: int
    first_seen: float | None  # seconds into the campaign
    cells: tuple[CellResult, ...]  # its process matrix, if this campaign confirmed it
    title: str
    cause: Cause | None
    surge: Surge | None = None  # it is new for being hit so often; `case` is then one of those hits
    returned: bool = False  # it is new because a fixed case fails again

    @property
    def why_new(self) -> str | None:
        """Why it counts as new although the store holds it, or None."""
        if self.surge:
            return f"a known defect surges: {self.surge}"
        return "a stored case that was fixed fails again" if self.returned else None


class InvalidSchedules(Data, frozen=True, omit_defaults=False):
    """The generated schedules with one signature that are wrong by accident. They are no defect."""

    signature: str
    cause: Cause | None  # of the example
    hits: int
    case: str | None  # the example's file


class Summary(Data, frozen=True, omit_defaults=False):
    cases: int
    seconds: float
    findings: tuple[SeenDefect, ...]
    fixed: tuple[SeenDefect, ...]  # stored open cases that this campaign saw pass, and marked
    seed: int
    date: str
    ran_on: dict[str, str]
    totals: Counts
    kernels_executed: int  # distinct kernels that ran in both cells
    kernels_repeated: int
    kernels_spared: int  # known traps, shown by the cpu executor and kept off the GPU
    wrong_on_purpose: int
    unconfirmed: int  # failures of a first run that did not happen again in a new process
    unexamined: int  # failures that the campaign ended before investigating
    families: dict[str, Counts]
    primitives: dict[str, Counts]
    not_checked_because: dict[str, int]
    stage_seconds: dict[str, float]  # summed over the cases in flight
    out: str
    checks: dict[str, int]  # the distinct kernels that each device and tool saw
    unanswered_because: dict[str, int]  # where a tool was asked and gave no answer
    rejected_because: dict[str, int]
    retried_because: dict[str, int]  # cases that ran again, and then gave a verdict
    passed_over: int  # cases that were skipped, since the harness failed on them twice
    remarks: tuple[str, ...]
    nothing_checked: str | None  # why the campaign says nothing about the compiler, if so
    mistakes: tuple[InvalidSchedules, ...]
    error: str | None = None  # why it ended early
    id: str | None = None  # it stays the same when the campaign is resumed
    unrated: int = 0  # known defects that were hit and cannot surge, since they have no usual rate here

    @property
    def new(self) -> list[SeenDefect]:
        return [defect for defect in self.findings if defect.status == "new"]

    @property
    def may_have_new_defects(self) -> bool:
        """Whether `--fail-on-new` fails: a defect is new, or a failure was not examined."""
        return bool(self.new or self.unexamined)

    @property
    def headline(self) -> str:
        """The verdict in one line."""
        known = len(self.findings) - len(self.new)
        parts = [
            "Ended early" if self.error else self.nothing_checked and "Nothing was checked",
            counted(len(self.new), "new defect") if self.new else "no new defect",
            self.unexamined and f"{counted(self.unexamined, 'failure')} not examined",
            known and f"{known} known",
            self.fixed and f"{len(self.fixed)} fixed",
        ]
        return ", ".join(map(str, filter(None, parts))).capitalize()

    @property
    def counts(self) -> str:
        """What became of the cases, in one line."""
        totals, executor = self.totals, self.ran_on.get("executor")
        return (
            f"{counted(self.cases, 'case')} in {self.seconds:.0f} s on the {executor} executor with seed "
            f"{self.seed}: {totals.passed} passed, {totals.faults} failed, {totals.rejected} rejected, "
            f"{totals.not_checked} not checked; {self.wrong_on_purpose} were deliberately invalid"
        )

    def caveats(self) -> list[str]:
        """Return a line for each thing that limits what the campaign shows, the most important first."""
        see = f"see {Path(self.out, UNSETTLED)}"
        resume = f"`repro fuzz --resume --out {shlex.quote(self.out)}`"
        unrated = "with no usual rate here, so a rise in hits would go unnoticed: `repro rates` records one"
        lines = [
            f"{counted(count, noun)} {words}"
            for count, noun, words in (
                (self.unexamined, "failure", f"not examined, and possibly new: run {resume}, or {see}"),
                (
                    self.unconfirmed,
                    "failure",
                    f"did not happen again in a new process or with more time: {see}",
                ),
                (self.passed_over, "case", f"skipped after two errors in kernel-repro itself: {see}"),
                (self.unrated, "known defect", unrated),
            )
            if count
        ]
        lines += self.remarks
        for what, reasons in (
            ("rejected", self.rejected_because if self.nothing_checked else {}),
            ("not checked", self.not_checked_because),
            ("with no answer from a tool", self.unanswered_because),
            ("run again after an error", self.retried_because),
        ):
            lines += [f"{counted(count, 'case')} {what}: {why}" for why, count in list(reasons.items())[:3]]
        lines += [
            f"{counted(it.hits, 'invalid schedule')}, no bug of TVM: {it.signature}" for it in self.mistakes
        ]
        if self.checks:
            lines.append(
                "kernels that built and ran: "
                + ", ".join(f"{n} by {name}" for name, n in self.checks.items())
            )
        return lines


def summarise(tally: Tally, records: dict[Path, Record], out: Path) -> Summary:
    assert tally.started is not None
    fixed = [_fixed(Path(path), records[Path(path)]) for path in tally.fixed if Path(path) in records]
    stored = Index(records)
    back = {event.title for event in tally.returned.values() if event.is_the_same}
    findings = [_returned(event, tally) for event in tally.returned.values()]
    findings += [
        _seen_defect(title, hits, stored, tally, out)
        for title, hits in tally.hits.items()
        if title not in back
    ]
    known = (Path(each.case) for each in findings if each.status == "known" and each.case)
    unrated = [
        path
        for path in known
        if path in records and is_open(records[path], tally.release) and not usual_rates(path, stored, tally)
    ]
    return Summary(
        cases=tally.totals["cases"],
        seconds=round(tally.seconds, 1),
        findings=tuple(sorted(findings, key=lambda f: (f.status != "new", f.blame or "", f.title))),
        fixed=tuple(fixed),
        seed=tally.started.plan.seed,
        date=tally.started.date,
        ran_on=tally.joined.ran_on if tally.joined else {},
        totals=_counts(tally.totals),
        kernels_executed=tally.totals["executed"],
        kernels_repeated=tally.totals["repeated"],
        kernels_spared=tally.totals["spared"],
        wrong_on_purpose=tally.totals["wrong_on_purpose"],
        unconfirmed=len(tally.unconfirmed),
        unexamined=len(tally.open_failures),
        families={name: _counts(row) for name, row in sorted(tally.by_family.items())},
        primitives={name: _counts(row) for name, row in sorted(tally.by_primitive.items())},
        not_checked_because=dict(tally.not_checked_because.most_common()),
        stage_seconds={stage: round(seconds, 1) for stage, seconds in tally.stage_seconds.items()},
        out=str(out),
        checks=dict(tally.checks.most_common()),
        unanswered_because=dict(tally.unanswered_because.most_common()),
        rejected_because=dict(tally.rejected_because.most_common()),
        retried_because=dict(tally.retried_because.most_common()),
        passed_over=tally.totals["passed_over"],
        remarks=tuple(tally.remarks),
        nothing_checked=tally.nothing_checked(),
        mistakes=tuple(
            _invalid_schedules(signature, hits, tally, out)
            for signature, hits in tally.invalid_schedules.most_common()
        ),
        id=tally.started.id,
        unrated=len(unrated),
    )


def invalid_schedule_file(out: Path, signature: str) -> Path:
    return out / MISTAKES / f"{file_stem(signature)}{SUFFIX}"


def _invalid_schedules(signature: str, hits: int, tally: Tally, out: Path) -> InvalidSchedules:
    example = tally.invalid_examples.get(signature)
    path = str(invalid_schedule_file(out, signature)) if example and example.case else None
    return InvalidSchedules(signature, example.cause if example else None, hits, path)


def surge_example(surge: Surge, hits: Hits) -> Case | None:
    return next((hits.examples[family] for family in surge.families if family in hits.examples), None)


def _seen_defect(title: str, hits: Hits, stored: Index[Path], tally: Tally, out: Path) -> SeenDefect:
    path = tally.stored_case(title, stored)
    defect = SeenDefect(
        "new" if hits.is_new else "known",
        hits.fault,
        stored.records[path].blame if path else None,
        hits.signature,
        str(path) if path else hits.path,
        hits.count,
        round(hits.first_seen, 1),
        hits.cells,
        title,
        hits.cause,
    )
    if path is None or hits.is_new or (surge := surge_of(path, hits, stored, tally)) is None:
        return defect
    example = out / SURGES / path.name if surge_example(surge, hits) else path
    return replace(defect, status="new", surge=surge, case=str(example))


def _fixed(path: Path, record: Record) -> SeenDefect:
    signature, title = record.signature or path.name, title_of(record) or path.name
    return SeenDefect(
        "fixed", fault_of(record), record.blame, signature, str(path), 0, None, (), title, record.cause
    )


def _returned(event: Returned, tally: Tally) -> SeenDefect:
    """Describe a fixed case that fails again. Its own failure counts as one hit."""
    drawn = tally.hits.get(event.title) if event.is_the_same else None
    return replace(
        _fixed(Path(event.path), event.record),
        status="new",
        fault=event.fault,
        title=event.title,
        hits=1 + (drawn.count if drawn else 0),
        first_seen=0,
        returned=True,
    )


def _counts(row: Counter[str]) -> Counts:
    return Counts(row["cases"], row["pass"], row["fault"], row["rejected"], row["not_checked"])
