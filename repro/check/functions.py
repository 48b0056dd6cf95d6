"""The functions of a script or a module that are to be checked, at the sizes and inputs that were chosen."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec.structs import replace

from repro.compilers.tvm.messages.capture import Captured, Function, Keeping, Trial, usual_among
from repro.model.case import Case
from repro.model.errors import InputError
from repro.model.kernel import Scalar, Values
from repro.model.record import Record
from repro.model.workloads import SavedFunction, TVMScript

if TYPE_CHECKING:
    from repro.model.arrays import Array

Sizes = dict[str, int | float]
Given = TypeVar("Given")


@dataclass(frozen=True)
class Subject:
    """One function at one size: the subject of one check."""

    function: str
    record: Record
    is_guess: bool = False  # some of the sizes are ours, and the function need not allow them
    is_asked_for: bool = False  # some are the user's
    # By buffer, as in float16[n, 64]. Only from a script.
    shapes: Mapping[str, str] = field(default_factory=dict)
    extents: int | None = None  # as in its Trial
    layers: tuple[str, ...] = ()

    @property
    def scheduled_by(self) -> str | None:
        """Who scheduled a script's function: `script`, or `dlight` or `TVM` where it left that to them."""
        case = self.record.case
        if not self.shapes:
            return None
        is_default = any(step.op == "apply_dlight" for step in case.steps)
        return "dlight" if is_default else "TVM" if case.scheduled_by_tvm else "script"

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
    """The user's choice of `functions` (all, if none is named), `sizes` and `inputs` by buffer.

    A name such as `softmax.x` concerns one function alone.
    The variables' first sizes go together, then their second, and so on. A shorter list repeats its last.
    """

    functions: Sequence[str] = ()
    sizes: Mapping[str, Sequence[int | float]] = field(default_factory=dict)
    inputs: Mapping[str, "Values | Array"] = field(default_factory=dict)

    def over(self, captured: Captured) -> "Choices":
        """Return these choices, filled in from the script's `repro_sizes` and `repro_inputs`."""
        asked = {name: _from_script(given) for name, given in captured.inputs.items()}
        sizes, inputs = captured.sizes | dict(self.sizes), asked | dict(self.inputs)
        if whole := captured.whole:  # a buffer may share the name of the model's input, and be something else
            unused = set(whole.sizes) - set(_names(captured.functions, lambda each: each.variables))
            sizes = {name: row for name, row in sizes.items() if name not in unused}
            inputs = {name: given for name, given in inputs.items() if name not in whole.inputs}
        return Choices(self.functions, sizes, inputs)

    def keeping(self, folder: Path, module: bool, is_fused: bool) -> Keeping:
        """Return these choices in the form that the capture of a whole model takes."""
        sizes = {name: list(row) for name, row in self.sizes.items()}
        return Keeping(
            str(folder),
            sizes,
            {name: _for_script(each) for name, each in self.inputs.items()},
            module,
            is_fused,
        )

    def applied_to(self, record: Record) -> Subject:
        """Apply these choices to a case file, which holds one function at one size."""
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
    """Return a Subject for each chosen function at each size. An unknown name raises InputError."""
    _require_known("function", choices.functions, [function.name for function in functions])
    chosen = [each for each in functions if not choices.functions or each.name in choices.functions]
    _require_known("size", choices.sizes, _names(functions, lambda each: each.variables))
    _require_known("input", choices.inputs, _names(functions, lambda each: each.buffers))
    subjects = []
    for function in chosen:
        case, given = case_of(function), _for(function, function.buffers, choices.inputs)
        assert isinstance(case.workload, TVMScript)
        inputs = {name: _values(each, function.buffers[name], name) for name, each in given.items()}
        asked = _sizes_of_arrays(function, given) | _for(function, function.variables, choices.sizes)
        told = provenance | ({"function": function.name} if len(functions) > 1 else {})
        shapes = {
            name: f"{function.buffers[name]}[{','.join(shape)}]" for name, shape in function.shapes.items()
        }
        for trial in _trials(function, asked):
            workload = replace(case.workload, sizes=trial.sizes, inputs=inputs)
            record = Record(replace(case, workload=workload), provenance=told)
            subjects.append(
                Subject(
                    function.name,
                    record,
                    trial.is_guess,
                    bool(asked),
                    shapes,
                    trial.extents,
                    tuple(function.layers),
                )
            )
    return subjects


def _names(functions: Sequence[Function], of: Callable[[Function], Iterable[str]]) -> list[str]:
    plain = [name for each in functions for name in of(each)]
    return plain + [f"{each.name}.{name}" for each in functions for name in of(each)]


def _for(function: Function, names: Iterable[str], given: Mapping[str, Given]) -> dict[str, Given]:
    return {name: given[key] for name in names for key in (name, f"{function.name}.{name}") if key in given}


def _sizes_of_arrays(
    function: Function, inputs: Mapping[str, "Values | Array"]
) -> dict[str, Sequence[int | float]]:
    """Infer the variables in a buffer's shape from the array that the user gave for it."""
    found: dict[str, Sequence[int | float]] = {}
    for name, array in inputs.items():
        if len(shape := getattr(array, "shape", ())) == len(function.shapes[name]):
            found |= {
                text: [n]
                for text, n in zip(function.shapes[name], shape, strict=True)
                if text in function.variables
            }
    return found


def _from_script(given: dict[str, Any]) -> "Values | Array":
    if "packed" not in given:
        return Values(**given)
    from repro.model.arrays import unpack  # NumPy would slow every command's start

    return unpack(given["packed"], given["shape"], given["dtype"])


def _for_script(given: "Values | Array") -> dict[str, Any]:
    if isinstance(given, Values):
        return msgspec.structs.asdict(given)
    from repro.model.arrays import pack

    return {"packed": pack(given), "shape": list(given.shape), "dtype": str(given.dtype)}


def case_of(function: Function) -> Case:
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
    return case_of(Function(function.name, function.case | {"workload": function.whole, "steps": []}))


def _trials(function: Function, given: Mapping[str, Sequence[int | float]]) -> Iterator[Trial]:
    trials = function.trials or [Trial({})]
    if not given:
        yield from trials
        return
    others = usual_among(trials).sizes
    for number in range(max(map(len, given.values()))):
        sizes = {name: row[min(number, len(row) - 1)] for name, row in given.items()}
        for name, value in sizes.items():
            try:
                Scalar(function.variables[name], value)
            except InputError as error:
                raise InputError(f"the size {name}: {error}") from None
        yield Trial(
            others | sizes, any("int" in function.variables[name] for name in others if name not in given)
        )


def _values(given: "Values | Array", dtype: str, name: str) -> Values:
    if isinstance(given, Values):
        if given.divisor > 1 and "float" not in dtype:
            raise InputError(f"the input {name} is given fractions, which its dtype, {dtype}, cannot hold")
        return given
    import numpy as np  # it would slow every command's start

    from repro.model.arrays import pack

    array = np.asarray(given)
    is_numeric = array.dtype.kind in "biuf" or "float" in str(array.dtype)
    if not is_numeric or ("float" not in dtype and not np.array_equal(array.astype(dtype), array)):
        raise InputError(f"the input {name} holds values that its dtype, {dtype}, cannot")
    return Values(0, 0, data=pack(array.astype(dtype)))


def _require_known(what: str, asked: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    names = [name for name in dict.fromkeys(known) if "." not in name]
    if unknown := [name for name in asked if name not in known]:
        raise InputError(
            f"there is no {what} {unknown[0]!r}; there is {', '.join(names[:40]) or 'none at all'}"
        )
