"""Running the logged trials again, each in isolation, and shrinking those that fail."""

from collections.abc import Callable

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.compilers.tvm.old_tvm import OldTvm
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.complexity import complexity
from repro.model.errors import CaseError, HarnessError, InputError
from repro.model.step import transformations
from repro.reduce.reduction import reduce_case
from repro.store.files import make_folder
from repro.triage.finding import Finding, Trial
from repro.triage.logs import ParsedLogs
from repro.triage.replay.old.records import OldRecord, is_record, old_record
from repro.triage.replay.old.replayer import OldTvmReplayer, copy_logs
from repro.triage.replay.outcomes import assign_roles, not_replayed, summarise
from repro.triage.replay.rebuilder import Rebuilder, Rebuilt
from repro.triage.replay.trials import CaseFiles, ReplayOptions, in_parallel, shrink_turns

# After these faults a run with unaligned shared arrays tells nothing new.
_NO_OLD_RUN = ("misaligned_address", "timeout", "invalid_source")
_RUNS_WORTH_STARTING = 5  # the reducer only looks at the clock between runs, and real shapes run slowly


def replay_trials(
    logs: ParsedLogs,
    open_harness: Callable[[], Harness],
    options: ReplayOptions,
    old_tvm: OldTvm | None = None,
) -> None:
    """Give each chosen trial its `replay`, and each finding the role that the replays show.

    `old_tvm` lowers the records of Ansor and AutoTVM. All else is rebuilt for the harness's TVM.
    """
    rebuilder = Rebuilder(logs)
    rebuilt: dict[Trial, Rebuilt] = {}
    records: dict[Trial, OldRecord] = {}
    for trial in _chosen(logs, options.everything):
        try:
            if len(rebuilt) + len(records) >= options.limit:
                raise InputError(f"--limit {options.limit} was reached; raise it to replay more")
            if old_tvm is not None and is_record(trial):
                records[trial] = old_record(trial)
            else:
                rebuilt[trial] = rebuilder.rebuild(trial)
        except InputError as reason:
            version = old_tvm.installation.version if old_tvm and is_record(trial) else None
            trial.replay = not_replayed(reason, version)
    for tool in sorted({record.tool for record in records.values()}):
        if old_tvm is not None and (obstacle := old_tvm.installation.obstacle(tool)):
            raise HarnessError("{}'s records cannot be lowered: {}; {}".format(tool, *obstacle))
    if not rebuilt and not records:
        return
    if options.out is not None:
        make_folder(options.out)
    with open_harness() as harness:
        files = CaseFiles(options.out, [*rebuilt, *records], harness)
        _Replayer(harness, options, files).run(rebuilt)
        if old_tvm is not None and records:
            OldTvmReplayer(old_tvm, harness, options, files).run(records)
    assign_roles(logs.findings)
    if records and options.out is not None:
        copy_logs(logs, options.out)


def _chosen(logs: ParsedLogs, everything: bool) -> list[Trial]:
    """Return the trials to replay, suspects first. All failed records count, as they have no message."""
    findings = sorted(logs.findings, key=lambda finding: (finding.role != "offender", not finding.suspect))
    chosen: list[Trial] = [
        finding
        for finding in findings
        if finding.task and (everything or finding.suspect or _is_unexplained(finding))
    ]
    return chosen + logs.successes if everything or not logs.findings else chosen


def _is_unexplained(finding: Finding) -> bool:
    return finding.schedule is not None and finding.schedule.form != "task log"


class _Replayer:
    def __init__(self, harness: Harness, options: ReplayOptions, files: CaseFiles) -> None:
        self._harness, self._options, self._files = harness, options, files

    def run(self, rebuilt: dict[Trial, Rebuilt]) -> None:
        harness, options = self._harness, self._options
        failing = in_parallel(lambda trial: self._replay(trial, rebuilt[trial]), rebuilt, harness, options)
        symptoms = {trial: checked.verdict.symptom for trial, checked in failing.items()}
        for trial, left, seconds in shrink_turns(symptoms, options):
            checked = failing[trial]
            has_time = left > _RUNS_WORTH_STARTING * checked.seconds.total()
            if has_time and checked.case.steps and checked.verdict.fault != "timeout":
                self._shrink(trial, checked, seconds)

    def _replay(self, trial: Trial, rebuilt: Rebuilt) -> Checked | None:
        """Set the trial's `replay`. Return the run to shrink, if the trial failed both in the log and now."""
        tries_old = rebuilt.is_old and (
            self._options.everything
            if not isinstance(trial, Finding)
            else trial.phase != "build" and trial.fault in ("misaligned_address", "unknown")
        )
        is_offender = isinstance(trial, Finding) and trial.role == "offender"
        attempts: list[tuple[Checked, Checked | None]] = []
        refusal = None
        for case in rebuilt.cases:
            try:
                attempts.append(self._attempt(case, tries_old))
            except (InputError, CaseError) as error:
                refusal = refusal or error
                continue
            if _fails(attempts[-1]) or (attempts[-1][0].kernel and not is_offender):
                break
        if not attempts:
            trial.replay = not_replayed(refusal)
            return None
        ran = [attempt for attempt in attempts if attempt[0].verdict.outcome != "rejected"] or attempts
        installed, old = next(filter(_fails, ran), ran[0])
        trial.replay = summarise(installed.verdict, old.verdict if old else None, self._harness.tvm.release)
        trial.replay.assumed = rebuilt.assumed
        kept = old if old is not None and trial.replay.cause else installed
        trial.replay.case = self._files.write(trial, kept)
        return kept if kept.verdict.outcome == "fault" and isinstance(trial, Finding) else None

    def _attempt(self, case: Case, tries_old: bool) -> tuple[Checked, Checked | None]:
        """Run the case, and with `tries_old` run it again with its shared arrays unaligned."""
        installed = self._run(case)
        kernel = installed.kernel
        if not tries_old or kernel is None or installed.verdict.fault in _NO_OLD_RUN:
            return installed, None
        if kernel.without_shared_alignment() == kernel:
            return installed, None
        return installed, self._run(replace(case, target=replace(case.target, unaligned_shared=True)))

    def _run(self, case: Case) -> Checked:
        """Run the case in a warm worker, and confirm a fault in a new process."""
        checked = self._harness.check(case, cells=[FORK])
        if checked.verdict.outcome != "fault" or checked.verdict.fault == "timeout":
            return checked
        return self._harness.confirm(case, cells=[FORK], explain=False)

    def _shrink(self, trial: Trial, failing: Checked, seconds: float) -> None:
        best = reduce_case(self._harness, failing, seconds).best.case
        if trial.replay is None or complexity(best) >= complexity(failing.case):
            return
        confirmed = self._harness.confirm(best, cells=[FORK], explain=False)
        if confirmed.verdict.symptom != failing.verdict.symptom:
            return
        trial.replay.primitives = len(transformations(failing.case.steps)), len(transformations(best.steps))
        trial.replay.shrunk = self._files.write(trial, confirmed, "-shrunk")


def _fails(attempt: tuple[Checked, Checked | None]) -> bool:
    return any(checked is not None and checked.verdict.outcome == "fault" for checked in attempt)
