"""What tests of graphs ask of Relax, in another process, since pytest's own never imports TVM."""

import sys

from repro.compilers.numpy_reference.graphs import values_in


def _tvm():
    sys.modules["torch"] = None  # TVM would import it, which takes seconds
    import tvm

    return tvm


def installed_operators():
    names = _tvm().ir.Op.list_op_names()
    return [str(name).removeprefix("relax.") for name in names if name.startswith("relax.")]


def types_in_relax(graphs):
    """For each graph, the shape and dtype that Relax infers for each value, at the graph's sizes."""
    _tvm()
    from repro.compilers.tvm.graph.relax_functions import type_of
    from repro.compilers.tvm.ir.constants import value_at
    from repro.compilers.tvm.lowering.graph_module import built_graph

    def described(value, sizes):
        inferred = type_of(value)
        return tuple(int(value_at(extent, sizes)) for extent in inferred.shape.values), str(inferred.dtype)

    return [[described(value, graph["sizes"]) for value in built_graph(graph)[1]] for graph in graphs]


def value_types(graph):
    """The shape and dtype of each value in the NumPy reference, as `types_in_relax` gives them."""
    return [(each.shape, str(each.dtype)) for each in values_in(graph)]


def run_on_llvm(graph, input_sets):
    """The results that plain `tvm.compile` gives on the host, for each list of inputs."""
    tvm = _tvm()
    from repro.compilers.tvm.lowering.graph_module import built_graph

    main = tvm.relax.VirtualMachine(tvm.compile(built_graph(graph)[0], "llvm"), tvm.cpu())["main"]
    results = (main(*map(tvm.runtime.tensor, inputs)) for inputs in input_sets)
    return [[each.numpy() for each in ([found] if hasattr(found, "numpy") else found)] for found in results]
