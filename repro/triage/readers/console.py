"""The reader of what AutoTVM and Ansor print while they measure."""

import re

from repro.triage.finding import Finding, Phase, Task, Tool, Trial
from repro.triage.logs import KeyedTrial, ParsedLogs
from repro.triage.program_traits import traits_in, with_implied
from repro.triage.readers.recognise import recognise
from repro.triage.readers.records import ansor_key, phase_of, rule_for_number
from repro.triage.roles import RoleTracker
from repro.triage.rules import log_rules
from repro.triage.schedules import config_key
from repro.triage.text.page import Page

# Forks print more fields, such as a trial's time.
TRIAL = re.compile(
    rb"No:(\d{1,9})(?:(?!No:\d).){0,80}?FLOPS:[\d.]{0,20}/?([\d.]{0,20})(?:(?:(?!No:\d).){0,200}?(results?:))?"
)
BATCH = re.compile(rb"Get(\d{1,6})programs(?:tomeasure:?|formeasure\.?(?:\(Thismaytakeawhile\))?)")
PROGRESS = re.compile(
    rb"Current/Best:[\d.]{1,20}/([\d.]{1,20})[A-Za-z]?FLOPS\|Progress:\((\d{1,9})/\d{1,9}\)(\|[\d.]+sDone)?"
)

_PROGRESS_LABEL = re.compile(rb"\[Task(\d{1,6}/\d{1,6})\]$")
_ERROR_NUMBER = re.compile(rb"error_no[=:](?:(\d)|<?MeasureErrorNo\.([A-Z_]{1,30}))")
_ERROR_NAMES = (
    *(b"NO_ERROR", b"INSTANTIATION_ERROR", b"COMPILE_HOST", b"COMPILE_DEVICE", b"RUNTIME_DEVICE"),
    *(b"WRONG_ANSWER", b"BUILD_TIMEOUT", b"RUN_TIMEOUT", b"UNKNOWN_ERROR"),
)
_ERROR_TYPE = re.compile(rb"error_type:([A-Za-z]{1,30}),")
_ERROR_TYPES = (
    *(b"NoError", b"InstantiationError", b"CompileHostError", b"CompileDeviceError", b"RuntimeDeviceError"),
    *(b"WrongAnswerError", b"BuildTimeoutError", b"RunTimeoutError", b"UnknownError"),
)
_RESULT_END = re.compile(rb"(?:Tstamp:|timestamp=)[\d.e+]{1,30}(?:,[^()]{1,200})?\)")
_TSTAMP = re.compile(rb"Tstamp:(\d{1,12})")
_KNOB = rb"\('[\w.]{1,80}',[^()]{1,400}\)"
_CONFIG = re.compile(rb"(\[%b(?:,%b){0,99}\])(,\w{0,40}(?=,\w+,\d))?(?:,\w{1,64},)?" % (_KNOB, _KNOB))
_STATE = re.compile(rb"={20,}(Placeholder:)")
_MARKS = re.compile(rb"(?:[.*](?:[ET](?![A-Za-z]))?)*")
_FAILED_MARK = re.compile(rb"[.*][ET]")
_MARKED_NUMBERS = {b".E": 2, b"*E": 4, b".T": 6, b"*T": 7}
_BUILDING = re.compile(
    rb"_build_func_common|measure_methods\.py.,line\d+,inbuild|tvm\.build\(|build_module\.py"
)
_ON_DEVICE = re.compile(rb"run_through_rpc|RPCError|RPCcall|time_f\(")


