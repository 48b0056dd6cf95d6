"""The `*.repro.json` format: a Record as flat, diffable JSON. docs/case-format.md describes it."""

import dataclasses
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from repro.model import limits
from repro.model.case import Case
from repro.model.cause import WRONG_ELEMENTS, Cause
from repro.model.errors import InputError
from repro.model.facts import Fact
from repro.model.kernel import Kernel
from repro.model.record import Record
from repro.model.text import read_text, without_fence
from repro.model.workloads import SavedFunction

FORMAT = 3
_NOT_IN_FORMAT_1 = {"cause", "duplicate_of", "filed", "wont_fix", "related", "changes", "usual", "targets"}
_NESTED_NOT_IN_FORMAT_1 = {
    *("sizes", "inputs", "unscheduled", "by_tvm"),
    *("attributes", "pass_config", "disabled_passes", "required_passes", "opt_level"),
    *("divisor", "data", "slack", "in_place"),
    *("accumulator", "dynamic_batch"),
}
_OPERATORS_NOT_IN_FORMAT_1 = {
    "conv1d",
    "conv3d",
    "dense",
    "batch_matmul",
    "softmax",
    "layer_norm",
    "rms_norm",
}
_NOT_IN_FORMAT_2 = {"reach", "reached_by", "breaks", "frame", "facts", "trigger", "namesake"}
_OPERATORS_NOT_IN_FORMAT_2 = {"graph", "shipped"}
# Format 2 told these defects from their namesakes by a damage of their own.
_DAMAGE_AS_TRIGGER = {
    "write-write-race": ("shared-race", Fact.WRITES_RACE, 2),
    "same-index-race": ("shared-race", Fact.RACE_AT_ONE_INDEX, 3),
    "fragment-not-copied": (WRONG_ELEMENTS, Fact.FRAGMENT, 2),
}
SUFFIX = ".repro.json"
_IMPORT = re.compile(r"^(?:import \w|from [\w.]+ import )", re.MULTILINE)  # no line of JSON begins so
_WIDTH = 140  # a step stays on one line
_TOO_DEEP = f"the JSON nests too deeply; the limit is {limits.DATA_DEPTH} levels"
_A_SCRIPT = (
    "this is a script, not a case file. `repro run` takes a script whose name ends in .py, "
    "and `repro shrink SCRIPT -o FILE` saves its fault as a case file"
)
_ORDER = (
    "format",
    "signature",
    "description",
    "blame",
    "reach",
    "breaks",
    "cause",
    "trigger",
    "namesake",
    "duplicate_of",
    "filed",
    "wont_fix",
    "related",
    *Case.__struct_fields__,
    "reached_by",
    "expect",
    "targets",
    "changes",
    "usual",
    "provenance",
)


def name_of(path: Path) -> str:
    return path.name.removesuffix(SUFFIX)


def read_record(path: Path) -> Record:
    if path.is_symlink() and not path.exists():
        raise InputError(f"{path} is a link to {path.readlink()}, which does not exist")
    text = read_text(path, limits.CASE_FILE_BYTES)
    try:
        return decode_record(text)
    except InputError as error:
        is_script = path.suffix == ".py" or _IMPORT.search(text)
        raise InputError(f"{path}: {_A_SCRIPT if is_script else error}") from None


def decode_record(text: str) -> Record:
    document = _parse(without_fence(text))
    version = document.pop("format", None)
    if type(version) is not int or version < 1:
        raise InputError('not a case file: it needs "format", a positive integer')
    if version > FORMAT:
        raise InputError(
            f"format {version} is newer than this release reads ({FORMAT}): upgrade kernel-repro"
        )
    _convert_sources(document, _join_lines)
    case = {name: document.pop(name) for name in Case.__struct_fields__ if name in document}
    try:
        if "case" in document:
            raise InputError("Object contains unknown field `case`")
        record = msgspec.convert({**document, "case": case}, Record)
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(str(error).replace("$.case", "$").replace(" - at `$`", "")) from None
    _require_whole_arrays(record.case.kernel)
    return _with_todays_damage(record)


def _with_todays_damage(record: Record) -> Record:
    """Migrate each cause whose damage is now a general one with a trigger."""

    def renamed(cause: Cause | None) -> Cause | None:
        if cause is None or cause.damage not in _DAMAGE_AS_TRIGGER:
            return cause
        return dataclasses.replace(cause, damage=_DAMAGE_AS_TRIGGER[cause.damage][0])

    if record.cause and record.cause.damage in _DAMAGE_AS_TRIGGER:
        _, fact, namesake = _DAMAGE_AS_TRIGGER[record.cause.damage]
        record = replace(record, cause=renamed(record.cause), trigger=(str(fact),), namesake=namesake)
    targets = {kind: replace(known, cause=renamed(known.cause)) for kind, known in record.targets.items()}
    return replace(record, targets=targets) if targets else record


