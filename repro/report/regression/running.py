"""The checks that run the function: for its bounds, for its result, or only to see that it does not trap."""

import math
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

from repro.compilers.tvm.graph_script import parameters_of
from repro.model.case import Case
from repro.model.kernel import Buffer, Kernel
from repro.model.workloads import Graph, Named, Shipped
from repro.report.regression import arrays
from repro.report.regression.layout import Code
from repro.report.regression.subjects import in_context

CPU, OUT_OF_BOUNDS, UNWRITTEN = '"llvm"', "out of bounds", "a row is never written"
_ROUNDING = {"float64": 1e-12, "float32": 1e-5, "float16": 1e-2, "bfloat16": 1e-2}  # the least tolerance
_RNG = "rng = np.random.default_rng(0)"
_DRAWS = 16  # of the inputs of an output with one or two elements, which one draw may leave right by chance
# By a sign in the function's text, the edit that it needs to be built for a CPU.
_FOR_A_CPU = {
    "thread_binding": "(tirx.For, lambda s: tirx.For(s.loop_var, s.min, s.extent, 0, s.body))",
    "launch_thread": "(tirx.AttrStmt, lambda s: tirx.For(s.node.var, 0, s.value, 0, s.body) "
    'if "thread" in s.attr_key else s)',
    "T.tvm_": "(tirx.Evaluate, lambda s: tirx.Evaluate(0))",
}
_CHECKED = '''\
def with_bounds_checked(func):
    """Return the function, made serial, with a check around each {verb}."""
    fail = tirx.call_packed("testing.test_raise_error", "AssertionError", "{verb} {message}")

    def checked(access):{exempt}
        pairs = zip(access.indices, access.{buffer}.shape)
        inside = tirx.all(*(tirx.all(i >= 0, i < n) for i, n in pairs))
        return {guarded}

    edits = [{edits}]
    return func.with_body(tvm_ffi.structural_map(func.body, edits))'''
_READS = {
    "verb": "read",
    "node": "tvm.ir.TensorLoad",
    "buffer": "source",
    "guarded": "tirx.if_then_else(inside, access, fail.astype(access.ty))",
}
_WRITES = {
    "verb": "write",
    "node": "tirx.BufferStore",
    "buffer": "buffer",
    "guarded": "tirx.IfThenElse(inside, access, tirx.Evaluate(fail))",
}


