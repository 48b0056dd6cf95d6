"""An evaluator of TIR at any stage of compilation, with bounds, initialisation and barriers checked.

It shares nothing with TVM's compiler but the IR's nodes, so it can say after which step a program is wrong.
"""

import functools
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from repro.compilers.tvm.evaluator import arithmetic, fragments, threads
from repro.compilers.tvm.evaluator.machine import (
    MOST_STATEMENTS,
    UNSET,
    Machine,
    Site,
    ThreadModel,
    TooLarge,
    Undecided,
    Violation,
)
from repro.compilers.tvm.evaluator.memory import CheckedMemory
from repro.compilers.tvm.evaluator.scope import Storage
from repro.compilers.tvm.evaluator.statements import Translator
from repro.compilers.tvm.ir.nodes import Node
from repro.model.arrays import Array
from repro.model.cause import ViolationKind

_GUARDED = 4  # loop extents may add up to this many times the budget, since guards may skip most of it


@dataclass(frozen=True)
class Evaluation:
    """The result of a run. `outputs` are doubles by parameter position, with NaN for undefined values."""

    outputs: dict[int, Array]
    violations: dict[ViolationKind, Violation]


class TranslatedProgram:
    """A function and the kernels that it launches by name, translated to Python and ready to run.

    `undefined` names the variables and buffers that it uses out of their scope, and `calls` its intrinsics.
    `operand_pairs` has the operands of each operation that needs both to have one type.
    """

    def __init__(
        self,
        function: Node,
        kernels: Mapping[str, Node] | None = None,
        model: ThreadModel = ThreadModel.SERIAL,
        asynchronous: bool = False,
        sizes: Mapping[str, int | float] | None = None,
        wraps: bool = False,
    ) -> None:
        try:
            self._translated = Translator(function, kernels or {}, model, asynchronous, sizes or {}, wraps)
        except RecursionError:
            raise Undecided("the IR nests too deeply to evaluate") from None
        self._model, scope = model, self._translated.scope
        self.undefined, self.calls, self.operand_pairs = scope.undefined, scope.calls, scope.operand_pairs

    def behaviour(self) -> Hashable:
        """Return a key that two programs share only if they run alike, up to the nodes in violations."""
        translated, scope = self._translated, self._translated.scope
        return (
            translated.source,
            self._model,
            translated.least_statements,
            translated.most_statements,
            bool(scope.indexed_by_element & scope.indexed_by_fragment),
            *map(_effect_of, translated.parameters),
            *((name, _effect_of(constant)) for name, constant in scope.constants.items()),
        )

    def run(
        self, inputs: Mapping[int, Array], shapes: Sequence[Sequence[int]], written: Sequence[int] = ()
    ) -> Evaluation:
        """Run it, or raise Undecided. Outputs are the parameters that `inputs` lacks or `written` lists."""
        machine, translated = Machine(self._model), self._translated
        if (
            max(_GUARDED * translated.least_statements, translated.most_statements)
            > _GUARDED * MOST_STATEMENTS
        ):
            raise TooLarge
        if translated.scope.indexed_by_element & translated.scope.indexed_by_fragment:
            why = "a fragment is also used as plain memory, and CUDA does not say how it is laid out"
            raise Undecided(why)
        memories = []
        for position, storage in enumerate(translated.parameters):
            is_input = position in inputs and position not in written
            memories.append(_memory(machine, storage, is_input))
            if position in inputs:
                width, values = inputs[position].itemsize, inputs[position].ravel().tolist()
                machine.spend(len(values) // 16)
                memories[-1].update(zip(range(0, width * len(values), width), values, strict=True))
        namespace = _namespace(machine) | translated.scope.constants
        try:
            exec(translated.source, namespace)
            with np.errstate(all="ignore"):
                namespace["main"](*memories)  # type: ignore[operator]
        except (SyntaxError, RecursionError, MemoryError):
            raise Undecided("the IR nests too deeply to evaluate") from None
        except (ArithmeticError, TypeError) as error:  # such as a loop whose extent was never written
            raise Undecided(f"its integer arithmetic is undefined ({error})") from None
        outputs = {}
        for position, (storage, shape) in enumerate(zip(translated.parameters, shapes, strict=True)):
            if position not in inputs or position in written:
                width = min(storage.widths, default=1)
                values = [memories[position].get(at * width, UNSET) for at in range(math.prod(shape))]
                outputs[position] = np.array(values, np.float64).reshape(shape)
        return Evaluation(outputs, machine.final_violations())


def _effect_of(constant: object) -> Hashable:
    """Return what a run can observe of an object that its code refers to."""
    if isinstance(constant, Storage):
        return constant.space, constant.is_watched, frozenset(constant.widths)
    if isinstance(constant, Site):
        return constant.writes
    return repr(constant) if isinstance(constant, float) else constant  # 0.0 equals -0.0


def _memory(machine: Machine, storage: Storage, is_input: bool = False) -> dict[int, object]:
    if not storage.is_watched:
        return {}
    is_shared = storage.space == "shared"
    finds_races = machine.threads is ThreadModel.BARRIERS if is_shared else not is_input
    return CheckedMemory(machine, is_shared, storage.widths, finds_races)


def _namespace(machine: Machine) -> dict[str, object]:
    """Return all the names that translated code may use."""

    def refuse(reason: Undecided) -> None:
        raise reason

    return {
        **vars(arithmetic),
        **vars(threads),
        **{name: getattr(machine, name) for name in ("span", "outside", "may_copy")},
        "launch": functools.partial(threads.launch, machine),
        "watched": functools.partial(_memory, machine),
        "refuse": refuse,
        "Tile": fragments.Tile,
        "tensor_core": fragments.TensorCore(machine),
    }
