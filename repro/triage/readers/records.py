"""The reader of record files, with a JSON value for each record: AutoTVM's, Ansor's and MetaSchedule's."""

import json
import re
from collections.abc import Callable
from typing import Any

import msgspec

from repro.model.errors import InputError
from repro.model.rule import Rule
from repro.triage import limits
from repro.triage.finding import Finding, Form, Phase, Task, Tool, Trial
from repro.triage.logs import KeyedTrial, ParsedLogs
from repro.triage.program_traits import with_implied
from repro.triage.roles import RoleTracker
from repro.triage.rules import log_rules
from repro.triage.schedules import config_entity, config_key
from repro.triage.text.page import Page

# Python before 3.7 wrote the keys in any order.
MEASUREMENT = re.compile(
    rb'\{"(?:(?:i|input|r|result)":\[|config":\{"(?:index|code_hash|entity)"|(?:v|version)":"?v?0\.\d"?,"[irc])'
)
DATABASE_RECORD = re.compile(rb',\[\[\[(?:\["[A-Z]|\],\[\]\],)')
WORKLOAD = re.compile(rb'\["\d{1,20}","[A-Za-z0-9+/]{16}')

_FAILED_COST = 1e9  # AutoTVM's; the others store 1e10
_SHORTEST_TIMEOUT = 5  # seconds; a builder's is 10 unless it is set
_SHAPE_ERRORS = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
_KIND = re.compile("[a-z]{1,20}")  # a target's text starts with it
_BRACKETS = re.compile(rb'"(?:[^"\\]|\\.)*+"?|[\[\]{}]')


def phase_of(error_number: int) -> Phase:
    return "build" if error_number in (1, 2, 6) else "run"


def rule_for_number(tool: Tool, error_number: int) -> Rule:
    if tool == "Ansor" and error_number == 1:
        return log_rules.STEPS_NOT_APPLIED
    return log_rules.BY_ERROR_NUMBER.get(error_number, log_rules.OTHER_ERROR_NUMBER)


def ansor_key(timestamp: float, error_number: int | None) -> int:
    """Return a key for a trial that is the same on the console and in its record, in whole seconds."""
    return hash((int(timestamp), error_number))


def database_record_start(flat: bytes, comma: int) -> int:
    """Return where a record starts. It is matched from its first comma, as `[0` is too common."""
    return max(flat.rfind(b"[", max(0, comma - 12), comma), 0) if flat[comma - 1 : comma].isdigit() else comma