class ConsoleReader:
    def __init__(self, file: str, logs: ParsedLogs) -> None:
        self._file, self._logs = file, logs
        self._progress = logs.progress_of(file)
        self._roles = RoleTracker()
        self._last_text = b""
        self._last: tuple[Tool, int] | None = None
        self._tasks: dict[Tool, Task] = {}
        self._restarts = 0
        self._progress_label = b""
        self._marked: list[Finding] = []  # dropped if the same trials are then printed in full
        self.batch_size: int | None = None

    def trial(self, page: Page, match: re.Match[bytes], end: int) -> int:
        flat, number = page.flat, int(match[1])
        if not match[3] or match.end() == end:
            self._logs.add_unreadable(self._file, page.line_at(match.start()), "the trial is cut off")
            return match.end()
        tool: Tool = "Ansor" if match[3] == b"results:" else "AutoTVM"
        config = _CONFIG.search(flat, match.end(), end) if tool == "AutoTVM" else None
        result_end = None if config else _RESULT_END.search(flat, match.end(), end)
        stop = config.start() if config else result_end.end() if result_end else end
        text = flat[match.start() : config.end() if config else stop]
        self._progress.line = page.line_at(match.start())
        if text == self._last_text:  # a logger and its parent both print it
            return match.start() + len(text)
        self._last_text = text
        task = self._task_of(tool, number)
        task.succeeded_elsewhere |= bool(match[2].strip(b"0."))
        task.is_seen_whole |= bool(match[2])
        self._marked.clear()
        error_number = _error_number(flat, match.end(), stop)
        finding = self._failure(page, match, stop, task, error_number) if error_number != 0 else None
        if config:
            key = config_key(config[1], finding is not None)
            self._logs.add_keyed(KeyedTrial(key, task, number, finding))
        elif stamp := _TSTAMP.search(text):
            self._logs.add_keyed(KeyedTrial(ansor_key(int(stamp[1]), error_number), task, number, finding))
        if finding is None:
            self._logs.add_success(task)
            self._roles.recover()
            if config and self._logs.for_replay:
                success = Trial(file=self._file, line=page.line_at(match.start()), task=task, trial=number)
                self._logs.keep(success, "autotvm line", config[0])
            return config.end() if config else stop if result_end else match.end()
        if config:
            if config[2]:  # the template's key, which 0.7 dropped
                finding.traits = with_implied("before 0.8", *finding.traits)
            self._logs.keep(finding, "autotvm line", config[0])
        elif state := _STATE.match(flat, stop, end):
            self._logs.keep(finding, "ansor state", page.original(state.start(1), end))
        self._logs.add(finding)
        return config.end() if config else stop

    def batch(self, page: Page, match: re.Match[bytes], end: int) -> int:
        """Read Ansor's progress marks: a dot for each build, a star for each run, E or T after a failure."""
        self.finish()
        self.batch_size = int(match[1])
        self._progress.line = page.line_at(match.start())
        marks = _MARKS.match(page.flat, match.end(), min(end, match.end() + 4 * self.batch_size))
        assert marks is not None  # the pattern also matches empty text
        stop = marks.end()
        if page.flat[stop : stop + 1] in (b"E", b"T") and page.starts_line(stop + 1):
            stop += 1  # the last mark of its line, and no start of a word
        shown = page.flat[marks.start() : stop]
        task = self._logs.task(self._file, "Ansor", "marks", "the Ansor run")
        task.succeeded_elsewhere |= shown.count(b"*") > shown.count(b"*E") + shown.count(b"*T")
        roles, previous = RoleTracker(), marks.start()
        for mark in _FAILED_MARK.finditer(page.flat, marks.start(), stop):
            if b"*" in page.flat[previous : mark.start()]:
                roles.recover()
            previous, number = mark.end(), _MARKED_NUMBERS[mark[0]]
            finding = Finding(
                file=self._file,
                line=page.line_at(mark.start()),
                task=task,
                rule=rule_for_number("Ansor", number),
                message=mark[0].decode(),
                phase=phase_of(number),
                advice=(
                    "The console shows only a progress mark. Triage the record file given to "
                    "`RecordToFile`, which has the trial."
                ),
            )
            roles.judge(finding)
            self._marked.append(finding)
        return stop

    def progress(self, page: Page, match: re.Match[bytes], end: int) -> int:
        """Read AutoTVM's progress bar, which is all that a run without debug logging prints."""
        label = _PROGRESS_LABEL.search(page.flat, max(0, match.start() - 30), match.start())
        name = label[1] if label else b"?"
        if name != self._progress_label or "AutoTVM" not in self._tasks:
            text = f"task {name.decode()}" if label else "the AutoTVM task"
            self._tasks["AutoTVM"] = self._logs.task(self._file, "AutoTVM", name, text)
            self._progress_label, self._last = name, None
        task = self._tasks["AutoTVM"]
        task.succeeded_elsewhere |= bool(match[1].strip(b"0."))
        self._progress.line = page.line_at(match.start())
        if int(match[2]):
            self._progress.measured = True
        elif name == b"?" or name.startswith(b"1/"):
            self._progress.started = True
        if match[3] and int(match[2]) and not task.has_result and not task.trials:
            line, message = page.line_at(match.start()), page.excerpt(match.start(), match.end())
            reason = "The task finished with a best speed of 0."
            rule = log_rules.NOTHING_RAN
            self._logs.add(
                Finding(file=self._file, line=line, task=task, rule=rule, message=message, reason=reason)
            )
        return match.end()

    def finish(self) -> None:
        for finding in self._marked:
            self._logs.add(finding)
        self._marked.clear()

    def _task_of(self, tool: Tool, number: int) -> Task:
        """Return a trial's task. The lines name none, so a new one begins where the count starts again."""
        restarted = self._last is not None and self._last[0] == tool and number <= self._last[1]
        if restarted or tool not in self._tasks:
            self._restarts += restarted
            name = f"{tool} task {self._restarts + 1} of this text" if restarted else f"the {tool} task"
            self._tasks[tool] = self._logs.task(self._file, tool, self._restarts, name)
        if self._last != (tool, number - 1):
            self._roles.recover()
        self._last = (tool, number)
        return self._tasks[tool]

    def _failure(
        self, page: Page, match: re.Match[bytes], stop: int, task: Task, number: int | None
    ) -> Finding:
        error = page.flat[match.end() : stop]
        phase: Phase | None = phase_of(number) if number else None
        if number is None:  # since 0.9 AutoTVM prints the traceback alone
            phase = "run" if _ON_DEVICE.search(error) else "build" if _BUILDING.search(error) else None
        rule, message = recognise(page, match.end(), stop, phase) or (log_rules.CUT_OFF, "")
        listed = rule.pattern is not None
        if number in (5, 6, 7) and (not listed or rule.fault == "timeout"):
            rule = rule_for_number(task.tool, number)
        elif number and not listed and (number == 1 or not message or (task.tool == "Ansor" and number == 4)):
            # Ansor keeps only the ends of a traceback, which often loses the CUDA error.
            rule = rule_for_number(task.tool, number)
        elif not listed and b"TimeoutError" in error:
            rule = log_rules.BUILD_TIMEOUT if phase == "build" else log_rules.RUN_TIMEOUT
        if rule is log_rules.WORKER_ENDED and task.tool == "AutoTVM" and _BUILDING.search(error):
            phase = "build"  # though it has the number of a failed run
        if rule is log_rules.REJECTED:
            phase = "build"
        finding = Finding(
            file=self._file,
            line=page.line_at(match.start()),
            task=task,
            trial=int(match[1]),
            rule=rule,
            message=message,
            phase=phase or ("build" if rule.fault == "compiler_error" else "run"),
            traits=traits_in(error),
        )
        self._roles.judge(finding, error)
        if rule is log_rules.RUN_FAILED and task.tool == "Ansor":
            finding.advice = (
                "Ansor prints only the ends of the error. Raise MAX_TRACEBACK_INFO_LEN in "
                "tvm/auto_scheduler/utils.py, and tune again to see the rest."
            )
        if rule.fault == "init_after_fork" and b"GetAttr" in error and phase == "build":
            finding.traits = with_implied("device query", *finding.traits)
        return finding


def _error_number(flat: bytes, start: int, end: int) -> int | None:
    if (named := _ERROR_TYPE.search(flat, start, min(end, start + 80))) and named[1] in _ERROR_TYPES:
        return _ERROR_TYPES.index(named[1])
    numbered = _ERROR_NUMBER.search(flat, start, end)
    if numbered and (numbered[1] or numbered[2] in _ERROR_NAMES):
        return int(numbered[1]) if numbered[1] else _ERROR_NAMES.index(numbered[2])
    # A success whose line is cut off still starts with its time.
    return 0 if re.match(rb"MeasureResult\(costs?[=:][(\[]\d", flat[start : start + 30]) else None
