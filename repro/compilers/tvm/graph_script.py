"""A graph, in the form of `Graph.plain()`, as a short Relax program. It needs only the standard library."""

import json
import keyword
import re
from collections.abc import Iterator, Mapping
from typing import Any

from repro.model.errors import InputError

Plain = Mapping[str, Any]

_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
# These take an attribute before their tensors, so it cannot be given by keyword.
_LEADING = {"full": "shape"}


def relax_script(graph: Plain) -> str:
    """Return the imports and the class `Module`, whose function `main` is the graph.

    TVM parses it to the module that is checked. It must be run from a file, as all TVMScript must.
    """
    return "\n".join(relax_imports(graph)) + "\n\n\n" + relax_module(graph)


def relax_imports(graph: Plain) -> list[str]:
    """Return the import statements that `relax_module` of this graph needs."""
    has_array = any(each.get("constant") is not None and each["shape"] for each in graph["inputs"])
    return [
        *["import numpy as np"] * has_array,
        "from tvm.script import ir as I",
        "from tvm.script import relax as R",
        *["from tvm.script import tirx as T"] * bool(_axes_in_attributes(graph)),
    ]


def relax_module(graph: Plain) -> str:
    """Return the class `Module` alone."""
    names, inputs = value_names(graph), graph["inputs"]
    texts = [_constant(each) or name for name, each in zip(names, inputs, strict=False)] + names[
        len(inputs) :
    ]
    parameters = [
        f"{names[at]}: R.Tensor({_literal(tuple(inputs[at]['shape']))}, {_literal(dtype_of(inputs[at]))})"
        for at in parameters_of(graph)
    ]
    header = f"    def main({', '.join(parameters)}):"
    if len(header) > 110:
        header = "    def main(\n" + "".join(f"        {each},\n" for each in parameters) + "    ):"
    calls = zip(names[len(inputs) :], graph["operations"], strict=True)
    returned = ", ".join(names[at] for at in results_of(graph))
    lines = [
        *(f"{_checked(axis)} = T.int64()" for axis in _axes_in_attributes(graph)),
        "with R.dataflow():",
        *(f"    {name} = {_call(operation, texts, graph['sizes'])}" for name, operation in calls),
        f"    R.output({returned})",
        f"return {returned}",
    ]
    body = "".join(f"        {line}\n" for line in lines)
    return f"@I.ir_module\nclass Module:\n    @R.function\n{header}\n{body}"


def value_names(graph: Plain) -> list[str]:
    """Return the name of each value: x0, x1, ... for the inputs, then y0, y1, ... for the operations."""
    inputs, operations = range(len(graph["inputs"])), range(len(graph["operations"]))
    return [*(f"x{at}" for at in inputs), *(f"y{at}" for at in operations)]


def parameters_of(graph: Plain) -> list[int]:
    """Return the numbers of the inputs that are not constants."""
    return [at for at, each in enumerate(graph["inputs"]) if each.get("constant") is None]


def results_of(graph: Plain) -> list[int]:
    """Return the numbers of the operations' values that no later operation uses."""
    used = {value for each in graph["operations"] for value in _leaves(each.get("arguments", ()))}
    first = len(graph["inputs"])
    return [at for at in range(first, first + len(graph["operations"])) if at not in used]


def dtype_of(tensor: Plain) -> str:
    return str(tensor.get("dtype", "float32"))


def fill_of(tensor: Plain) -> int | float | None:
    """Return the number that a constant is filled with, or None for a parameter."""
    constant: int | float | str | None = tensor.get("constant")
    return float(constant) if isinstance(constant, str) else constant


def split_attributes(operation: Plain) -> tuple[list[Any], dict[str, Any]]:
    """Return the attributes that go before the operation's tensors, and those that go by keyword."""
    named = dict(operation.get("attributes", {}))
    leading = _LEADING.get(operation["op"])
    return [named.pop(leading)] if leading in named else [], named


def _call(operation: Plain, texts: list[str], axes: Plain) -> str:
    leading, named = split_attributes(operation)
    tensors = (
        texts[each] if isinstance(each, int) else f"[{', '.join(texts[at] for at in each)}]"
        for each in operation.get("arguments", ())
    )
    arguments = [
        *(_literal(each, axes) for each in leading),
        *tensors,
        *(f"{_checked(name)}={_literal(value, axes)}" for name, value in named.items()),
    ]
    item = "" if operation.get("item") is None else f"[{int(operation['item'])}]"
    return f"R.{'.'.join(map(_checked, operation['op'].split('.')))}({', '.join(arguments)}){item}"


def _constant(tensor: Plain) -> str | None:
    if tensor.get("constant") is None:
        return None
    value, shape = _literal(fill_of(tensor)), tuple(tensor["shape"])
    value = f"np.full({_literal(shape)}, {value})" if shape else value
    return f"R.const({value}, {_literal(dtype_of(tensor))})"


def _literal(value: Any, axes: Plain | tuple[()] = ()) -> str:
    """Return the value as code. A string among `axes` is that dynamic axis, and lists become tuples."""
    if isinstance(value, list | tuple):
        return f"({', '.join(_literal(each, axes) for each in value)}{',' * (len(value) == 1)})"
    if isinstance(value, str):
        return _checked(value) if value in axes else json.dumps(value)
    return f'float("{value}")' if repr(value) in ("inf", "-inf", "nan") else repr(value)


def _axes_in_attributes(graph: Plain) -> list[str]:
    values = [value for each in graph["operations"] for value in each.get("attributes", {}).values()]
    return [axis for axis in graph["sizes"] if axis in _leaves(values)]


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for each in value:
            yield from _leaves(each)
    else:
        yield value


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name) or keyword.iskeyword(name):
        raise InputError(f"{name[:60]!r} cannot be a name in a Relax program")
    return name