def encode_record(record: Record) -> str:
    if isinstance(record.case.workload, SavedFunction):
        raise InputError("a case file cannot hold this function: its TVMScript is not on the allow-list")
    document = msgspec.to_builtins(record)
    # The oldest that can hold it, so that as many releases as possible open the file.
    document |= document.pop("case")
    for cause in _causes_in(document):
        for name in [name for name in _NOT_IN_FORMAT_2 & cause.keys() if cause[name] is None]:
            del cause[name]
    document["format"] = _oldest_format(document)
    if record.case.kernel is None:
        document.setdefault("steps", [])
    _convert_sources(document, lambda source: source.split("\n"))
    ordered = {name: document[name] for name in _ORDER if name in document} | document
    return _layout(ordered, "") + "\n"


def _oldest_format(document: dict[str, Any]) -> int:
    kernels = [document[name] for name in ("kernel", "frozen") if name in document]
    buffers = [buffer for kernel in kernels for buffer in kernel["buffers"]]
    workload = document.get("workload", {})
    if (
        any("alignment" in buffer for buffer in buffers)
        or _NOT_IN_FORMAT_2 & document.keys()
        or any(_NOT_IN_FORMAT_2 & each.keys() for each in _causes_in(document))
        or workload.get("operator") in _OPERATORS_NOT_IN_FORMAT_2
    ):
        return 3
    parts = [workload, document.get("target"), *buffers, *(b.get("values") for b in buffers)]
    is_cuda = "kind" not in document.get("target", {})
    return 1 + (
        not is_cuda
        or workload.get("operator") in _OPERATORS_NOT_IN_FORMAT_1
        or workload.get("dtype") == "bfloat16"
        or bool(_NOT_IN_FORMAT_1 & document.keys())
        or any(_NESTED_NOT_IN_FORMAT_1 & part.keys() for part in parts if part)
    )


def _causes_in(document: dict[str, Any]) -> list[dict[str, Any]]:
    holders = [document, *document.get("targets", {}).values()]
    return [each["cause"] for each in holders if each.get("cause")]


def _require_whole_arrays(kernel: Kernel | None) -> None:
    for buffer in kernel.buffers if kernel else ():
        packed = {"expected": buffer.expected, "slack": buffer.slack, "data": buffer.values.data}
        for field, text in packed.items():
            if text is not None:
                from repro.model.arrays import unpack  # NumPy would slow every command's start

                try:
                    unpack(text, buffer.shape, "float32" if field == "slack" else buffer.dtype)
                except InputError as error:
                    raise InputError(f'"{field}" of buffer {buffer.name}: {error}') from None


def _parse(text: str) -> dict[str, Any]:
    if not text.strip():
        raise InputError("the file is empty")
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
        json.dumps(document, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        cut_off = error.msg.startswith("Unterminated") or not text[error.pos :].strip()
        cause = "the JSON is truncated" if cut_off else f"invalid JSON ({error.msg})"
        raise InputError(f"{cause} at line {error.lineno}, column {error.colno}") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except UnicodeError:
        raise InputError("a string holds half of a surrogate pair, which is no character") from None
    except ValueError as error:
        raise InputError(str(error)) from None
    if not isinstance(document, dict):
        raise InputError("not a case file: it must hold one JSON object")
    if limits.nests_deeper(document, limits.DATA_DEPTH):
        raise InputError(_TOO_DEEP)
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, refusing a repeated key: after a bad merge, one value would be lost unseen."""
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if key in merged:
            raise InputError(f"the key {key[:60]!r} appears twice in one object")
        merged[key] = value
    return merged


def _convert_sources(document: dict[str, Any], convert: Callable[[Any], Any]) -> None:
    """Convert source text to or from lists of lines, which files hold so that diffs show single lines."""
    if isinstance(document.get("reached_by"), dict):
        _convert_sources(document["reached_by"], convert)
    for name in ("workload", "kernel", "frozen"):
        holder = document.get(name)
        for field in ("source", "unscheduled"):
            if isinstance(holder, dict) and holder.get(field) is not None:
                holder[field] = convert(holder[field])


def _join_lines(source: Any) -> Any:
    is_lines = isinstance(source, list) and all(isinstance(line, str) for line in source)
    return "\n".join(source) if is_lines else source


def _layout(value: Any, indent: str) -> str:
    """Format JSON so that whatever fits on one line takes one line."""
    inline = json.dumps(value)
    if len(indent) + len(inline) <= _WIDTH or not isinstance(value, dict | list | tuple):
        return inline
    inner = indent + "  "
    if isinstance(value, dict):
        items, brackets = [f"{json.dumps(key)}: {_layout(item, inner)}" for key, item in value.items()], "{}"
    else:
        items, brackets = [_layout(item, inner) for item in value], "[]"
    return f"{brackets[0]}\n" + ",\n".join(inner + item for item in items) + f"\n{indent}{brackets[1]}"
