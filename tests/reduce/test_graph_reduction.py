"""Shrinking a Relax graph."""

from few_graphs import UNEVEN_POOL, VARIED

from repro import Case
from repro.compilers.tvm.edits import graph_passes
from repro.compilers.tvm.edits.candidate import Candidate
from repro.model.cell import FORK
from repro.model.verdict import Verdict
from repro.model.workloads import Graph, Operation, Tensor
from repro.reduce.nearest import difference
from repro.reduce.oracle import Oracle
from repro.reduce.reduction import reduce_case


def proposed(harness, propose, graph):
    start = Oracle(harness, Verdict("pass")).fit(Candidate(Case(graph)))
    return [edit.make().case.workload for edit in propose(start)]


def test_a_failing_graph_shrinks_to_its_one_operation_and_stays_a_graph(harness):
    failing = harness.with_cause(harness.check(Case(UNEVEN_POOL), cells=[FORK]))
    reduction = reduce_case(harness, failing, 300)
    graph = reduction.best.case.workload
    assert reduction.finished and reduction.best.verdict.cause == failing.verdict.cause
    assert [each.op for each in graph.operations] == ["nn.adaptive_avg_pool2d"]
    (tensor,) = graph.inputs
    assert (tensor.dtype, tensor.shape[:2]) == ("float32", (1, 1)) and max(tensor.shape) <= 3
    assert harness.check(reduction.nearest_passing, cells=[FORK]).verdict.outcome == "pass"


def test_a_cut_gives_an_input_the_type_that_relax_infers(harness):
    alone = Graph((Tensor(("n", 3, 1)),), (Operation("sum", (0,), {"axis": [2]}),), {"n": 5})
    assert alone in proposed(harness, graph_passes.one_operation, VARIED)


def test_an_axis_becomes_static_in_attributes_too(harness):
    static = proposed(harness, graph_passes.plain_inputs, VARIED)[0]
    assert (static.inputs[0].shape, static.sizes) == ((5, 4), {})
    assert static.operations[2].attributes == {"shape": [5, 3, 1]}


def test_the_difference_between_two_graphs_names_what_changed():
    def summing(shape, **attributes):
        return Case(Graph((Tensor(shape),), (Operation("sum", (0,), attributes),)))

    assert difference(summing((4, 2), axis=[1]), summing((4, 2))) == "passes without axis in sum"
    assert difference(summing((4, 2)), summing((4, 1))) == "passes with x0 as a parameter of float32[4, 1]"
