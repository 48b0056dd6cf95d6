"""One schedule primitive with its arguments and named handles, as plain data."""

import keyword
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec

from repro.model import limits
from repro.model.allowlist import CODE_CARRYING_KEY, check_index_map
from repro.model.errors import InputError
from repro.model.primitives import HANDLE_KINDS, LOOKUPS, PRIMITIVES, REQUIRED, REST, UNUSED, Kind

_HANDLE = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_NAME = re.compile(r"[\w.\-]{1,200}", re.ASCII)
_AXIS = re.compile(r"(blockIdx|threadIdx|vthread)\.[xyz]|vthread|cthread")
# Handles become variables in generated scripts, beside these.
_TAKEN = frozenset({"sch", "tvm", "np", "te", "topi", "s_tir", "T", "I"})


class Step(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`Step("split", {"loop": "x", "factors": [None, 4]}, ("xo", "xi"))` is `xo, xi = sch.split(...)`.

    `out` unpacks like Python: "_" skips one result and "*_" any number of them.
    """

    op: str
    args: dict[str, Any] = {}
    out: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.op not in PRIMITIVES:
            raise InputError(f"{self.op!r} is not a schedule primitive on the allow-list")
        msgspec.structs.force_setattr(self, "args", _checked_arguments(self.op, self.args))
        _check_outputs(self)

    def __hash__(self) -> int:
        return hash(self.python())

    @property
    def is_lookup(self) -> bool:
        return self.op in LOOKUPS

    @property
    def defines(self) -> tuple[str, ...]:
        return tuple(name for name in self.out if name not in (UNUSED, REST))

    @property
    def uses(self) -> tuple[str, ...]:
        values = (self.args.get(p.name) for p in PRIMITIVES[self.op].parameters if p.kind in HANDLE_KINDS)
        return tuple(name for value in values if value for name in _as_list(value))

    def python(self) -> str:
        """The step as one line of `sch.…` Python."""
        arguments = []
        for parameter in PRIMITIVES[self.op].parameters:
            if parameter.name in self.args:
                text = _python_value(parameter.kind, self.args[parameter.name])
                arguments.append(text if parameter.default is REQUIRED else f"{parameter.name}={text}")
        call = f"sch.{self.op}({', '.join(arguments)})"
        if not self.defines:
            return call
        unpacks_one = len(self.out) == 1 and PRIMITIVES[self.op].returns in ("loops", "blocks")
        return f"({self.out[0]},) = {call}" if unpacks_one else f"{', '.join(self.out)} = {call}"


def check_steps(steps: Sequence[Step]) -> None:
    """Raise InputError unless each handle is defined once, before its use."""
    limits.require_at_most("the number of steps", len(steps), limits.STEPS)
    defined: set[str] = set()
    for number, step in enumerate(steps, 1):
        for name in step.uses:
            if name not in defined:
                raise InputError(f"step {number} ({step.op}) uses {name!r}, which no earlier step defines")
        for name in step.defines:
            if name in defined:
                raise InputError(f"step {number} ({step.op}) defines {name!r} a second time")
            defined.add(name)


def transformations(steps: Iterable[Step]) -> list[Step]:
    """Return the steps that change the schedule: all but the look-ups of blocks and loops."""
    return [step for step in steps if not step.is_lookup]


def _checked_arguments(op: str, given: dict[str, Any]) -> dict[str, Any]:
    """Validate arguments, and put them in one canonical form so that equal steps compare equal."""
    parameters = PRIMITIVES[op].parameters
    if unknown := given.keys() - {parameter.name for parameter in parameters}:
        raise InputError(f"{op} has no argument {min(unknown)!r}")
    arguments = {}
    for name, kind, default in parameters:
        value = given.get(name, default)
        if value is REQUIRED:
            raise InputError(f"{op} needs the argument {name!r}")
        if value == default or (default is None and value in ([], ())):
            continue
        value = list(value) if isinstance(value, tuple) else value
        if not _ACCEPTS[kind](value):
            raise InputError(f"{op}: {repr(value)[:60]} is not a valid {name}")
        arguments[name] = value
    return arguments


def _check_outputs(step: Step) -> None:
    returns = PRIMITIVES[step.op].returns
    most = {None: 0, "block": 1, "loop": 1}.get(returns, len(step.out))
    if len(step.out) > most or step.out.count(REST) > (returns in ("blocks", "loops")):
        raise InputError(f"{step.op} cannot be unpacked into {list(step.out)}")
    for name in step.defines:
        if not _is_handle(name):
            raise InputError(f"{step.op}: {name[:60]!r} cannot name a handle")


def _is_handle(value: Any) -> bool:
    named = isinstance(value, str) and bool(_HANDLE.fullmatch(value))
    return named and not keyword.iskeyword(value) and value not in _TAKEN


def _is_int(value: Any) -> bool:
    return type(value) is int and abs(value) < 1 << 63


def _is_int32(value: Any) -> bool:
    """Whether it fits in 32 bits. TVM would silently cut a larger index to its low bits."""
    return type(value) is int and abs(value) < 1 << 31


def _is_number(value: Any) -> bool:
    return _is_int(value) or (type(value) is float and abs(value) < float("inf"))


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and bool(_NAME.fullmatch(value)) and CODE_CARRYING_KEY not in value


def _is_index_map(value: Any) -> bool:
    if isinstance(value, str):
        check_index_map(value)
    return isinstance(value, str) and value.isprintable() and "#" not in value and ";" not in value


def _is_scalar(value: Any) -> bool:
    return type(value) is bool or _is_number(value) or _is_name(value) or value == ""


def _list_of(accepts: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and len(value) <= 256 and all(map(accepts, value))


_ACCEPTS: dict[Kind, Callable[[Any], bool]] = {
    "block": _is_handle,
    "loop": _is_handle,
    "handle": _is_handle,
    "blocks": _list_of(_is_handle),
    "loops": _list_of(_is_handle),
    "target": lambda value: _is_handle(value) or _list_of(_is_handle)(value),
    "int": _is_int32,
    "seed": _is_int,
    "ints": _list_of(_is_int32),
    "factors": _list_of(lambda factor: factor is None or _is_int(factor)),
    "bool": lambda value: type(value) is bool,
    "name": _is_name,
    "axis": lambda value: isinstance(value, str) and bool(_AXIS.fullmatch(value)),
    "buffer": lambda value: (
        isinstance(value, list) and len(value) == 2 and value[0] in ("read", "write") and _is_int32(value[1])
    ),
    "index_map": _is_index_map,
    "pad_value": lambda value: _is_number(value) or _is_index_map(value),
    "value": lambda value: (
        _is_scalar(value) or _list_of(lambda v: _is_scalar(v) or _list_of(_is_int)(v))(value)
    ),
}


def _as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _python_value(kind: Kind, value: Any) -> str:
    if kind == "loops":
        return ", ".join(value)
    if kind in HANDLE_KINDS:
        return value if isinstance(value, str) else f"[{', '.join(value)}]"
    if kind in ("index_map", "pad_value"):
        return str(value)
    # Names hold no quotes, so this only changes the delimiters.
    return repr(tuple(value) if kind == "buffer" else value).replace("'", '"')
