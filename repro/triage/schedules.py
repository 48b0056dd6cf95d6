"""Reading a logged schedule: AutoTVM's knobs and Ansor's steps."""

import json
import math
import re
from typing import Any, Literal

from repro.triage.finding import LoggedSchedule

Template = Literal["direct", "nhwc", "depthwise", "winograd"]

_SPLITS: dict[frozenset[str], Template] = {
    frozenset({"f", "y", "x", "rc", "ry", "rx"}): "direct",
    frozenset({"f", "y", "x"}): "depthwise",
    frozenset({"b", "y", "x", "rc"}): "winograd",
}
_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_KNOB = re.compile(rb"\('([\w.]+)',([^()]+)\)")
_PYTHON_WORDS = {b"'": b'"', b"True": b"true", b"False": b"false", b"None": b"null"}


def knobs_of(schedule: LoggedSchedule | None) -> dict[str, Any] | None:
    """Return an AutoTVM trial's knobs by name, or None if it has none that can be read."""
    try:
        if schedule is not None and schedule.form == "autotvm line":
            return {name.decode(): _value(text) for name, text in _KNOB.findall(schedule.text)}
        if schedule is not None and schedule.form == "autotvm record":
            return {str(name): value for name, _, value in config_entity(json.loads(schedule.text))}
    except (ValueError, TypeError, LookupError, RecursionError):
        pass
    return None


def config_entity(record: Any) -> Any:
    """Return the name, kind and value of each knob in an AutoTVM record of format 0.2 or 0.1."""
    return record["config"]["entity"] if "config" in record else record["i"][5]["e"]


def template_of(knobs: dict[str, Any]) -> Template | None:
    """Return the CUDA template that has knobs of these names, if it is one that can be rebuilt."""
    if {"tile_n", "tile_c", "num_thread_n", "step"} <= knobs.keys():
        return "nhwc"
    splits = {name[5:]: value for name, value in knobs.items() if name.startswith("tile_")}
    if not all(isinstance(value, list) for value in splits.values()) or "fuse_yx" in knobs:
        return None
    return _SPLITS.get(frozenset(splits))


def config_key(knobs: bytes, has_failed: bool) -> int:
    """Return a key for a trial that is the same whether its knobs are written as Python or as JSON."""
    return hash((knobs.translate(None, _NOT_DIGITS), has_failed))


def threads_per_block(knobs: dict[str, Any]) -> int | None:
    """Return the block size, if the knobs give it. A split in four is block, vthread, thread, serial."""
    threads = [value[2] for value in knobs.values() if isinstance(value, list) and len(value) == 4]
    threads += [value for name, value in knobs.items() if name.startswith("num_thread")]
    return math.prod(threads) if threads and all(type(count) is int for count in threads) else None


def _value(text: bytes) -> Any:
    for python, in_json in _PYTHON_WORDS.items():
        text = text.replace(python, in_json)
    return json.loads(re.sub(rb"(?<=\d)L", b"", text))  # Python 2 marks long integers


_ANNOTATIONS = (
    *("leave plain", "unroll", "vectorize", "parallelize", "bind to vthread", "bind to blockIdx.x"),
    *("bind to threadIdx.x", "bind to blockIdx.y", "bind to threadIdx.y", "bind to blockIdx.z"),
    *("bind to threadIdx.z", "tensorize"),
)
_DESCRIPTIONS = {
    "SP": "split loop {0} (extent {1}) by {2}",
    "FSP": "split loop {0} in {2} levels, like step {1}",
    "FFSP": "split loop {0} by the product of level {2} of steps {1}",
    "FU": "fuse loops {0}",
    "RE": "reorder loops to {0}",
    "PR": "pragma {1} on loop {0}",
    "SA": "align loop {0}'s stride to a multiple of {1}, plus {2}",
    "CA": "compute at loop {1} of stage {0}",
    "CI": "inline",
    "CR": "compute at root",
    "CHR": "cache in {0} memory for stages {1}",
    "CHW": "write through {0} memory",
    "RF": "factor the reduction over loop {0} out to axis {1}",
}
_STATE_END = re.compile(r"\n(?:={10,}|-{10,}|\n(?! )|Time elapsed|\[\d)")


def steps_of(schedule: LoggedSchedule | None) -> list[str] | None:
    """Return an Ansor record's steps in words, numbered from 0, or the loops that its console printed."""
    if schedule is None or schedule.form not in ("ansor record", "ansor state"):
        return None
    text = schedule.text.decode(errors="replace")
    if schedule.form == "ansor state":
        return _STATE_END.split(text, maxsplit=1)[0].rstrip().split("\n")
    try:
        return [f"{number}: {describe_step(step)}" for number, step in enumerate(json.loads(text)["i"][1][1])]
    except (ValueError, TypeError, LookupError, RecursionError):
        return None


def describe_step(step: list[Any]) -> str:
    try:
        kind, stage, *arguments = step
        if kind == "AN":
            return f"stage {stage}: loop {arguments[0]}: {_ANNOTATIONS[arguments[1]]}"
        return f"stage {stage}: {_DESCRIPTIONS[kind].format(*arguments).replace('$', ' = ')}"
    except (ValueError, TypeError, LookupError):
        return f"a step of an unknown kind, {json.dumps(step)[:100]}"
