"""AutoTVM's knobs, from a record or from the end of a debug line."""

import json
import math
import re
from typing import Any

from repro.triage.finding import Schedule

_KNOB = re.compile(rb"\('([\w.]+)',([^()]+)\)")
_PYTHON_WORDS = {b"'": b'"', b"True": b"true", b"False": b"false", b"None": b"null"}


def knobs_of(schedule: Schedule | None) -> dict[str, Any] | None:
    """By name, or None where the trial has none that can be read."""
    try:
        if schedule is not None and schedule.form == "autotvm line":
            return {name.decode(): _value(text) for name, text in _KNOB.findall(schedule.text)}
        if schedule is not None and schedule.form == "autotvm record":
            record = json.loads(schedule.text)
            entity = record["config"]["entity"] if "config" in record else record["i"][5]["e"]
            return {str(name): value for name, _, value in entity}
    except (ValueError, TypeError, LookupError, RecursionError):
        pass
    return None


def threads_per_block(knobs: dict[str, Any]) -> int | None:
    """A four-way split is block, virtual thread, thread and serial."""
    threads = [value[2] for value in knobs.values() if isinstance(value, list) and len(value) == 4]
    threads += [value for name, value in knobs.items() if name.startswith("num_thread")]
    return math.prod(threads) if threads and all(type(count) is int for count in threads) else None


def _value(text: bytes) -> Any:
    for python, in_json in _PYTHON_WORDS.items():
        text = text.replace(python, in_json)
    return json.loads(re.sub(rb"(?<=\d)L", b"", text))  # Python 2 marks long integers
