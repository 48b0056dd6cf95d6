"""Validating a record of Ansor or AutoTVM, and converting it to the format that the old TVM is given."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any, Literal, Self

import msgspec

from repro.model import limits
from repro.model.errors import InputError
from repro.triage.finding import Trial

AnsorStep = list[Any]  # its kind, its stage, and that kind's arguments
Knobs = dict[str, Any]

# TVM pastes names, such as a cache's scope, into the CUDA that is then run.
_PLAIN_TEXT = re.compile(r"[\w .,:$+\-]{0,200}", re.ASCII)
_OPTION = re.compile(r" *(-(?:link-params=|num-cores=|unpacked-api=|system-lib\b|\w+=))")
_STEP_TYPES: dict[str, Any] = {
    "SP": tuple[int, int, list[int], int],
    "FSP": tuple[int, int, int],
    "FFSP": tuple[int, list[int], int, int],
    "FU": tuple[list[int]],
    "RE": tuple[list[int]],
    "AN": tuple[int, int],
    "PR": tuple[int, str],
    "SA": tuple[int, int, int],
    "CA": tuple[int, int],
    "CI": tuple[()],
    "CR": tuple[()],
    "CHR": tuple[str, list[int]],
    "CHW": tuple[str],
    "RF": tuple[int, int],
}
# By the task and template of format 0.1. A user's own template kept its name.
_RENAMED = {
    ("topi_nn_conv2d", "direct"): "conv2d_nchw.cuda",
    ("topi_nn_conv2d", "winograd"): "conv2d_nchw_winograd.cuda",
    ("topi_nn_conv2d", "int8"): "conv2d_NCHWc_int8.cuda",
    ("topi_nn_depthwise_conv2d_nchw", "direct"): "depthwise_conv2d_nchw.cuda",
    ("topi_nn_group_conv2d_nchw", "direct"): "group_conv2d_nchw.cuda",
}
_UNMEASURED = {"Ansor": ("r", [[1e10], 0, 0, 0]), "AutoTVM": ("result", [[1e9], 0, 0, 0])}


@dataclass(frozen=True)
class OldRecord:
    """`content` is a record of Ansor, or of AutoTVM in format 0.2, with no measurement."""

    tool: Literal["Ansor", "AutoTVM"]
    content: dict[str, Any]
    logged: list[AnsorStep] | None = None  # the original steps, if they were edited

    @property
    def steps(self) -> list[AnsorStep]:
        return list(self.content["i"][1][1])

    @property
    def knobs(self) -> Knobs:
        return {name: value for name, _, value in self.content["config"]["entity"]}

    @property
    def line(self) -> str:
        """The record as a line that its tuner can load. It was never timed, so it has a failure's cost."""
        key, result = _UNMEASURED[self.tool]
        return json.dumps(self.content | {key: result})

    def with_steps(self, steps: list[AnsorStep]) -> Self:
        return type(self)(
            self.tool, self.content | {"i": [self.content["i"][0], [[], steps]]}, self.logged or self.steps
        )

    def with_knobs(self, knobs: Knobs, index: int) -> Self:
        config = self.content["config"]
        entity = [[name, kind, knobs[name]] for name, kind, _ in config["entity"]]
        return type(self)(self.tool, self.content | {"config": config | {"index": index, "entity": entity}})


def is_record(trial: Trial) -> bool:
    """Whether it comes from a record file of Ansor or AutoTVM. Their consoles print too little to lower."""
    return trial.schedule is not None and trial.schedule.form in ("ansor record", "autotvm record")


def old_record(trial: Trial) -> OldRecord:
    """Return the trial's record, or raise InputError with the reason why it cannot be given to TVM."""
    assert trial.schedule is not None
    try:
        written = json.loads(trial.schedule.text)
        return _ansor(written) if trial.schedule.form == "ansor record" else _autotvm(written)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError("its record does not have the form that its tuner writes") from None


def _ansor(written: Any) -> OldRecord:
    (key, target, *rest), (_, steps) = written["i"]
    task = [json.dumps(json.loads(key)), _cuda_target(target), *(_spaced(each) for each in rest)]
    limits.require_at_most("the number of its steps", len(steps), limits.STEPS)
    for kind, stage, *arguments in steps:
        msgspec.convert(arguments, _STEP_TYPES[kind])
        msgspec.convert(stage, int)
    name, *arguments = json.loads(key)
    msgspec.convert(name, str)
    _require_plain([arguments, steps])
    return OldRecord("Ansor", {"i": [task, [[], steps]], "v": written.get("v", "v0.6")})


def _autotvm(written: Any) -> OldRecord:
    if "input" in written:
        (target, name, arguments), config = written["input"][:3], written["config"]
    else:
        target, name, arguments, _, _, old = written["i"]
        config = {"index": old["i"], "code_hash": old["c"], "entity": old["e"]}
        if (name, old["t"]) in _RENAMED:
            name, arguments = _RENAMED[name, old["t"]], _as_from_0_7(name, arguments)
    target = _cuda_target(target)
    msgspec.convert((name, arguments, config["entity"]), tuple[str, list[Any], list[tuple[str, str, Any]]])
    _require_plain([arguments, config["entity"]])
    config = {"index": config["index"], "code_hash": config.get("code_hash"), "entity": config["entity"]}
    return OldRecord("AutoTVM", {"input": [target, name, arguments, {}], "config": config, "version": 0.2})


def _as_from_0_7(name: str, arguments: list[Any]) -> list[Any]:
    """Convert a task's arguments to those of TVM 0.7: add the dilation, and keep the layout only for int8."""
    data, weight, stride, padding, *rest, dtype = arguments
    dilation = [each for each in rest if not isinstance(each, str)] or [[1, 1]]
    is_packed = name == "topi_nn_conv2d" and data[2] in ("int8", "uint8")
    layout = [each for each in rest if isinstance(each, str) and is_packed]
    return [data, weight, stride, padding, *dilation, *layout, dtype]


def _cuda_target(text: str) -> str:
    target: str = _spaced(text)
    if target.partition(" ")[0] != "cuda":
        raise InputError("it was tuned for a target other than CUDA")
    return target


def _spaced(value: Any) -> Any:
    """Restore the space before each option of a target, since logs are read without white space."""
    return _OPTION.sub(r" \1", value) if isinstance(value, str) else value


def _require_plain(value: Any) -> None:
    if isinstance(value, list):
        for each in value:
            _require_plain(each)
    elif isinstance(value, dict):
        _require_plain([*value, *value.values()])
    elif isinstance(value, str) and not _PLAIN_TEXT.fullmatch(value):
        raise InputError(f"its record holds {value[:40]!r}, which is no plain name")
    elif isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"its record holds the number {value}")
