"""Reading a CASE argument: a case file, a model's file, or a script."""

import dataclasses
import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from repro.check.check_module import survey
from repro.check.execution import Execution
from repro.check.functions import Choices, Subject, subjects_of
from repro.check.harness import Harness
from repro.check.judge import judge
from repro.compilers.diagnosis import RULES
from repro.compilers.tvm.graph_script import relax_script
from repro.compilers.tvm.messages.capture import Captured, CaptureScript, Failure, Keeping
from repro.compilers.tvm.messages.graph import WholeModel
from repro.devices.lost_workers import observe_loss
from repro.isolate.worker import WorkerLost
from repro.model import limits
from repro.model.case import Case, Target
from repro.model.casefile import read_record
from repro.model.cause import Cause
from repro.model.cell import FORK, Cell
from repro.model.errors import InputError
from repro.model.formats import is_model_file
from repro.model.record import Record
from repro.model.retargeting import record_on
from repro.model.text import read_text, without_fence
from repro.model.verdict import Evidence, Observation, Verdict
from repro.model.workloads import Graph, SavedFunction
from repro.render.text import printable

_logger = logging.getLogger("repro")


class ScriptFault(InputError):
    """A script met a fault that no case gives again, so there is a verdict but no case.

    `rows` has each such fault by name, and `subjects` the script's functions that can still be checked.
    """

    def __init__(self, path: Path, rows: dict[str, Verdict], subjects: Sequence[Subject] = ()) -> None:
        self.rows, self.subjects, self.verdict = rows, subjects, next(iter(rows.values()))
        super().__init__(f"{path}: the script fails before it has a schedule ({self.verdict.signature})")


@dataclass(frozen=True)
class Loaded:
    """All that there is to check in a file. The files that it names last as long as the harness."""

    subjects: list[Subject]
    failures: dict[str, Verdict] = field(default_factory=dict)  # by name, each fault that has no case
    choices: Choices = field(default_factory=Choices)  # with those that the script asks for
    whole: WholeModel | None = None  # these four as in Captured
    module: str | None = None
    is_model: bool = False
    is_part: bool = False


def load(path: Path, harness: Harness, cell: Cell | None = None, choices: Choices | None = None) -> Record:
    """Read a case from a file. Of a script with several functions or sizes, return the one that fares worst.

    `cell` becomes the case's selected cell, and is where a script's builder runs if the machine can.
    """
    subjects = load_all(path, harness, cell, choices)
    return (subjects[0] if len(subjects) == 1 else survey(harness, subjects)[0].subject).record


def load_to_keep(path: Path, harness: Harness, choices: Choices | None = None) -> Record:
    """Like `load`, but fit for a case file: a function that is no valid TVMScript becomes its raw kernel."""
    record = load(path, harness, choices=choices)
    if not isinstance(record.case.workload, SavedFunction):
        return record
    kernel = harness.check(record.case, cells=()).kernel
    if kernel is None:
        raise InputError(
            f"{path}: a case file cannot hold this function's TVMScript, and TVM gives no kernel for it"
        )
    return replace(record, case=Case(kernel=kernel, target=Target(kind=record.case.target.kind)))


def load_all(
    path: Path, harness: Harness, cell: Cell | None = None, choices: Choices | None = None
) -> list[Subject]:
    """Return each function at each size. A script's fault that has no case raises ScriptFault."""
    loaded = load_functions(path, harness, cell, choices or Choices())
    if loaded.failures:
        raise ScriptFault(path, loaded.failures, loaded.subjects)
    return loaded.subjects


def load_whole(
    path: Path,
    harness: Harness,
    cell: Cell | None = None,
    choices: Choices | None = None,
    module: bool = False,
    is_fused: bool = True,
) -> Loaded:
    """Like `load_functions`, but also keep what a comparison of the whole model needs. See Keeping."""
    choices = choices or Choices()
    keeping = choices.keeping(Path(tempfile.mkdtemp(dir=harness.scratch.path)), module, is_fused)
    return load_functions(path, harness, cell, choices, None if choices.functions and not module else keeping)


def load_functions(
    path: Path, harness: Harness, cell: Cell | None, choices: Choices, keeping: Keeping | None = None
) -> Loaded:
    """Return each function at each size, along with the script's faults that have no case."""
    if path.suffix == ".py":
        source = without_fence(read_text(path, limits.TVMSCRIPT_BYTES))
        loaded = _run_script(CaptureScript(str(path), source, None, keeping), harness, cell or FORK, choices)
    elif is_model_file(path):
        loaded = _run_script(CaptureScript(str(path), None, None, keeping), harness, cell or FORK, choices)
    elif isinstance((record := read_record(path)).case.workload, Graph) and keeping and keeping.module:
        return load_functions(_as_a_script(record.case, harness), harness, cell, choices, keeping)
    else:
        subject = choices.applied_to(record)
        sizes, inputs = subject.sizes, getattr(subject.record.case.workload, "inputs", {})
        loaded = Loaded(
            [subject], choices=Choices((), {name: [size] for name, size in sizes.items()}, inputs)
        )
    subjects = [each if cell is None else each.with_case(cell=str(cell)) for each in loaded.subjects]
    try:
        subjects = [
            dataclasses.replace(each, record=record_on(each.record, harness.settings.target))
            for each in subjects
        ]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    failures = {} if choices.functions and subjects else loaded.failures
    return dataclasses.replace(loaded, subjects=subjects, failures=failures)


