"""Where two builds' programs part for good, and so which step is to blame for a change.

Tracing names the step after which a program is wrong. That step may be unchanged, and only have been handed
something new by an earlier one. The step at which the builds part may be a harmless change, with the guilty
one later. Giving the traced pass the same input in both builds tells the two apart.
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
    is_changed: bool  # the builds were seen to part at this very step
    diff: str  # from the old build's program after that step to the new one's


def culprit_of(builds: Builds, change: Change) -> Culprit:
    """`change.failing` has been traced."""
    verdict, passes_on = change.failing.verdict, builds.other_than(change.fails_on)
    traced, arch = verdict.cause, verdict.ran_on["arch"]
    listed = [harness.tvm.stages(change.case, arch) for harness in (change.fails_on, passes_on)]
    bad, good = (each.stages if each else [] for each in listed)
    parting = where_they_part(good, bad)
    old, new = (good, bad) if change.fails_on is builds.new else (bad, good)
    if parting is None or not (builds.are_one_release or tells_between_releases(parting, traced)):
        return Culprit(traced, False, _diff(old, new, partial(_is_step, traced)) if traced else "")
    if traced is not None and (_is_step(traced, parting) or _differs_too(builds, change, traced, bad)):
        return Culprit(traced, True, _diff(old, new, partial(_is_step, traced)))
    damage = traced.damage if traced else verdict.rule or "refuses-the-schedule"
    if parting.kind == "workload" and change.case.workload is not None:
        damage = str(Damage(damage, change.case.workload.plain()["operator"]))
    detail = (
        f"tracing names {traced.name}, but the builds part here. {traced.detail}".strip() if traced else ""
    )
    cause = Cause(parting.kind, parting.name, damage, detail, parting.step)
    return Culprit(cause, True, _diff(old, new, lambda stage: stage is parting))


def tells_between_releases(parting: Stage, traced: Cause | None) -> bool:
    """Releases differ in many harmless steps, and in how they print a function, so tracing prevails."""
    return parting.kind != "workload" and (traced is None or _is_step(traced, parting))


def where_they_part(one: Sequence[Stage], other: Sequence[Stage]) -> Stage | None:
    """The step after the last program that both have. None if they end alike, or one has no steps at all."""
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
    if other_first.name in [stage.name for stage in rest[: rest.index(first)]]:  # run there to no effect
        return other_first
    names = [stage.name for stage in other_rest]
    is_later_there = first.name in names and names.index(first.name) > other_rest.index(other_first)
    return other_first if is_later_there else first


def _is_step(cause: Cause, stage: Stage) -> bool:
    return (stage.kind, stage.name) == (cause.kind, cause.name) and cause.step in (None, stage.step)


def _text_at(stages: Sequence[Stage], at: int) -> str:
    return next((stage.text for stage in reversed(stages[: at + 1]) if stage.text is not None), "")


def _differs_too(builds: Builds, change: Change, traced: Cause, bad: Sequence[Stage]) -> bool:
    runs = (at for at, stage in enumerate(bad) if _is_step(traced, stage))
    return traced.kind in ("pass", "codegen") and any(_differs_at(builds, change, bad, at) for at in runs)


def _differs_at(builds: Builds, change: Change, bad: Sequence[Stage], at: int) -> bool:
    """Whether the other build makes something else of the very module that this step was given."""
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
    """After the wanted step. Of a pass that runs several times, the first run after which they differ."""
    found = [texts for there, texts in _side_by_side(old, new) if any(map(is_wanted, there)) and all(texts)]
    return cut_diff(IrDump(*min(found, key=lambda texts: texts[0] == texts[1]))) if found else ""


def _side_by_side(
    old: Sequence[Stage], new: Sequence[Stage]
) -> Iterator[tuple[list[Stage], tuple[str, str]]]:
    """Each step, or run of steps that only one build has, with both builds' programs after it."""
    old_names, new_names = ([(stage.name, stage.step) for stage in each] for each in (old, new))
    matcher = difflib.SequenceMatcher(None, old_names, new_names, autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            there = [*old[start:end], *new[new_start:new_end]]
            yield there, (_text_at(old, end - 1), _text_at(new, new_end - 1))
            continue
        for at, new_at in zip(range(start, end), range(new_start, new_end), strict=True):
            yield [old[at], new[new_at]], (_text_at(old, at), _text_at(new, new_at))
