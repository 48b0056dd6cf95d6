"""Simpler and neighbouring Ansor records. Some may be invalid, and TVM then refuses them."""

import math
from collections.abc import Iterator

from repro.triage.replay.old.records import AnsorStep, OldRecord
from repro.triage.schedules import describe_step

_UNROLL, _VECTORIZE, _BIND_BLOCKS = 1, 2, 5
_FEW_LEVELS = 1  # a split for threads or lanes, rather than into tiles


class StepEdits:
    unit = "steps"

    def size(self, record: OldRecord) -> int:
        return len(record.steps)

    def simpler(self, record: OldRecord) -> Iterator[OldRecord]:
        """Return records with fewer steps or a smaller split, so shrinking ends. Large edits come first."""
        return map(record.with_steps, _simpler(record.steps))

    def neighbours(self, record: OldRecord) -> Iterator[OldRecord]:
        """Return records that Ansor's own search could reach by one mutation, the smallest change first."""
        return map(record.with_steps, _neighbours(record.steps))

    def changes(self, before: OldRecord, after: OldRecord) -> tuple[str, ...]:
        return tuple(
            f"step {number} ({describe_step(old)}): {new[4] if old[0] == 'SP' else new[3]} in place of "
            f"{old[4] if old[0] == 'SP' else old[3]}"
            for number, (old, new) in enumerate(zip(before.steps, after.steps, strict=True))
            if old != new
        )


def _simpler(steps: list[AnsorStep]) -> Iterator[list[AnsorStep]]:
    def without(*numbers: int) -> Iterator[list[AnsorStep]]:
        # An outer loop that is not bound to blocks would be left to the host, as hundreds of launches.
        unbinds = any(_annotates(steps[number], _BIND_BLOCKS) for number in numbers)
        if numbers and not unbinds and (kept := _without(steps, set(numbers))) is not None:
            yield kept

    yield from without(*(n for n, step in enumerate(steps) if step[0] == "PR" or _annotates(step, _UNROLL)))
    splits = [number for number, step in enumerate(steps) if step[0] == "SP"]
    for number, step in enumerate(steps):
        if step[0] == "CHR":
            yield _without_cache(steps, number)
    for number in splits:
        if math.prod(steps[number][4]) > 1:
            yield _with_lengths(steps, number, [1] * len(steps[number][4]))
    for number in splits:
        for level, length in enumerate(steps[number][4]):
            for smaller in _divisors(length)[:-1]:
                yield _with_length(steps, number, level, smaller)
    # A stage's steps are mostly consecutive, and each builds on those before it.
    for first in range(len(steps)):
        end = next((n for n in range(first, len(steps)) if steps[n][1] != steps[first][1]), len(steps))
        if steps[first][0] in ("FU", "SP", "FFSP") and end - first > 1:
            yield from without(*range(first, end))
    for number in reversed(range(len(steps))):
        if steps[number][0] not in ("CHR", "CHW", "RF"):
            yield from without(number)


def _neighbours(steps: list[AnsorStep]) -> Iterator[list[AnsorStep]]:
    splits = [number for number, step in enumerate(steps) if step[0] == "SP"]
    lanes = [
        n for n in splits if steps[n + 1 :] and _annotates(steps[n + 1], _VECTORIZE) and steps[n][4][0] > 1
    ]
    for number in lanes:
        for fewer in reversed([each for each in (1, 2, 4, 8) if each < steps[number][4][0]]):
            yield _with_lengths(steps, number, [fewer])
    for number, step in enumerate(steps):
        if step[0] == "PR" and step[3].startswith("auto_unroll_max_step$") and not step[3].endswith("$0"):
            yield [*steps[:number], [*step[:3], "auto_unroll_max_step$0"], *steps[number + 1 :]]
    scalar = steps
    for number in lanes:
        scalar = _with_lengths(scalar, number, [1])
    if len(lanes) > 1:
        yield scalar
    resized = [
        (max(other / length, length / other), number, level, other)
        for number in splits
        if len(steps[number][4]) > _FEW_LEVELS
        or not (steps[number + 1 :] and _annotates(steps[number + 1], _VECTORIZE))
        for level, length in enumerate(steps[number][4])
        for other in _divisors(steps[number][3] * length // max(1, math.prod(steps[number][4])))
        if other != length > 0
    ]
    for _, number, level, other in sorted(resized):
        yield _with_length(steps, number, level, other)


def _annotates(step: AnsorStep, annotation: int) -> bool:
    return bool(step[0] == "AN" and step[3] == annotation)


def _divisors(number: int) -> list[int]:
    """Return `number` and its divisors up to 1024, the most threads in a block."""
    return sorted(
        {each for each in (*range(1, min(number, 1024) + 1), number) if each > 0 and number % each == 0}
    )


def _with_length(steps: list[AnsorStep], number: int, level: int, length: int) -> list[AnsorStep]:
    lengths = steps[number][4]
    return _with_lengths(steps, number, [*lengths[:level], length, *lengths[level + 1 :]])


def _with_lengths(steps: list[AnsorStep], number: int, lengths: list[int]) -> list[AnsorStep]:
    step = steps[number]
    return [*steps[:number], [*step[:4], lengths, step[5]], *steps[number + 1 :]]


def _without(steps: list[AnsorStep], dropped: set[int]) -> list[AnsorStep] | None:
    """Return the steps without `dropped`, renumbered, or None if a remaining step refers to one of them."""
    place = {old: new for new, old in enumerate(n for n in range(len(steps)) if n not in dropped)}
    kept = []
    for kind, stage, *arguments in (steps[number] for number in place):
        try:
            if kind == "FSP":
                arguments[1] = place[arguments[1]]
            elif kind == "FFSP":
                arguments[1] = [place[source] for source in arguments[1]]
        except KeyError:
            return None
        kept.append([kind, stage, *arguments])
    return kept


def _without_cache(steps: list[AnsorStep], number: int) -> list[AnsorStep]:
    """Return the steps without a cache read and the steps on its stage, with later stages renumbered."""
    cache, dropped, edited = steps[number][1] + 1, {number}, steps[: number + 1]
    for later, (kind, stage, *arguments) in enumerate(steps[number + 1 :], number + 1):
        if stage == cache:
            dropped.add(later)
        if kind == "CA":
            arguments[0] -= arguments[0] > cache
        elif kind == "CHR":
            arguments[1] = [reader - (reader > cache) for reader in arguments[1]]
        edited.append([kind, stage - (stage > cache), *arguments])
        cache += kind in ("CHR", "CHW", "RF") and stage < cache
    return _without(edited, dropped) or steps[:number]
