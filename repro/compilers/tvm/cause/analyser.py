"""The handler of FindCounterexample: blaming TVM's arithmetic analyser, by one expression.

Each integer expression of the culprit's input is simplified by itself, under the ranges of its loops, and the
result is compared with it by enumeration. A wrong result counts only if it has the form of an expression that
the culprit newly wrote, and an error only if it is the culprit's: another flaw that the search happens upon
did not cause this fault. The expression is then shrunk.
"""

import contextlib
import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar, get_args

import tvm
import tvm_ffi
from tvm import tirx

from repro.compilers.tvm.cause import terms
from repro.compilers.tvm.cause.terms import Term
from repro.compilers.tvm.ir.nodes import LOADS, Node, dtype_of, extent_of, kind, launched_axis, walk
from repro.compilers.tvm.messages.testing import AnalyserCall, Counterexample, FindCounterexample

Ranges = dict[str, tuple[int, int] | None]
_POINTS = 256
_MOST_QUESTIONS = 2000
_NAMES = "xyzwuvabcdefghijklmn"


@dataclass(frozen=True)
class _Question:
    """A term to simplify, with the ranges of its variables. A value from memory has none."""

    term: Term
    dtype: str
    ranges: Ranges
    call: AnalyserCall = "simplify"

    @property
    def size(self) -> tuple[int, int, int]:
        parts = list(terms.parts(self.term))
        spans = (self.ranges[name] or (0, 0) for name in terms.variables(self.term))
        constants = sum(abs(each) for each in parts if isinstance(each, int))
        return len(parts), sum(end - start for start, end in spans), constants


def find_counterexample(request: FindCounterexample) -> Counterexample | None:
    if not hasattr(tvm, "sym"):  # an older release, with another interface
        return None
    try:
        given = _questions_in(request.before)
        written = _questions_in(request.after) if request.after else []
    except Exception:  # invalid IR need not parse
        return None
    new = {terms.shape_of(each.term) for each in written} - {terms.shape_of(each.term) for each in given}

    def is_written(question: _Question) -> bool:
        with contextlib.suppress(Exception):
            return terms.shape_of(_simplified(question)) in new
        return False

    def shows_it(question: _Question) -> bool:
        found = _counterexample(question)
        if found is None or found.raises:
            return found is not None and request.after is None and found.gives in request.error
        return request.after is not None

    for question in itertools.islice(_candidates(given, new), _MOST_QUESTIONS):
        if (request.after is None or is_written(question)) and shows_it(question):
            smallest = _renamed(_shrunk(question, shows_it))
            calls = (replace(smallest, call=call) for call in get_args(AnalyserCall))
            return _counterexample(next(filter(shows_it, calls)))
    return None


def _questions_in(script: str) -> list[_Question]:
    """Return each compound integer expression of a function once, the smallest first."""
    function = tvm.script.from_source(script, {"T": tvm.script.tirx, "TypeVar": TypeVar})
    analyser, ranges = tvm.sym.Analyzer(), Ranges()
    for variable, start, extent in _iterators(function):
        low, high = analyser.const_int_bound(start), analyser.const_int_bound(start + extent)
        if high.max_value - low.min_value < 1 << 31:
            ranges[_key(variable)] = low.min_value, high.max_value
            analyser.update(variable, tvm.sym.ConstIntBound(low.min_value, high.max_value - 1), True)
    nodes: list[Node] = []
    tvm_ffi.structural_walk(function.body, (object, nodes.append))
    found = {term: node for node in nodes if isinstance(term := terms.term_of(node, _key), tuple)}
    questions = (
        _Question(term, dtype_of(node)[:5], {name: ranges.get(name) for name in terms.variables(term)})
        for term, node in found.items()
    )
    return sorted((each for each in questions if 0 < len(each.ranges) <= len(_NAMES)), key=lambda q: q.size)


def _iterators(function: Node) -> Iterator[tuple[Node, Node, Node]]:
    """Yield each variable of a loop, a thread axis or a block, with its start and its extent."""
    for statement, _ in walk(function.body):
        if kind(statement) == "For":
            yield statement.loop_var, statement.min, statement.extent
        elif launched_axis(statement):
            yield statement.node.var, extent_of(statement) * 0, extent_of(statement)
        elif kind(statement) == "SBlock":
            yield from ((axis.var, axis.dom.min, axis.dom.extent) for axis in statement.iter_vars)


def _key(node: Node) -> str:
    """Return an identifier that is the same for one variable, or for equal loads."""
    return f"v{abs(hash(str(node) if kind(node) in LOADS else node))}"