@dataclass(frozen=True)
class Runs:
    """Writes the checks of one case. A `target` is given as code."""

    case: Case
    kernel: Kernel
    scalars: Mapping[int, float]  # its other arguments, by position

    def stays_in_bounds(self, function: str, writes: bool, script: str | None) -> Code:
        """Run the function on the CPU with a check around each write, or else each read.

        `script` is its text, or None if it may hold anything. Threads become loops, and barriers and
        reductions across threads are dropped: that changes values, but no index.
        """
        words = _WRITES if writes else _READS
        needed = (edit for sign, edit in _FOR_A_CPU.items() if script is None or sign in script)
        edits = ", ".join([f"({words['node']}, checked)", *needed])
        call = f"tvm.compile(with_bounds_checked({function}), {CPU})({self._arguments('args')})"
        # Checks on all of a shipped kernel's tiles would take LLVM many seconds.
        is_large = isinstance(self.case.workload, Shipped)
        exempt = (
            f'\n        if access.{words["buffer"]}.scope() != "global":\n            return access'
            * is_large
        )
        helper = _CHECKED.format(**words, exempt=exempt, message=OUT_OF_BOUNDS, edits=edits)
        return Code("\n".join([_RNG, self._drawn(), _tensors("args", CPU), call]), helper)

    def launches(self, target: str) -> Code:
        """Run the schedule or the model on a GPU, and wait for it."""
        build, run = self._built(target)
        return Code("\n".join([build, _RNG, self._drawn(), run, "tvm.cuda().sync()"]))

    def agrees_with_the_cpu(self, target: str) -> Code:
        """Compare the schedule or the model, built for the target, with the unscheduled one on LLVM."""
        (build, run), (plain, expect) = self._built(target), self._built(CPU, is_reference=True)
        wanted = [f"want{place}.numpy()" for place in self._places()]
        trial = "\n".join([self._drawn(), run, expect, *self._comparisons(wanted)])
        if sum(math.prod(each.shape) for each in self.kernel.outputs) <= 2:
            trial = f"for _ in range({_DRAWS}):\n{textwrap.indent(trial, '    ')}"
        return Code("\n".join([build, plain, _RNG, trial]))

    def gives_the_reference(self, target: str) -> Code | None:
        """Compare with the expected output, written out. None if that or the inputs would be too long."""
        if (written := arrays.written_out(self.kernel, self._parameters())) is None:
            return None
        build, run = self._built(target)
        return Code("\n".join([build, written[0], run, *self._comparisons(written[1])]))

    def writes_its_output(self, target: str) -> Code | None:
        """See that no row of the first output keeps its values. None for a model, or for integers."""
        first, place = self.kernel.outputs[0], self._places()[0]
        if isinstance(self.case.workload, Graph) or "float" not in first.dtype:
            return None
        build, run = self._built(target)
        before = f"arrays{place}" if first.in_place else "np.inf"
        fill = [f"arrays{place}[...] = {before}"] * (not first.in_place)
        kept = f"(got{place}.numpy() == {before}).all(axis=-1).any()"
        return Code("\n".join([build, _RNG, self._drawn(), *fill, run, f'assert not {kept}, "{UNWRITTEN}"']))

    def _built(self, target: str, is_reference: bool = False) -> tuple[str, str]:
        """Return code that builds for the target, and code that runs that on `arrays`."""
        lib, results = ("reference", "want") if is_reference else ("lib", "got")
        if isinstance(self.case.workload, Graph):
            device = "tvm.cpu()" if target == CPU else "tvm.cuda()"
            built = f"tvm.compile(Module, tvm.target.Target({target}))"
            build = f'{lib} = relax.VirtualMachine({built}, {device})["main"]'
            run = f"{_tensors('args', target)}\n{results} = {lib}(*args)"
        else:
            build = f"{lib} = tvm.compile({'func' if is_reference else 'sch.mod'}, {target})"
            run = f"{_tensors(results, target)}\n{lib}({self._arguments(results)})"
        return build if is_reference else in_context(self.case, build), run

    def _places(self) -> list[str]:
        """Return the subscript of each output among a run's results."""
        count = len(self.kernel.outputs)
        if isinstance(self.case.workload, Graph):
            return [f"[{at}]" * (count > 1) for at in range(count)]
        return [f"[{at}]" for at, each in enumerate(self._parameters()) if each.role == "output"]

    def _comparisons(self, wanted: list[str]) -> list[str]:
        floats = (each.dtype for each in self.kernel.buffers if "float" in each.dtype)
        least = max((_ROUNDING.get(dtype, 1e-3) for dtype in floats), default=0)
        relative, absolute = self.kernel.tolerance.relative, self.kernel.tolerance.absolute
        near_zero = least if least > _ROUNDING["float64"] else 0  # doubles may rightly be tiny
        tolerance = f"rtol={max(relative, least):.2g}, atol={max(absolute, near_zero):.2g}"
        pairs = zip(self._places(), wanted, strict=True)
        return [f"tvm.testing.assert_allclose(got{at}.numpy(), {want}, {tolerance})" for at, want in pairs]

    def _drawn(self) -> str:
        return arrays.drawn(self.kernel, self._parameters(), isinstance(self.case.workload, Named))

    def _parameters(self) -> list[Buffer]:
        if isinstance(
            graph := self.case.workload, Graph
        ):  # its constants come last, and it makes its outputs
            inputs = [each for each in self.kernel.buffers if each.role == "input"]
            return inputs[: len(parameters_of(graph.plain()))]
        return [each for each in self.kernel.buffers if each.role != "workspace"]

    def _arguments(self, tensors: str) -> str:
        """Return the arguments of a call, with the scalars among the list `tensors`."""
        count, taken, arguments = len(self._parameters()), 0, []
        for earlier, (position, value) in enumerate(self.scalars.items()):
            arguments += [f"*{tensors}[{taken}:{position - earlier}]"] * (position - earlier > taken)
            arguments.append(repr(value))
            taken = position - earlier
        return ", ".join(arguments + [f"*{tensors}{f'[{taken}:]' * bool(taken)}"] * (taken < count))


def _tensors(name: str, target: str) -> str:
    return f"{name} = [tvm.runtime.tensor(array{', tvm.cuda()' * (target != CPU)}) for array in arrays]"
