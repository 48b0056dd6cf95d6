"""Signatures: readable titles that find duplicates."""

from collections.abc import Iterable

from repro.diagnose.table import rule_named
from repro.model.case import Case
from repro.model.step import Step, transformations
from repro.model.verdict import Symptom

# Nearly every kernel needs these to exist at all, so they tell no two defects apart.
SCAFFOLDING = frozenset(
    {"bind", "split", "fuse", "reorder", "add_unit_loop", "compute_inline", "reverse_compute_inline"}
    | {"cache_read", "cache_write", "compute_at", "reverse_compute_at", "set_scope", "unannotate"}
)


def feature(step: Step) -> str:
    """A step's primitive, told apart further where an argument switches on another compiler pass."""
    if step.op == "annotate":
        key = str(step.args["ann_key"])
        return "software_pipeline" if key.startswith("software_pipeline") else key
    if step.op == "bind" and step.args["thread_axis"].startswith("vthread"):
        return "vthread"
    if step.args.get("storage_scope") == "shared.dyn":
        return "shared.dyn"
    return step.op


def telling_features(steps: Iterable[Step]) -> frozenset[str]:
    """The features beyond scaffolding; or, for a schedule that is nothing else, that scaffolding."""
    features = frozenset(map(feature, transformations(steps)))
    return features - SCAFFOLDING or features - {"bind", "compute_inline", "reverse_compute_inline"}


def signature(symptom: Symptom, case: Case | None) -> str:
    """The title for a symptom of `case`. It names the defect only once the case is reduced."""
    rule = rule_named(symptom.rule, symptom.fault)
    title = f"{symptom.fault}: {rule.title}"
    if case is None or not rule.signed_by_primitives:
        return title
    if case.kernel is not None:
        return f"{title}, in a ready kernel"
    features = telling_features(case.steps)
    return f"{title}, with {' + '.join(sorted(features))}" if features else f"{title}, in a plain schedule"