def _candidates(given: list[_Question], new: set[Term]) -> Iterator[_Question]:
    """Yield the given expressions for each way to simplify, then their quotients and remainders.

    A step that tiles an index divides it before it simplifies, so neither of its programs holds that input.
    """
    divisors = {term[2] for term in new if term[0] in ("FloorDiv", "FloorMod") and isinstance(term[2], int)}
    tiled = (
        replace(each, term=(name, each.term, divisor))
        for each in given
        for divisor in sorted(set(map(abs, divisors)))
        for name in ("FloorDiv", "FloorMod")
    )
    for question in itertools.chain(given, tiled):
        yield question
        yield replace(question, call="iter_map_simplify")


def _simplified(question: _Question) -> Term | None:
    variables = {name: tirx.Var(name, question.dtype) for name in terms.variables(question.term)}
    expression = terms.built(question.term, question.dtype, variables)
    domains = {
        variable: tvm.ir.Range(*(tirx.IntImm(question.dtype, end) for end in span))
        for name, variable in variables.items()
        if (span := question.ranges[name])
    }
    if question.call == "iter_map_simplify":
        (result,) = tvm.sym.iter_map_simplify([expression], domains)
    else:
        analyser = tvm.sym.Analyzer()
        for variable, domain in domains.items():
            analyser.bind(variable, domain)
        result = getattr(analyser, question.call)(expression)
    return terms.term_of(result, lambda variable: str(variable.name))


def _counterexample(question: _Question) -> Counterexample | None:
    """Return how the analyser fails on the term, if it does. A term must have a value throughout its ranges.

    Points at which the term itself overflows are left out. Its simplified form wraps, as on a GPU.
    """
    half = 1 << int(question.dtype[3:]) - 1

    def unless_it_overflows(value: int) -> int:
        if not -half <= value < half:
            raise OverflowError
        return value

    values = []
    for point in _points(question, half):
        try:
            values.append((point, terms.lanes_at(question.term, point, unless_it_overflows)))
        except OverflowError:
            continue
        except (ZeroDivisionError, ValueError):  # the second for operands of unequal lanes
            return None
    ranges = {name: question.ranges[name] for name in terms.variables(question.term)}
    found = partial(
        Counterexample, question.call, terms.code_of(question.term, question.dtype), question.dtype, ranges
    )
    try:
        result = _simplified(question)
    except Exception as error:
        return found(str(error).strip().partition("\n")[0], raises=True)
    for point, wanted in values if result is not None else ():
        with contextlib.suppress(ZeroDivisionError):
            got = terms.lanes_at(result, point, lambda value: (value + half) % (2 * half) - half)
            if got != wanted:
                gives = terms.code_of(result, question.dtype)
                return found(gives, False, point, got, wanted)
    return None


def _points(question: _Question, half: int) -> Iterator[dict[str, int]]:
    """Yield every point of the ranges, or a seeded sample if there are too many."""
    names = terms.variables(question.term)
    anywhere = [0, 1, -1, 7, half - 1, -half]
    axes = [range(*span) if (span := question.ranges[name]) else anywhere for name in names]
    points = list(itertools.islice(itertools.product(*(axis[: _POINTS + 1] for axis in axes)), _POINTS + 1))
    if len(points) > _POINTS:
        rng = random.Random(0)
        points = [tuple(map(rng.choice, axes)) for _ in range(_POINTS)]
    return (dict(zip(names, point, strict=True)) for point in points)


def _shrunk(question: _Question, shows_it: Callable[[_Question], bool]) -> _Question:
    """Return a question that still shows the flaw, and that no single edit makes smaller."""
    while smaller := next((q for q in _edits(question) if q.size < question.size and shows_it(q)), None):
        question = smaller
    return question


def _edits(question: _Question) -> Iterator[_Question]:
    term, ranges = question.term, question.ranges
    parts = list(dict.fromkeys(terms.parts(term)))
    for part in (each for each in parts if isinstance(each, tuple)):
        for operand in part[1:]:
            if terms.variables(edited := terms.replaced(term, {part: operand})):
                yield replace(question, term=edited)
        if (names := terms.variables(part)) and all(ranges[name] for name in names):
            with contextlib.suppress(ArithmeticError, ValueError):  # the part becomes a variable of its own
                points = _points(replace(question, term=part), 0)
                values = [value for point in points for value in terms.lanes_at(part, point, int)]
                name = f"part{len(ranges)}"
                span = {name: (min(values), max(values) + 1)}
                yield replace(question, term=terms.replaced(term, {part: name}), ranges=ranges | span)
    for name in terms.variables(term):
        start, end = ranges[name] or (0, 0)
        for smaller_end in ((start + end) // 2, end - 1):
            if smaller_end > start + 1:
                yield replace(question, ranges=ranges | {name: (start, smaller_end)})


def _renamed(question: _Question) -> _Question:
    names = dict(zip(terms.variables(question.term), _NAMES, strict=False))
    ranges = {new: question.ranges[old] for old, new in names.items()}
    return replace(question, term=terms.replaced(question.term, names), ranges=ranges)
