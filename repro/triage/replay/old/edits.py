"""Simpler and neighbouring records. AutoTVM's stay in the search space; TVM may refuse one of Ansor's."""

import math
from collections.abc import Iterator
from typing import Any

from repro.triage.replay.old.records import AnsorStep, Knobs, OldRecord
from repro.triage.schedules import describe_step

_TRIED_FOR_EACH_KNOB = 6


class KnobEdits:
    """Edits of AutoTVM's knobs. `choices` has each knob's values, in the order of a config's index."""

    unit = "knobs that are not at their least"

    def __init__(self, choices: dict[str, list[Any]]) -> None:
        self._choices = {name: values for name, values in choices.items() if values}

    def size(self, record: OldRecord) -> int:
        return sum(bool(self._lesser(name, value)) for name, value in self._known(record))

    def simpler(self, record: OldRecord) -> Iterator[OldRecord]:
        """Yield the records with one knob at a smaller value. None grows, so shrinking ends."""
        lesser = {name: found for name, value in self._known(record) if (found := self._lesser(name, value))}
        for name, values in lesser.items():
            yield self._with(record, {name: values[0]})
        for name, values in lesser.items():
            nearest = sorted(values[1:], key=lambda value: self._distance(name, record.knobs[name], value))
            yield from (self._with(record, {name: value}) for value in nearest[:_TRIED_FOR_EACH_KNOB])

    def neighbours(self, record: OldRecord) -> Iterator[OldRecord]:
        """Yield the records with one knob changed: every knob's nearest value, then its second, and so on."""
        ranked = []
        for name, value in self._known(record):
            others = [each for each in self._choices[name] if _inner(each) != _inner(value)]
            others.sort(key=lambda other: self._distance(name, value, other))
            ranked += [(rank, name, other) for rank, other in enumerate(others[:_TRIED_FOR_EACH_KNOB])]
        for _, name, other in sorted(ranked, key=lambda each: each[0]):
            yield self._with(record, {name: other})

    def changes(self, before: OldRecord, after: OldRecord) -> tuple[str, ...]:
        old = before.knobs
        return tuple(
            f"{name}: {new} in place of {old[name]}" for name, new in after.knobs.items() if new != old[name]
        )

    def _known(self, record: OldRecord) -> list[tuple[str, Any]]:
        return [(name, value) for name, value in record.knobs.items() if name in self._choices]

    def _lesser(self, name: str, value: Any) -> list[Any]:
        """Return the knob's choices that are smaller than `value`, the smallest first."""
        own = self._weight(name, value)
        lesser = [each for each in self._choices[name] if self._weight(name, each) < own]
        return sorted(lesser, key=lambda each: self._weight(name, each))

    def _weight(self, name: str, value: Any) -> float:
        if _is_split(value):
            return float(math.prod(value[1:]))
        return value if isinstance(value, int | float) else self._place(name, value) or 0

    def _distance(self, name: str, one: Any, other: Any) -> tuple[float, float]:
        """Return a sort key for how far `other` is from `one`. The smaller value wins a tie."""
        if _is_split(one) and _is_split(other):
            apart = sum(abs(math.log2(a / b)) for a, b in zip(one[1:], other[1:], strict=False))
        else:
            apart = abs(self._weight(name, one) - self._weight(name, other))
        return round(apart, 6), self._weight(name, other)

    def _place(self, name: str, value: Any) -> int | None:
        return next(
            (at for at, each in enumerate(self._choices[name]) if _inner(each) == _inner(value)), None
        )

    def _with(self, record: OldRecord, changed: Knobs) -> OldRecord:
        """Return `record` with `changed` knobs. As in AutoTVM, its index is -1 if outside the space."""
        knobs, index = record.knobs | changed, 0
        for name in reversed(self._choices):
            place = self._place(name, knobs.get(name))
            if place is None:
                return record.with_knobs(knobs, -1)
            index = index * len(self._choices[name]) + place
        return record.with_knobs(knobs, index)


def _is_split(value: Any) -> bool:
    """Whether `value` lists split factors, the outer of which may be -1. An order of axes has a 0."""
    is_numbers = isinstance(value, list) and len(value) > 1 and all(type(each) is int for each in value)
    return is_numbers and value[0] != 0 and min(value[1:]) > 0


def _inner(value: Any) -> Any:
    """Return a split without its outer factor, which may be written as -1 or in full."""
    return value[1:] if _is_split(value) else value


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
    candidates = {*range(1, min(number, 1024) + 1), number}
    return sorted(each for each in candidates if each > 0 and number % each == 0)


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
