"""The sizes and inputs that a script asks for, in `repro_sizes` and `repro_inputs`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from repro.model.arrays import pack
from repro.model.errors import InputError

Plain = dict[str, Any]


def wished_sizes(names: Mapping[str, Any]) -> dict[str, list[int | float]]:
    found = {}
    for name, given in _table(names, "repro_sizes").items():
        row = np.atleast_1d(list(given) if isinstance(given, Iterable) else given)
        if row.ndim != 1 or not row.size or row.dtype.kind not in "iuf":
            raise InputError(f"repro_sizes[{name!r}] must be a number, or a list of numbers")
        found[name] = row.tolist()
    return found


def wished_inputs(names: Mapping[str, Any]) -> dict[str, Plain]:
    """Each is the fields of Values, or a packed array with its dtype and shape."""
    found: dict[str, Plain] = {}
    for name, given in _table(names, "repro_inputs").items():
        if isinstance(given, range) and given and given.step == 1:
            found[name] = {"low": given[0], "high": given[-1]}
        elif type(given).__name__ == "Values":
            found[name] = {field: getattr(given, field) for field in given.__struct_fields__}
        else:
            array = np.asarray(given.numpy() if hasattr(given, "numpy") else given)
            if array.dtype.kind not in "biuf" and "float" not in str(array.dtype):
                raise InputError(f"repro_inputs[{name!r}] must be an array of numbers, or a range")
            found[name] = {"packed": pack(array), "shape": list(array.shape), "dtype": str(array.dtype)}
    return found


def _table(names: Mapping[str, Any], variable: str) -> Mapping[str, Any]:
    table = names.get(variable, {})
    if not isinstance(table, Mapping) or not all(isinstance(name, str) for name in table):
        raise InputError(f"`{variable}` must be a dictionary whose keys are names")
    return table
