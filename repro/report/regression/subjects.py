"""The first half of a test: the code that gives the guilty primitive, rule or pass its input."""

import re
import textwrap

from msgspec.structs import replace

from repro.compilers.tvm.graph_script import relax_imports, relax_module
from repro.compilers.tvm.printing import context_arguments
from repro.model.case import Case, Rewritten
from repro.model.cause import Cause
from repro.model.step import Step
from repro.model.workloads import Graph
from repro.report.listing import function_name, imports, listing
from repro.report.regression.layout import Code

_DEFAULT_RULES = ("Matmul", "GEMV", "Reduction", "GeneralReduction", "Fallback")
_CALLS = {
    "s_tir.ThreadSync": ['ThreadSync("shared")', 'ThreadSync("shared.dyn")'],
    "s_tir.InsertHoistIfThenElse": ["HoistIfThenElse()"],
    "tirx.NarrowDataType": ["NarrowDataType(32)"],
}
_TARGET = re.compile(r"T\.target\(\{[^()]*\}\)")  # as printed, with this machine's triple
_NOISE = (
    (r' *# with T\.sblock\("root"\):\n', ""),
    (r', annotations=\{"buffer_allocated_addr": \[\], "buffer_data_alignment": 64\}', ""),
    (r' *T\.sblock_attr\(\{"schedule_rule": "[\w.]+"\}\)\n', ""),
    (r"T\.float32\(-3402823466\d+\.0\)", 'T.min_value("float32")'),
)
_REGIONS = r" *T\.(?:reads|writes)\(.*\n"
_WIDE = r"T\.int64\((-?\d+)\)"


def scheduled(case: Case, refusable: tuple[str, int] | None = None) -> Code:
    """Return code that leaves the function in `func`, and its schedule in `sch`, or a model in `Module`.

    `refusable` is a primitive and its step from 1. The test passes if that or a later one is refused.
    """
    if isinstance(case.workload, Graph):
        graph = case.workload.plain()
        return Code(relax_module(graph).rstrip(), imports=tuple(relax_imports(graph)))
    text = "\n".join(listing(case)).strip()
    if (name := function_name(case)) != "func":
        text = re.sub(rf"(?<=def ){name}\b|(?<=[( ]){name}(?=[,)}}])", "func", text)
    lines = text.split("\n")
    if refusable:
        op, number = refusable
        earlier = sum(step.op == op for step in case.steps[: number - 1])
        calls = [at for at, line in enumerate(lines) for _ in range(line.count(f"sch.{op}("))]
        at = calls[min(earlier, len(calls) - 1)]
        guarded = [f"    {line}" for line in lines[at:]]
        lines[at:] = ["try:", *guarded, "except s_tir.ScheduleError:", "    return  # to refuse is a fix too"]
    needed = imports(case)
    if isinstance(case, Rewritten):  # only a control is, and it runs beside kernel-repro
        needed.append("from repro.compilers.tvm.rewrites import rewritten")
        last_gap = max(at for at, line in enumerate(lines) if not line)
        lines.insert(last_gap + 1, f"func = rewritten(func, {list(case.before)})")
        lines.append(f'sch = s_tir.Schedule(rewritten(sch.mod["main"], {list(case.after)}))')
    return Code("\n".join(lines), imports=tuple(needed))


def by_rule(case: Case, cause: Cause) -> Case | None:
    """Return the case with the guilty rule in place of the steps that it chose, or None if it has no call."""
    package, _, rule = cause.name.rpartition(".")
    if package != "dlight.gpu":
        return case if case.steps and case.steps[0].op == "sample_design_space" else None
    # With the rules after it, so that the test passes if the rule learns to decline.
    return replace(
        case, steps=(Step("apply_dlight", {"rule": "default" if rule in _DEFAULT_RULES else rule}),)
    )


def by_default(case: Case) -> Case:
    """Return a model's function with a call of dlight's default rules in place of their steps."""
    return replace(case, steps=(Step("apply_dlight", {"rule": "default"}),)) if case.steps else case


def serial(case: Case) -> Case:
    """Return the case with no loop bound to a block or a thread, so that it can be built for a CPU."""
    kept = (step for step in case.steps if step.op != "bind" or "Idx" not in step.args["thread_axis"])
    return replace(case, steps=tuple(kept))


def in_context(case: Case, statements: str) -> str:
    """Return the statements under the case's PassContext."""
    arguments = context_arguments(case.target)
    header = f"with tvm.transform.PassContext({arguments}):\n"
    return header + textwrap.indent(statements, "    ") if arguments else statements


def spellings(script: str, target: str) -> list[str]:
    """Return the TVMScript of a pass's input with ever more of its detail, in case the fault needs that."""
    script = re.sub(r"(?<=def )\w+", "func", _TARGET.sub(f'T.target({target}, host="llvm")', script), count=1)
    for pattern, replacement in _NOISE:
        script = re.sub(pattern, replacement, script)
    no_regions = re.sub(_REGIONS, "", script)
    narrow = re.sub(_WIDE, r"\1", no_regions)
    bare = re.sub(r" *T\.func_attr\(.*\n", "", narrow)
    return [bare, unchecked(bare), narrow, no_regions, script, unchecked(narrow)]


def around_pass(name: str, case: Case, target: str, when: str) -> Code:
    """Return code that leaves in `seen[0]` the function `when` ("before" or "after") the pass has run.

    This is for an input that does not survive being printed and parsed.
    """
    watch = [
        "seen = []",
        "",
        "@tvm.ir.instrument.pass_instrument",
        "class Watch:",
        f"    def run_{when}_pass(self, mod, info):",
        f'        if info.name == "{name}":',
        '            seen.append(mod["main"].without_attr("target"))',
    ]
    arguments = ", ".join(filter(None, [context_arguments(case.target), "instruments=[Watch()]"]))
    build = f"with tvm.transform.PassContext({arguments}):\n    tvm.compile(sch.mod, target={target})"
    return scheduled(case) + Code("\n".join(watch)) + Code(build)


def given_to_pass(name: str | None, case: Case, script: str) -> Code:
    """Return code that leaves in `mod` what the pass makes of the function. With no `name`, none runs."""
    lines = ['mod = tvm.IRModule({"main": func})']
    if name:
        package, _, short = name.partition(".")
        calls = [each for each in _CALLS.get(name, [f"{short}()"]) if ".dyn" not in each or ".dyn" in script]
        lines.append(in_context(case, "\n".join(f"mod = {package}.transform.{each}(mod)" for each in calls)))

    return Code(script) + Code("\n".join(lines))


def unchecked(script: str) -> str:
    """Return a function's TVMScript, marked to parse even if it is ill-formed, as it is between passes."""
    return script.replace("@T.prim_func(", "@T.prim_func(check_well_formed=False, ", 1)
