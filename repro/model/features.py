"""The features of a schedule: its primitives, as far as they tell one defect from another."""

from collections.abc import Iterable

from repro.model.step import Step, transformations

# Nearly every kernel needs these to exist at all, so they tell no two defects apart.
SCAFFOLDING = frozenset(
    {"bind", "split", "fuse", "reorder", "add_unit_loop", "compute_inline", "reverse_compute_inline"}
    | {"cache_read", "cache_write", "compute_at", "reverse_compute_at", "set_scope", "unannotate"}
)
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
    """Return a step's primitive, or a finer name where an argument switches on another compiler pass."""
    if step.op == "annotate":
        return _ANNOTATIONS.get(step.args["ann_key"], str(step.args["ann_key"]))
    if step.op == "bind" and step.args["thread_axis"].startswith("vthread"):
        return "vthread"
    if step.op in SCAFFOLDING and step.args.get("storage_scope") == "shared.dyn":
        return "shared.dyn"
    return step.op


def distinguishing_features(steps: Iterable[Step]) -> frozenset[str]:
    """Return a schedule's features beyond scaffolding, or the kind of scaffolding if it has no others."""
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
