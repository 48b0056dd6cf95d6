"""The interface to a model's own framework, which is the reference, and the tolerance of its results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import ml_dtypes
import numpy as np

from repro.compilers.tvm.ir.nodes import Node
from repro.model.arrays import Array

# How far a result may be from the framework's, as a share of its tensor's largest element.
_SHARES = {"bfloat16": 2.0**-3, "float16": 2.0**-5, "float32": 1e-4, "float64": 1e-4}
_NUDGE = 4  # units in the last place
_NOISE_MARGIN = 32  # the tolerance, as a multiple of how far that nudge of the inputs moves the result
_MASKING = 1e9  # from here on a value is a mask's stand-in for infinity, and sets no scale


@dataclass(frozen=True)
class Operator:
    """One node of the framework's graph, with the variable that holds its result in the imported function."""

    key: str  # its result's name in the graph
    kind: str
    layer: str
    variable: Node

    def __str__(self) -> str:
        return f"{self.kind} in {self.layer}" if self.layer else f"{self.kind} ({self.key})"


class Framework(ABC):
    """One model in its framework. Methods run on the CPU, and change neither it nor their arguments."""

    title: ClassVar[str]
    importer: ClassVar[str]  # the function's name in TVM

    @classmethod
    @abstractmethod
    def load(cls, path: Path) -> Self: ...

    @classmethod
    @abstractmethod
    def watch(cls, note: "Callable[[Imported], None]") -> None:
        """From now on, have `note` called with each model that TVM's importer converts."""

    @abstractmethod
    def to_relax(self) -> Node:
        """Return what TVM's importer makes of it by default, with the weights as constants."""

    def why_invalid(self) -> str | None:
        """Return the framework's own validation error for the loaded model, if any."""
        return None

    @abstractmethod
    def input_names(self) -> list[str]: ...

    @abstractmethod
    def output_keys(self) -> list[str]:
        """Return the key of the operator that gives each output."""

    @abstractmethod
    def examples(self) -> list[Array] | None:
        """Return the example inputs that were saved with it, if any."""

    @abstractmethod
    def index_bound(self, name: str) -> int | None:
        """Return the length of the table that an integer input indexes, if that is known."""

    @abstractmethod
    def run(self, inputs: Sequence[Array]) -> list[Array]: ...

    @abstractmethod
    def run_each(self, inputs: Sequence[Array], given: Mapping[str, Array]) -> dict[str, Array]:
        """Return the result of each operator in `given`, while its consumers get the given value instead."""


@dataclass(frozen=True)
class Imported:
    model: Framework
    module: Node
    operators: list[Operator]  # in the order of the graph

    @property
    def weights(self) -> list[Array]:
        """The values of the parameters of `main` that follow the inputs."""
        return [each.numpy() for each in self.module["main"].attrs.get("params", ())]


@dataclass(frozen=True)
class Expected:
    """A tensor that the framework computed, with each element's absolute tolerance."""

    value: Array
    allowed: Array

    @classmethod
    def of(cls, value: Array, nudged_values: Sequence[Array], share: float) -> Self:
        """Derive the tolerance from `share_for`'s share, and from the values that `nudged` inputs gave."""
        exact = _real(value)
        with np.errstate(invalid="ignore", over="ignore"):
            moves = [np.abs(_real(each) - exact) for each in nudged_values if each.shape == value.shape]
            noise = np.max([np.zeros_like(exact), *moves], axis=0)
        if not is_float(value):
            return cls(value, np.where(noise > 0, np.inf, 0))
        ordinary = np.abs(exact) < min(_MASKING, float(limits_of(value).max) / 2)
        scale = np.abs(exact[ordinary]).max(initial=0)
        widest = noise[ordinary & np.isfinite(noise)].max(initial=0)
        return cls(value, share * np.fmax(np.abs(exact), scale) + _NOISE_MARGIN * widest)

    def widened(self, share: float) -> "Expected":
        """Return a copy whose tolerance is larger by that share of its scale."""
        return Expected(self.value, self.allowed + share * self.scale)

    def wrong(self, got: Array) -> Array:
        """Return a mask of the elements of `got` that are out of tolerance. An expected NaN admits all."""
        exact, got = _real(self.value), _real(got).reshape(self.value.shape)
        with np.errstate(invalid="ignore"):
            is_near = np.isfinite(exact) & (np.abs(got - exact) <= self.allowed)
        wrong: Array = ~(is_near | (got == exact) | np.isnan(exact))
        return wrong

    def admits(self, got: Array) -> bool:
        return got.size == self.value.size and not self.wrong(got).any()

    def distance(self, got: Array) -> float:
        """Return the largest difference from a finite element."""
        exact = _real(self.value)
        return float(np.abs(_real(got).reshape(exact.shape) - exact)[np.isfinite(exact)].max(initial=0))

    @property
    def scale(self) -> float:
        exact = _real(self.value)
        return float(np.abs(exact[np.isfinite(exact)]).max(initial=0))


def share_for(dtypes: set[str]) -> float:
    """Return the relative tolerance for a model that computes in these dtypes: that of the narrowest."""
    return max(_SHARES.get(dtype, 0) for dtype in {"float32", *dtypes})


def is_float(array: Array) -> bool:
    return "float" in str(array.dtype)


def nudged(arrays: Sequence[Array]) -> list[list[Array]]:
    """Return two copies in which each float has moved a few ulp, in opposite directions."""
    random, copies = np.random.default_rng(0), [list(arrays), list(arrays)]
    for at, array in enumerate(arrays):
        if is_float(array):
            step = random.choice([-_NUDGE, _NUDGE], array.shape) * float(limits_of(array).eps)
            for copy, sign in zip(copies, (1, -1), strict=True):
                with np.errstate(over="ignore"):
                    copy[at] = np.asarray(_real(array) * (1 + sign * step)).astype(array.dtype)
    return copies


def limits_of(array: Array) -> Any:
    return ml_dtypes.finfo(array.dtype)  # type: ignore[no-untyped-call]


def _real(array: Array) -> Array:
    return np.asarray(array).astype(np.float64)
