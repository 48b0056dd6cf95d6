"""Whether a target has the tensor cores that a schedule asks for. It needs no tvm."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_FLOAT16_FROM, _INT8_FROM = 70, 72  # compute capabilities


def why_not_on(target: Mapping[str, Any], steps: Sequence[Mapping[str, Any]]) -> str | None:
    """None if no step asks for wmma, or the target has it. `target` holds the attributes of TVM's."""
    asked = [name for name in map(_asked_for, steps) if re.search(r"^wmma|tensorcore|Tensorization", name)]
    if not asked:
        return None
    if "arch" not in target:
        return f"the schedule uses CUDA's tensor cores, which {target['kind']} does not have"
    needed = _INT8_FROM if any(re.search(r"_s8|Int8", name) for name in asked) else _FLOAT16_FROM
    if int(re.sub(r"\D", "", target["arch"])) < needed:
        return (
            f"the schedule uses tensor cores that {target['arch']} does not have: they came with sm_{needed}"
        )
    return None


def _asked_for(step: Mapping[str, Any]) -> str:
    arguments = step.get("args", {})
    return str(next((arguments[key] for key in ("tensor_intrin", "rule", "rules") if key in arguments), ""))
