"""Faults of a user's own CUDA, which have no cause in TVM by which to tell them apart or to see them fixed.

A stored case holds one instance of the user's template, as it was. The family holds the template as it is.
"""

import re
from typing import Literal, NamedTuple

from msgspec.structs import replace

from generators.drawing import redraw
from generators.families import Family
from repro.check import cross_check
from repro.check.harness import Harness
from repro.devices.poison import FIRST_POISON, poisoned
from repro.model.case import Case
from repro.model.errors import CaseError, InputError
from repro.model.kernel import Buffer, Kernel
from repro.model.record import Record, expectations_of
from repro.model.verdict import Evidence, Verdict

CHOICES = "choices"  # in a record's provenance: what `redraw` needs
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_NUMBER = re.compile(r"-?\b\d[\w.]*")


class Site(NamedTuple):
    """Where and how a kernel goes wrong, whatever its sizes. A part is None where the device did not say."""

    line: str | None  # as a template
    output: str | None
    is_unwritten: bool | None  # the first wrong element of that output

    def agrees_with(self, other: "Site") -> bool:
        return all(None in pair or pair[0] == pair[1] for pair in zip(self, other, strict=True))


class Redrawn(NamedTuple):
    """What the family now makes of a stored fault's draw: it passes, fails as before, or fails otherwise."""

    standing: Literal["fixed", "same", "other"]
    case: Case


def template_of(source: str) -> str:
    """CUDA source without its numbers, comments and layout, so that a template's instances are equal."""
    return "".join(_NUMBER.sub("#", _COMMENT.sub("", source)).split())


def site_of(kernel: Kernel, evidence: Evidence | None) -> Site:
    evidence = evidence or Evidence()
    lines, number = kernel.source.split("\n"), evidence.source_line
    line = template_of(lines[number - 1]) if number and 0 < number <= len(lines) else None
    wrong = evidence.mismatch
    output = next((each for each in kernel.outputs if wrong and each.name == wrong.buffer), None)
    if wrong is None or output is None:
        return Site(line, None, None)
    unwritten = poisoned(Buffer(output.name, "output", output.dtype, (1,)), FIRST_POISON)[0]
    return Site(line, output.name, wrong.got == str(unwritten))


def redrawn(harness: Harness, family: Family, record: Record) -> Redrawn | None:
    """Draw a stored fault's example again from the family as it is now, and run it if it has changed.

    None if it is unchanged, or if nothing can be said: the strategy has changed, or this machine cannot tell.
    """
    choices, stored = record.provenance.get(CHOICES), record.case
    now = redraw(family, choices) if isinstance(choices, str) else None
    if now is None or now.case.kernel == stored.kernel or _interface(now.case) != _interface(stored):
        return None
    try:
        before, after = (harness.confirm(case, explain=False).verdict for case in (stored, now.case))
        if after.outcome == "pass":
            verdicts = cross_check.together(after, harness.on_second_device(now.case))
            is_blind = cross_check.inconclusive_pass(
                verdicts, cross_check.sightings_in(expectations_of(record))
            )
            is_flaky = any(expected.rate for expected in expectations_of(record))
            if verdicts[0].outcome == "pass" and not is_blind and not is_flaky:
                return Redrawn("fixed", now.case)
    except (CaseError, InputError):  # the sweep meets the same trouble, and reports it
        return None
    is_same = after.outcome == "fault" and _failure(after) == _failure(before)
    return Redrawn("same" if is_same else "other", now.case)


def _interface(case: Case) -> list[tuple[str, str, tuple[int, ...]]]:
    """Its inputs and outputs. With others it is another example, whose pass would be no fix."""
    buffers = case.kernel.buffers if case.kernel else ()
    return [(each.role, each.dtype, each.shape) for each in buffers if each.role != "workspace"]


def _failure(verdict: Verdict) -> object:
    """All that a fault shows, but for the line numbers that an edit elsewhere moves."""
    accesses = [replace(access, line=None) for access in verdict.evidence.accesses]
    return verdict.symptom, verdict.evidence.mismatch, accesses
