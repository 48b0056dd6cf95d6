"""MobileNetV2 (Sandler and others, 2018) for one 224x224 image, as a script for `repro run`."""

from typing import Any

from tvm import relax
from tvm.relax.frontend import nn

# Expansion, channels, blocks, and the first block's stride.
STAGES = (
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
)


class Convolution(nn.Module):  # type: ignore[misc]
    """With its batch normalisation, and ReLU6 unless it is `linear`."""

    def __init__(
        self, inputs: int, outputs: int, window: int, stride: int = 1, groups: int = 1, linear: bool = False
    ) -> None:
        self.conv = nn.Conv2D(inputs, outputs, window, stride, window // 2, groups=groups, bias=False)
        self.statistics = nn.ParameterList([nn.Parameter((outputs,)) for _ in range(4)])
        self.linear = linear

    def forward(self, x: Any) -> Any:
        operands = [each._expr for each in (self.conv(x), *self.statistics)]
        x = nn.wrap_nested(relax.op.nn.batch_norm(*operands, axis=1, training=False), "norm")[0]
        return x if self.linear else nn.relu6(x)


class Bottleneck(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int, expansion: int, stride: int) -> None:
        wide = inputs * expansion
        widen = [Convolution(inputs, wide, 1)] if expansion > 1 else []
        self.layers = nn.ModuleList(
            [
                *widen,
                Convolution(wide, wide, 3, stride, groups=wide),
                Convolution(wide, outputs, 1, linear=True),
            ]
        )
        self.is_residual = (inputs, stride) == (outputs, 1)

    def forward(self, x: Any) -> Any:
        return self.layers(x) + x if self.is_residual else self.layers(x)


class MobileNetV2(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        layers: list[Any] = [Convolution(3, width := 32, 3, 2)]
        for expansion, channels, blocks, stride in STAGES:
            for number in range(blocks):
                layers.append(Bottleneck(width, channels, expansion, 1 if number else stride))
                width = channels
        self.layers = nn.ModuleList([*layers, Convolution(width, 1280, 1)])
        self.classifier = nn.Linear(1280, 1000)

    def forward(self, image: Any) -> Any:
        x = nn.wrap_nested(relax.op.nn.adaptive_avg_pool2d(self.layers(image)._expr, 1), "average")
        return self.classifier(x.reshape(1, 1280))


model, _ = MobileNetV2().export_tvm({"forward": {"image": nn.spec.Tensor((1, 3, 224, 224), "float32")}})
mod = relax.transform.DecomposeOpsForInference()(model)
