"""A failure with a stored defect's culprit and damage is that defect only if the evidence agrees."""

import dataclasses
import itertools
from pathlib import Path

import pytest
from msgspec.structs import replace

from benchmarks.mutants import interpreter_for
from repro.model.case import Case
from repro.model.casefile import name_of, read_record
from repro.model.cause import Frame
from repro.model.cell import FORK
from repro.model.facts import Fact
from repro.model.step import Step
from repro.model.workloads import Pool2d
from repro.store.dedup import is_open, known_as, same_defect, title_of, trigger_of
from repro.store.expectations import known_name, with_causes
from repro.store.files import write_record
from repro.store.folder import Store

STORE = Path(__file__).parents[2] / "suites/regressions"
RELEASED = Path(__file__).parent / "released/925b5d6"
STORED = {name_of(path): record for path, record in Store(STORE).records().items()}
OPEN = {name: record for name, record in STORED.items() if is_open(record, "0.27") and record.cause}
GUARD, ASSERTS = STORED["write-back-loses-tile-guard"], STORED["dlight-gemv-asserts-on-unit-reduction"]
MAXIMUM = Case(
    Pool2d("max", 1, 1, (2, 2), (2, 2)),
    (
        Step("get_sblock", {"name": "pool_max"}, ["pool"]),
        Step("get_loops", {"block": "pool"}, ["n", "c", "h", "w", "ry", "rx"]),
        Step("bind", {"loop": "n", "thread_axis": "blockIdx.x"}),
        Step("decompose_reduction", {"block": "pool", "loop": "ry"}, ["init"]),
    ),
)


def with_cause(record, **changes):
    return replace(record, cause=dataclasses.replace(record.cause, **changes), trigger=None)


def without(record, fact):
    assert fact in record.cause.facts
    return with_cause(record, facts=tuple(set(record.cause.facts) - {fact}))


def test_each_stored_defect_has_evidence_that_its_own_case_meets():
    assert [name for name, record in OPEN.items() if not record.cause.has_evidence] == []
    assert [name for name, it in OPEN.items() if not trigger_of(it) <= set(it.cause.facts or ())] == []


def test_distinct_stored_defects_have_distinct_titles_and_none_takes_in_another():
    originals = {name: record for name, record in OPEN.items() if not record.duplicate_of}
    assert len({title_of(record) for record in originals.values()}) == len(originals)
    pairs = itertools.permutations(originals, 2)
    assert [(one, other) for one, other in pairs if same_defect(OPEN[one], OPEN[other])] == []


def test_a_failure_needs_each_fact_of_the_trigger_and_no_other():
    assert not same_defect(GUARD, without(GUARD, Fact.GUARD))
    assert same_defect(GUARD, without(GUARD, Fact.REDUCTION))
    assert same_defect(GUARD, with_cause(GUARD, facts=(*GUARD.cause.facts, Fact.VECTOR)))


def test_with_no_trigger_in_the_file_the_firm_facts_are_needed():
    plain = replace(GUARD, trigger=None)
    assert not same_defect(plain, without(GUARD, Fact.KEEPS_ARITHMETIC))
    assert same_defect(plain, without(GUARD, Fact.KEEPS_SIZES))


def test_an_error_is_known_by_where_it_was_raised_and_not_by_its_line():
    frame = ASSERTS.cause.frame
    assert same_defect(ASSERTS, with_cause(ASSERTS, frame=dataclasses.replace(frame, line=frame.line + 9)))
    assert not same_defect(ASSERTS, with_cause(ASSERTS, frame=dataclasses.replace(frame, code="assert x")))
    assert not same_defect(ASSERTS, with_cause(ASSERTS, frame=None, facts=()))


def test_a_container_raises_one_error_whatever_its_size():
    frames = (Frame("include/map_base.h", name) for name in ("SmallMap::at", "DenseMap::At"))
    assert same_defect(*(with_cause(ASSERTS, frame=frame) for frame in frames))


def test_two_primitives_that_refuse_one_rule_are_two_defects():
    frames = (Frame("src/concrete_schedule.cc", f"Schedule::{name}") for name in ("Bind", "Reorder"))
    assert not same_defect(*(with_cause(ASSERTS, frame=frame) for frame in frames))


@pytest.mark.parametrize(
    ("file", "is_one"), [("src/sym/iter_affine_map.cc", True), ("include/tvm/ffi/container/map.h", False)]
)
def test_a_check_is_one_defect_whichever_step_reaches_it_unless_it_is_a_containers(file, is_one):
    one, other = (with_cause(ASSERTS, name=name, frame=Frame(file, "Map::at")) for name in ("fuse", "split"))
    assert same_defect(one, other) == is_one


def test_shrinking_may_lose_facts_but_gains_no_firm_one():
    unguarded = without(GUARD, Fact.GUARD).cause
    assert GUARD.cause.is_kept_by(unguarded) and not unguarded.is_kept_by(GUARD.cause)


def test_a_second_defect_of_one_step_is_stored_under_a_title_of_its_own(tmp_path):
    store, second = Store(tmp_path), without(GUARD, Fact.KEEPS_ARITHMETIC)
    assert [store.add(each)[1] for each in (GUARD, second, GUARD, second)] == [True, True, False, False]
    assert sorted(map(title_of, store.records().values())) == [title_of(GUARD), f"{title_of(GUARD)} (2)"]


def test_tvms_own_backtrace_gives_the_frame(harness):
    for name in ("dlight-gemv-asserts-on-unit-reduction", "bounds-analysis-divides-by-zero"):
        frame = harness.with_cause(harness.check(STORED[name].case, cells=[])).verdict.cause.frame
        assert frame.file in ("python/tvm/s_tir/dlight/analysis/gemv.py", "src/sym/const_int_bound.cc")
        assert frame.line > 0 and frame.is_in_the_analyser == name.startswith("bounds")


def test_the_races_of_one_pass_stay_apart_in_the_last_releases_files(harness):
    old = {path.stem: read_record(path) for path in RELEASED.rglob("*barrier*.json")}
    traced = with_causes(harness, old)
    assert len(old) == 3 and [known_as(STORED[name], traced, "0.27") for name in old] == list(old)


def test_an_unrelated_bug_in_a_step_with_a_stored_defect_is_not_known(harness, cli, tmp_path):
    python, name = (
        interpreter_for("init-is-always-zero", tmp_path),
        "initialisation-hoisted-over-recomputation",
    )
    with harness.with_other_tvm(str(python), {}) as broken:
        failing = broken.with_cause(broken.check(MAXIMUM, cells=[FORK]))
        assert failing.verdict.cause == STORED[name].cause
        assert known_name(broken, failing, {Path(name): read_record(RELEASED / f"{name}.json")}) is None
    write_record(tmp_path / "max.repro.json", replace(GUARD, case=MAXIMUM))
    said = cli("run", "max.repro.json", "--store", STORE, "--tvm-python", python, "--executor", "cpu").stdout
    assert f"{name} has the same culprit and damage" in " ".join(said.split())
