"""Products with 4-bit weights, eight to a word and with a scale for 32, as a script for `repro run`."""

from typing import Any

from tvm import te, tirx
from tvm.relax.frontend import nn

WIDTH, HIDDEN, GROUP = 4096, 1376, 32  # Llama 2's width, and an eighth of its hidden layer


def dequantize(words: Any, scales: Any) -> Any:
    def weight(row: Any, column: Any) -> Any:
        shift = (column % 8 * 4).astype("uint32")
        bits = (words[row, column // 8] >> shift) & tirx.const(15, "uint32")
        return (bits.astype("float16") - tirx.const(7, "float16")) * scales[row, column // GROUP]

    return te.compute((words.shape[0], words.shape[1] * 8), weight, name="dequantize")


def product(x: Any, words: Any, scales: Any) -> Any:
    """In one function with its dequantisation, as language models ship it."""
    weights, k = dequantize(words, scales), te.reduce_axis((0, x.shape[2]), "k")
    shape = *x.shape[:2], words.shape[0]
    return te.compute(shape, lambda b, i, j: te.sum(x[b, i, k] * weights[j, k], k), name="NT_matmul")


class Linear(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int) -> None:
        self.words = nn.Parameter((outputs, inputs // 8), "uint32")
        self.scales = nn.Parameter((outputs, inputs // GROUP), "float16")

    def forward(self, x: Any) -> Any:
        return nn.tensor_expr_op(product, "product", [x, self.words, self.scales])


class FeedForward(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.up, self.down = Linear(WIDTH, HIDDEN), Linear(HIDDEN, WIDTH)

    def decode(self, x: Any) -> Any:
        return self.down(nn.silu(self.up(x))) + x

    def prefill(self, x: Any) -> Any:
        return self.decode(x)

    def unpack(self) -> Any:
        return nn.tensor_expr_op(dequantize, "dequantize", [self.up.words, self.up.scales])


tokens = {n: {"x": nn.spec.Tensor((1, n, WIDTH), "float16")} for n in (1, 5)}
mod, _ = FeedForward().export_tvm({"decode": tokens[1], "prefill": tokens[5], "unpack": {}})
