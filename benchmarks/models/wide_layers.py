"""AlexNet's first dense layer and Llama 2's output layer, as a script for `repro run`.

TVM transposes their weights in kernels of 38 and 131 million outputs.
"""

from typing import Any

from tvm.relax.frontend import nn


class Layers(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.dense = nn.Linear(9216, 4096)
        self.head = nn.Linear(4096, 32000, bias=False, dtype="float16")

    def alexnet(self, x: Any) -> Any:
        return nn.relu(self.dense(x))

    def vocabulary(self, x: Any) -> Any:
        return self.head(x)


mod, _ = Layers().export_tvm(
    {
        "alexnet": {"x": nn.spec.Tensor((1, 9216), "float32")},
        "vocabulary": {"x": nn.spec.Tensor((1, 4096), "float16")},
    }
)
