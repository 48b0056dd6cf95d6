"""Finding the conv2d or pooling behind an Ansor key that nobody has registered.

Relay's key is a hash of the stages, then the shapes: a candidate is taken only if its own key is the same.
A function's key is its name, then its arguments: a candidate must use them up, and fit the record's steps.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import math
import re
from typing import Any, Callable, Iterator, NamedTuple, Sequence

import tvm
from tvm import auto_scheduler, te, tir, topi

from .te_to_tvmscript import operations

_HASH = re.compile(r"[0-9a-f]{32}")
_INSERTS_A_STAGE = ("CHR", "CHW", "RF")
# What follows a convolution, by the number of stages that it adds: whether each input is a bias, and ReLU.
_EPILOGUES = {
    0: ((), ""),
    1: ((), "relu"),
    2: ((True,), ""),
    3: ((True,), "relu"),
    5: ((False, True), "relu"),
}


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
        """Return the window with TOPI's "SAME" padding."""
        height, width = self._reach(0), self._reach(1)
        return self._replace(padding=((height + 1) // 2, (width + 1) // 2, height // 2, width // 2))

    def _reach(self, axis: int) -> int:
        return (self.size[axis] - 1) * self.dilation


def windows_between(
    image: Sequence[int], size: tuple[int, ...], output: list[int], dilations: Sequence[int] = (1, 2, 4)
) -> Iterator[Window]:
    """Yield the windows that map `image` to `output`. Even padding comes first, as a hash hides padding."""
    for stride, dilation in itertools.product((1, 2, 3, 4, 8, 16, 32), dilations):
        bare = Window(size, (stride, stride), dilation=dilation)
        same = bare.padded_to_same().padding
        even = [(each,) * 4 for each in range(max(same) + 1)]
        for padding in dict.fromkeys([even[0], same, *even, (*same[2:], *same[:2]), (0, 0, 1, 1)]):
            if bare._replace(padding=padding).output_for(image) == output:
                yield bare._replace(padding=padding)


class Layer(NamedTuple):
    """A convolution or a pooling with its fused epilogue, built from TOPI with the names that Relay gives."""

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
        """Return the inputs, then the output. `names` is formatted with each input's number."""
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
        _, stride, padding, dilation = self.window
        return convolve(data, weight, stride, padding, (dilation,) * 2, out_dtype=self.dtype)

    def _pooled(self, data: Any) -> Any:
        if self.kind.startswith("adaptive"):
            return topi.nn.adaptive_pool(data, (1, 1), self.kind[-3:], self.layout)
        size, stride, padding, dilation = self.window
        options = {"layout": self.layout, "count_include_pad": self.counts_padding}
        return topi.nn.pool2d(data, size, stride, (dilation,) * 2, padding, self.kind, **options)


def _by(extents: Sequence[int]) -> str:
    return "x".join(map(str, extents))


class Outline(NamedTuple):
    """What a record's steps reveal about its workload."""

    stages: int
    spatial: tuple[int, ...]  # the extents of the axes that are tiled for blocks and threads
    tiles: tuple[int, ...]  # how much of each of those one block computes
    reduced: tuple[int, ...]  # the extents of the tiled reductions
    split: tuple[int, ...]  # those of all other loops that are split


def outline_of(steps: list[Any]) -> Outline:
    def extents(levels: int) -> tuple[int, ...]:
        return tuple(step[3] for step in steps if step[0] == "SP" and len(step[4]) == levels)

    inserts = [number for number, step in enumerate(steps) if step[0] in _INSERTS_A_STAGE]
    last = max((step[1] for step in steps[inserts[-1] + 1 if inserts else 0 :]), default=0)
    tiles = tuple(math.prod(step[4]) for step in steps if step[0] == "SP" and len(step[4]) == 4)
    return Outline(last + 1 - len(inserts), extents(4), tiles, extents(2), extents(1))


def recover(key: str, outline: Outline) -> tuple[list[Any], str] | None:
    """Return the tensors and, in words, what was assumed; or None. TOPI needs a target to be entered."""
    name, *arguments = json.loads(key)
    return _from_hash(key) if _HASH.fullmatch(name) else _from_call(name, arguments, outline)


@functools.lru_cache(maxsize=None)
def _from_hash(key: str) -> tuple[list[Any], str] | None:
    shapes = json.loads(key)[1:]
    if len(shapes) not in range(2, 7) or not all(isinstance(shape, list) for shape in shapes):
        return None
    if len(shapes[0]) != 4 or len(shapes[-1]) != 4 or shapes[0][0] != shapes[-1][0]:
        return None
    layers = [*_convolutions(shapes), *_poolings(shapes)]
    # Relay has named its inputs in two ways, and its extents are as wide as the model made them.
    names = ("placeholder", "p{}") if re.match(r"0\.\d\b", tvm.__version__) else ("p{}", "placeholder")
    for name, width, layer in itertools.product(names, ("int32", "int64"), layers):
        with contextlib.suppress(AssertionError, tvm.TVMError):  # TOPI refuses what it has no stages for
            tensors = layer.tensors(name, functools.partial(tir.const, dtype=width))
            if auto_scheduler.ComputeDAG(tensors).workload_key() == key:
                return tensors, f"{layer}, which has the key's hash and shapes"
    return None


def _with_epilogues(layer: Layer, extras: list[list[int]]) -> Iterator[Layer]:
    for joins in itertools.product(("add", "multiply"), repeat=len(extras)):
        for activation in ("relu", "", "relu6"):
            yield layer._replace(extras=tuple(zip(joins, extras)), activation=activation)


def _poolings(shapes: list[list[int]]) -> Iterator[Layer]:
    """Yield candidate poolings. A hash hides the window, so of equivalent ones only the usual is tried."""
    data, *extras, output = shapes
    is_broadcast = all(a in (1, b) for shape in extras for a, b in zip(shape[::-1], output[::-1]))
    for layout, kind in itertools.product(("NHWC", "NCHW"), ("max", "avg")):
        channel, sides = layout.index("C"), slice(layout.index("H"), layout.index("W") + 1)
        if data[channel] != output[channel] or len(extras) > 2 or not is_broadcast:
            continue
        if output[sides] == [1, 1]:
            whole = Window(tuple(data[sides]))
            yield from _with_epilogues(Layer(f"adaptive {kind}", layout, data, whole), extras)
        usual: dict[Any, Window] = {}
        image = data[sides]
        sizes = (2, 3, 1, 4, 5, 7, 8, 9, 13, image[0])
        windows = [w for n in sizes for w in windows_between(image, (n, n), output[sides], dilations=(1,))]
        for window in sorted(windows, key=lambda window: len(set(window.padding))):
            # An average's divisor is printed, and with it the window.
            usual.setdefault(window if kind == "avg" else (window.stride, any(window.padding)), window)
        for window, counts in itertools.product(usual.values(), (False, True)[: 1 + (kind == "avg")]):
            yield from _with_epilogues(Layer(kind, layout, data, window, counts_padding=counts), extras)


def _convolutions(shapes: list[list[int]]) -> Iterator[Layer]:
    if len(shapes) < 3 or len(shapes[1]) != 4:
        return
    data, weight, *extras, output = shapes
    kinds = [
        ("conv2d", "NHWC", weight[:2], weight[2:] == [data[3], output[3]]),
        ("conv2d", "NCHW", weight[2:], weight[:2] == [output[1], data[1]]),
        ("depthwise", "NHWC", weight[:2], weight[2] == data[3] and math.prod(weight[2:]) == output[3]),
        ("depthwise", "NCHW", weight[2:], weight[0] == data[1] and math.prod(weight[:2]) == output[1]),
        ("Winograd", "NHWC", [3, 3], weight[0] in (4, 6) and weight[1:] == [weight[0], output[3], data[3]]),
    ]
    for kind, layout, size, is_possible in kinds:
        sides = slice(layout.index("H"), layout.index("W") + 1)
        for window in windows_between(data[sides], tuple(size), output[sides]) if is_possible else ():
            if kind == "Winograd" and (window.stride, window.dilation) != ((1, 1), 1):
                continue
            yield from _with_epilogues(Layer(kind, layout, data, window, weight), extras)


def _from_call(name: str, arguments: list[Any], outline: Outline) -> tuple[list[Any], str] | None:
    flat = [each for part in arguments for each in (part if isinstance(part, list) else [part])]
    numbers = [each for each in flat if type(each) is int]
    words = " ".join([name, *(each for each in flat if isinstance(each, str))]).lower()
    dtype = "float16" if "float16" in words else "float32"
    if "pool" in words:
        layers = _called_poolings(numbers, words, outline)
    else:
        is_direct = "conv" in words and not re.search("transpose|deconv|group|winograd", words)
        layers = _called_convolutions(numbers, words, outline) if is_direct else iter(())
    for layer in layers:
        tensors = layer._replace(dtype=dtype).tensors("p{}", int)
        if len(operations(tensors[-1:])) == outline.stages:
            return tensors, f"{name} is {layer._replace(dtype=dtype)}, as its arguments and the steps suggest"
    return None


def _called_poolings(numbers: list[int], words: str, outline: Outline) -> Iterator[Layer]:
    """Yield the poolings whose shape, window, stride and padding these arguments could be."""
    data, kind = numbers[:4], "avg" if re.search("avg|average", words) else "max"
    for layout, sides in itertools.product(("NCHW", "NHWC")[:: -1 if "nhwc" in words else 1], (2, 1)):
        size = numbers[4 : 4 + sides] * (3 - sides)
        for window in _called_windows(size, numbers[4 + sides :], words) if len(size) == 2 else ():
            height = layout.index("H")
            output = window.output_for(data[height : height + 2])
            if min(output) > 0 and data[0] * data[layout.index("C")] * math.prod(output) in outline.split:
                yield Layer(kind, layout, data, window, counts_padding=True)


def _called_convolutions(numbers: list[int], words: str, outline: Outline) -> Iterator[Layer]:
    """Yield candidates. The steps give batch, channels and window; the other arguments give the rest."""
    if len(outline.spatial) != 4 or len(outline.reduced) != 3 or outline.stages - 4 not in _EPILOGUES:
        return
    (batch, a, b, c), (x, y, z) = outline.spatial, outline.reduced
    readings = [("NCHW", a, [b, c], x, [y, z]), ("NHWC", c, [a, b], z, [x, y])]
    for reading, sides, image_sides in itertools.product(readings, (2, 1), (2, 1)):
        layout, filters, output, channels, size = reading
        left = _without(numbers, [batch, filters, channels, *size[:sides]])
        image = left[:image_sides] * (3 - image_sides)
        for window in _called_windows(size, left[image_sides:], words) if len(image) == 2 else ():
            if window.output_for(image) == output:
                is_nchw = layout == "NCHW"
                data = [batch, channels, *image] if is_nchw else [batch, *image, channels]
                weight = [filters, channels, *size] if is_nchw else [*size, channels, filters]
                bias = [1, filters, 1, 1] if is_nchw else [1, 1, 1, filters]
                inputs, activation = _EPILOGUES[outline.stages - 4]
                extras = tuple(("add", bias if is_bias else list(outline.spatial)) for is_bias in inputs)
                yield Layer("conv2d", layout, data, window, weight, extras, activation)


def _called_windows(size: list[int], numbers: list[int], words: str) -> Iterator[Window]:
    """Yield each reading of `numbers` as a stride (1 or 2), padding (1, 2, 4 or by name) and a dilation."""
    for strides, pads in itertools.product((1, 2), (0,) if re.search("same|valid", words) else (1, 2, 4, 0)):
        stride, given, rest = numbers[:strides], numbers[strides : strides + pads], numbers[strides + pads :]
        if len(stride + given) < strides + pads or len(rest) > 2 or len(set(rest)) > 1:
            continue
        window = Window(tuple(size), tuple(stride * (3 - strides)), dilation=rest[0] if rest else 1)
        if min(*window.size, *window.stride, window.dilation) > 0 and min(given, default=0) >= 0:
            padding = tuple(given * (4 // pads)) if pads else window.padding
            yield window.padded_to_same() if "same" in words else window._replace(padding=padding)


def _without(numbers: list[int], used: list[int]) -> list[int]:
    """Return `numbers` less `used`, or an empty list unless all of `used` are there."""
    left = list(numbers)
    for number in used:
        if number not in left:
            return []
        left.remove(number)
    return left
