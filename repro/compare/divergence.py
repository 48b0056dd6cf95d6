"""Blaming a change on a step, by finding where the two builds' IR first differs for good.

Tracing names the step after which a program is wrong, but that step may be unchanged and only have got new
input. The first divergent step has changed, but perhaps harmlessly. Giving the traced pass the same input in
both builds decides between the two.
"""

import difflib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from repro.compare.builds import Builds
from repro.compare.differential import Change
from repro.compilers.tvm.messages.lowering import Stage
from repro.model.cause import Cause, Damage, IrDump
from repro.render.diffs import cut_diff


@dataclass(frozen=True)
class Culprit:
    cause: Cause | None
    is_changed: bool  # this step was seen to behave differently in the two builds
    diff: str  # from the old build's program after that step to the new one's


def culprit_of(builds: Builds, change: Change) -> Culprit:
    """Return the step to blame for a change whose failing run has already been traced."""
    verdict, passes_on = change.failing.verdict, builds.other_than(change.fails_on)
    traced, arch = verdict.cause, verdict.ran_on["arch"]
    listed = [harness.tvm.stages(change.case, arch) for harness in (change.fails_on, passes_on)]
    bad, good = (each.stages if each else [] for each in listed)
    divergent = first_divergence(good, bad)
    old, new = (good, bad) if change.fails_on is builds.new else (bad, good)
    if divergent is None or not (builds.are_one_release or is_evidence_across_releases(divergent, traced)):
        return Culprit(traced, False, _diff(old, new, partial(_is_step, traced)) if traced else "")
    if traced is not None and (_is_step(traced, divergent) or _has_changed(builds, change, traced, bad)):
        return Culprit(traced, True, _diff(old, new, partial(_is_step, traced)))
    damage = traced.damage if traced else verdict.rule or "refuses-the-schedule"
    if divergent.kind == "workload" and change.case.workload is not None:
        damage = str(Damage(damage, change.case.workload.plain()["operator"]))
    detail = f"the builds first differ here; tracing names {traced.name}. {traced.detail}" if traced else ""
    cause = Cause(divergent.kind, divergent.name, damage, detail.strip(), divergent.step)
    return Culprit(cause, True, _diff(old, new, lambda stage: stage is divergent))


def is_evidence_across_releases(divergent: Stage, traced: Cause | None) -> bool:
    """Whether a divergence counts between two releases, which differ harmlessly in many steps."""
    return divergent.kind != "workload" and (traced is None or _is_step(traced, divergent))


def first_divergence(one: Sequence[Stage], other: Sequence[Stage]) -> Stage | None:
    """Return the step after the last program that both have. None if they end alike or one has no steps."""
    if not one or not other:
        return None
    theirs = {stage.text: at for at, stage in enumerate(other) if stage.text is not None}
    common = [(at, theirs[stage.text]) for at, stage in enumerate(one) if stage.text in theirs]
    if not common:
        return other[0]
    rest, other_rest = one[common[-1][0] + 1 :], other[common[-1][1] + 1 :]
    first, other_first = (
        next((it for it in each if it.text is not None), None) for each in (rest, other_rest)
    )
    if first is None or other_first is None:
        return first or other_first
    if other_first.name in [stage.name for stage in rest[: rest.index(first)]]:  # `one` ran it to no effect
        return other_first
    names = [stage.name for stage in other_rest]
    is_later_there = first.name in names and names.index(first.name) > other_rest.index(other_first)
    return other_first if is_later_there else first


def _is_step(cause: Cause, stage: Stage) -> bool:
    return (stage.kind, stage.name) == (cause.kind, cause.name) and cause.step in (None, stage.step)


def _text_at(stages: Sequence[Stage], at: int) -> str:
    return next((stage.text for stage in reversed(stages[: at + 1]) if stage.text is not None), "")


def _has_changed(builds: Builds, change: Change, traced: Cause, bad: Sequence[Stage]) -> bool:
    """Whether some run of the traced step gives different results in the two builds for one input."""
    runs = (at for at, stage in enumerate(bad) if _is_step(traced, stage))
    return traced.kind in ("pass", "codegen") and any(_differs_at(builds, change, bad, at) for at in runs)


def _differs_at(builds: Builds, change: Change, bad: Sequence[Stage], at: int) -> bool:
    """Whether step `at` gives another result on the other build when both get the same input module."""
    arch = change.failing.verdict.ran_on["arch"]
    given_at = at - (bad[at].kind == "codegen")  # the code generator's input is made by the last pass
    listed = change.fails_on.tvm.stages(change.case, arch, given_at)
    if listed is None or listed.saved is None:
        return False
    grafted = builds.other_than(change.fails_on).tvm.stages(change.case, arch, given_at, listed.saved)
    if grafted is None or [it.name for it in grafted.stages[: at + 1]] != [it.name for it in bad[: at + 1]]:
        return False
    return _text_at(grafted.stages, at) != _text_at(bad, at)


def _diff(old: Sequence[Stage], new: Sequence[Stage], is_wanted: Callable[[Stage], bool]) -> str:
    """Diff the builds' IR after the wanted step. For a repeated pass, take the first run that differs."""
    found = [texts for there, texts in _side_by_side(old, new) if any(map(is_wanted, there)) and all(texts)]
    return cut_diff(IrDump(*min(found, key=lambda texts: texts[0] == texts[1]))) if found else ""


def _side_by_side(
    old: Sequence[Stage], new: Sequence[Stage]
) -> Iterator[tuple[list[Stage], tuple[str, str]]]:
    """Yield each common step, or run of steps that only one build has, with both builds' IR after it."""
    old_names, new_names = ([(stage.name, stage.step) for stage in each] for each in (old, new))
    matcher = difflib.SequenceMatcher(None, old_names, new_names, autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            there = [*old[start:end], *new[new_start:new_end]]
            yield there, (_text_at(old, end - 1), _text_at(new, new_end - 1))
            continue
        for at, new_at in zip(range(start, end), range(new_start, new_end), strict=True):
            yield [old[at], new[new_at]], (_text_at(old, at), _text_at(new, new_at))
