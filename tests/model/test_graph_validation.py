"""What a graph in a case file may hold."""

import msgspec
import pytest

from repro.model.errors import InputError
from repro.model.workloads import Graph, Operation, Tensor

RELU = (Operation("nn.relu", (0,)),)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Operation("call_pure_packed"), "not a Relax operator that a graph may use"),
        (lambda: Operation("sum", (0,), {"axis=": 1}), "attribute 'axis='"),
        (lambda: Operation("sum", (0,), {"axis": "two words"}), "a number, a word or a short list"),
        (lambda: Operation("sum", (0,), {"axis": [[0]]}), "a number, a word or a short list"),
        (lambda: Operation("clip", (0,), {"min": float("nan")}), "a number, a word or a short list"),
        (lambda: Operation("split", (0,), item=-1), "cannot be negative"),
        (lambda: Tensor((0,)), "at least 1 or a name"),
        (lambda: Tensor(("lambda",)), "at least 1 or a name"),
        (lambda: Tensor((1,), "int4"), "unsupported dtype"),
        (lambda: Tensor(("n",), constant=1), "cannot have a dynamic axis"),
        (lambda: Tensor((), "uint8", constant=-1), "cannot hold -1"),
        (lambda: Tensor((), constant=float("inf")), "infinite constant"),
        (lambda: Graph((Tensor((1,)),), ()), "at least one operation"),
        (lambda: Graph((), RELU), "reads 0, which is no earlier value"),
        (lambda: Operation("nn.max_pool2d", (0,), {"pool_size": [0, 1]}), "must be at least 1"),
        (lambda: Graph((Tensor(("n",)),), RELU), "dynamic axis 'n'"),
        (lambda: Graph((Tensor((1 << 20, 1 << 20)),), RELU), "the limit is"),
        (lambda: Graph((Tensor((1,)),), RELU * 200), "the limit is"),
    ],
)
def test_bad_input_gets_a_clear_error(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_graph_equals_its_stored_copy():
    inputs = Tensor(("n", 2)), Tensor((), constant="-inf")
    operations = Operation("sum", (0,), {"axis": (1,)}), Operation("maximum", (2, 1)), *RELU
    graph = Graph(inputs, operations, {"n": 3})
    copy = msgspec.json.decode(msgspec.json.encode(graph), type=Graph)
    assert copy == graph and hash(copy) == hash(graph)
    assert (copy.results, copy.shape_of(inputs[0]), copy.inputs[1].fill) == ([3, 4], (3, 2), -float("inf"))
