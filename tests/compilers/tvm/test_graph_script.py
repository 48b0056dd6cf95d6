"""The Relax program that a graph is printed as."""

import beside_tvm
import pytest
from few_graphs import BIASED_DEPTHWISE, VARIED

from repro.compilers.tvm.graph_script import relax_script
from repro.model.errors import InputError
from repro.model.workloads import Graph, Operation, Tensor

MASKING = Graph(
    (Tensor(("n", 4), "bool"), Tensor((), constant="-inf"), Tensor((), constant=2.0)),
    (Operation("full", (2,), {"shape": ["n", 4], "dtype": "float32"}), Operation("where", (0, 1, 3))),
    {"n": 3},
)


@pytest.mark.parametrize("graph", [VARIED, BIASED_DEPTHWISE, MASKING])
def test_the_program_parses_to_the_module_that_is_checked(call, tmp_path, graph):
    (script := tmp_path / "model.py").write_text(relax_script(graph.plain()))
    assert call(beside_tvm.is_the_module_of, str(script), graph.plain())


def test_a_name_that_would_be_code_is_refused():
    graph = VARIED.plain() | {"operations": [{"op": "exp(print(1)).exp", "arguments": [0]}]}
    with pytest.raises(InputError, match="cannot be a name"):
        relax_script(graph)
