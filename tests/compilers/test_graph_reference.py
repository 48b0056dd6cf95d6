"""A graph's NumPy reference: it never blames rounding, it sees real mistakes, and its inputs are valid."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from relax_graphs import run_on_llvm, value_types

from repro.compilers.numpy_reference.graphs import input_sets
from repro.devices.outputs import compare
from repro.model.arrays import unpack
from repro.model.errors import InputError
from repro.model.kernel import Buffer, Kernel, Values
from repro.model.workloads import Graph, Tensor
from repro.model.workloads import Operation as Op


def kernels(graph):
    """The graph's kernel with each input set, by its purpose."""
    types = value_types(graph)
    parameters = [at for at, tensor in enumerate(graph.inputs) if tensor.constant is None]
    roles = [(at, "input") for at in parameters] + [(at, "output") for at in graph.results]
    kernel = Kernel("", tuple(Buffer(f"b{at}", role, types[at][1], types[at][0]) for at, role in roles), ())
    return {each.purpose: each.applied_to(kernel) for each in input_sets(kernel, graph)}


def outcome(kernel, results):
    named = zip(kernel.outputs, results, strict=True)
    return compare(kernel, {buffer.name: np.asarray(a).astype(buffer.dtype) for buffer, a in named}).outcome


def outcomes(graph, implementation):
    return {outcome(k, [implementation(*k.input_arrays().values())]) for k in kernels(graph).values()}


def halves(*shapes):
    return tuple(Tensor(shape, "float16") for shape in shapes)


def sum_in_order(terms):
    return np.add.accumulate(terms, axis=-1, dtype=terms.dtype)[..., -1]


@pytest.mark.parametrize("depth", [3, 129, 4097])
def test_a_float16_product_may_be_summed_in_any_order_but_may_lose_no_term(depth):
    graph = Graph(halves((16, depth), (depth,)), (Op("matmul", (0, 1)),))
    assert outcomes(graph, lambda a, b: sum_in_order(a * b)) == {"pass"}
    assert outcomes(graph, lambda a, b: sum_in_order((a * b)[:, ::-1])) == {"pass"}
    assert outcomes(graph, lambda a, b: a.astype(float) @ b.astype(float)) == {"pass"}
    assert "fault" in outcomes(graph, lambda a, b: sum_in_order((a * b)[:, :-1]))


def test_a_step_after_a_rounding_may_fall_either_way_but_the_rule_is_checked():
    graph = Graph(halves((2048,), (2048,)), (Op("multiply", (0, 1)), Op("floor", (2,))))
    assert outcomes(graph, lambda a, b: np.floor(a * b)) == {"pass"}
    assert outcomes(graph, lambda a, b: np.floor(a.astype(float) * b)) == {"pass"}
    assert "fault" in outcomes(graph, lambda a, b: np.trunc(a * b))


def test_a_softmax_may_round_but_must_subtract_its_maximum():
    def softmax(powers):
        with np.errstate(all="ignore"):
            return powers / sum_in_order(powers)[:, None]

    graph = Graph(halves((8, 33)), (Op("nn.softmax", (0,)),))
    assert outcomes(graph, lambda a: softmax(np.exp(a - a.max(1, keepdims=True)))) == {"pass"}
    with np.errstate(over="ignore"):
        assert "fault" in outcomes(graph, lambda a: softmax(np.exp(a)))


def test_float32_is_not_satisfied_by_float16():
    graph = Graph((Tensor((64,)),), (Op("exp", (0,)),))
    kernel = kernels(graph)["fractions"]
    right = np.exp(kernel.input_arrays()["b0"])
    assert (outcome(kernel, [right]), outcome(kernel, [right.astype(np.float16)])) == ("pass", "fault")


def test_either_place_of_a_tie_is_right():
    graph = Graph((Tensor((64, 8)),), (Op("argmax", (0,), {"axis": 1}),))
    assert (
        outcomes(graph, lambda a: a.argmax(1))
        == outcomes(graph, lambda a: 7 - a[:, ::-1].argmax(1))
        == {"pass"}
    )
    assert "fault" in outcomes(graph, lambda a: a[:, :-1].argmax(1))


