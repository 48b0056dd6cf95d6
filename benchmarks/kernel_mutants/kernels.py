"""Layers of real models, as the functions that TVM's default pipeline makes of them.

Each keeps its model's length of reduction, and has fewer outputs so that hundreds of mutants can be run.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import tvm
from tvm import relax, te
from tvm.relax import op
from tvm.relax.backend.cuda import pipeline

from benchmarks.models.four_bit import dequantize, product
from repro.compilers.tvm.ir.nodes import cuda_target, script_of

F16, F32 = "float16", "float32"
Typed = tuple[tuple[int, ...], str]


@dataclass(frozen=True)
class Original:
    """`below` has the bound of each input that holds indices or positions, by its place among the buffers."""

    name: str
    source: str
    below: dict[int, int]


def _four_bit_inputs(terms: int) -> list[Typed]:
    return [((1, 1, terms), F16), ((16, terms // 8), "uint32"), ((16, terms // 32), F16)]


def _number(value: float, dtype: str = F32) -> Any:
    return relax.const(value, dtype)


def _quantize(x: Any) -> Any:
    return op.astype(op.clip(op.round(x / _number(0.05)) + _number(3), -128, 127), "int8")


def _requantize(x: Any, w: Any) -> Any:
    total = op.right_shift(op.matmul(x, w, out_dtype="int32") + _number(512, "int32"), _number(10, "int32"))
    return op.astype(op.clip(total, -128, 127), "int8")


def _rotate(x: Any, positions: Any) -> Any:
    def rotated(token: Any, head: Any, d: Any) -> Any:
        angle = positions[token].astype(F32) / te.power(te.const(1e4, F32), (d * 2 % 64).astype(F32) / 64)
        other = te.if_then_else(d < 32, -x[token, head, d + 32], x[token, head, d - 32])
        return (te.cos(angle) * x[token, head, d].astype(F32) + te.sin(angle) * other.astype(F32)).astype(F16)

    return te.compute(x.shape, rotated, name="rope")


def _read_pages(pages: Any, places: Any) -> Any:
    return te.compute((9, 2, 16), lambda t, h, d: pages[places[t] // 16, h, places[t] % 16, d], name="read")


def _of_te(define: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *inputs: relax.BlockBuilder.current().emit_te(define, *inputs)


_BELOW = {"bert_embedding": {1: 500}, "llama_rope": {1: 2048}, "llama_cache_read": {1: 80}}
_LAYERS: dict[str, tuple[Callable[..., Any], list[Typed]]] = {
    "resnet_conv": (
        lambda x, w, b, skip: op.nn.relu(op.nn.conv2d(x, w, padding=1) + b + skip),
        [((1, 128, 7, 7), F32), ((4, 128, 3, 3), F32), ((1, 4, 1, 1), F32), ((1, 4, 7, 7), F32)],
    ),
    "resnet_conv_half": (
        lambda x, w: op.nn.relu(op.nn.conv2d(x, w, strides=2, padding=1)),
        [((1, 512, 7, 7), F16), ((4, 512, 3, 3), F16)],
    ),
    "resnet_max_pool": (lambda x: op.nn.max_pool2d(x, 3, 2, 1), [((1, 4, 14, 14), F32)]),
    "resnet_global_pool": (lambda x: op.nn.adaptive_avg_pool2d(x, 1), [((1, 32, 7, 7), F32)]),
    "resnet_batch_norm": (
        lambda x, mean, variance, g: (x - mean) / op.sqrt(variance + _number(1e-5)) * g,
        [((1, 16, 7, 7), F32), *[((16, 1, 1), F32)] * 3],
    ),
    "mobilenet_depthwise": (
        lambda x, w, b: op.clip(op.nn.conv2d(x, w, padding=1, groups=8) + b, 0, 6),
        [((1, 8, 14, 14), F32), ((8, 1, 3, 3), F32), ((1, 8, 1, 1), F32)],
    ),
    "mobilenet_hardswish": (
        lambda x: x * op.clip(x + _number(3, F16), 0, 6) / _number(6, F16),
        [((1, 8, 14, 14), F16)],
    ),
    "inception_average_pool": (lambda x: op.nn.avg_pool2d(x, 3, 1, 1), [((1, 4, 17, 17), F32)]),
    "yolo_upsample": (lambda x: op.image.resize2d(x, (20, 20)), [((1, 2, 10, 10), F32)]),
    "yolo_leaky": (lambda x: op.nn.leakyrelu(x, 0.1), [((1, 8, 13, 13), F16)]),
    "bert_gelu": (
        lambda x, w, b: op.nn.gelu(op.matmul(x, w) + b),
        [((4, 768), F32), ((768, 32), F32), ((32,), F32)],
    ),
    "bert_layer_norm": (
        lambda x, g, b: op.nn.layer_norm(x, g, b, -1),
        [((8, 768), F32), ((768,), F32), ((768,), F32)],
    ),
    "bert_softmax": (op.nn.softmax, [((12, 384), F32)]),
    "bert_embedding": (lambda table, at: op.take(table, at, 0), [((500, 32), F32), ((40,), "int32")]),
    "gpt2_gelu": (op.nn.gelu_tanh, [((4, 256), F16)]),
    "gpt2_masked_scores": (
        lambda q, k, mask: op.where(mask, op.matmul(q, k) * _number(0.125, F16), _number(-1e4, F16)),
        [((16, 64), F16), ((64, 16), F16), ((16, 16), "bool")],
    ),
    "gemma_soft_cap": (lambda x: op.tanh(x / _number(30)) * _number(30), [((2, 512), F32)]),
    "llama_rms_norm": (lambda x, g: op.nn.rms_norm(x, g, -1), [((4, 4096), F16), ((4096,), F16)]),
    "llama_gate": (lambda x, y: op.nn.silu(x) * y, [((2, 512), F16)] * 2),
    "llama_down": (op.matmul, [((1, 11008), F16), ((11008, 8), F16)]),
    "llama_softmax_half": (op.nn.softmax, [((32, 128), F16)]),
    "llama_four_bit_up": (_of_te(product), _four_bit_inputs(4096)),
    "llama_four_bit_down": (_of_te(product), _four_bit_inputs(11008)),
    "llama_dequantize": (_of_te(dequantize), _four_bit_inputs(128)[1:]),
    "llama_rope": (_of_te(_rotate), [((9, 4, 64), F16), ((9,), "int32")]),
    "llama_cache_read": (_of_te(_read_pages), [((5, 2, 16, 16), F16), ((9,), "int32")]),
    "llama_greedy": (lambda x: op.argmax(x, 1), [((4, 2000), F32)]),
    "int8_quantize": (_quantize, [((4, 256), F32)]),
    "int8_dense": (_requantize, [((4, 512), "int8"), ((512, 16), "int8")]),
}


def originals() -> Iterator[Original]:
    for name, (layer, arguments) in _LAYERS.items():
        for number, function in enumerate(_functions(layer, arguments)):
            yield Original(f"{name}{number or ''}", _text(function), _BELOW.get(name, {}))


def _functions(layer: Callable[..., Any], arguments: list[Typed]) -> list[Any]:
    builder = relax.BlockBuilder()
    parameters = [relax.Var(f"x{at}", relax.TensorType(*each)) for at, each in enumerate(arguments)]
    with builder.function("main", parameters):
        with builder.dataflow():
            output = builder.emit_output(layer(*parameters))
        builder.emit_func_output(output)
    with cuda_target("sm_90") as target:
        module = tvm.transform.Sequential(pipeline.legalize_passes(target)[:-1])(builder.get())
    named = sorted(module.functions.items(), key=lambda pair: str(pair[0].name_hint))
    return [function for _, function in named if isinstance(function, tvm.tirx.PrimFunc)]


def _text(function: Any) -> str:
    """With no declared accesses, so that the parser finds those of a mutant for itself."""
    lines = script_of(function.with_attr("global_symbol", "main")).splitlines()
    return "\n".join(line for line in lines if not line.strip().startswith(("T.reads(", "T.writes(")))
