"""Rewrites for workarounds: each takes a PrimFunc and returns an equivalent one.

`repro fix` copies their text into the script that it writes. So a rewrite may use only `tvm`, `tvm_ffi`,
`s_tir`, `tirx`, `Node` and the functions of this package. One that finds nothing to do returns its argument.
"""

from collections.abc import Sequence

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import Node
from repro.compilers.tvm.rewrites import hints, launches, repairs


def rewritten(function: Node, names: Sequence[str]) -> Node:
    """Apply each named rewrite in turn. It raises Unsupported if the last changes nothing."""
    result = function
    for name in names:
        result = (vars(repairs) | vars(launches) | vars(hints))[name](function := result)
    if names and result.body.same_as(function.body):
        raise Unsupported("there is nothing to rewrite")
    return result
