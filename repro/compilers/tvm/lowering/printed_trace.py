"""Steps from a trace as TVM prints it in Python. The text is parsed, never evaluated; tvm is not needed."""

import ast
import re
from typing import Any

from repro.model.errors import InputError
from repro.model.primitives import HANDLE_KINDS, PRIMITIVES

_RENAMED = {"get_block": "get_sblock"}
_NO_EFFECT = frozenset({"enter_postproc", "work_on"})
_TYPED_NUMBER = re.compile(r"T\.(?:u?int|float)\d+|T\.bool")


def steps_from_printed(lines: list[str]) -> list[dict[str, Any]]:
    """Return a step for each `… = sch.primitive(name=value, …)` line. Samples become their decisions."""
    steps = []
    decisions: dict[str, Any] = {}
    for line in lines:
        try:
            step = _step(line.strip(), decisions)
        except (SyntaxError, ValueError, KeyError, IndexError, TypeError, RecursionError) as error:
            cause = error if isinstance(error, InputError) else "it is not a primitive with plain arguments"
            raise InputError(f"cannot turn `{line.strip()[:100]}` into a step: {cause}") from None
        if step is not None:
            steps.append(step)
    return steps


def printed_lines(trace: Any) -> list[str]:
    """Return a line for each instruction of a live trace.

    TVM's printer fails on `decompose_padding`, so that is printed as a primitive with the same parameters.
    """
    instructions = list(trace.insts)
    padded = [at for at, each in enumerate(instructions) if each.kind.name == "DecomposePadding"]
    for at in padded:
        old = instructions[at]
        instructions[at] = type(old)(old.kind.get("DecomposeReduction"), old.inputs, old.attrs, old.outputs)
    lines = list(map(str, (type(trace)(instructions, trace.decisions) if padded else trace).as_python()))
    for at in padded:
        lines[at] = lines[at].replace("decompose_reduction", "decompose_padding")
    return lines


def lambda_text(printed: str) -> str:
    """Turn an index map as TVM prints it into a plain lambda."""
    return str(_value(ast.parse(printed, mode="eval").body, {}))


def _step(line: str, decisions: dict[str, Any]) -> dict[str, Any] | None:
    match ast.parse(line).body:
        case [ast.Assign(targets=[target], value=ast.Call() as call)]:
            outputs = [ast.unparse(name) for name in getattr(target, "elts", [target])]
        case [ast.Expr(value=ast.Call() as call)]:
            outputs = []
        case _:
            raise ValueError
    op = ast.unparse(call.func).removeprefix("sch.")
    op = _RENAMED.get(op, op)
    if op in _NO_EFFECT:
        return None
    named = {str(keyword.arg): _value(keyword.value, decisions) for keyword in call.keywords}
    if op in ("sample_perfect_tile", "sample_partitioned_tile"):
        decisions.update(zip(outputs, named["decision"], strict=True))
        return None
    if op == "sample_categorical":
        decisions[outputs[0]] = named["candidates"][named["decision"]]
        return None
    if op not in PRIMITIVES:
        raise InputError(f"{op} is not a schedule primitive on the allow-list")
    named.pop("func_name", None)
    positional = [_value(each, decisions) for each in call.args]
    return {"op": op, "args": _arguments(op, positional, named), "out": outputs}


def _arguments(op: str, positional: list[Any], named: dict[str, Any]) -> dict[str, Any]:
    parameters = PRIMITIVES[op].parameters
    if parameters[0].kind == "loops":
        positional = [positional]
    arguments = dict(zip((parameter.name for parameter in parameters), positional, strict=False)) | named
    for name, kind, _ in parameters:
        if kind == "bool" and name in arguments:
            arguments[name] = bool(arguments[name])
        elif kind in HANDLE_KINDS and isinstance(arguments.get(name), int):
            raise ValueError
    return arguments


def _value(node: ast.expr, decisions: dict[str, Any]) -> Any:
    match node:
        case ast.Name(id=name):
            return decisions.get(name, name)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item, decisions) for item in items]
        case ast.Lambda():
            own = {argument.arg for argument in node.args.args}
            drawn = _Drawn({name: number for name, number in decisions.items() if name not in own})
            return ast.unparse(_without_bare_constants(drawn.visit(_Untype().visit(node))))
        case ast.Call(args=[first, *_]) if ast.unparse(node.func).endswith(("from_func", "index_map")):
            return _value(first, decisions)
    return ast.literal_eval(_Untype().visit(node))


def _without_bare_constants(function: ast.Lambda) -> ast.Lambda:
    """Rewrite `lambda i: (0, i)` as `lambda i: (i * 0, i)`, since TVM refuses an integer as an index."""
    if function.args.args and isinstance(function.body, ast.Tuple):
        for position, index in enumerate(function.body.elts):
            if isinstance(index, ast.Constant):
                text = f"{function.args.args[0].arg} * 0" + (f" + {index.value!r}" if index.value else "")
                function.body.elts[position] = ast.parse(text, mode="eval").body
    return function


class _Untype(ast.NodeTransformer):
    """Rewrites T.int64(4) as 4."""

    def visit_Call(self, node: ast.Call) -> Any:
        if _TYPED_NUMBER.fullmatch(ast.unparse(node.func)) and len(node.args) == 1:
            return self.visit(node.args[0])
        return self.generic_visit(node)


class _Drawn(ast.NodeTransformer):
    """Replaces each sampled value in an index map with the number that was drawn."""

    def __init__(self, decisions: dict[str, Any]) -> None:
        self._decisions = decisions

    def visit_Name(self, node: ast.Name) -> Any:
        return ast.Constant(self._decisions[node.id]) if node.id in self._decisions else node
