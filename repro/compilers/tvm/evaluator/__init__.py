"""An evaluator of TIR at any stage of compilation, with bounds, initialisation and barriers checked.

It shares nothing with TVM's compiler but the IR's nodes, so it can say after which step a program is wrong.
"""

import functools
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from repro.compilers.tvm.evaluator import arithmetic, fragments, threads
from repro.compilers.tvm.evaluator.footprint import Storage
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
from repro.compilers.tvm.evaluator.memory import CheckedMemory, CheckedSlicedMemory, Demand, SlicedMemory
from repro.compilers.tvm.evaluator.slicing import Plan, Slice
from repro.compilers.tvm.evaluator.statements import Translator
from repro.compilers.tvm.ir.nodes import Node
from repro.model.arrays import Array
from repro.model.cause import ViolationKind

Element = tuple[int, int]  # a parameter's position, and a flat index in it
_SLICE_STATEMENTS = 3 * MOST_STATEMENTS  # nothing cheaper is left to try
_EXACT = np.longdouble  # it holds NaN and every integer of 64 bits, which a double does not
_MOST_RUNS = 24  # of a slice. Each reaches one stage further back from the output
_GUARDED = 4  # loop extents may add up to this many times the budget, since guards may skip most of it


@dataclass(frozen=True)
class Evaluation:
    """The result of a run. `outputs` are floats by parameter position, with NaN for undefined values.

    Of a slice, the outputs hold only the elements that were asked for, and NaN elsewhere.
    """

    outputs: dict[int, Array]
    violations: dict[ViolationKind, Violation]
    statements: int


