"""The `relax` family: what it draws, what it leaves out, and that Relax accepts its graphs."""

import fnmatch
import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from relax_graphs import installed_operators, types_in_relax, value_types

from generators import relax
from generators.drawing import draw_forever, hypothesis_home, shrink_drawn
from generators.families import load_families
from repro.compilers.numpy_reference.graphs import OPERATORS as DEFINED
from repro.model.kernel import ITEM_BYTES
from repro.model.workloads.relax_operators import OPERATORS

# docs/families.md has the same list.
LEFT_OUT = {
    "they serve the VM, and compute nothing from a tensor's elements": (
        "assert_op builtin.* call_* *_closure hint_on_device inspect.* memory.* null_value print shape_of "
        "shape_to_tensor size tensor_to_shape to_vdevice vm.* wrap_param"
    ),
    "they need several devices": "ccl.* dist.*",
    "their result's shape depends on the data": (
        "dynamic_strided_slice nonzero unique vision.all_class_non_max_suppression"
    ),
    "the default pipeline has no lowering for them": "ewise_fma nn.attention_var_len",
    "they only mark a value for differentiation": "grad.*_checkpoint grad.no_grad",
    "its index map is code, which a graph cannot hold": "layout_transform",
    "the language family draws its kernel": "multinomial_from_uniform",
    "no reference is written": "grad.nll_loss_backward vision.non_max_suppression",
}


def drawn(tmp_path, count):
    with hypothesis_home(tmp_path):
        return list(itertools.islice(draw_forever(load_families(["relax"]), 0, "test"), count))


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    """Graphs that start with each move equally often, so that a small sample reaches the rare ones."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(relax, "_FIRST", dict.fromkeys(range(len(relax.MOVES)), 1))
        return [each.draw.case.workload for each in drawn(tmp_path_factory.mktemp("relax"), 2500)]


@pytest.fixture(scope="module")
def beside_tvm():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


def test_it_draws_every_operator_that_has_a_reference_and_every_dtype(graphs):
    assert {each.op for graph in graphs for each in graph.operations} == OPERATORS == set(DEFINED)
    assert {each.dtype for graph in graphs for each in graph.inputs} == set(ITEM_BYTES)
    assert 0.1 < sum(bool(graph.sizes) for graph in graphs) / len(graphs) < 0.4


def test_every_operator_of_the_installed_tvm_is_drawn_or_left_out_for_a_reason(beside_tvm):
    installed, patterns = beside_tvm(installed_operators), " ".join(LEFT_OUT.values()).split()
    left_out = {name for pattern in patterns for name in fnmatch.filter(installed, pattern)}
    assert set(installed) - OPERATORS == left_out
    page = (Path(__file__).parents[2] / "docs" / "families.md").read_text()
    assert [pattern for pattern in patterns if f"`{pattern}`" not in page] == []


def test_relax_infers_the_types_that_the_reference_gives(graphs, beside_tvm):
    sample = graphs[:600]
    for graph, inferred in zip(sample, beside_tvm(types_in_relax, [g.plain() for g in sample]), strict=True):
        assert value_types(graph) == inferred, graph


def test_most_graphs_hold_a_convolution_a_pool_or_a_product(tmp_path):
    names = [" ".join(each.op for each in d.draw.case.workload.operations) for d in drawn(tmp_path, 300)]
    assert sum("conv" in each or "pool" in each for each in names) > 100
    assert sum("matmul" in each for each in names) > 30


def test_hypothesis_shrinks_a_graph_to_the_operator_that_matters(tmp_path):
    def has_convolution(case):
        return any(each.op == "nn.conv2d" for each in case.workload.operations)

    large = (d for d in drawn(tmp_path, 100) if len(d.draw.case.workload.operations) > 2)
    start = next(d for d in large if d.draw.case.workload.operations[0].op == "nn.conv2d")
    with hypothesis_home(tmp_path):
        graph = shrink_drawn(start, has_convolution, lambda: True).draw.case.workload
    assert [each.op for each in graph.operations] == ["nn.conv2d"]
    assert [each.shape for each in graph.inputs] == [(1, 1, 1, 1)] * 2
