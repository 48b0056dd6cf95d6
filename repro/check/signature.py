"""Signatures: readable titles that find duplicates."""

from collections.abc import Iterable

from repro.compilers.diagnosis import rule_named
from repro.model.case import Case
from repro.model.step import Step, transformations
from repro.model.verdict import Symptom
from repro.model.workloads import TVMScript

# Nearly every kernel needs these to exist at all, so they tell no two defects apart.
SCAFFOLDING = frozenset(
    {"bind", "split", "fuse", "reorder", "add_unit_loop", "compute_inline", "reverse_compute_inline"}
    | {"cache_read", "cache_write", "compute_at", "reverse_compute_at", "set_scope", "unannotate"}
)
_FUNCTIONS_NAMED = 3  # of a ready kernel: enough to tell it from another, and still one line
# Annotations that feed the same compiler pass are one feature.
_ANNOTATIONS = {
    "software_pipeline_stage": "software_pipeline",
    "software_pipeline_order": "software_pipeline",
    "software_pipeline_async_stages": "async_pipeline",
    "pragma_auto_unroll_max_step": "unroll_pragma",
    "pragma_unroll_explicit": "unroll_pragma",
    "pragma_loop_partition_hint": "partition_hint",
    "double_buffer_scope": "double_buffer",
}


def feature(step: Step) -> str:
    """A step's primitive, told apart further where an argument switches on another compiler pass."""
    if step.op == "annotate":
        return _ANNOTATIONS.get(step.args["ann_key"], str(step.args["ann_key"]))
    if step.op == "bind" and step.args["thread_axis"].startswith("vthread"):
        return "vthread"
    if step.op in SCAFFOLDING and step.args.get("storage_scope") == "shared.dyn":
        return "shared.dyn"
    return step.op


def telling_features(steps: Iterable[Step]) -> frozenset[str]:
    """The features beyond scaffolding; or, for a schedule that is nothing else, the kind of scaffolding."""
    steps = transformations(steps)
    features = frozenset(map(feature, steps))
    if features - SCAFFOLDING:
        return features - SCAFFOLDING
    # A stage's scope and the loops around it vary among cases of one defect; how it was placed does not.
    if any("storage_scope" in step.args for step in steps):
        if "reverse_compute_at" in features:
            return frozenset({"reverse_compute_at"})
        placed = {step.uses[0] for step in steps if step.op == "compute_at"}
        caches = (step for step in steps if step.op in ("cache_read", "cache_write"))
        left = any(placed.isdisjoint(step.defines) for step in caches)
        return frozenset({"a cache left in place" if left else "a cache stage"})
    return features & {"fuse", "split", "reorder", "compute_at", "reverse_compute_at"}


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
    if features := telling_features(case.steps):
        return f"{title}, with {' + '.join(sorted(features))}"
    # Where no primitive is needed, it is the operator that survived.
    operator = "" if isinstance(case.workload, TVMScript) else f" of {case.workload.plain()['operator']}"
    return f"{title}, in a plain schedule{operator}"
