"""Python text that the scripts of `repro fix` and `repro report` share. It imports no TVM."""

import json
from collections.abc import Iterable

from repro.model.case import Target
from repro.model.step import Step

INTRINSICS_IMPORT = "from tvm.s_tir.tensor_intrin import cuda"


def needs_intrinsics(steps: Iterable[Step]) -> bool:
    """Whether the steps use tensor intrinsics, which TVM knows only after INTRINSICS_IMPORT."""
    return any(step.op == "tensorize" or step.args.get("rules") == "cuda-tensorcore" for step in steps)


def context_arguments(target: Target) -> str:
    """Return the arguments of the target's PassContext as code, or "" for the default one."""
    return ", ".join(f"{name}={_literal(value)}" for name, value in target.pass_context().items())


def _literal(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    return json.dumps(value) if isinstance(value, str | list) else repr(value)


def double_quoted(code: str) -> str:
    """Respell the strings of TVMScript with double quotes. The allow-list admits no quote inside one."""
    return code.replace("'", '"')
