"""Relax graphs through the harness: one kernel for the whole graph, and the cause of its fault."""

import os
from pathlib import Path

import pytest
from few_graphs import BIASED_DEPTHWISE, UNEVEN_POOL, VARIED

from repro import Case, Step
from repro.model.casefile import read_record
from repro.model.cause import Cause
from repro.model.cell import FORK
from repro.model.errors import InputError
from repro.model.facts import Fact
from repro.model.kernel import Values
from repro.model.workloads import Graph, Operation, Tensor, TVMScript
from repro.store.dedup import known_as
from repro.store.recording import record_for

ROOT = Path(__file__).parents[2]
STORE = ROOT / "suites/regressions"
# Two faults are planted: `negative` is legalised as `abs`, and FoldConstant swaps a subtraction's inputs.
PLANTING = """
import sys
sys.modules["torch"] = None
import tvm
from tvm import relax, topi

legalise = lambda builder, call: builder.call_te(topi.abs, call.args[0])
tvm.ir.register_op_attr("relax.negative", "FLegalize", legalise, level=11)

@tvm.transform.module_pass(opt_level=0, name="FoldConstant")
def swap(module, context):
    if any(name.name_hint == "subtract" for name in module.get_global_vars()):
        main = module["main"]
        module["main"] = relax.Function(list(main.params)[::-1], main.body, attrs=main.attrs)
    return module

relax.transform.FoldConstant = lambda: swap
"""


def planted(harness, folder, code):
    (folder / "sitecustomize.py").write_text(code)
    return harness.with_other_tvm(None, {"PYTHONPATH": os.pathsep.join(map(str, (folder, ROOT)))})


def traced(harness, graph):
    return harness.with_cause(harness.check(Case(graph), cells=[FORK]))


def test_a_graph_runs_as_one_kernel_with_its_inputs_first_and_its_results_next(harness):
    checked = harness.check(Case(VARIED), cells=[FORK])
    assert (checked.verdict.outcome, checked.verdict.reference) == ("pass", "numpy")
    assert checked.case.scheduled_by_tvm and not checked.case.steps
    assert [(each.role, each.shape) for each in checked.kernel.buffers] == [
        *(("input", (5, 4)), ("input", (4, 3))),
        *(("output", (5, 3)), ("output", (2, 3)), ("output", (4, 6))),
        *(("input", (3,)), ("workspace", (5, 3)), ("workspace", (5, 3))),
    ]


@pytest.mark.parametrize(
    ("inputs", "operation", "outcome", "reason"),
    [
        ((Tensor((3,)), Tensor((4,))), Operation("add", (0, 1)), "rejected", "not broadcastable"),
        ((Tensor((3,), constant=2),), Operation("add", (0, 0)), "not_checked", "folds a result away"),
    ],
)
def test_what_tvm_refuses_or_folds_away_is_no_fault(harness, inputs, operation, outcome, reason):
    verdict = harness.check(Case(Graph(inputs, (operation,))), cells=[FORK]).verdict
    assert verdict.outcome == outcome
    assert reason in verdict.reason


def test_a_graph_takes_no_steps():
    with pytest.raises(InputError, match="cannot have steps"):
        Case(VARIED, (Step("apply_dlight", {"rule": "default"}),))


def test_a_graph_has_the_cause_of_the_function_that_fails_in_it(harness):
    failing = traced(harness, BIASED_DEPTHWISE)
    cause, function = failing.verdict.cause, harness.narrow(failing)
    assert cause == Cause("primitive", "reverse_compute_inline", "wrong-elements")
    assert failing.verdict.blame == "compiler"
    assert isinstance(function.case.workload, TVMScript) and function.case.workload.by_tvm
    assert function.case.steps[cause.step - 1].op == cause.name
    assert harness.trace(failing, show=True).shown.after


def test_unbound_work_is_named_by_its_operator(harness):
    verdict = traced(harness, UNEVEN_POOL).verdict
    assert (verdict.fault, verdict.blame) == ("missing_thread_binding", "compiler")
    assert verdict.cause.done.place == "relax.nn.adaptive_avg_pool2d"


