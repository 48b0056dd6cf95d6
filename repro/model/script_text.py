"""What the text of a TVMScript function says of its parameters and buffers, read without TVM."""

import ast
import functools
from collections.abc import Iterator

from repro.model import syntax

# The position of the shape among each call's arguments.
_SHAPE_AT = {"Buffer": 0, "match_buffer": 1, "sblock_alloc_buffer": 0, "alloc_buffer": 0, "alloc_shared": 0}


def function_in(source: str) -> ast.FunctionDef:
    return next(node for node in ast.walk(syntax.parse(source)) if isinstance(node, ast.FunctionDef))


def scalar_parameters(source: str) -> dict[int, str]:
    """Return the names of the function's scalar parameters, by position."""
    annotations = ((each.arg, ast.unparse(each.annotation or each)) for each in function_in(source).args.args)
    return {
        position: name
        for position, (name, text) in enumerate(annotations)
        if not text.startswith(("T.Buffer", "T.handle"))
    }


@functools.lru_cache(maxsize=256)
def buffer_shapes(source: str) -> tuple[tuple[int | str, ...], ...]:
    """Return the shapes of parameters and allocations. An extent that is no plain number is given as text."""
    return tuple(tuple(map(_extent, shape)) for shape in _shapes(function_in(source)))


def _shapes(function: ast.FunctionDef) -> Iterator[list[ast.expr]]:
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Attribute(attr=name), arguments) if len(arguments) > _SHAPE_AT.get(
                name, len(arguments)
            ):
                shape = arguments[_SHAPE_AT[name]]
                yield shape.elts if isinstance(shape, ast.Tuple | ast.List) else [shape]


def _extent(node: ast.expr) -> int | str:
    match node:
        case ast.Constant(int(number) | str(number)) | ast.Call(args=[ast.Constant(int(number))]):
            return number
    return ast.unparse(node)
