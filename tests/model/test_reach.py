"""Who meets a defect."""

import pytest

from repro.model.case import Case, Target
from repro.model.reach import reach_of
from repro.model.record import Record
from repro.model.step import Step
from repro.model.workloads import Dense, Graph, Operation, Tensor, TVMScript
from repro.model.workloads.shipped import Shipped

GRAPH = Graph((Tensor((10, 256)), Tensor((256,))), (Operation("matmul", (0, 1)),))
DENSE = Dense(1, 2, 3)
SOURCE = '@T.prim_func\ndef main(A: T.Buffer((1,), "float32")):\n    A[0] = A[0]\n'
DLIGHT = (Step("apply_dlight", {"rule": "default"}),)
SAMPLE = (Step("sample_design_space", {"seed": 3}),)
BY_HAND = (Step("get_sblock", {"name": "root"}, ("b",)), Step("get_loops", {"block": "b"}, ("*_",)))


@pytest.mark.parametrize(
    ("case", "reach"),
    [
        (Case(GRAPH), "default"),
        (Case(GRAPH, target=Target(disabled_passes=("tirx.StorageRewrite",))), "manual"),
        (Case(Shipped("paged_decode", 64)), "default"),
        (Case(Shipped("kv_append", 64), BY_HAND, scheduled_by_tvm=True), "default"),
        (Case(Shipped("kv_append", 64), BY_HAND), "manual"),
        (Case(DENSE, DLIGHT), "default"),
        (Case(DENSE, (Step("apply_dlight", {"rule": "Fallback"}),)), "manual"),
        (Case(DENSE, SAMPLE), "tuner"),
        (Case(DENSE, BY_HAND), "manual"),
        (Case(DENSE), "manual"),
        (Case(TVMScript(SOURCE), DLIGHT), "manual"),
        (Case(TVMScript(SOURCE, by_tvm=True), DLIGHT), "default"),
        (Case(TVMScript(SOURCE, by_tvm=True)), "default"),
        (Case(TVMScript(SOURCE, by_tvm=True), BY_HAND), "manual"),
    ],
)
def test_the_case_shows_the_reach(case, reach):
    assert reach_of(Record(case)) == reach


def test_written_out_steps_count_only_while_they_are_tvms_own():
    found_by = {"knobs": {"rule": "default"}}
    assert reach_of(Record(Case(DENSE, BY_HAND, scheduled_by_tvm=True), provenance=found_by)) == "default"
    assert reach_of(Record(Case(DENSE, BY_HAND), provenance=found_by)) == "manual"
    assert reach_of(Record(Case(DENSE, BY_HAND, scheduled_by_tvm=True), provenance={"knobs": 3})) == "manual"


def test_the_widest_evidence_wins_and_a_stored_reach_overrules_it():
    assert reach_of(Record(Case(DENSE, SAMPLE), reached_by=Case(GRAPH))) == "default"
    assert reach_of(Record(Case(GRAPH), reached_by=Case(DENSE, SAMPLE))) == "default"
    assert reach_of(Record(Case(DENSE, DLIGHT), reach="manual")) == "manual"
