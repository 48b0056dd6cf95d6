"""Every one-place change of a function's TVMScript, by kind."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

KINDS = ("term", "guard", "index", "constant", "operator", "type")
_OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult}
_OPERATORS |= {ast.BitAnd: ast.BitOr, ast.RShift: ast.LShift}
_GUARDS = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq}
_CALLS = {"max": "min", "min": "max", "exp": "exp2", "sqrt": "rsqrt", "rsqrt": "sqrt", "erf": "tanh"}
_CALLS |= {"tanh": "erf", "sigmoid": "tanh", "floor": "ceil", "round": "floor", "nearbyint": "trunc"}
_CALLS |= {"sin": "cos", "cos": "sin", "shift_right": "shift_left", "bitwise_and": "bitwise_or"}
_NARROWER = {"float32": "float16", "float16": "bfloat16", "int32": "int16", "uint32": "uint16"}


@dataclass(frozen=True)
class Mutation:
    kind: str
    change: str
    source: str


def mutations(source: str) -> Iterator[Mutation]:
    tree = ast.parse(source)
    dtypes, extents = _declarations(tree)
    for store in ast.walk(tree):
        if not (isinstance(store, ast.Assign) and isinstance(store.targets[0], ast.Subscript)):
            if isinstance(store, ast.AnnAssign) and store.value:
                yield from _within(tree, store.value, dtypes)
            continue
        yield from _within(tree, store.value, dtypes)
        target, value = ast.unparse(store.targets[0]), ast.unparse(store.value)
        for axis, extent in extents.items():
            if target in value and axis in {getattr(node, "id", "") for node in ast.walk(store.value)}:
                for lost in sorted({0, extent * 5 // 8, extent - 1}):
                    skipping = _parsed(f"T.Select({axis} == {lost}, {target}, {value})")
                    yield _replaced(tree, store.value, skipping, "term", f"{target} skips {axis} = {lost}")


def _within(tree: ast.AST, expression: ast.expr, dtypes: dict[str, str]) -> Iterator[Mutation]:
    for node in ast.walk(expression):
        for kind, new in _changes(node, dtypes):
            words = f"{ast.unparse(node)[-70:]} -> {ast.unparse(new)[-70:]}"
            yield _replaced(tree, node, new, kind, words)


def _changes(node: ast.AST, dtypes: dict[str, str]) -> Iterator[tuple[str, ast.expr]]:
    match node:
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            yield "operator", ast.BinOp(left, _OPERATORS[type(operator)](), right)
            if isinstance(operator, ast.Add | ast.Sub):
                yield "term", left
        case ast.Compare(left, [operator], right) if type(operator) in _GUARDS:
            yield "guard", ast.Compare(left, [_GUARDS[type(operator)]()], right)
        case ast.BoolOp(operator, values):
            for at in range(len(values)):
                kept = values[:at] + values[at + 1 :]
                yield "guard", ast.BoolOp(operator, kept) if len(kept) > 1 else kept[0]
        case ast.Call(ast.Attribute(_, name), [ast.Constant(value)]) if "int" in name or "float" in name:
            if isinstance(value, int | float):
                other = value + 1 if "int" in name or not value else value * (2 if abs(value) < 1e4 else 0)
                yield "constant", _parsed(f"T.{name}({other!r})")
        case ast.Call(ast.Attribute(_, name), arguments) if name in _CALLS:
            yield "operator", ast.Call(_parsed(f"T.{_CALLS[name]}"), arguments, [])
            if name in ("min", "max"):
                yield "guard", arguments[0]
        case ast.Subscript(ast.Name(name), indices) if name in dtypes:
            if narrow := _NARROWER.get(dtypes[name]):
                yield "type", _parsed(f'T.Cast("{dtypes[name]}", T.Cast("{narrow}", {ast.unparse(node)}))')
            each = list(map(ast.unparse, indices.elts if isinstance(indices, ast.Tuple) else [indices]))
            for at, index in enumerate(each):
                for wrong in (f"T.max({index} - 1, 0)", f"({index}) // 2 * 2"):
                    yield "index", _parsed(f"{name}[{', '.join([*each[:at], wrong, *each[at + 1 :]])}]")


def _declarations(tree: ast.AST) -> tuple[dict[str, str], dict[str, int]]:
    """The dtype of each buffer, and the extent of each reduction's axis."""
    dtypes, loops, extents = dict[str, str](), dict[str, int](), dict[str, int]()
    for node in ast.walk(tree):
        match node:
            case ast.arg(name, ast.Call() as call) | ast.Assign([ast.Name(name)], ast.Call() as call) if (
                ast.unparse(call.func).lower().endswith("buffer")
            ):
                texts = [each.value for each in call.args if isinstance(each, ast.Constant)]
                dtypes[name] = str(texts[0]) if texts else "float32"
            case ast.For(target, ast.Call(args=counts)):
                numbers = [next(_numbers(count), 1) for count in counts]
                loops |= dict(zip(_names(target), numbers, strict=False))
            case ast.Assign([target], ast.Call(args=[ast.Constant(str(kinds)), bound]) as call) if _is_call(
                call, "remap"
            ):
                axes = zip(_names(target), kinds, _names(bound), strict=True)
                extents |= {axis: loops[loop] for axis, kind, loop in axes if kind == "R"}
    return dtypes, extents


def _is_call(node: ast.AST, word: str) -> bool:
    return isinstance(node, ast.Call) and word in ast.unparse(node.func)


def _names(node: ast.AST) -> list[str]:
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]


def _numbers(node: ast.AST) -> Iterator[int]:
    values = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return (value for value in values if isinstance(value, int))


def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _replaced(tree: ast.AST, old: ast.AST, new: ast.AST, kind: str, change: str) -> Mutation:
    return Mutation(kind, change, ast.unparse(copy.deepcopy(tree, {id(old): new})))
