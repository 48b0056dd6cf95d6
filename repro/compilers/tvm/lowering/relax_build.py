"""The Relax half of `tvm.compile`: from a graph to the scheduled TIR functions and the calls of them."""

import re
import traceback
from collections.abc import Callable, Sequence

import tvm
from tvm import relax
from tvm.relax.vm_build import _vmcodegen

from repro.compilers.tvm.graph_script import Plain
from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import Node, describe, kind
from repro.compilers.tvm.lowering.graph_calls import GraphCalls
from repro.compilers.tvm.lowering.graph_module import built_graph
from repro.compilers.tvm.lowering.pipeline import PassRecorder, do_nothing, pass_context
from repro.compilers.tvm.messages.narrowing import LEGALISING

SCHEDULING = "ApplyDefaultSchedule"
_TYPE_INFERENCE, _VM_CODEGEN = "Relax's type inference", "VMCodeGen"
_PLANNING = "StaticPlanBlockMemory"  # the first pass after which shapes and calls are the VM's own
_PASS_LISTS = ("_pipeline", "sequential")
_OPERATOR = re.compile(r'ir\.Op\(.*?name="([\w.]+)".*?support_level=\d+\)')
_NOT_SUPPORTED = re.compile(
    r"(?i)unsupported|not (yet |currently )?(support|implemented)|only supports?|supports? only"
    r"|cannot handle this intrinsic"
)


class RelaxBuild:
    """One run of TVM's default Relax pipeline for the target, and of the VM's code generator.

    If TVM raised, `error` and `raised_by` say so, and otherwise `functions` is the module that `tvm.compile`
    hands to `tirx.build`. `on_pass` is called with the name of each Relax pass before it runs.
    """

    def __init__(
        self,
        graph: Plain,
        target: Node,
        context: Plain,
        skipped: Sequence[str] = (),
        on_pass: Callable[[str], None] = do_nothing,
    ) -> None:
        self._on_pass = on_pass
        self._before_planning: Node = None
        self.error: Exception | None = None
        self.raised_by, self._sizes = _TYPE_INFERENCE, graph["sizes"]
        self._recorder = PassRecorder(self._keep, skipped=skipped)
        try:
            module = built_graph(graph)[0]
            with pass_context(context, self._recorder), target:
                module = relax.get_default_pipeline(target)(module)
            self.raised_by = _VM_CODEGEN
            self.functions = tir_functions(_vmcodegen(relax.ExecBuilder(), module))
        except Unsupported:
            raise
        except Exception as error:
            self.error = error

    @property
    def is_refused(self) -> bool:
        """Whether the error is TVM's deliberate answer that it does not take such an operation."""
        error = self.error
        if self.raised_by == _TYPE_INFERENCE:
            return True
        if error is None or self.raised_by not in (*LEGALISING, _VM_CODEGEN):
            return False
        is_raised_by_hand = (traceback.extract_tb(error.__traceback__)[-1].line or "").startswith("raise ")
        is_deliberate = isinstance(error, NotImplementedError | ValueError) and is_raised_by_hand
        return is_deliberate or bool(_NOT_SUPPORTED.search(str(error)))

    @property
    def message(self) -> str:
        """The error, with each operator by its name where TVM prints its whole registration."""
        assert self.error is not None
        return _OPERATOR.sub(r"\1", describe(self.error))

    def calls(self) -> GraphCalls:
        if self._before_planning is None:
            raise Unsupported(f"the graph's calls are read before {_PLANNING}, which did not run")
        return GraphCalls(self._before_planning, self._sizes)

    def _keep(self, name: str, module: Node) -> None:
        if [each for each in self._recorder.running if each not in _PASS_LISTS] == [name]:
            self.raised_by = name
            self._on_pass(name)
            if name == _PLANNING:
                self._before_planning = module.clone()


def tir_functions(module: Node) -> Node:
    """Return the module without its Relax functions."""
    functions = {name: each for name, each in module.functions.items() if kind(each) == "PrimFunc"}
    return tvm.IRModule(functions, attrs=module.attrs)
