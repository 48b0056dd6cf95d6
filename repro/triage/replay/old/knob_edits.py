"""Simpler and neighbouring AutoTVM records, all of them in the template's own search space."""

import math
from collections.abc import Iterator
from typing import Any

from repro.triage.replay.old.records import Knobs, OldRecord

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
