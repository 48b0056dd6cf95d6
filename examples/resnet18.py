"""ResNet-18 for one 224x224 image. `repro run` takes it through TVM's default CUDA pipeline."""

from typing import Any

from tvm import relax
from tvm.relax.frontend import nn


class Convolution(nn.Module):  # type: ignore[misc]
    """With its batch normalisation."""

    def __init__(self, inputs: int, outputs: int, window: int, stride: int) -> None:
        self.conv = nn.Conv2D(inputs, outputs, window, stride, padding=window // 2, bias=False)
        self.scale, self.shift, self.mean, self.variance = (nn.Parameter((outputs,)) for _ in range(4))

    def forward(self, x: Any) -> Any:
        operands = (each._expr for each in (self.conv(x), self.scale, self.shift, self.mean, self.variance))
        return nn.wrap_nested(relax.op.nn.batch_norm(*operands, axis=1, training=False), "norm")[0]


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int) -> None:
        stride = outputs // inputs
        self.first, self.second = Convolution(inputs, outputs, 3, stride), Convolution(outputs, outputs, 3, 1)
        self.shortcut = Convolution(inputs, outputs, 1, stride) if stride > 1 else None

    def forward(self, x: Any) -> Any:
        return nn.relu(self.second(nn.relu(self.first(x))) + (self.shortcut(x) if self.shortcut else x))


class ResNet18(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        widths = (64, 64, 64, 128, 128, 256, 256, 512, 512)
        self.stem = Convolution(3, 64, 7, 2)
        self.blocks = nn.ModuleList(list(map(Block, widths, widths[1:])))
        self.classifier = nn.Linear(512, 1000)

    def forward(self, image: Any) -> Any:
        x = nn.wrap_nested(relax.op.nn.max_pool2d(nn.relu(self.stem(image))._expr, 3, 2, 1), "pool")
        x = nn.wrap_nested(relax.op.nn.adaptive_avg_pool2d(self.blocks(x)._expr, 1), "average")
        return self.classifier(x.reshape(1, 512))


model, _ = ResNet18().export_tvm({"forward": {"image": nn.spec.Tensor((1, 3, 224, 224), "float32")}})
mod = relax.transform.DecomposeOpsForInference()(model)
