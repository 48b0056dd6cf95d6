"""The nearest passing case: which neighbours to try, how one differs in words, and how it is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from repro.compilers.tvm.edits import graph_passes, step_passes, workload_passes
from repro.compilers.tvm.edits.candidate import Candidate, lets_tvm_choose
from repro.compilers.tvm.graph_script import value_names
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.features import feature
from repro.model.primitives import HANDLE_KINDS, PRIMITIVES
from repro.model.step import transformations
from repro.model.workloads import Graph

_KEY = "nearest_passing"
_STEP_PASSES = (
    step_passes.simplify_target,
    step_passes.drop_features,
    step_passes.drop_stages,
    step_passes.drop_each,
    step_passes.simplify_factors,
)
_WORKLOAD_PASSES = (
    workload_passes.plain_options,
    workload_passes.smaller_window,
    workload_passes.smaller_extents,
    workload_passes.simpler_operator,
    graph_passes.plain_inputs,
    graph_passes.plain_attributes,
    graph_passes.drop_operations,
    graph_passes.smaller_together,
    graph_passes.smaller_apart,
)


def neighbours(candidate: Candidate) -> Iterator[Candidate]:
    """Yield the candidates that are one edit away, those that explain most about a fault first."""
    if candidate.case.cell is not None:
        yield Candidate(replace(candidate.case, cell=None))
    passes = _WORKLOAD_PASSES if lets_tvm_choose(candidate.case) else _STEP_PASSES + _WORKLOAD_PASSES
    yield from (edit.make() for edit in chain.from_iterable(propose(candidate) for propose in passes))


def difference(failing: Case, passing: Case) -> str:
    """Describe how the passing case differs, repairs included, as in "passes without storage_align"."""
    return f"passes {', '.join(differences(failing, passing)) or 'with its steps on other loops'}"


def differences(failing: Case, passing: Case) -> list[str]:
    """Return a clause for each kind of difference; none if the steps only name other loops."""
    before, after = (Counter(map(feature, transformations(case.steps))) for case in (failing, passing))
    lost = [f"{'one ' * (count == 1 < before[name])}{name}" for name, count in (before - after).items()]
    changes = [
        *(f"an added {name}" for name in after - before),
        *_changed(msgspec.structs.asdict(failing.target), msgspec.structs.asdict(passing.target)),
    ]
    if isinstance(failing.workload, Graph) and isinstance(passing.workload, Graph):
        lost, changed = _between_graphs(failing.workload, passing.workload)
        changes += changed
    elif failing.workload is not None and passing.workload is not None:
        changes += _changed(failing.workload.plain(), passing.workload.plain())
    if before == after and not changes and not lost:
        old, new = _settings(failing), _settings(passing)
        changes, lost = list(new - old), [] if new - old else list(old - new)
    clauses = [f"{word} {_listed(items)}" for word, items in (("without", lost), ("with", changes)) if items]
    if failing.cell != passing.cell:
        clauses.append(f"in {passing.cell or FORK}")
    return clauses


def nearest_as_provenance(case: Case | None, words: str | None) -> dict[str, Any]:
    """Return the entry to merge into a Record's provenance, which is empty if there is no case."""
    if case is None:
        return {}
    return {_KEY: {"difference": words, "case": msgspec.json.decode(msgspec.json.encode(case))}}


def nearest_from_provenance(provenance: Mapping[str, Any]) -> tuple[Case, str] | None:
    """Return the stored case and its difference. Provenance is free-form, so a bad entry gives None."""
    try:
        stored = provenance[_KEY]
        return msgspec.convert(stored["case"], Case), msgspec.convert(stored["difference"], str)
    except (KeyError, TypeError, msgspec.ValidationError):
        return None


def without_nearest(provenance: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in provenance.items() if key != _KEY}


def _settings(case: Case) -> Counter[str]:
    """Count the steps' arguments that are not handles, each as a phrase."""
    return Counter(
        f"{name}={step.args[name]} in {step.op}"
        for step in transformations(case.steps)
        for name, kind, _ in PRIMITIVES[step.op].parameters
        if name in step.args and kind not in HANDLE_KINDS
    )


def _between_graphs(old: Graph, new: Graph) -> tuple[list[str], list[str]]:
    """Return what the new graph lacks, and what it has in place of the old one's."""
    before, after = (Counter(each.op for each in graph.operations) for graph in (old, new))
    if before != after:
        return list(before - after), []
    lost, changed = [], _changed(old.sizes, new.sizes)
    for name, was, now in zip(value_names(new.plain()), old.inputs, new.inputs, strict=False):
        if was != now:
            role = "a parameter" if now.constant is None else "a constant"
            changed.append(f"{name} as {role} of {now.dtype}{list(now.shape)}")
    for one, other in zip(old.operations, new.operations, strict=True):
        lost += [f"{name} in {one.op}" for name in one.attributes if name not in other.attributes]
        changed += [f"{each} in {one.op}" for each in _changed(one.attributes, other.attributes)]
    return lost, changed


def _changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    if old.get("operator") != new.get("operator"):
        return [f"the operator {new['operator']}"]
    return [f"{name}={value}" for name, value in new.items() if old.get(name) != value]


def _listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