def test_a_result_of_another_type_than_relax_inferred_is_a_fault_of_its_operator(harness):
    pooled = Operation("nn.avg_pool1d", (0,), {"pool_size": [2]})
    verdict = traced(harness, Graph((Tensor((1, 1, 4), "int32"),), (pooled, Operation("abs", (1,))))).verdict
    assert (verdict.fault, verdict.blame) == ("compiler_error", "compiler")
    assert verdict.cause.done.place == "relax.nn.avg_pool2d"  # which stands for every rank
    assert (
        "avg_pool1d is inferred to give int32[1, 1, 3], and gives int64[1, 1, 3]" in verdict.evidence.message
    )


def test_where_each_function_is_right_the_operator_or_the_relax_pass_is_blamed(harness, tmp_path):
    two = (Tensor((4,)), Tensor((4,)))
    negating = (Operation("add", (0, 1)), Operation("negative", (2,)), Operation("add", (3, 0)))
    with planted(harness, tmp_path, PLANTING) as other:
        legalised = traced(other, Graph(two, negating))
        swapped = traced(other, Graph(two, (Operation("subtract", (0, 1)),)))
        assert other.narrow(legalised) is None
    assert legalised.verdict.cause == Cause("workload", "workload", "wrong-output in relax.negative")
    assert swapped.verdict.cause == Cause("pass", "FoldConstant", "wrong-output")


def test_an_operator_is_blamed_that_is_wrong_only_on_the_whole_graphs_inputs(harness):
    inputs = Tensor((17,), "float16"), Tensor((23,), "float16", constant=1)
    padded = Operation("nn.pad", (0,), {"pad_width": [3, 3], "pad_mode": "reflect"})
    graph = Graph(inputs, (padded, Operation("nn.softplus", (2,)), Operation("divide", (1, 3))))
    assert traced(harness, graph).verdict.cause.done.place == "relax.nn.softplus"


@pytest.mark.parametrize(
    ("inputs", "operation", "place"),
    [
        (
            (Tensor((1, 1, 1, 1, 1), "int32"),),
            Operation("image.resize3d", (0,), {"size": [1, 1, 1], "method": "nearest_neighbor"}),
            "relax.image.resize2d",
        ),
        (
            (Tensor((1, 1, 1, 1)), Tensor((1, 2, 1, 1)), Tensor((1, 2, 1, 1)), Tensor((1, 1, 1, 2))),
            Operation("nn.attention_bias", (0, 1, 2, 3), {"causal_mask": "TopLeft"}),
            "relax.nn.attention_bias",
        ),
    ],
    ids=["rounded", "NaN"],
)
def test_an_operator_is_blamed_whose_function_defines_no_output_where_it_has_one(
    harness, inputs, operation, place
):
    cause = traced(harness, Graph(inputs, (operation,))).verdict.cause
    assert (cause.done, cause.facts) == (("wrong-output", place), (Fact.SPARES_SMALL_NUMBERS,))


def test_a_second_bug_in_an_operator_is_not_taken_for_its_stored_one(harness, tmp_path):
    def known_as_on(harness, graph):
        found = record_for(traced(harness, graph), harness.tvm.release, {})
        assert found.cause.done == ("wrong-output", "relax.nn.softplus")
        return known_as(found, stored, "0.27")

    stored = {"overflow": read_record(STORE / "float16-softplus-overflows-below-its-threshold.repro.json")}
    scaled = (Operation("add", (0, 0)), Operation("nn.softplus", (1,)))
    graph = Graph((Tensor((33, 3), "float16"),), scaled)
    assert known_as_on(harness, graph) == "overflow"
    with planted(harness, tmp_path, PLANTING.replace("relax.negative", "relax.nn.softplus")) as other:
        assert known_as_on(other, graph) is None


def test_an_overflow_that_meets_a_dilated_kernels_zeros_is_no_fault(harness):
    wide = Operation("nn.conv2d_transpose", (2, 1), {"strides": [2, 2], "dilation": [2, 2]})
    inputs = Tensor((8, 1, 2, 2), "float16", Values(0, 12)), Tensor((1, 1, 2, 2), "float16")
    assert traced(harness, Graph(inputs, (Operation("exp", (0,)), wide))).verdict.outcome == "pass"
