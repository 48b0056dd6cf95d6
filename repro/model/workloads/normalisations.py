"""Operators that scale each line of a (batch, rows, columns) tensor by what they reduce it to."""

from typing import Literal

from repro.model import limits
from repro.model.workloads.base import Float, Shape, Shaped

EPSILON = 1e-5  # TOPI's default, which both norms add under their square root
_EXACT_COUNT = {"float32": 1 << 24, "float16": 1 << 11, "bfloat16": 1 << 8}


class _Normalisation(Shaped, frozen=True):
    batch: int
    rows: int
    columns: int
    dtype: Float = "float32"
    axis: Literal[1, 2] = 2  # the one that is reduced
    dynamic_batch: bool = False

    @property
    def output_shape(self) -> Shape:
        return self.batch, self.rows, self.columns

    @property
    def terms(self) -> int:
        return self.output_shape[self.axis]

    @property
    def work(self) -> int:
        return self.batch * self.rows * self.columns


class Softmax(_Normalisation, frozen=True, tag="softmax"):
    def _check(self) -> None:
        # TOPI sums in the dtype, where adding one to a larger count changes nothing.
        limits.require_at_most(f"the length of a {self.dtype} softmax", self.terms, _EXACT_COUNT[self.dtype])

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return (self.output_shape,)


class LayerNorm(_Normalisation, frozen=True, tag="layer_norm"):
    """(x - mean) / sqrt(variance + EPSILON) * weight + bias."""

    dtype: Literal["float32", "float16"] = "float32"  # TOPI refuses any other

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return self.output_shape, (self.terms,), (self.terms,)


class RMSNorm(_Normalisation, frozen=True, tag="rms_norm"):
    """x / sqrt(mean of x² + EPSILON) * weight."""

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return self.output_shape, (self.terms,)


Normalisation = Softmax | LayerNorm | RMSNorm
