"""Parsing compute-sanitizer's reports."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, cast

from repro.devices.cpu.lexing import volatile_words
from repro.model.kernel import Kernel
from repro.model.verdict import Access, Evidence, Index3, Observation, not_checked

_INDEX = r"\((\d+,\d+,\d+)\)"
_INVALID = re.compile(r"Invalid (?:__(global|shared|local)__ )?(read|write|atomic) of size (\d+)")
_HAZARD = re.compile(rf"Potential \w+ hazard detected.* at __shared__ (0x\w+) in block {_INDEX}")
_PARTY = re.compile(rf"(Read|Write) Thread {_INDEX}(.*(?:\n\s*Device Frame.*)*)")
_SAME_VALUE = re.compile(r"Current Value : (\d+), Incoming Value : \1\b")
_FRAMING = re.compile(r"COMPUTE-SANITIZER$|RACECHECK SUMMARY: |ERROR SUMMARY: 0 ")
_MEMORY_RULES = ("misaligned-access", "out-of-bounds-write", "out-of-bounds-read")  # worst first


@dataclass(frozen=True)
class _Hazard:
    headline: str
    place: tuple[str | None, ...]
    accesses: tuple[Access, ...]
    changes_nothing: bool

    @property
    def reads_after_write(self) -> bool:
        return "RAW" in self.headline

    @property
    def doubt(self) -> tuple[bool, bool]:
        """A sort key that puts two writes first, since a race with a read may turn out to be harmless."""
        return any(access.kind == "read" for access in self.accesses), self.reads_after_write


def read_reports(output: str, kernel: Kernel, addresses: dict[str, int]) -> tuple[Observation, bool]:
    """Return the worst fault in one kernel's reports, and whether it is only a read-after-write race.

    Such a read is harmless if its thread wrote the same value too, which racecheck says only when asked for
    all hazards. A report of an unknown kind is never a pass.
    """
    text = "\n".join(line.rstrip() for line in re.findall(r"={9}(.*)", output))
    reports = [report.strip() for report in re.split(r"\n(?= \S)", text)]
    if invalid := [_invalid_access(r, kernel, addresses) for r in reports if _INVALID.match(r)]:
        return min(invalid, key=lambda seen: _MEMORY_RULES.index(seen.rule or "")), False
    hazards = [_hazard(report, kernel) for report in reports if _HAZARD.search(report)]
    if race := min(_races(hazards, kernel), key=lambda hazard: hazard.doubt, default=None):
        evidence = Evidence(race.headline, race.accesses)
        return Observation("fault", "launch", "shared-race", evidence), race.reads_after_write
    unread = [
        report for report in reports if report and not (_HAZARD.search(report) or _FRAMING.match(report))
    ]
    return not_checked(" ".join(unread[0].split())[:300]) if unread else Observation("pass"), False


def _invalid_access(report: str, kernel: Kernel, starts: dict[str, int]) -> Observation:
    space, verb, width = cast(re.Match[str], _INVALID.match(report)).groups()
    kind: Literal["read", "write"] = "read" if verb == "read" else "write"
    who = re.search(rf"by thread {_INDEX} in block {_INDEX}", report)
    problem = re.search(r"(?:Address|Access (?:at|to)) (0x\w+) is .*", report)
    function, line = _location(report, kernel)
    buffer, offset = _shared_array(line, kernel) if space == "shared" else None, None
    if space == "global" and problem and starts:
        buffer, offset = _nearest_buffer(int(problem[1], 16), kernel, starts)
    thread, block = map(_index, who.groups()) if who else (None, None)
    access = Access(kind, cast(None, space), buffer, offset, int(width), block, thread, function, line)
    rule = "misaligned-access" if "is misaligned" in report else f"out-of-bounds-{kind}"
    message = report.partition("\n")[0] + (f": {problem[0]}" if problem else "")
    return Observation("fault", "launch", rule, Evidence(message, (access,)))


def _nearest_buffer(address: int, kernel: Kernel, starts: dict[str, int]) -> tuple[str, int]:
    nearest = min(
        kernel.buffers, key=lambda b: max(starts[b.name] - address, address - starts[b.name] - b.nbytes)
    )
    return nearest.name, address - starts[nearest.name]


def _hazard(report: str, kernel: Kernel) -> _Hazard:
    address, block = cast(re.Match[str], _HAZARD.search(report)).groups()
    accesses = []
    for verb, thread, frames in _PARTY.findall(report):
        function, line = _location(frames, kernel)
        buffer = _shared_array(line, kernel)
        accesses.append(
            Access(verb.lower(), "shared", buffer, None, None, _index(block), _index(thread), function, line)
        )
    headline = report.partition("\n")[0].rstrip(" :")
    return _Hazard(headline, (block, address), tuple(reversed(accesses)), bool(_SAME_VALUE.search(report)))


def _races(hazards: list[_Hazard], kernel: Kernel) -> Iterator[_Hazard]:
    """Yield the real races. As on the CPU, same-value writes and volatile warp accesses are harmless."""
    rewriters = {
        (hazard.place, access.thread)
        for hazard in hazards
        for access in hazard.accesses
        if hazard.changes_nothing and access.kind == "write"
    }
    volatile = volatile_words(kernel.source)
    for hazard in hazards:
        reads_own_value = hazard.reads_after_write and any(
            access.kind == "read" and (hazard.place, access.thread) in rewriters for access in hazard.accesses
        )
        in_lockstep = "Warp Level" in hazard.headline and all(
            volatile & _words(access.line, kernel.source) for access in hazard.accesses
        )
        if not (hazard.changes_nothing or reads_own_value or in_lockstep):
            yield hazard


def _location(frames: str, kernel: Kernel) -> tuple[str | None, int | None]:
    """Return the launched function, and the innermost line of its source."""
    named = re.findall(r"(\w+)\+0x", frames)
    function = next((launch.function for launch in kernel.launches if launch.function in named), None)
    line = re.search(r"kernel\.cu:(\d+)", frames)
    return function, int(line[1]) if line else None


def _shared_array(line: int | None, kernel: Kernel) -> str | None:
    """Return the shared array that the line mentions, if it is only one. A report has no name for it."""
    mentioned = _words(line, kernel.source) & _shared_names(kernel.source)
    return min(mentioned).removesuffix("_ptr") if len(mentioned) == 1 else None


@functools.lru_cache(1)
def _shared_names(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"__shared__[^;[]*?(\w+)\s*[;[]", source))


@functools.lru_cache(256)  # thousands of hazards name the same few lines
def _words(line: int | None, source: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", "".join(source.split("\n")[line - 1 : line])) if line else ())


def _index(text: str) -> Index3:
    x, y, z = map(int, text.split(","))
    return x, y, z
