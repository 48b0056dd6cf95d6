"""Convolutions and poolings from TOPI, with the stages and names that Relay gives them."""

from __future__ import annotations

import itertools
from typing import Any, Callable, Iterator, NamedTuple, Sequence

from tvm import te, topi


class Window(NamedTuple):
    size: tuple[int, ...]
    stride: tuple[int, ...] = (1, 1)
    padding: tuple[int, ...] = (0, 0, 0, 0)  # top, left, bottom, right
    dilation: int = 1

    def output_for(self, image: Sequence[int]) -> list[int]:
        return [
            (image[at] + self.padding[at] + self.padding[at + 2] - self._reach(at) - 1) // self.stride[at] + 1
            for at in (0, 1)
        ]

    def padded_to_same(self) -> Window:
        """As TOPI reads "SAME"."""
        height, width = self._reach(0), self._reach(1)
        return self._replace(padding=((height + 1) // 2, (width + 1) // 2, height // 2, width // 2))

    def _reach(self, axis: int) -> int:
        return (self.size[axis] - 1) * self.dilation


def windows_between(
    image: Sequence[int], size: tuple[int, ...], output: list[int], dilations: Sequence[int] = (1, 2, 4)
) -> Iterator[Window]:
    """Those that make this output of this image; even padding first, since a hash does not show padding."""
    for stride, dilation in itertools.product((1, 2, 3, 4, 8, 16, 32), dilations):
        bare = Window(size, (stride, stride), dilation=dilation)
        same = bare.padded_to_same().padding
        even = [(each,) * 4 for each in range(max(same) + 1)]
        for padding in dict.fromkeys([even[0], same, *even, (*same[2:], *same[:2]), (0, 0, 1, 1)]):
            if bare._replace(padding=padding).output_for(image) == output:
                yield bare._replace(padding=padding)


class Layer(NamedTuple):
    """A convolution or a pooling, with what is fused behind it."""

    kind: str  # conv2d, depthwise or Winograd; max or avg, perhaps after "adaptive"
    layout: str
    data: list[int]
    window: Window
    weight: list[int] | None = None
    extras: tuple[tuple[str, list[int]], ...] = ()  # TOPI's operator and the shape, for each further input
    activation: str = ""
    dtype: str = "float32"
    counts_padding: bool = False

    def __str__(self) -> str:
        window = self.window
        after = [*(join for join, _ in self.extras), *filter(None, [self.activation])]
        return (
            f"{self.dtype} {self.layout} {self.kind}{'' if self.weight else ' pooling'} of {_by(self.data)} "
            f"with window {_by(window.size)}, stride {_by(window.stride)}, padding {list(window.padding)}"
            + f", dilation {window.dilation}" * (window.dilation > 1)
            + "".join(f", then {each}" for each in after)
        )

    def tensors(self, names: str, extent: Callable[[int], Any]) -> list[Any]:
        """The inputs, then the output. `names` is formatted with each input's number."""
        shapes = [self.data, *filter(None, [self.weight]), *(shape for _, shape in self.extras)]
        inputs = [
            te.placeholder(list(map(extent, shape)), self.dtype, names.format(number))
            for number, shape in enumerate(shapes)
        ]
        result = self._convolved(*inputs[:2]) if self.weight else self._pooled(inputs[0])
        for (join, _), operand in zip(self.extras, inputs[len(inputs) - len(self.extras) :]):
            result = getattr(topi, join)(result, operand)
        if self.activation == "relu":
            result = topi.cpp.nn.relu(result, 0.0)
        elif self.activation:
            result = topi.clip(result, 0.0, 6.0)
        return [*inputs, result]

    def _convolved(self, data: Any, weight: Any) -> Any:
        if self.kind == "Winograd":
            convolve = topi.nn.conv2d_winograd_nhwc_without_weight_transform
        else:
            prefix = "depthwise_" * (self.kind == "depthwise")
            convolve = getattr(topi.nn, f"{prefix}conv2d_{self.layout.lower()}")
        window = self.window
        return convolve(
            data, weight, window.stride, window.padding, (window.dilation,) * 2, out_dtype=self.dtype
        )

    def _pooled(self, data: Any) -> Any:
        if self.kind.startswith("adaptive"):
            return topi.nn.adaptive_pool(data, (1, 1), self.kind[-3:], self.layout)
        size, stride, padding, dilation = self.window
        options = {"layout": self.layout, "count_include_pad": self.counts_padding}
        return topi.nn.pool2d(data, size, stride, (dilation,) * 2, padding, self.kind, **options)


def _by(extents: Sequence[int]) -> str:
    return "x".join(map(str, extents))
