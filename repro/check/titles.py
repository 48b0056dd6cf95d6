"""The one-line names of failures: a signature for a symptom, and a title for a cause. Both are dedup keys."""

from repro.compilers.diagnosis import RULES, rule_named
from repro.model.case import Case
from repro.model.cause import ADDS_OVERFLOW, NEGATIVE_BASE, NOT_WRAPPED, WRONG_ELEMENTS, Cause
from repro.model.features import distinguishing_features
from repro.model.verdict import Symptom
from repro.model.workloads import TVMScript

_FUNCTIONS_NAMED = 3  # of a raw kernel: enough to tell it from another, and still one line


def signature(symptom: Symptom, case: Case | None) -> str:
    """The title for a symptom of `case`. It names the defect only once the case is reduced."""
    rule = rule_named(symptom.rule, symptom.fault)
    title = f"{symptom.fault}: {rule.title}"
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


_DAMAGE = {
    "undefined-variable": "uses a variable or buffer where nothing defines it",
    "stray-annotation": "leaves an annotation on a buffer that it does not fit",
    "variable-extent": "gives a vectorised or unrolled loop a variable extent",
    "foreign-call": "emits a call that CUDA does not have",
    "thread-extents-differ": "binds one thread axis with two extents",
    "undeclared-access": "makes blocks that declare none of their reads and writes",
    "oversized-buffer": "makes a buffer larger than its whole tensor",
    "write-outside": "writes outside a buffer",
    "read-outside": "reads outside a buffer",
    "misaligned-copy": "emits a misaligned asynchronous copy",
    "misaligned-read": "emits a misaligned vector load",
    "misaligned-write": "emits a misaligned vector store",
    "divergent-barrier": "leaves a barrier that only some threads reach",
    "copy-in-flight": "lets a tile be used while its copy is in flight",
    "shared-race": "leaves a race on shared memory",
    "write-write-race": "leaves no barrier between two writes to one element",
    "same-index-race": "leaves no barrier between a write and a read with the same index",
    "global-race": "leaves a race on global memory",
    "unset-output": "computes the output from memory that nothing wrote",
    "wrong-output": "gives a wrong output",
    "wrong-address": "computes an address outside its buffer",
    WRONG_ELEMENTS: "reads, writes or computes the wrong elements",
    "fragment-not-copied": "does not give each copy of a tile its own wmma fragment",
    "misaligned-fragment": "misaligns a wmma load or store",
    ADDS_OVERFLOW: "rewrites integer arithmetic so that it overflows",
    NEGATIVE_BASE: "makes NaN of a negative number to a whole power",
    NOT_WRAPPED: "does not wrap arithmetic on 8 and 16 bits",
    "packed-int8-lanes": "packs gathered int8 lanes into one integer",
    "select-by-top-bit": "selects vector lanes by a condition whose top bit is clear",
    "dynamic-shared-as-private": "gives each work-item its own copy of a shared.dyn buffer",
    "cast-loses-address-space": "casts a pointer to a type with no address space",
    "refuses-the-schedule": "refuses the schedule",
    "unsound-schedule": "makes the schedule unsound",
}


def title(cause: Cause) -> str:
    """Two causes have the same title only if they are equal."""
    return f"{component(cause)}: {in_words(cause.done.name)}"


def component(cause: Cause) -> str:
    if cause.kind == "workload":
        return f"Unscheduled {cause.done.place}"
    if cause.kind == "codegen":
        return f"{cause.done.place or 'CUDA'} codegen"
    return cause.name


def in_words(damage: str) -> str:
    if damage in _DAMAGE:
        return _DAMAGE[damage]
    return RULES[damage].title if damage in RULES else f'fails with "{damage}"'