class TranslatedProgram:
    """A function and the kernels that it launches by name, translated to Python and ready to run.

    `undefined` names the variables and buffers that it uses out of their scope, and `calls` its intrinsics.
    `operand_pairs` has the operands of each operation that needs both to have one type. With
    `checks_alignment`, it has an asynchronous copy or a wmma call, which alone can be misaligned in TIR.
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
        self._translate = functools.partial(
            _translate, function, kernels or {}, model, asynchronous, sizes or {}, wraps
        )
        self._translated = self._translate()
        self._model, scope = model, self._translated.scope
        self.undefined, self.calls, self.operand_pairs = scope.undefined, scope.calls, scope.operand_pairs
        self.checks_alignment = scope.checks_alignment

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
        translated = self._translated
        if (
            max(_GUARDED * translated.least_statements, translated.most_statements)
            > _GUARDED * MOST_STATEMENTS
        ):
            raise TooLarge
        machine = Machine(self._model)
        memories = _execute(translated, machine, inputs, written)
        outputs = {}
        for position, (storage, shape) in enumerate(zip(translated.parameters, shapes, strict=True)):
            if position not in inputs or position in written:
                width = _width(storage)
                values = [memories[position].get(at * width, UNSET) for at in range(math.prod(shape))]
                outputs[position] = np.array(values, _EXACT).reshape(shape)
        return Evaluation(outputs, machine.final_violations(), machine.spent)

    def run_slice(
        self,
        inputs: Mapping[int, Array],
        shapes: Sequence[Sequence[int]],
        written: Sequence[int],
        elements: Sequence[Element],
    ) -> Evaluation:
        """Run only what bears on those elements of the outputs `written`, or raise Undecided.

        The elements get the values of a whole run. Overruns are sought in all of it, and other violations are
        seen only in what was run.
        """
        plan, translated = self._sliced
        part, places = Slice(plan), [(translated.parameters[at], index) for at, index in elements]
        for storage, index in places:
            if storage.name in part.demands:
                part.demands[storage.name].missed.add(index * _width(storage))
        part.grow()
        for _ in range(_MOST_RUNS):
            machine = Machine(self._model, _SLICE_STATEMENTS)
            memories = _execute(translated, machine, inputs, written, part)
            if not part.grow():
                outputs = {position: np.full(shapes[position], UNSET, _EXACT) for position in written}
                for (position, index), (storage, _) in zip(elements, places, strict=True):
                    outputs[position].flat[index] = memories[position].get(index * _width(storage), UNSET)
                return Evaluation(outputs, machine.final_violations(), machine.spent)
        raise TooLarge

    @functools.cached_property
    def _sliced(self) -> tuple[Plan, Translator]:
        footprint = self._translated.scope.footprint
        if footprint.has_unknown_effects:  # skipped, it would pass for a store that is missing
            raise TooLarge
        plan = Plan(footprint, self._model)
        return plan, self._translate(plan)


def _translate(*arguments: Any) -> Translator:
    try:
        return Translator(*arguments)
    except RecursionError:
        raise Undecided("the IR nests too deeply to evaluate") from None


def _width(storage: Storage) -> int:
    return min(storage.widths, default=1)


def _execute(
    translated: Translator,
    machine: Machine,
    inputs: Mapping[int, Array],
    written: Sequence[int],
    part: Slice | None = None,
) -> list[dict[int, Any]]:
    """Run the translation once, and return the memory of each parameter."""
    if translated.scope.indexed_by_element & translated.scope.indexed_by_fragment:
        raise Undecided("a fragment is also used as plain memory, and CUDA does not say how it is laid out")
    demands, memories = part.demands if part else {}, []
    for position, storage in enumerate(translated.parameters):
        given = inputs[position].ravel() if position in inputs else None
        is_input = given is not None and position not in written
        is_left = part is not None and storage.name not in demands  # it is never written, so needs no copy
        memories.append(_memory(machine, demands, storage, is_input, given if is_left else None))
        if given is not None and not is_left:
            machine.spend(given.size // 16)
            memories[-1].update(zip(range(0, given.nbytes, given.itemsize), given.tolist(), strict=True))
    namespace = _namespace(machine, part) | translated.scope.constants
    try:
        exec(translated.compiled, namespace)
        with np.errstate(all="ignore"):
            namespace["main"](*memories)
    except (SyntaxError, RecursionError, MemoryError):
        raise Undecided("the IR nests too deeply to evaluate") from None
    except (ArithmeticError, TypeError) as error:  # such as a loop whose extent was never written
        raise Undecided(f"its integer arithmetic is undefined ({error})") from None
    return memories


def _effect_of(constant: object) -> Hashable:
    """Return what a run can observe of an object that its code refers to."""
    if isinstance(constant, Storage):
        return constant.space, constant.is_watched, frozenset(constant.widths)
    if isinstance(constant, Site):
        return constant.writes
    return repr(constant) if isinstance(constant, float) else constant  # 0.0 equals -0.0


def _memory(
    machine: Machine,
    demands: Mapping[str, Demand],
    storage: Storage,
    is_input: bool = False,
    given: Array | None = None,
) -> dict[int, Any]:
    """Return new memory for the storage. In a slice it reports to its demand, or else reads `given`."""
    is_shared, demand = storage.space == "shared", demands.get(storage.name)
    finds_races = machine.threads is ThreadModel.BARRIERS if is_shared else not is_input
    checks = machine, is_shared, storage.widths, finds_races
    if demand is None and given is None:
        return CheckedMemory(*checks) if storage.is_watched else {}
    memory = CheckedSlicedMemory(*checks) if storage.is_watched else SlicedMemory()
    if demand is not None:
        memory.demand, demand.memory = demand, memory
    elif given is not None:
        memory.given = given
    return memory


def _namespace(machine: Machine, part: Slice | None) -> dict[str, Any]:
    """Return all the names that translated code may use."""

    def refuse(reason: Undecided) -> None:
        raise reason

    sliced: dict[str, Any] = {}
    if part:
        turns = functools.partial(part.turns, machine)
        sliced = {"turns": turns, "wanted_threads": part.threads, "is_filled": part.is_filled}
    return sliced | {
        **vars(arithmetic),
        **vars(threads),
        **{name: getattr(machine, name) for name in ("span", "spend", "outside", "may_copy")},
        "launch": functools.partial(threads.launch, machine),
        "launch_slice": functools.partial(threads.launch_slice, machine),
        "memory": functools.partial(_memory, machine, part.demands if part else {}),
        "refuse": refuse,
        "Tile": fragments.Tile,
        "tensor_core": fragments.TensorCore(machine),
    }
