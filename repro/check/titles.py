"""The one-line names of failures: a signature for a symptom, and a title for a cause. Both are dedup keys."""

from repro.compilers.diagnosis import RULES, rule_named
from repro.model.case import Case
from repro.model.cause import Cause
from repro.model.features import distinguishing_features
from repro.model.verdict import Symptom
from repro.model.workloads import Graph, TVMScript
from repro.render.verdicts import DAMAGE_IN_WORDS

_FUNCTIONS_NAMED = 3  # of a raw kernel: enough to tell it from another, and still one line


def signature(symptom: Symptom, case: Case | None) -> str:
    """Return the title of a symptom of `case`. It identifies the defect only once the case is shrunk."""
    rule = rule_named(symptom.rule, symptom.fault)
    title = f"{symptom.fault}: {rule.title}"
    if case is not None and isinstance(case.workload, Graph):  # each operator has its own code
        operators = sorted({operation.op for operation in case.workload.operations})
        return f"{title}, in a graph of {' + '.join(operators)}"
    # A stored mistake of a schedule's author must not hide the same mistake made by TVM.
    if case is not None and case.scheduled_by_tvm and rule.blame == "schedule":
        return f"{title}, by TVM's own rules"
    if case is None or not rule.signed_by_primitives:
        return title
    if case.kernel is not None:
        functions = sorted({launch.function for launch in case.kernel.launches})
        return f"{title}, in the kernel {' + '.join(functions[:_FUNCTIONS_NAMED])}"
    assert case.workload is not None
    if features := distinguishing_features(case.steps):
        return f"{title}, with {' + '.join(sorted(features))}"
    # Where no primitive is needed, it is the operator that survived.
    operator = "" if isinstance(case.workload, TVMScript) else f" of {case.workload.plain()['operator']}"
    return f"{title}, in a plain schedule{operator}"


def title(cause: Cause) -> str:
    """Return a defect in one line: its component, then its damage. Equal titles mean equal causes."""
    return f"{component(cause)}: {in_words(cause.done.name)}"


def component(cause: Cause) -> str:
    if cause.kind == "workload":
        return f"Unscheduled {cause.done.place}"
    if cause.kind == "codegen":
        return f"{cause.done.place or 'CUDA'} codegen"
    return cause.name


def in_words(damage: str) -> str:
    if damage in DAMAGE_IN_WORDS:
        return DAMAGE_IN_WORDS[damage]
    return RULES[damage].title if damage in RULES else f'fails with "{damage}"'
