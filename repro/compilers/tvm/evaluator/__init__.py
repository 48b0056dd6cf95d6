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
    Threads,
    TooLarge,
    Undecided,
    Violation,
)
from repro.compilers.tvm.evaluator.memory import Watched
from repro.compilers.tvm.evaluator.scope import Storage
from repro.compilers.tvm.evaluator.statements import Translator
from repro.compilers.tvm.ir.nodes import Node, dtype_of
from repro.model.arrays import Array
from repro.model.cause import ViolationKind

_GUARDED = 4  # the loops may promise this many times the work that their guards let through


@dataclass(frozen=True)
class Evaluation:
    """`outputs` are doubles by parameter position, with NaN for what is unwritten or comes from such."""

    outputs: dict[int, Array]
    damage: dict[ViolationKind, Violation]


class Program:
    """A function, with the kernels that it launches by name, ready to run.

    `undefined` names the variables and buffers that it uses out of their scope, and `calls` its intrinsics.
    """

    def __init__(
        self,
        function: Node,
        kernels: Mapping[str, Node] | None = None,
        rules: Threads = Threads.SERIAL,
        asynchronous: bool = False,
        sizes: Mapping[str, int | float] | None = None,
        wraps: bool = False,
    ) -> None:
        try:
            self._translated = Translator(function, kernels or {}, rules, asynchronous, sizes or {}, wraps)
        except RecursionError:
            raise Undecided("the IR nests too deeply to evaluate") from None
        self._rules = rules
        self.undefined, self.calls = self._translated.scope.undefined, self._translated.scope.calls

    def mixed_operands(self) -> tuple[Node, Node] | None:
        """The first two operands that differ in type, where their operation wants one."""
        pairs = self._translated.scope.operand_pairs
        return next(((a, b) for a, b in pairs if dtype_of(a) != dtype_of(b)), None)

    def behaviour(self) -> Hashable:
        """Equal for two programs only if their runs are alike, apart from the IR nodes that damage names."""
        translated, scope = self._translated, self._translated.scope
        return (
            translated.source,
            self._rules,
            translated.least_statements,
            translated.most_statements,
            bool(scope.indexed_by_element & scope.indexed_by_fragment),
            *map(_effect_of, translated.parameters),
            *((name, _effect_of(constant)) for name, constant in scope.constants.items()),
        )

    def run(
        self, inputs: Mapping[int, Array], shapes: Sequence[Sequence[int]], written: Sequence[int] = ()
    ) -> Evaluation:
        """Outputs are what `inputs` lacks, and what is `written`. It raises Undecided rather than guess."""
        machine, translated = Machine(self._rules), self._translated
        if (
            translated.least_statements > MOST_STATEMENTS
            or translated.most_statements > _GUARDED * MOST_STATEMENTS
        ):
            raise TooLarge
        if translated.scope.indexed_by_element & translated.scope.indexed_by_fragment:
            raise Undecided(
                "a fragment is also used as plain memory, and CUDA does not say how it is laid out"
            )
        memories = []
        for position, storage in enumerate(translated.parameters):
            memories.append(
                _memory(machine, storage, is_input=position in inputs and position not in written)
            )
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
        return Evaluation(outputs, machine.findings())


def _effect_of(constant: object) -> Hashable:
    """What a run can observe of an object that its code refers to."""
    if isinstance(constant, Storage):
        return constant.space, constant.is_watched, frozenset(constant.widths)
    if isinstance(constant, Site):
        return constant.writes
    return repr(constant) if isinstance(constant, float) else constant  # 0.0 equals -0.0


def _memory(machine: Machine, storage: Storage, is_input: bool = False) -> dict[int, object]:
    if not storage.is_watched:
        return {}
    is_shared = storage.space == "shared"
    finds_races = machine.threads is Threads.BARRIERS if is_shared else not is_input
    return Watched(machine, is_shared, storage.widths, finds_races)


def _namespace(machine: Machine) -> dict[str, object]:
    """All that translated code may call."""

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
