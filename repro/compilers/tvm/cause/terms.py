"""Integer expressions as plain tuples, which are easy to evaluate, shrink and print.

A term is a constant, a variable's name, or a tuple of the name of a TIR node and its operands.
"""

import ast
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tvm import tirx

from repro.compilers.tvm.ir.nodes import LOADS, VARIABLES, Node, dtype_of, kind
from repro.model.tir_operators import BINARY_NODES

Term = Any
_VECTORS = {"Ramp": ("base", "stride", "lanes"), "Broadcast": ("value", "lanes")}
_OPERATORS = ("Add", "Sub", "Mul", "FloorDiv", "FloorMod")  # those that TIR overloads in Python
_BINARY = (*_OPERATORS, "Div", "Mod", "Min", "Max")


def term_of(node: Node, name_of: Callable[[Node], str]) -> Term | None:
    """Return the term of an integer expression, or None if it has none. A load counts as a variable."""
    name = kind(node)
    if name == "IntImm":
        return int(node)
    if name in (*VARIABLES, *LOADS):
        return name_of(node) if dtype_of(node) in ("int32", "int64") else None
    if name not in (*_BINARY, *_VECTORS):
        return None
    operands = [term_of(getattr(node, field), name_of) for field in _VECTORS.get(name, ("a", "b"))]
    return None if None in operands else (name, *operands)


def code_of(term: Term, dtype: str) -> str:
    """Return Python that builds the term from `tirx` and its variables."""

    def code(part: Term, is_argument: bool = False) -> str:
        if not isinstance(part, tuple):
            is_typed = is_argument and isinstance(part, int) and dtype != "int32"
            return f'tirx.IntImm("{dtype}", {part})' if is_typed else str(part)
        name, *operands = part
        if name in _OPERATORS and not all(isinstance(each, int) for each in operands):
            return f"({code(operands[0])}) {BINARY_NODES[name].symbol} ({code(operands[1])})"
        lanes = [str(operands.pop())] if name in _VECTORS else []
        return f"tirx.{name}({', '.join([*(code(each, True) for each in operands), *lanes])})"

    return ast.unparse(ast.parse(code(term, True))).replace("'", '"')


def built(term: Term, dtype: str, variables: Mapping[str, Node]) -> Node:
    """Return the TIR expression, built by the very code that a test shows."""
    return eval(code_of(term, dtype), {"tirx": tirx, **variables})


def lanes_at(term: Term, point: Mapping[str, int], fit: Callable[[int], int]) -> list[int]:
    """Return the value of each lane, with `fit` applied to every result. It may raise ArithmeticError."""
    if not isinstance(term, tuple):
        return [point[term] if isinstance(term, str) else term]
    name, *operands = term
    first, second, *_ = (lanes_at(each, point, fit) for each in operands)
    if name == "Broadcast":
        return first * int(operands[-1])
    if name == "Ramp":
        return [fit(first[0] + lane * second[0]) for lane in range(operands[-1])]
    return [fit(BINARY_NODES[name].evaluate(*pair)) for pair in zip(first, second, strict=True)]


def parts(term: Term) -> Iterator[Term]:
    """Yield the term and each one within it."""
    yield term
    for operand in term[1:] if isinstance(term, tuple) else ():
        yield from parts(operand)


def variables(term: Term) -> list[str]:
    """Return the names in the term, each once, from left to right."""
    return list(dict.fromkeys(each for each in parts(term) if isinstance(each, str)))


def replaced(term: Term, changes: Mapping[Term, Term]) -> Term:
    """Return the term with each part that `changes` lists replaced, wherever it occurs."""
    if term in changes:
        return changes[term]
    return (term[0], *(replaced(each, changes) for each in term[1:])) if isinstance(term, tuple) else term


def shape_of(term: Term) -> Term:
    """Return the term with all its variables named alike, since a step may rename or replace them."""
    return replaced(term, dict.fromkeys(variables(term), "_"))