def test_unsigned_integers_wrap_and_a_signed_overflow_is_not_compared():
    def saturating(a, b):
        return np.clip(a.astype(int) * b, np.iinfo(a.dtype).min, np.iinfo(a.dtype).max)

    signed, unsigned = (Graph((Tensor((256,), t),) * 2, (Op("multiply", (0, 1)),)) for t in ("int8", "uint8"))
    assert outcomes(signed, saturating) == outcomes(unsigned, np.multiply) == {"pass"}
    assert "fault" in outcomes(unsigned, saturating)


@pytest.mark.parametrize(
    ("operation", "holds"),
    [
        (Op("take", (0, 1), {"axis": 0}), lambda at: 0 <= at.min() <= at.max() < 16),
        (Op("divide", (0, 1)), np.all),
        (Op("left_shift", (0, 1)), lambda by: 0 <= by.min() <= by.max() < 32),
        (Op("scatter_elements", (0, 1, 0)), lambda at: sorted(at) == list(range(16))),
    ],
)
def test_inputs_are_mended_to_suit_their_operator(operation, holds):
    found = kernels(Graph((Tensor((16,), "int32"),) * 2, (operation,)))
    assert len(found) == 4 and all(holds(each.input_arrays()["b1"]) for each in found.values())


def test_a_graph_with_no_valid_inputs_has_no_sets():
    graph = Graph((Tensor((4,)), Tensor((4,), "int64", Values(7, 9))), (Op("take", (0, 1), {"axis": 0}),))
    assert input_sets(Kernel("", (), ()), graph) == ()


def test_a_result_that_is_never_decided_cannot_pass():
    graph = Graph((Tensor((4,), values=Values(-9, -1)),), (Op("log", (0,)),))
    assert outcomes(graph, np.zeros_like) == {"not_checked"}


def test_exact_inputs_leave_no_slack():
    graph = Graph(halves((1, 8, 5, 5), (4, 8, 3, 3)), (Op("nn.conv2d", (0, 1)), Op("nn.relu", (2,))))
    (output,) = kernels(graph)["whole numbers"].outputs
    assert output.slack is None and unpack(output.expected, output.shape, output.dtype).any()


def test_an_attribute_that_the_reference_does_not_model_is_refused():
    with pytest.raises(InputError, match=r"no NumPy reference.*window_size"):
        value_types(Graph((Tensor((1, 2, 1, 2)),), (Op("nn.attention", (0, 0, 0), {"window_size": 1}),)))


def test_it_agrees_with_tvm_on_the_host():
    last, vector = {"layout": "NHWC"}, (2, 2)
    operations = (
        Op(
            "nn.conv2d", (0, 1), {"groups": 2, "padding": [1, 0, 2, 1], "strides": [2, 1], "dilation": [1, 2]}
        ),
        Op("nn.conv2d_transpose", (0, 1), {"groups": 2, "strides": [2, 3], "output_padding": [1, 0]}),
        Op("nn.avg_pool2d", (0,), {"pool_size": 3, "strides": 2, "padding": 1, "ceil_mode": True, **last}),
        Op("nn.max_pool2d", (0,), {"pool_size": [2, 3], "strides": 2, "ceil_mode": True}),
        Op("image.resize2d", (0,), {"size": [9, 4], "method": "cubic"}),
        Op("nn.group_norm", (0, *vector), {"num_groups": 2, "channel_axis": 1, "axes": [2, 3]}),
        Op("nn.batch_norm", (0, *vector, *vector), {"axis": 1}, 0),
        Op("nn.attention", (0, 0, 0)),
        Op("nn.gelu_tanh", (0,)),
        Op("cumsum", (0,), {"axis": 2, "exclusive": True}),
        Op("topk", (0,), {"k": 2}, 1),
    )
    graph = Graph((Tensor(("n", 4, 6, 7)), Tensor((4, 2, 3, 2)), Tensor((4,))), operations, {"n": 2})
    found = list(kernels(graph).values())
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        results = pool.submit(
            run_on_llvm, graph.plain(), [list(k.input_arrays().values()) for k in found]
        ).result()
    assert [outcome(kernel, each) for kernel, each in zip(found, results, strict=True)] == ["pass"] * 4
