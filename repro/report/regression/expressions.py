"""The test, and the report's lines, for an expression on which the arithmetic analyser is wrong."""

from collections.abc import Iterator

from repro.compilers.tvm.messages.testing import Counterexample
from repro.report.regression.facts import WrongExpression
from repro.report.regression.layout import Code

_FILES = {"iter_map_simplify": "iter_affine_map", "simplify": "analyzer"}
_UNTOUCHED = "with the expression left as it is"


def described(found: Counterexample) -> WrongExpression:
    lines = ["import tvm", "from tvm import sym, tirx", *_simplifying(found), "print(result)"]
    where = " and ".join(f"{name} = {value}" for name, value in found.at.items())
    got, wanted = (", ".join(map(str, lanes)) for lanes in (found.got, found.wanted))
    return WrongExpression(
        "\n".join(lines),
        gives=found.gives if found.raises else f"{found.gives}, which is {got} where {where}",
        should="no error" if found.raises else f"{wanted} there",
        file=f"src/sym/{_FILES.get(found.call, found.call)}.cc",
    )


def tests_of(found: Counterexample) -> Iterator[tuple[Code, tuple[str, Code]]]:
    """Yield each way to test the expression, with a control and the words for it."""
    given, untouched = _simplifying(found), [*_simplifying(found)[:-1], f"result = {found.expression}"]
    if found.raises:
        checks = [[f"assert sym.Analyzer().can_prove_equal(result, {found.expression})"]]
    else:
        values = (f'tirx.IntImm("{found.dtype}", {value})' for value in found.at.values())
        point = ", ".join(f"{name}: {value}" for name, value in zip(found.at, values, strict=True))
        substituted = "tvm_ffi.structural_map(result, (tirx.Var, point.get))"
        # TVM folds no vector to constants, so there a test can only refuse the wrong form.
        checks = [
            [f"point = {{{point}}}", f"assert sym.Analyzer().simplify({substituted}) == {found.wanted[0]}"],
            [f"assert not tvm_ffi.structural_equal(result, {found.gives})  # lanes differ"],
        ][len(found.wanted) > 1 :]
    for check in checks:
        yield Code("\n".join(given + check)), (_UNTOUCHED, Code("\n".join(untouched + check)))


def _simplifying(found: Counterexample) -> list[str]:
    """Return statements, of which the last leaves the analyser's answer in `result`."""
    lines = [f'{name} = tirx.Var("{name}", "{found.dtype}")' for name in found.ranges]
    bound = "{}" if found.dtype == "int32" else f'tirx.IntImm("{found.dtype}", {{}})'
    ranges = {
        name: f"tvm.ir.Range({', '.join(map(bound.format, span))})"
        for name, span in found.ranges.items()
        if span
    }
    if found.call == "iter_map_simplify":
        domains = ", ".join(f"{name}: {span}" for name, span in ranges.items())
        return [*lines, f"(result,) = sym.iter_map_simplify([{found.expression}], {{{domains}}})"]
    bindings = (f"analyzer.bind({name}, {span})" for name, span in ranges.items())
    return [
        *lines,
        "analyzer = sym.Analyzer()",
        *bindings,
        f"result = analyzer.{found.call}({found.expression})",
    ]
