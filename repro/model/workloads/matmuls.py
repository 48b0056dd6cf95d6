"""Matrix products."""

from repro.model.workloads.base import Accumulator, Dtype, Shape, SumOfProducts


class Dense(SumOfProducts, frozen=True, tag="dense"):
    """(batch, in_features) data times transposed (out_features, in_features) weights; a bias; a ReLU."""

    batch: int
    in_features: int
    out_features: int
    dtype: Dtype = "float32"
    bias: bool = False
    relu: bool = False
    accumulator: Accumulator = None
    dynamic_batch: bool = False

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        bias = [(self.out_features,)] * self.bias
        return (self.batch, self.in_features), (self.out_features, self.in_features), *bias

    @property
    def output_shape(self) -> Shape:
        return self.batch, self.out_features

    @property
    def terms(self) -> int:
        return self.in_features


class BatchMatmul(SumOfProducts, frozen=True, tag="batch_matmul"):
    """(batch, rows, depth) times (batch, depth, columns). Either operand may be stored transposed."""

    batch: int
    rows: int
    columns: int
    depth: int
    dtype: Dtype = "float32"
    transpose_a: bool = False
    transpose_b: bool = True  # as in TOPI
    accumulator: Accumulator = None
    dynamic_batch: bool = False

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        first = (self.depth, self.rows) if self.transpose_a else (self.rows, self.depth)
        second = (self.columns, self.depth) if self.transpose_b else (self.depth, self.columns)
        return (self.batch, *first), (self.batch, *second)

    @property
    def output_shape(self) -> Shape:
        return self.batch, self.rows, self.columns

    @property
    def terms(self) -> int:
        return self.depth


Matmul = Dense | BatchMatmul