def _as_a_script(case: Case, harness: Harness) -> Path:
    """Write a graph as the script of a Relax model, from which its module can be kept."""
    graph = case.workload
    assert isinstance(graph, Graph)
    if case.target != Target():
        raise InputError("a graph's module is kept only for the default target: leave its `target` out")
    script = Path(tempfile.mkdtemp(dir=harness.scratch.path), "graph.py")
    sizes = f"repro_sizes = {graph.sizes!r}\n" if graph.sizes else ""
    script.write_text(f"{relax_script(graph.plain())}\n\nmod = Module\n{sizes}")
    return script


def _run_script(request: CaptureScript, harness: Harness, cell: Cell, choices: Choices) -> Loaded:
    path = Path(request.path)
    if cell.parent == "cuda" and harness.gpu is None:
        cell = FORK  # the kernel's run in that cell will say that it was not checked
    try:
        captured, lost = _capture(harness, cell, request)
        if captured.error is None:
            choices = choices.over(captured)
            subjects = (
                subjects_of(captured.functions, choices, {"script": path.name}) if captured.functions else []
            )
            failures = verdicts_on(captured.failures, harness, cell)
            return Loaded(
                subjects,
                failures,
                choices,
                _to_compare(request, captured.whole),
                captured.module,
                captured.is_model,
            )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if subject := _ending_in_the_error(captured, harness, path):
        return Loaded([subject], is_part=captured.is_part)
    return Loaded([], {path.name: _verdict_on_the_error(captured, lost, harness, cell)})


def _to_compare(request: CaptureScript, whole: WholeModel | None) -> WholeModel | None:
    """Return the model to compare. One in a script that cannot be compared gives a warning, and no row."""
    if whole is None or request.source is None:
        return whole
    if why := whole.why_not or (whole.seen and whole.seen.stage != "compare" and whole.seen.error):
        _logger.warning("repro: warning: the whole model is not compared: %s", printable(why.splitlines()[0]))
    return None if why else whole


def _verdict_on_the_error(
    captured: Captured, lost: WorkerLost | None, harness: Harness, cell: Cell
) -> Verdict:
    """Judge the error of a script that gave no case. The script's own error raises InputError."""
    assert captured.error is not None
    if lost is not None:
        return verdict_without_a_case(observe_loss(lost), harness, cell)
    evidence, rule = (
        Evidence(captured.error, notes=(f"raised in the builder, at {captured.place}",)),
        RULES.match(captured.error),
    )
    if rule is not None and rule.fault == "init_after_fork":
        return verdict_without_a_case(Observation("fault", "schedule", rule.name, evidence), harness, cell)
    if captured.rule is not None or captured.in_metaschedule:
        verdict = verdict_without_a_case(Observation("fault", "schedule", evidence=evidence), harness, cell)
        cause = Cause("rule", captured.rule, str(verdict.rule)) if captured.rule else None
        why = None if cause else "MetaSchedule's error does not say which of its rules raised it"
        return replace(verdict, blame="compiler", cause=cause, no_cause=why)
    raise InputError(f"{captured.place}: {captured.error[:1000]}")


def verdicts_on(failures: Sequence[Failure], harness: Harness, cell: Cell = FORK) -> dict[str, Verdict]:
    """Return a verdict, by name, for each pass or operator on which TVM's build of a model failed."""
    rows = {}
    for each in failures:
        rule = "not-legalized" if each.damage else None
        verdict = verdict_without_a_case(
            Observation("fault", "lower", rule, Evidence(each.message)), harness, cell
        )
        if each.culprit is None:
            rows[each.name] = replace(
                verdict, no_cause="the script's build fails, and no pass is known to be why"
            )
        else:
            cause = Cause(each.kind, each.culprit, each.damage or str(verdict.rule))
            rows[each.name] = replace(verdict, blame="compiler", cause=cause)
    return rows


def _capture(harness: Harness, cell: Cell, request: CaptureScript) -> tuple[Captured, WorkerLost | None]:
    """Run the script in a worker. If a primitive or a rule kills or hangs it, rerun it up to that call."""
    workers, timeout = harness.tvm.workers(cell), harness.settings.hang_seconds
    try:
        return workers.ask(request, timeout, fresh=True), None
    except WorkerLost as lost:
        if lost.exited:
            raise InputError(f"the script ended its process with {lost.cause}") from None
        # A call that began late only happened to be running at the deadline.
        if lost.note is None or request.stop_at or (lost.timed_out and lost.note[1] > timeout / 2):
            return Captured(error=lost.cause), lost
        again, _ = _capture(harness, cell, dataclasses.replace(request, stop_at=lost.note[0]))
        return Captured(again.functions if again.error else [], error=lost.cause, is_part=again.is_part), lost


def _ending_in_the_error(captured: Captured, harness: Harness, path: Path) -> Subject | None:
    """Return the case whose last step is the call that failed, if replaying it fails again."""
    try:
        subject = subjects_of(captured.functions, Choices(), {"script": path.name})[0]
    except (InputError, IndexError):
        return None
    case = subject.record.case
    try:
        stopped = harness.tvm.lower(case, harness.arch_for(case) or "", fresh=True).stopped
    except InputError:
        return None
    return subject if stopped and stopped.stage == "schedule" else None


def verdict_without_a_case(seen: Observation, harness: Harness, cell: Cell = FORK) -> Verdict:
    verdict = judge(None, Execution(seen, {cell: [seen]}))
    return replace(verdict, executor=harness.executor, ran_on=harness.tvm.versions())
