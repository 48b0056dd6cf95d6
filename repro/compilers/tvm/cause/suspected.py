"""Flaws that are costly to find or may be harmless, and so are looked for only where an error suggests."""

from collections.abc import Iterator

from repro.compilers.tvm.evaluator import Program
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import Node, dtype_of, kind, thread_axis, walk


def suspected_flaws(
    error: str, function: Node, program: Program, unscheduled: Program
) -> Iterator[Violation]:
    """Those of `function`, which `program` translates, that would explain the text of the error."""
    if "Unresolved call" in error:
        for call in program.calls - unscheduled.calls:
            if f'.{call}"' in error:
                yield Violation("foreign-call", f"it calls {call}, which the target does not have")
    elif "mismatched types. int" in error and (pair := program.mixed_operands()):
        words = " and ".join(f"the {dtype_of(operand)} {operand}" for operand in pair)
        yield Violation("index-widths-mixed", f"one operation joins {words}")
    elif "mismatched types. int" in error or "extent of an IterVar" in error:
        yield from _mixed_bindings(function)
    elif "should have the same extent" in error:
        yield from _differing_extents(function)


def _mixed_bindings(function: Node) -> Iterator[Violation]:
    """A step that builds on such a block takes one width from its loops, and another from its axes."""
    for realize, _ in walk(function.body):
        if kind(realize) != "SBlockRealize":
            continue
        for axis, value in zip(realize.block.iter_vars, realize.iter_values, strict=True):
            if kind(value) != "IntImm" and dtype_of(value) != dtype_of(axis.var):
                words = f"the {dtype_of(axis.var)} axis {axis.var} to the {dtype_of(value)} {value}"
                yield Violation("index-widths-mixed", f"{realize.block.name_hint} binds {words}")


def _differing_extents(function: Node) -> Iterator[Violation]:
    """Within one kernel, which begins at its outermost bound loop."""
    first: dict[tuple[int, str], int] = {}
    for loop, around in walk(function.body):
        if (axis := thread_axis(loop)) and kind(loop.extent) == "IntImm":
            kernel, extent = next(filter(thread_axis, (*around, loop))), int(loop.extent)
            if (other := first.setdefault((hash(kernel), axis), extent)) != extent:
                yield Violation("thread-extents-differ", f"{axis} has the extents {other} and {extent}")
