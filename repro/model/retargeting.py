"""A case or a record as it is for another target or architecture than its own."""

from msgspec.structs import asdict, replace

from repro.model.case import Case, Target
from repro.model.errors import InputError
from repro.model.passes import CUDA_PASS_OPTIONS
from repro.model.record import Elsewhere, Record, expectations_of
from repro.model.settings import TargetKind
from repro.model.workloads import Shipped

_FOR_ANY_TARGET = ("pass_config", "disabled_passes", "required_passes", "opt_level")


def why_not_for(case: Case, kind: TargetKind) -> str | None:
    """Return why the case cannot be built for that kind of target, or None if it can."""
    own = case.target
    if own.kind == kind:
        return None
    if case.is_raw:
        return f"a raw kernel is {own.kind} source, and cannot be built for {kind}"
    if isinstance(case.workload, Shipped):
        return f"a shipped kernel is made for CUDA's limits, and cannot be built for {kind}"
    if case.cell or own.arch == "newer":
        return f"the case is about CUDA's processes or architectures, which {kind} does not have"
    return None


def retargeted(case: Case, kind: TargetKind | None, arch: str | None = None) -> Case:
    """Return the case for that target and architecture, or raise InputError. None keeps the case's own.

    Options that only the former target has are dropped.
    """
    target = case.target
    if kind is not None and kind != target.kind:
        if why := why_not_for(case, kind):
            raise InputError(why)
        options = tuple(option for option in target.pass_options if option not in CUDA_PASS_OPTIONS)
        kept = {name: getattr(target, name) for name in _FOR_ANY_TARGET}
        target = Target(kind=kind, pass_options=options, **kept)
    if arch is not None and target.kind == "cuda" and target.arch != "newer":
        attributes = {name: value for name, value in target.attributes.items() if name != "arch"}
        target = replace(target, arch=arch, attributes=attributes)
    return case if target is case.target else replace(case, target=target)  # a copy checks its steps again


def record_on(record: Record, kind: TargetKind | None) -> Record:
    """Return the record with that target's case and expectations in place of its own, or raise InputError.

    Where it lists none for the target it has none, unless it has only ever passed.
    """
    if kind in (None, record.case.target.kind):
        return record
    assert kind is not None
    has_failed = any(expected.status != "passes" for expected in expectations_of(record))
    known = record.targets.get(kind, Elsewhere({} if has_failed else record.expect))
    marks = {name: getattr(record, name) for name in ("description", "filed", "wont_fix", "related")}
    if known.cause == record.cause:
        marks |= {"trigger": record.trigger, "namesake": record.namesake}
    return Record(retargeted(record.case, kind), provenance=record.provenance, **marks, **asdict(known))


def with_record_on(record: Record, seen: Record) -> Record:
    """Write what `seen` says into the record, under its target. This is the reverse of `record_on`."""
    kind = seen.case.target.kind
    if kind == record.case.target.kind:
        return seen
    known = Elsewhere(**{name: getattr(seen, name) for name in Elsewhere.__struct_fields__})
    return replace(record, targets=record.targets | {kind: known})
