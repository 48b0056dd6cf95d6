"""Passes that keep every step and simplify what it is given."""

import dataclasses
from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec.structs import asdict, replace

from repro.compilers.tvm.edits.candidate import Candidate, identity
from repro.compilers.tvm.edits.dropping import edited
from repro.model.case import Target
from repro.model.edit import Edit
from repro.model.primitives import PRIMITIVES, REQUIRED
from repro.model.step import Step

_PLAINER_NAMES = {
    "shared.dyn": "shared",
    "threadIdx.x": "blockIdx.x",
    "vthread": "vthread.x",
    **{f"{axis}.{letter}": f"{axis}.x" for axis in ("blockIdx", "threadIdx", "vthread") for letter in "yz"},
}
_AMOUNTS = ("factor", "offset", "ann_val")  # the other integers are indices, which have no simpler value


def smaller(number: int, least: int = 1) -> list[int]:
    """Smallest first. Powers of two and halves keep what divides; the last one finds a threshold."""
    near = number - 1 if number <= 8 else number * 3 // 4
    return sorted(n for n in {least, 1, 2, 4, number // 2, near} if least <= n < number)


def simplify_factors(candidate: Candidate) -> Iterator[Edit[Candidate]]:
    for index in reversed(candidate.indices("split", "loop_partition")):
        step = candidate.steps[index]
        factors = step.args["factors"]
        for position, factor in enumerate(factors):
            for value in smaller(factor or 0):
                fewer = [*factors[:position], value, *factors[position + 1 :]]
                if None not in fewer and step.op == "split":
                    fewer[-1 if position == 0 else 0] = None
                make = partial(_refactored, candidate, index, fewer)
                yield Edit((*identity(step), position, value), make)


def simplify_arguments(candidate: Candidate) -> Iterator[Edit[Candidate]]:
    for index in reversed(candidate.indices()):
        step = candidate.steps[index]
        for name, value in _simpler_arguments(step):
            simpler = Step(step.op, step.args | {name: value}, step.out)
            yield Edit((*identity(step), name, str(value)), partial(edited, candidate, {index: simpler}))


def simplify_target(candidate: Candidate) -> Iterator[Edit[Candidate]]:
    target = candidate.case.target
    simpler = [replace(target, **{name: plain}) for name, plain in asdict(Target(kind=target.kind)).items()]
    for option in target.pass_options:
        simpler.append(replace(target, pass_options=tuple(o for o in target.pass_options if o != option)))
    for each in dict.fromkeys([*simpler, Target(kind=target.kind)]):
        if each != target:
            yield Edit(
                each, partial(dataclasses.replace, candidate, case=replace(candidate.case, target=each))
            )


def _refactored(candidate: Candidate, index: int, factors: list[int | None]) -> Candidate:
    step = candidate.steps[index]
    result = edited(candidate, {index: Step(step.op, step.args | {"factors": factors}, step.out)})
    return dataclasses.replace(result, exact_splits=candidate.exact_splits.difference(step.defines))


def _simpler_arguments(step: Step) -> Iterator[tuple[str, Any]]:
    for name, kind, default in PRIMITIVES[step.op].parameters:
        if name not in step.args:
            continue
        value = step.args[name]
        if default is not REQUIRED:
            yield name, default
        elif kind == "name" and value in _PLAINER_NAMES:
            yield name, _PLAINER_NAMES[value]
        elif name in _AMOUNTS and type(value) is int:
            yield from ((name, number) for number in smaller(value))
        elif name == "padding":
            yield from ((name, [*value[:i], 1, *value[i + 1 :]]) for i, n in enumerate(value) if n > 1)
