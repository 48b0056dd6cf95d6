"""A small classifier that TVM's default CUDA pipeline builds without complaint, and gets wrong.

    repro run examples/scaled_channels.py
    repro fix examples/scaled_channels.py -o fixed.py

Its depthwise 1x1 convolution with a bias is a layer of RepViT and MobileOne.
"""

from tvm.relax.frontend import nn


class Classifier(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.stem = nn.Conv2D(3, 16, kernel_size=3, padding=1)
        self.scale = nn.Conv2D(16, 16, kernel_size=1, groups=16)
        self.head = nn.Linear(16 * 8 * 8, 10)

    def forward(self, image: nn.Tensor) -> nn.Tensor:
        features = self.scale(nn.relu(self.stem(image)))
        return self.head(features.reshape(1, -1))


mod, _ = Classifier().export_tvm({"forward": {"image": nn.spec.Tensor((1, 3, 8, 8), "float32")}})
