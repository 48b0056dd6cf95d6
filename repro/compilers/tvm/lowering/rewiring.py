"""Pointing a plain step at other handles. The reducer and the lowering worker share it; it needs no tvm."""

from collections.abc import Mapping
from typing import Any

from repro.model.primitives import HANDLE_KINDS, PRIMITIVES, REQUIRED

# Primitives that put something at a loop, and the argument that names it. Another loop may do as well.
ATTACHING = {
    "annotate": "block_or_loop",
    **dict.fromkeys(("compute_at", "reverse_compute_at", "read_at", "write_at"), "loop"),
    **dict.fromkeys(("decompose_reduction", "decompose_padding"), "loop"),
}
_FEWEST = {"reorder": 2, "merge": 2}


def rewired(op: str, arguments: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any] | None:
    """Rename the handles in a step's arguments. A list loses those not in `names`; None if too few remain."""
    result = dict(arguments)
    for name, kind, default in PRIMITIVES[op].parameters:
        if kind not in HANDLE_KINDS or name not in arguments:
            continue
        if isinstance(arguments[name], str):
            if arguments[name] not in names:
                return None
            result[name] = names[arguments[name]]
        else:
            result[name] = list(dict.fromkeys(names[each] for each in arguments[name] if each in names))
            if default is REQUIRED and len(result[name]) < _FEWEST.get(op, 1):
                return None
    return result


def fresh_name(stem: str, taken: set[str]) -> str:
    """Return a handle name that is not in `taken`, and add it there."""
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}{number}"
    taken.add(name)
    return name
