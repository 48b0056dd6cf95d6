"""The Relax half of `tvm.compile`: from a graph to the scheduled TIR functions and the calls of them."""

import re
import traceback
from collections.abc import Callable, Mapping, Sequence

import tvm
from tvm import relax
from tvm.relax.vm_build import _vmcodegen

from repro.compilers.tvm.graph_script import Plain
from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import Node, describe, kind
from repro.compilers.tvm.lowering import intrinsics
from repro.compilers.tvm.lowering.graph_calls import GraphCalls
from repro.compilers.tvm.lowering.graph_module import as_tensor, built_graph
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


class TypeChangedError(Exception):
    """TVM does not raise this: it goes on, and builds a model that returns another type than it declares."""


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
            inferred = _result_types(module, self._sizes)
            with pass_context(context, self._recorder), target, intrinsics.on_demand():
                module = relax.get_default_pipeline(target)(module)
            if self._before_planning and _differ(inferred, _result_types(self._before_planning, self._sizes)):
                self._blame_a_changed_type(graph, target)
            if self.error is None:
                self.raised_by = _VM_CODEGEN
                self.functions = tir_functions(_vmcodegen(relax.ExecBuilder(), module))
        except Unsupported:
            raise
        except Exception as error:
            self.error = error
            if self.raised_by != _TYPE_INFERENCE:  # a later operator may only trip over its operand's type
                self._blame_a_changed_type(graph, target)

    @property
    def is_refused(self) -> bool:
        """Whether the error is TVM's deliberate answer that it does not take such an operation."""
        error = self.error
        if self.raised_by == _TYPE_INFERENCE:
            return True
        if error is None or self.raised_by not in (*LEGALISING, _VM_CODEGEN):
            return False
        if isinstance(error, TypeChangedError):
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

    def _blame_a_changed_type(self, graph: Plain, target: Node) -> None:
        """Make it the error if legalisation gives an operation's value another type than Relax inferred."""
        for count, operation in enumerate(graph["operations"], 1):
            module = built_graph({**graph, "operations": graph["operations"][:count]})[0]
            inferred = _result_types(module, self._sizes)[-1:]
            try:
                with target:
                    legalised = _result_types(relax.transform.LegalizeOps()(module), self._sizes)[-1:]
            except Exception:
                return
            if _differ(inferred, legalised):
                change = f"{operation['op']} is inferred to give {inferred[0]}, and gives {legalised[0]}"
                self.error = TypeChangedError(f"legalisation changes the type of a result\n{change}")
                self.raised_by = LEGALISING[-1]
                return

    def _keep(self, name: str, module: Node) -> None:
        if [each for each in self._recorder.running if each not in _PASS_LISTS] == [name]:
            self.raised_by = name
            self._on_pass(name)
            if name == _PLANNING:
                self._before_planning = module.clone()


def _result_types(module: Node, sizes: Mapping[str, int]) -> list[str | None]:
    """Return the type of each result of `main` at these sizes, or None where it is not known."""
    returned = module["main"].body.body
    results = (
        as_tensor(each, sizes) for each in (returned.fields if kind(returned) == "Tuple" else [returned])
    )
    return [f"{it['dtype']}{[sizes.get(e, e) for e in it['shape']]}" if it else None for it in results]


def _differ(one: list[str | None], other: list[str | None]) -> bool:
    return any(a and b and a != b for a, b in zip(one, other, strict=False))


def tir_functions(module: Node) -> Node:
    """Return the module without its Relax functions."""
    functions = {name: each for name, each in module.functions.items() if kind(each) == "PrimFunc"}
    return tvm.IRModule(functions, attrs=module.attrs)