class RecordReader:
    def __init__(self, file: str, logs: ParsedLogs) -> None:
        self._file, self._logs = file, logs
        self._roles = RoleTracker()
        self._task: Task | None = None
        self._task_key: object = None
        self._workloads = 0
        self._unreadable_before = logs.unreadable_count

    def measurement(self, page: Page, match: re.Match[bytes], end: int) -> int:
        return self._read(page, match.start(), end, "measurement")

    def database_record(self, page: Page, match: re.Match[bytes], end: int) -> int:
        return self._read(page, database_record_start(page.flat, match.start()), end, "database")

    def workload(self, page: Page, match: re.Match[bytes], end: int) -> int:
        """Read a database's workload. Records name it by its index, so damaged lines count too."""
        index = self._workloads + self._logs.unreadable_count - self._unreadable_before
        close = page.flat.find(b'"]', match.end(), end)
        if close < 0:
            self._logs.add_unreadable(self._file, page.line_at(match.start()), "the workload is cut off")
            return end
        self._workloads += 1
        kept = self._logs.workloads.setdefault(self._file, {})
        if self._logs.for_replay:
            kept[index] = self._logs.pack(page.flat[match.end() - 16 : close], "workload")
        return close + 2

    def _read(self, page: Page, start: int, end: int, kind: str) -> int:
        text = page.flat[start:end]
        try:
            record, text = _decode(text)
            form, task, number = self._database(record) if kind == "database" else self._measurement(record)
            key = None if kind == "database" else _key(record, form, number)
        except _SHAPE_ERRORS as error:
            reason = str(error) if isinstance(error, InputError) else "the JSON is not a tuning record"
            self._logs.add_unreadable(self._file, page.line_at(start), reason)
            last = page.index_at(start)
            while page.continues(last + 1) and page.start_of(last + 1) < end:
                last += 1
            return min(end, page.start_of(last + 1))
        if number == 0:
            self._logs.add_success(task)
            self._roles.recover()
            if key is not None:
                self._logs.add_keyed(KeyedTrial(key, task, task.trials, None))
            if self._logs.for_replay:
                trial = Trial(file=self._file, line=page.line_at(start), task=task, trial=task.trials)
                self._logs.keep(trial, form, text)
            return start + len(text)
        finding = Finding(
            file=self._file,
            line=page.line_at(start),
            task=task,
            trial=task.trials + 1,
            rule=log_rules.NO_MESSAGE if number is None else rule_for_number(task.tool, number),
            message="" if number is None else f"error_no {number}",
            phase=None if number is None else phase_of(number),
        )
        if key is not None:
            self._logs.add_keyed(KeyedTrial(key, task, task.trials + 1, finding))
        if form == "autotvm record" and "input" not in record:
            finding.traits = with_implied("before 0.8")
        if form == "autotvm record" and number == 4 and _took_the_builders_timeout(record):
            finding.rule, finding.phase = log_rules.BUILDER_DIED, "build"
        # Only a CUDA context carries one trial's fault over to the next.
        (self._roles if b"cuda" in text or b"nvidia" in text else RoleTracker()).judge(finding)
        if task.tool == "AutoTVM" and number == 7:
            finding.reason = "AutoTVM stores this number for any exception in the runner, not only a timeout."
        if form != "database" or self._logs.for_replay:
            self._logs.keep(finding, form, text)
        self._logs.add(finding)
        return start + len(text)

    def _measurement(self, record: Any) -> tuple[Form, Task, int]:
        inputs = record["input"] if "input" in record else record["i"]
        costs, number = (record["result"] if "result" in record else record["r"])[:2]
        if type(number) is not int or not isinstance(costs, list):
            raise TypeError
        if number == 0 and costs and min(costs) >= _FAILED_COST:
            number = 8
        if isinstance(inputs[0], list):
            key = inputs[0][:2]
            if self._task is None or key != self._task_key:
                self._switch("Ansor", key, key[-1], lambda: _ansor_name(key[0]))
            form: Form = "ansor record"
        else:
            key = inputs[:3]
            if self._task is None or key != self._task_key:
                self._switch(
                    "AutoTVM", key, inputs[0], lambda: f"{inputs[1]} {_shapes(inputs[2], 1)}".strip()
                )
            form = "autotvm record"
        assert self._task is not None
        return form, self._task, number

    def _database(self, record: Any) -> tuple[Form, Task, int | None]:
        index, (_, seconds, target, arguments, *_) = record
        if type(index) is not int:
            raise TypeError
        # One workload may have been tuned for several targets.
        key = index, target.get("kind") if isinstance(target, dict) else target
        if self._task is None or key != self._task_key:
            self._switch(
                "MetaSchedule", key, key[1], lambda: f"workload {index} ({_shapes((arguments or [])[:1], 2)})"
            )
        assert self._task is not None
        self._task.number = index
        # A record with no times was committed without being measured.
        return "database", self._task, None if seconds and min(seconds) >= _FAILED_COST else 0

    def _switch(self, tool: Tool, key: object, target: object, name: Callable[[], str]) -> None:
        if self._task is not None and self._task.tool != tool:
            self._roles.recover()
        identity = hash(msgspec.json.encode(key))
        known = self._logs.tasks.get((self._file, tool, identity))
        self._task = known or self._logs.task(self._file, tool, identity, name(), from_records=True)
        self._task_key = key
        if isinstance(target, str) and (kind := _KIND.match(target)):
            self._task.target = kind[0]


def _key(record: Any, form: Form, number: int | None) -> int | None:
    """Return the key that the same trial has on the console, or None if the record lacks its parts."""
    try:
        if form == "ansor record":
            return ansor_key(record["r"][3], number)
        return config_key(msgspec.json.encode(config_entity(record)), number != 0)
    except (*_SHAPE_ERRORS, OverflowError):
        return None


def _took_the_builders_timeout(record: Any) -> bool:
    """Whether the record's time is a builder's timeout, which AutoTVM stores when the builder dies."""
    seconds = next(iter((record["result"] if "result" in record else record["r"])[2:3]), None)
    return isinstance(seconds, int | float) and seconds >= _SHORTEST_TIMEOUT and not seconds % 1


def _decode(text: bytes) -> tuple[Any, bytes]:
    """Return the JSON value at the start of `text` and its own text, or raise InputError with the reason."""
    if text.count(b"[") + text.count(b"{") <= limits.JSON_DEPTH or b"[" * 8 not in text:
        try:
            return msgspec.json.decode(text), text
        except (ValueError, RecursionError):
            pass
    depth = 0
    for token in _BRACKETS.finditer(text):
        depth += (token[0] in b"[{") - (token[0] in b"]}")
        if depth > limits.JSON_DEPTH:
            raise InputError(f"the JSON nests deeper than the limit of {limits.JSON_DEPTH}")
        if depth == 0:
            try:
                # Unlike msgspec, this reads the NaN and Infinity that Python writes.
                return json.loads(text[: token.end()]), text[: token.end()]
            except ValueError:
                raise InputError("the record is not valid JSON") from None
    raise InputError("the record is cut off")


def _shapes(arguments: list[Any], position: int) -> str:
    tensors = (a[position] for a in arguments if isinstance(a, list) and a[:1] == ["TENSOR"])
    return " ".join("x".join(map(str, shape)) for shape in tensors)


def _ansor_name(key: str) -> str:
    """Return a workload key for display: a function with its arguments, or a hash with shapes."""
    name, _, arguments = key.strip("[").removesuffix("]").replace('"', "").partition(",")
    return f"{name}({arguments.replace(',', ', ')})"
