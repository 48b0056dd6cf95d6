"""A workload as an unscheduled TIR function."""

import functools
import json
from typing import Any

import tvm
from tvm.script import ir as I
from tvm.script import tirx as T

from repro.lower.ir import Node, describe, kind, parameter_buffers, region_buffer, walk
from repro.lower.operators import build_operator
from repro.lower.plan import Unsupported, buffer_description
from repro.model.allowlist import check_tvmscript
from repro.model.errors import InputError


def function_for(workload: dict[str, Any]) -> Node:
    return _function_for(json.dumps(workload))


@functools.lru_cache(maxsize=32)
def _function_for(encoded: str) -> Node:
    workload = json.loads(encoded)
    function = _parse(workload["source"]) if workload["operator"] == "tvmscript" else build_operator(workload)
    return function.with_attr("global_symbol", "main")


def _parse(source: str) -> Node:
    check_tvmscript(source)
    try:
        parsed = tvm.script.from_source(source, {"T": T, "I": I})
    except Exception as error:
        raise InputError(f"TVM {tvm.__version__} cannot parse the TVMScript: {describe(error)}") from None
    functions = list(parsed.functions.values()) if kind(parsed) == "IRModule" else [parsed]
    if len(functions) != 1:
        raise InputError(f"the TVMScript must hold one function, not {len(functions)}")
    return functions[0]


def parameters_of(function: Node) -> list[dict[str, Any]]:
    """The function's parameters as a Kernel's buffers. One that it writes is an output."""
    written = {
        hash(region_buffer(region))
        for statement, _ in walk(function.body)
        if kind(statement) == "SBlock"
        for region in statement.writes
    }
    taken: set[str] = set()
    described = []
    for buffer in parameter_buffers(function):
        if buffer is None:
            raise Unsupported("the function takes a scalar parameter")
        described.append(buffer_description(buffer, "output" if hash(buffer) in written else "input", taken))
    return described
