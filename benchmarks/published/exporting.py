"""Write one model's file, and beside it an input with PyTorch's output. The weights are random."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.published.catalogue import TIMM, TRANSFORMERS


def export(path: Path) -> None:
    torch.manual_seed(0)
    model, example = _made(path)
    _as_if_trained(model, example)
    with torch.no_grad():
        output = model(example)
    first = output if isinstance(output, torch.Tensor) else output[0]
    np.savez(path.with_suffix(".npz"), input=example.numpy(), output=first.numpy())
    if path.suffix == ".pt2":
        torch.export.save(torch.export.export(model, (example,)), path)
    else:
        torch.onnx.export(model, (example,), path, input_names=["image"], external_data=False)


def _made(path: Path) -> tuple[Any, Any]:
    if path.name in TRANSFORMERS:
        import transformers

        name, tokens = TRANSFORMERS[path.name]
        made = getattr(transformers, name)
        own = {"attention_types": [[["global"], 1]], "num_layers": 1, "hidden_size": 768, "num_heads": 12}
        config = made.config_class(**own) if "Neo" in name else made.config_class(num_hidden_layers=1)
        config.use_cache = False
        return made(config), torch.randint(0, config.vocab_size, (1, tokens))
    if path.name in TIMM:
        import timm

        return timm.create_model(path.stem), torch.randn(1, 3, 224, 224)
    import torchvision

    return torchvision.models.get_model(path.stem), torch.randn(1, 3, 224, 224)


def _as_if_trained(model: Any, example: Any) -> None:
    """Perturb constant weights and set the norms' statistics, or the signal dies away and hides faults."""
    with torch.no_grad():
        for weight in model.parameters():
            if weight.min() == weight.max():
                weight += 0.1 * torch.randn_like(weight)
        norms = [each for each in model.modules() if hasattr(each, "running_mean")]
        for each in norms:
            each.momentum = None  # so that one batch sets the statistics
        if norms:
            model.train()(torch.randn(8, *example.shape[1:]))
    model.eval()


if __name__ == "__main__":
    export(Path(sys.argv[1]))
