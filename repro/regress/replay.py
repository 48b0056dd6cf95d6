"""Replaying a stored case, and holding the result against its expectation."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from repro.check.harness import Harness
from repro.check.second_opinion import LATENT, opinion_on_stored
from repro.model.cell import ALL_CELLS, SWEEP_CELLS
from repro.model.checked import Checked
from repro.model.record import Expectation, Record, release_order
from repro.model.verdict import ExecutorName, Verdict, is_run_time

_KNOWN_HANG_SECONDS = 5


@dataclass(frozen=True)
class Ruling:
    """`unchecked`: this machine cannot tell. `unlisted`: the case says nothing of so old a release."""

    result: Literal["pass", "xfail", "warn", "fail", "unchecked", "unlisted"]
    message: str = ""


def replay(harness: Harness, record: Record, path: Path) -> tuple[Ruling, Checked | None]:
    if record.case.kernel is not None and record.expect:
        release = max(record.expect, key=release_order)  # a ready kernel does not depend on TVM
    else:
        release = harness.tvm_release if record.expect else "0.0"
    listed = record.expectation_for(release) if record.expect else (release, Expectation("passes"))
    if listed is None:
        return Ruling("unlisted", f"the case has no expectation for TVM {release} or earlier"), None
    checked = harness.confirm(
        record.case,
        cells=ALL_CELLS if record.case.cell else SWEEP_CELLS,
        explain=False,
        run_timeout=run_timeout_for(listed[1], harness.executor, harness.settings.timeout),
    )
    ruling = rule_on(
        checked.verdict, listed[1], listed[0] != release, path, lambda: opinion_on_stored(harness, record)
    )
    return _with_other_cells(ruling, checked.verdict), checked


def run_timeout_for(expected: Expectation, executor: ExecutorName, usual: float) -> float:
    """A kernel that the CPU gets through is not merely slow on a GPU, so its hang needs no long wait."""
    on_gpu, on_cpu = ({s.fault for s in expected.symptoms.get(name, ())} for name in ("gpu", "cpu"))
    is_known_hang = executor == "gpu" and on_gpu == {"timeout"} and on_cpu == {"data_race"}
    return min(usual, _KNOWN_HANG_SECONDS) if is_known_hang else usual


def rule_on(
    verdict: Verdict,
    expected: Expectation,
    inherited: bool,
    path: Path,
    ask_cpu: Callable[[], Verdict | None],
) -> Ruling:
    """`ask_cpu` gives the cpu executor's verdict, where that is a second opinion and can be had."""
    if verdict.outcome == "not_checked":
        return Ruling("unchecked", verdict.reason or "")
    if verdict.outcome == "rejected":
        return Ruling("fail", f"TVM now rejects the schedule: {verdict.reason}")
    if expected.fails:
        return _rule_on_failing(verdict, expected, inherited, path, ask_cpu)
    if verdict.outcome == "pass" and expected.status == "fixed":
        verdict = _fault_or(ask_cpu(), verdict)  # the GPU may never have shown it
    if verdict.outcome == "fault":
        return Ruling(
            "fail", f"{'regressed' if expected.status == 'fixed' else 'must pass'}: {verdict.signature}"
        )
    return Ruling("pass")


def _rule_on_failing(
    verdict: Verdict,
    expected: Expectation,
    inherited: bool,
    path: Path,
    ask_cpu: Callable[[], Verdict | None],
) -> Ruling:
    accepted = {symptom for row in expected.symptoms.values() for symptom in row}
    as_stored: Literal["xfail", "pass"] = "xfail" if expected.status == "open" else "pass"
    if verdict.symptom in accepted:
        return Ruling(as_stored, verdict.signature or "")
    passed = verdict.outcome == "pass"
    if any(map(is_run_time, accepted)) and (passed or is_run_time(verdict.symptom)):
        cpu = ask_cpu()
        if cpu is not None and cpu.symptom in accepted:
            return Ruling(
                as_stored, f"{cpu.signature} ({LATENT if passed else f'{verdict.fault} on the GPU'})"
            )
        here = expected.symptoms.get(verdict.executor or "cpu")
        if not here and (cpu is None or cpu.outcome == "not_checked" or "cpu" not in expected.symptoms):
            if not passed:
                return Ruling(as_stored, f"{verdict.signature} (as the {verdict.executor} executor shows it)")
            return Ruling(
                "unchecked", f"it passes, but the {verdict.executor} executor has never shown this fault"
            )
        verdict = _fault_or(cpu, verdict) if passed else verdict
    if verdict.outcome == "fault":
        wanted = " or ".join(sorted(map(str, accepted)))
        return Ruling("fail", f"expected {wanted}, but got {verdict.symptom}")
    if expected.rate is not None:
        return Ruling(
            as_stored, "it passed this time; it failed in {} of {} runs when stored".format(*expected.rate)
        )
    message = f"it passes now. To mark it fixed, run: repro mark {shlex.quote(str(path))}"
    return Ruling("warn" if inherited else "fail", message)


def _fault_or(opinion: Verdict | None, verdict: Verdict) -> Verdict:
    return opinion if opinion is not None and opinion.outcome == "fault" else verdict


def _with_other_cells(ruling: Ruling, verdict: Verdict) -> Ruling:
    """Where the cell is the cause, the other cells must pass."""
    failing = [f"{cell.start}:{cell.parent}" for cell in verdict.cells if cell.outcome != "pass"]
    if verdict.fault == "init_after_fork" and ruling.result == "pass" and len(failing) > 1:
        return Ruling("fail", f"only one cell should fail, but these do: {', '.join(failing)}")
    return ruling
