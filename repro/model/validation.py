"""Cases that were built in Python, checked as those from a file are.

A constructor checks values but not types: it takes a list for a tuple, or a block of one extent.
"""

from typing import Any, TypeVar

import msgspec

from repro.model import limits
from repro.model.case import Case, Draw
from repro.model.errors import InputError
from repro.model.plain import as_builtin

T = TypeVar("T", Case, Draw)
_KNOBS_DEPTH = limits.DATA_DEPTH // 2  # they go into a case file, some levels down


def valid_case(case: object) -> Case:
    """Return the case as a file would give it back, with tuples for lists and Python's own scalars.

    What no file could hold raises InputError, which names the field.
    """
    return _through_plain_data(case, Case)


def valid_draw(drawn: object) -> Draw:
    """Validate what a family yields, which is a Draw or a bare Case, as `valid_case` does."""
    if not isinstance(drawn, Case | Draw):
        raise InputError(f"a {type(drawn).__name__}, not a Case")
    if isinstance(drawn, Case):
        return Draw(valid_case(drawn))
    plain = _through_plain_data(drawn, Draw)
    if limits.nests_deeper(plain.knobs, _KNOBS_DEPTH):
        raise InputError(f"an invalid Draw: more than {_KNOBS_DEPTH} levels of nesting - at `$.knobs`")
    return plain


def _through_plain_data(value: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(_plain(value), kind)
    except msgspec.ValidationError as error:
        raise InputError(f"an invalid {kind.__name__}: {error}") from None
    except (TypeError, RecursionError) as error:
        raise InputError(f"an invalid {kind.__name__}: {error} - at `${_unwritable_field(value)}`") from None


def _plain(value: object) -> Any:
    # Bytes would otherwise pass for the text of their base64.
    return msgspec.to_builtins(value, builtin_types=(bytes,), str_keys=True, enc_hook=as_builtin)


def _unwritable_field(value: object) -> str:
    """Return the path to the first part of `value` that is not plain data."""
    parts: dict[str, object] = {}
    if isinstance(value, msgspec.Struct):
        parts = {f".{name}": part for name, part in msgspec.structs.asdict(value).items()}
    elif isinstance(value, tuple):
        parts = {f"[{index}]": part for index, part in enumerate(value)}
    for step, part in parts.items():
        try:
            _plain(part)
        except (TypeError, RecursionError):
            return step + _unwritable_field(part)
    return ""
