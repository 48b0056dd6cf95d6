"""The Python that applies cures to a module. It needs only TVM."""

import ast
import functools
import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import repro.compilers.tvm
from repro.check.functions import Choices
from repro.fix.curing import Recipe
from repro.model.case import Rewritten
from repro.model.kernel import Values
from repro.render.quoting import in_docstring

MARK = "Written by `repro fix`"
_WIDTH = 106


def script_text(
    source: str,
    beside: str,
    recipes: Mapping[str, Recipe],
    target: dict[str, Any],
    context: dict[str, Any],
    choices: Choices,
) -> str:
    """A script that loads the module from the file `beside` it, and leaves it cured in `mod`."""
    built = " inside `with pass_context:`" * bool(context)
    lines = [
        f'"""{in_docstring(source)}, with every kernel checked. {MARK}.',
        "",
        f"Build it with `tvm.compile(mod, target)`{built}.",
        "After an upgrade of TVM, cure the original again: what TVM no longer needs then falls away.",
        '"""',
        "",
        "from pathlib import Path",
        definitions(recipes),
        f"target = tvm.target.Target({target!r})",
        f"mod = tvm.ir.load_json(Path(__file__).with_name({beside!r}).read_text())",
    ]
    ranges = {
        name: range(each.low, each.high + 1)
        for name, each in choices.inputs.items()
        if isinstance(each, Values) and each == Values(each.low, each.high)
    }
    wishes = {"repro_sizes": {name: list(row) for name, row in choices.sizes.items()}, "repro_inputs": ranges}
    lines += [f"{name} = {wish!r}  # for `repro run`" for name, wish in wishes.items() if wish]
    if context:
        arguments = ", ".join(f"{name}={value!r}" for name, value in context.items())
        lines += [f"pass_context = tvm.transform.PassContext({arguments})", "with pass_context:"]
    return "\n".join([*lines, "    " * bool(context) + "mod = cured(mod)", ""])


def definitions(recipes: Mapping[str, Recipe]) -> str:
    """Imports and functions. The last, `cured`, applies the recipes to a sealed module and returns it."""
    schedules, calls, rewrites = [], [], list[str]()
    for number, (name, recipe) in enumerate(recipes.items(), 1):
        case, function = recipe.case, f"mod[{name!r}]"
        before, after = (case.before, case.after) if isinstance(case, Rewritten) else ((), ())
        lines = textwrap.wrap(
            in_docstring(recipe.reason), _WIDTH - 2, initial_indent="# ", subsequent_indent="# "
        )
        lines += [f"func = {function}", *(f"func = {each}(func)" for each in before)]
        if case.steps:
            title = f"schedule_{number}_{re.sub(r'[^A-Za-z0-9]+', '_', name)}"
            schedules.append(
                _function(f"{title}(sch)", [*(step.python() for step in case.steps), "return sch"])
            )
            lines.append(f'func = {title}(s_tir.Schedule(func)).mod["main"]')
        lines += [f"func = as_a_pass({each}, func)" for each in after]
        calls += [*lines, f'{function} = func.with_attr("tirx.is_scheduled", True)', ""]
        rewrites += [*before, *after, *["as_a_pass"] * bool(after)]
    imports = ["import tvm", "from tvm import s_tir"]
    if rewrites:
        imports = [
            "from typing import Any as Node",
            "",
            "import tvm",
            "import tvm_ffi",
            "from tvm import s_tir, tirx",
        ]
    if any(step.op == "tensorize" for recipe in recipes.values() for step in recipe.case.steps):
        imports.append("from tvm.s_tir.tensor_intrin import cuda  # noqa: F401 (it registers the intrinsics)")
    cured = _function("cured(mod)", [*calls, "return mod"])
    return "\n\n\n".join(["\n".join(imports), *_sources(rewrites), *schedules, cured, ""]).removesuffix("\n")


def _function(signature: str, lines: Iterable[str]) -> str:
    return f"def {signature}:\n" + textwrap.indent("\n".join(lines), "    ")


def _sources(names: Iterable[str]) -> list[str]:
    """The text of each named rewrite, after that of the functions which it calls."""
    found: dict[str, str] = {}

    def add(name: str) -> None:
        text, node = _rewrites()[name]
        for used in (each.id for each in ast.walk(node) if isinstance(each, ast.Name)):
            if used in _rewrites() and used != name:
                add(used)
        found.setdefault(name, text)

    for name in names:
        add(name)
    return list(found.values())


@functools.cache
def _rewrites() -> dict[str, tuple[str, ast.AST]]:
    """Read as text, since importing them would import TVM."""
    texts = (
        path.read_text()
        for path in Path(repro.compilers.tvm.__file__).with_name("rewrites").glob("[a-z]*.py")
    )
    return {
        node.name: (ast.get_source_segment(text, node) or "", node)
        for text in texts
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef)
    }
