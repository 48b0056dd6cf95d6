"""What a model's own framework must be able to do, and how far rounding may move its results."""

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
_NOISE_MARGIN = 32  # times what that nudge of the inputs does to the result
_MASKING = 1e9  # and above: a stand-in for infinity, which says nothing of its tensor's scale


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
    """One model. Its methods run on the CPU, and change neither the model nor their arguments."""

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
        """What TVM's importer makes of it by default: the weights are constants."""

    def why_invalid(self) -> str | None:
        """The framework's own objection to a model that it could load."""
        return None

    @abstractmethod
    def input_names(self) -> list[str]: ...

    @abstractmethod
    def output_keys(self) -> list[str]:
        """For each output, the key of the operator that gives it."""

    @abstractmethod
    def examples(self) -> list[Array] | None:
        """The inputs that were saved with it."""

    @abstractmethod
    def index_bound(self, name: str) -> int | None:
        """The length of the table that an integer input indexes, where that is known."""

    @abstractmethod
    def run(self, inputs: Sequence[Array]) -> list[Array]: ...

    @abstractmethod
    def run_each(self, inputs: Sequence[Array], given: Mapping[str, Array]) -> dict[str, Array]:
        """The result of each operator that is a key of `given`. Its consumers get the given value instead."""


@dataclass(frozen=True)
class Imported:
    model: Framework
    module: Node
    operators: list[Operator]  # in the order of the graph

    @property
    def weights(self) -> list[Array]:
        """Those that follow the inputs among the parameters of `main`."""
        return [each.numpy() for each in self.module["main"].attrs.get("params", ())]


@dataclass(frozen=True)
class Expected:
    """A tensor of the framework's, and how far from it each element may be."""

    value: Array
    allowed: Array

    @classmethod
    def of(cls, value: Array, nudged_values: Sequence[Array], share: float) -> Self:
        """`nudged_values` are what it became on `nudged` inputs, and `share` is from `share_for`."""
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
        """With that share of its scale allowed in addition."""
        return Expected(self.value, self.allowed + share * self.scale)

    def wrong(self, got: Array) -> Array:
        """Which elements of a tensor of the same size are too far. Where NaN is expected, none is."""
        exact, got = _real(self.value), _real(got).reshape(self.value.shape)
        with np.errstate(invalid="ignore"):
            is_near = np.isfinite(exact) & (np.abs(got - exact) <= self.allowed)
        wrong: Array = ~(is_near | (got == exact) | np.isnan(exact))
        return wrong

    def admits(self, got: Array) -> bool:
        return got.size == self.value.size and not self.wrong(got).any()

    def distance(self, got: Array) -> float:
        """The largest difference from a finite element."""
        exact = _real(self.value)
        return float(np.abs(_real(got).reshape(exact.shape) - exact)[np.isfinite(exact)].max(initial=0))

    @property
    def scale(self) -> float:
        exact = _real(self.value)
        return float(np.abs(exact[np.isfinite(exact)]).max(initial=0))


def share_for(dtypes: set[str]) -> float:
    """The tolerance for a model that computes in these types: that of the narrowest."""
    return max(_SHARES.get(dtype, 0) for dtype in {"float32", *dtypes})


def is_float(array: Array) -> bool:
    return "float" in str(array.dtype)


def nudged(arrays: Sequence[Array]) -> list[list[Array]]:
    """Two copies, in which each float has moved by a few units in the last place, once to each side."""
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
