"""Generating the Python that applies workarounds to a module. That Python needs only TVM."""

import ast
import functools
import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import repro.compilers.tvm
from repro.check.functions import Choices
from repro.compilers.tvm.printing import INTRINSICS_IMPORT, needs_intrinsics
from repro.fix.curing import Recipe
from repro.model.case import Rewritten
from repro.model.kernel import Values
from repro.model.step import Step
from repro.render.quoting import in_docstring

MARK = "Written by `repro fix`"
_WIDTH = 102  # of a comment's text
_REWRITES_IMPORTS = (
    "from typing import Any as Node\n\nimport tvm\nimport tvm_ffi\nfrom tvm import s_tir, tirx"
)


def script_text(
    source: str,
    beside: str,
    recipes: Mapping[str, Recipe],
    target: dict[str, Any],
    context: str,
    choices: Choices,
) -> str:
    """Return a script that loads the module from the file `beside` it, and leaves it cured in `mod`."""
    built = " inside `with pass_context:`" * bool(context)
    lines = [
        f'"""{in_docstring(source)}, with every kernel checked. {MARK}.',
        "",
        f"Build it with `tvm.compile(mod, target)`{built}.",
        "After an upgrade of TVM, fix the original again, so that needless workarounds fall away.",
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
    options = {
        "repro_sizes": {name: list(row) for name, row in choices.sizes.items()},
        "repro_inputs": ranges,
    }
    lines += [f"{name} = {value!r}  # for `repro run`" for name, value in options.items() if value]
    if context:
        lines += [f"pass_context = tvm.transform.PassContext({context})", "with pass_context:"]
    return "\n".join([*lines, "    " * bool(context) + "mod = cured(mod)", ""])


def definitions(recipes: Mapping[str, Recipe]) -> str:
    """Return imports and functions as code. The last, `cured`, applies the recipes to a sealed module."""
    schedules, calls, rewrites = [], [], list[str]()
    for number, (name, recipe) in enumerate(recipes.items(), 1):
        case, function = recipe.case, f"mod[{name!r}]"
        before, after = (case.before, case.after) if isinstance(case, Rewritten) else ((), ())
        lines = [f"# {line}" for line in textwrap.wrap(in_docstring(recipe.reason), _WIDTH)]
        lines += [f"func = {function}", *(f"func = {each}(func)" for each in before)]
        if case.steps:
            title = f"schedule_{number}_{re.sub(r'[^A-Za-z0-9]+', '_', name)}"
            schedules.append(_function(f"{title}(sch)", [*map(Step.python, case.steps), "return sch"]))
            lines.append(f'func = {title}(s_tir.Schedule(func)).mod["main"]')
        lines += [f"func = as_a_pass({each}, func)" for each in after]
        calls += [*lines, f'{function} = func.with_attr("tirx.is_scheduled", True)', ""]
        rewrites += [*before, *after, *["as_a_pass"] * bool(after)]
    imports = [_REWRITES_IMPORTS if rewrites else "import tvm\nfrom tvm import s_tir"]
    if any(needs_intrinsics(recipe.case.steps) for recipe in recipes.values()):
        imports.append(f"{INTRINSICS_IMPORT}  # noqa: F401 (it registers the intrinsics)")
    cured = _function("cured(mod)", [*calls, "return mod"])
    return "\n\n\n".join(["\n".join(imports), *_sources(rewrites), *schedules, cured, ""]).removesuffix("\n")


def _function(signature: str, lines: Iterable[str]) -> str:
    return f"def {signature}:\n" + textwrap.indent("\n".join(lines), "    ")


def _sources(names: Iterable[str]) -> list[str]:
    """Return the source of each named rewrite, after that of the functions which it calls."""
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
    """Return each rewrite's source and syntax tree. They are read as text, since they import TVM."""
    folder = Path(repro.compilers.tvm.__file__).with_name("rewrites")
    texts = (path.read_text() for path in folder.glob("[a-z]*.py"))
    return {
        node.name: (ast.get_source_segment(text, node) or "", node)
        for text in texts
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef)
    }
