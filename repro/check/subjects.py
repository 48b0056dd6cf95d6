"""What there is to check in a script or a module: each function at each size, as the user chose."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from repro.model.case import Case
from repro.model.errors import InputError
from repro.model.kernel import Scalar, Values
from repro.model.messages.capture import Function
from repro.model.record import Record
from repro.model.workloads import SavedFunction, TVMScript

if TYPE_CHECKING:
    from repro.model.arrays import Array

Sizes = dict[str, int | float]


@dataclass(frozen=True)
class Subject:
    """One function at one size."""

    function: str
    record: Record
    is_guess: bool = False  # some of the sizes are ours, and the function need not allow them
    is_asked_for: bool = False  # some are the user's

    @property
    def sizes(self) -> Sizes:
        workload = self.record.case.workload
        return workload.sizes if isinstance(workload, TVMScript) else {}

    @property
    def name(self) -> str:
        sizes = ", ".join(f"{name}={value}" for name, value in self.sizes.items())
        return f"{self.function}[{sizes}]" if sizes else self.function

    def with_case(self, **changes: Any) -> "Subject":
        return dataclasses.replace(
            self, record=replace(self.record, case=replace(self.record.case, **changes))
        )


@dataclass(frozen=True)
class Choices:
    """Only these `functions`, if any are named; these `sizes` in place of ours; these `inputs`, by buffer.

    The variables' first sizes go together, then their second, and so on. A shorter list repeats its last.
    """

    functions: Sequence[str] = ()
    sizes: Mapping[str, Sequence[int | float]] = field(default_factory=dict)
    inputs: Mapping[str, "Values | Array"] = field(default_factory=dict)

    def applied_to(self, record: Record) -> Subject:
        """For a case file, which has one function at one size."""
        subject, workload = Subject("main", record), record.case.workload
        if not (self.functions or self.sizes or self.inputs):
            return subject
        if self.functions or not isinstance(workload, TVMScript):
            raise InputError(
                "only a script has functions to choose from, and only TVMScript takes sizes and inputs"
            )
        ranges = {name: values for name, values in self.inputs.items() if isinstance(values, Values)}
        if len(ranges) < len(self.inputs) or any(len(row) != 1 for row in self.sizes.values()):
            raise InputError("a case file takes one size for a variable, and a range for an input")
        _require_known("size", self.sizes, workload.sizes or self.sizes)
        sizes = workload.sizes | {name: row[0] for name, row in self.sizes.items()}
        return subject.with_case(workload=replace(workload, sizes=sizes, inputs=workload.inputs | ranges))


def subjects_of(functions: Sequence[Function], choices: Choices, provenance: dict[str, Any]) -> list[Subject]:
    """It raises InputError for a choice that concerns no function."""
    _require_known("function", choices.functions, [function.name for function in functions])
    chosen = [each for each in functions if not choices.functions or each.name in choices.functions]
    _require_known("size", choices.sizes, [name for each in chosen for name in each.variables])
    _require_known("input", choices.inputs, [name for each in chosen for name in each.buffers])
    subjects = []
    for function in chosen:
        case = _case(function)
        assert isinstance(case.workload, TVMScript)
        inputs = {
            name: _values(given, function.buffers[name], name)
            for name, given in choices.inputs.items()
            if name in function.buffers
        }
        told = provenance | ({"function": function.name} if len(functions) > 1 else {})
        is_asked_for = bool(choices.sizes.keys() & function.variables.keys())
        for sizes, is_guess in _trials(function, choices):
            workload = replace(case.workload, sizes=sizes, inputs=inputs)
            subjects.append(
                Subject(
                    function.name,
                    Record(replace(case, workload=workload), provenance=told),
                    is_guess,
                    is_asked_for,
                )
            )
    return subjects


def _case(function: Function) -> Case:
    def convert(fields: dict[str, Any]) -> Case:
        if fields["workload"]["operator"] != "saved":
            return msgspec.convert(fields, Case)
        parts: dict[str, Any] = {part.name: part.type for part in msgspec.structs.fields(Case)} | {
            "workload": SavedFunction
        }
        return Case(**{name: msgspec.convert(value, parts[name]) for name, value in fields.items()})

    try:
        return convert(function.case)
    except (msgspec.ValidationError, InputError) as error:
        if function.whole is None:
            raise InputError(f"{function.name}: {error}") from None
    return _case(Function(function.name, function.case | {"workload": function.whole, "steps": []}))


def _trials(function: Function, choices: Choices) -> Iterator[tuple[Sizes, bool]]:
    given = {name: row for name, row in choices.sizes.items() if name in function.variables}
    if not given:
        yield from zip(function.sizes or [{}], function.guessed or [False], strict=True)
        return
    others = function.sizes[min(1, len(function.sizes) - 1)]
    for number in range(max(map(len, given.values()))):
        sizes = {name: row[min(number, len(row) - 1)] for name, row in given.items()}
        for name, value in sizes.items():
            try:
                Scalar(function.variables[name], value)
            except InputError as error:
                raise InputError(f"the size {name}: {error}") from None
        yield (
            others | sizes,
            any("int" in dtype for name, dtype in function.variables.items() if name not in given),
        )


def _values(given: "Values | Array", dtype: str, name: str) -> Values:
    if isinstance(given, Values):
        return given
    import numpy as np  # it would slow every command's start

    from repro.model.arrays import pack

    array = np.asarray(given)
    is_numeric = array.dtype.kind in "biuf" or "float" in str(array.dtype)
    if not is_numeric or ("float" not in dtype and not np.array_equal(array.astype(dtype), array)):
        raise InputError(f"the input {name} holds values that its dtype, {dtype}, cannot")
    return Values(0, 0, data=pack(array.astype(dtype)))


def _require_known(what: str, asked: Iterable[str], known: Iterable[str]) -> None:
    names = list(dict.fromkeys(known))
    if unknown := [name for name in asked if name not in names]:
        raise InputError(
            f"there is no {what} {unknown[0]!r}; there is {', '.join(names[:40]) or 'none at all'}"
        )
