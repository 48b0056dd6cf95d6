"""One encoder layer of BERT-base's size with a dynamic sequence length, as a script for `repro run`."""

from typing import Any

from tvm.relax.frontend import nn

WIDTH, HEADS, HIDDEN = 768, 12, 3072


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.query, self.key, self.value, self.merge = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.widen, self.narrow = nn.Linear(WIDTH, HIDDEN), nn.Linear(HIDDEN, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, x: Any) -> Any:
        length = x.shape[1]
        query, key, value = (
            project(x).reshape(1, length, HEADS, WIDTH // HEADS).permute_dims(0, 2, 1, 3)
            for project in (self.query, self.key, self.value)
        )
        weights = nn.softmax(nn.matmul(query, key.permute_dims(0, 1, 3, 2)) * (WIDTH // HEADS) ** -0.5)
        attended = nn.matmul(weights, value).permute_dims(0, 2, 1, 3).reshape(1, length, WIDTH)
        x = self.first_norm(x + self.merge(attended))
        return self.second_norm(x + self.narrow(nn.gelu(self.widen(x))))


mod, _ = Layer().export_tvm({"forward": {"x": nn.spec.Tensor((1, "length", WIDTH), "float32")}})
