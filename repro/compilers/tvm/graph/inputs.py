"""Inputs for a whole model, and its framework's outputs on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from repro.compilers.tvm.capture.calls import bounds_of
from repro.compilers.tvm.graph.framework import Expected, Imported, is_float, nudged, share_for
from repro.compilers.tvm.graph.relax_functions import dtypes_in, type_of
from repro.compilers.tvm.ir.constants import value_at
from repro.compilers.tvm.ir.nodes import VARIABLES, Node, kind, variables_in
from repro.model.arrays import Array, unpack
from repro.model.errors import InputError

Plain = dict[str, Any]
_FIRST_AXIS, _OTHER_AXIS = 2, 32  # for a dynamic axis, where nothing gives its size


@dataclass(frozen=True)
class Sample:
    purpose: str
    inputs: list[Array]
    outputs: list[Expected]

    def difference_from(self, got: list[Array]) -> str | None:
        """Describe the first way in which `got` differs from the expected outputs, if any."""
        if len(got) != len(self.outputs):
            return f"it returns {len(got)} tensors, not {len(self.outputs)}"
        for number, (output, result) in enumerate(zip(self.outputs, got, strict=True)):
            if result.shape != output.value.shape:
                return f"output {number} has the shape {list(result.shape)}, not {list(output.value.shape)}"
            if count := int(output.wrong(result).sum()):
                off = f"by up to {output.distance(result):.3g}, on values up to {output.scale:.3g}"
                return f"{count:,} of {result.size:,} elements of output {number} differ, {off}"
        return None


def size_names(imported: Imported) -> list[str]:
    """Return the names of the model's dynamic axes."""
    extents = (extent for shape in _shapes(imported).values() for extent in shape)
    return list(dict.fromkeys(str(each.name) for extent in extents for each in variables_in(extent)))


def drawn(
    imported: Imported, sizes: Mapping[str, Sequence[int | float]], given: Mapping[str, Plain]
) -> list[tuple[str, list[Array]]]:
    """Return each set of inputs with its purpose: the saved examples, and two draws at each row of `sizes`.

    `given` has the user's values by name, as in `repro_inputs`. It raises InputError if one does not fit.
    """
    model, shapes = imported.model, _shapes(imported)
    examples = dict(zip(shapes, model.examples() or (), strict=False))
    arrays = {
        name: unpack(each["packed"], each["shape"], each["dtype"])
        for name, each in given.items()
        if name in shapes and "packed" in each
    }
    dtypes = [str(type_of(each).dtype) for each in imported.module["main"].params]
    random, sets = np.random.default_rng(0), []
    if examples and not given.keys() & shapes.keys():
        sets.append(("the model's example inputs", list(examples.values())))

    def draw(name: str, shape: list[int], dtype: str) -> Array:
        if name in arrays:
            if list(arrays[name].shape) != shape:
                raise InputError(f"the input {name} has the shape {shape}, not {list(arrays[name].shape)}")
            return arrays[name].astype(dtype)
        if name in given:
            whole = random.integers(given[name]["low"], given[name]["high"] + 1, shape)
            return np.asarray(whole / d if (d := given[name].get("divisor", 1)) > 1 else whole).astype(dtype)
        if "float" in dtype:
            return np.asarray(random.standard_normal(shape)).astype(dtype)
        if bound := model.index_bound(name):
            return np.asarray(random.integers(0, bound, shape)).astype(dtype)
        if name in examples:  # only the example says which whole numbers are valid
            return np.resize(examples[name], shape)
        flags = np.asarray(random.integers(0, 2, shape)).astype(dtype)
        flags[(..., 0) if shape else ()] = 1  # a row that is wholly masked has no defined reference
        return flags

    for row in _rows(imported, examples | arrays, sizes):
        at = "".join(f", {name}={value}" for name, value in row.items())
        for _ in range(2):
            extents = ([int(value_at(extent, row)) for extent in shape] for shape in shapes.values())
            inputs = [draw(*each) for each in zip(shapes, extents, dtypes, strict=False)]
            if not any(all(map(np.array_equal, inputs, earlier)) for _, earlier in sets):
                sets.append((f"{'your' if given.keys() & shapes.keys() else 'generated'} inputs{at}", inputs))
    return sets


def sample(imported: Imported, purpose: str, inputs: list[Array]) -> Sample:
    model, share = imported.model, share_for(dtypes_in(imported.module["main"]))
    # With no float to nudge, a second run still shows an operator that is random.
    others = [model.run(each) for each in (nudged(inputs) if any(map(is_float, inputs)) else [inputs])]
    outputs = zip(model.run(inputs), *others, strict=True)
    return Sample(purpose, inputs, [Expected.of(first, rest, share) for first, *rest in outputs])


def _shapes(imported: Imported) -> dict[str, list[Node]]:
    parameters = zip(imported.model.input_names(), imported.module["main"].params, strict=False)
    return {name: list(type_of(parameter).shape.values) for name, parameter in parameters}


def _rows(
    imported: Imported, arrays: Mapping[str, Array], sizes: Mapping[str, Sequence[int | float]]
) -> Iterator[dict[str, int]]:
    least, most = (bounds_of(imported.module["main"], side) for side in ("lower", "upper"))
    usual: dict[str, int] = {}
    for name, shape in _shapes(imported).items():
        for axis, extent in enumerate(shape):
            for each in (str(variable.name) for variable in variables_in(extent)):
                guess = _OTHER_AXIS if axis else _FIRST_AXIS
                usual.setdefault(each, max(least.get(each, 0), min(guess, most.get(each, guess))))
            if kind(extent) in VARIABLES and name in arrays and arrays[name].ndim == len(shape):
                usual[str(extent.name)] = arrays[name].shape[axis]
    asked = {name: row for name, row in sizes.items() if name in usual}
    for number in range(max(map(len, asked.values()), default=1)):
        yield usual | {name: int(row[min(number, len(row) - 1)]) for name, row in asked.items()}
